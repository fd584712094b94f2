/* Instructions as text, in the syntax and the columns of Intel's assembler, iga64. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/half.h"
#include "isa/gen/messages.h"
#include "isa/gen/names.h"
#include "isa/gen/region.h"

typedef struct Printer {
    Buffer *out;
    const GenCaps *caps;
    const GenInst *inst;
    uint32_t column_end; /* where the text should stand when the present column is full */
} Printer;

enum {
    PREDICATE_COLUMN = 7,
    OPCODE_COLUMN = 13,
    CONDITION_COLUMN = 8,
    DST_COLUMN = 12,
    SRC_COLUMN = 16,
    SEND_DST_COLUMN = 7,
    SEND_SRC_COLUMN = 6,
    DESC_COLUMN = 10,
};

/* clang-format off */
/* The common truth tables of bfn. The rest print as numbers, which iga64 also reads. */
static const struct { uint8_t table; char name[17]; } boolean_names[] = {
    {0x80, "s0&s1&s2"}, {0xfe, "s0|s1|s2"}, {0x96, "s0^s1^s2"}, {0xf8, "s0&s1|s2"},
    {0xec, "s0&s2|s1"}, {0xea, "s0|s1&s2"}, {0xe0, "(s0|s1)&s2"}, {0xc8, "(s0|s2)&s1"},
    {0xa8, "s0&(s1|s2)"}, {0xf6, "s0^s1|s2"}, {0xde, "s0^s2|s1"}, {0xbe, "s0|s1^s2"},
    {0x60, "(s0^s1)&s2"}, {0x48, "(s0^s2)&s1"}, {0x28, "s0&(s1^s2)"}, {0x1e, "(s0|s1)^s2"},
    {0x36, "(s0|s2)^s1"}, {0x56, "s0^(s1|s2)"}, {0x6a, "s0^s1&s2"}, {0x6c, "(~s0|~s2)^~s1"},
    {0x78, "(~s0|~s1)^~s2"}, {0xd8, "s0&s1|~s0&s2"}, {0xe4, "s0&s2|~s0&s1"}, {0xb8, "s0&s1|~s1&s2"},
    {0xe2, "s0&~s1|s1&s2"}, {0xac, "s0&s2|s1&~s2"}, {0xca, "s0&~s2|s1&s2"},
    {0xe8, "s0&s1|(s0|s1)&s2"},
};
/* clang-format on */

/* Pads the last column, of this width, and leaves a gap. Text that overflows one column is made up
 * for in the next ones. */
static void end_column(Printer *p, unsigned width, unsigned gap)
{
    p->column_end += width;
    unsigned spaces = gap + (p->out->len < p->column_end ? p->column_end - p->out->len : 0);
    memset(buffer_extend(p->out, spaces), ' ', spaces);
    p->column_end += gap;
}

static void print_flag(Printer *p)
{
    buffer_printf(p->out, "f%u.%u", p->inst->flag / 2, p->inst->flag % 2);
}

static void print_predicate(Printer *p)
{
    const GenInst *inst = p->inst;
    if (!inst->no_mask && !inst->predicate)
        return;
    buffer_puts(p->out, !inst->no_mask ? "(" : inst->predicate ? "(W&" : "(W");
    if (inst->predicate) {
        buffer_puts(p->out, inst->invert_predicate ? "~" : "");
        print_flag(p);
        buffer_puts(p->out, predicate_names[inst->predicate]);
    }
    buffer_putc(p->out, ')');
}

static void print_boolean_function(Printer *p)
{
    for (unsigned i = 0; i < COUNT_OF(boolean_names); i++) {
        if (boolean_names[i].table == p->inst->function) {
            buffer_printf(p->out, ".(%s)", boolean_names[i].name);
            return;
        }
    }
    buffer_printf(p->out, ".0x%02X", p->inst->function);
}

static void print_opcode(Printer *p)
{
    const GenInst *inst = p->inst;
    bool is_send = gen_has_trait(inst, GEN_TRAIT_SEND);
    if (is_send && !p->caps->has_swsb && gen_is_split_send(inst))
        buffer_puts(p->out, inst->op == GEN_SEND ? "sends" : "sendsc");
    else
        buffer_puts(p->out, gen_ops[inst->op].mnemonic);
    if (is_send && p->caps->has_swsb)
        buffer_printf(p->out, ".%s", unit_names[p->caps->has_lsc][inst->send.sfid]);
    else if (inst->op == GEN_MATH || inst->op == GEN_SYNC)
        buffer_printf(p->out, ".%s",
                      (inst->op == GEN_MATH ? math_names : sync_names)[inst->function]);
    else if (inst->op == GEN_BFN)
        print_boolean_function(p);
    else if (inst->options & GEN_OPT_BRANCH_CONTROL && inst->op != GEN_WHILE)
        buffer_puts(p->out, ".b");
    buffer_putc(p->out, ' ');
    if (shows_lanes(inst))
        buffer_printf(p->out, "(%u|M%u)", inst->exec_size, inst->channel);
}

static void print_condition(Printer *p)
{
    const GenInst *inst = p->inst;
    bool is_early_out = inst->op == GEN_MATH && gen_is_macro(inst);
    if (!inst->condition && !is_early_out)
        return;
    buffer_printf(p->out, "(%s)", is_early_out ? "eo" : condition_names[inst->condition]);
    print_flag(p);
}

static void print_register(Printer *p, const GenOperand *operand, bool shows_subreg)
{
    unsigned subreg = operand->subreg / gen_type_bytes(operand->type);
    if (operand->indirect) {
        buffer_printf(p->out, operand->offset ? "r[a0.%u,%d]" : "r[a0.%u]", operand->subreg,
                      (int)operand->offset);
        return;
    }
    if (operand->file == GEN_GRF) {
        buffer_printf(p->out, "r%u", operand->reg);
    } else {
        unsigned kind = operand->reg >> 4, number = operand->reg & 15;
        if (gen_is_acc(operand) && number >= first_mme(p->caps))
            buffer_printf(p->out, "mme%u", number - first_mme(p->caps));
        else if (arf_kinds[kind].has_number)
            buffer_printf(p->out, "%s%u", arf_kinds[kind].name, number);
        else
            buffer_puts(p->out, arf_kinds[kind].name);
        shows_subreg &= arf_kinds[kind].has_subreg;
    }
    if (gen_is_macro(p->inst))
        buffer_printf(p->out, operand->mme == GEN_NO_MME ? ".nomme" : ".mme%u", operand->mme);
    else if (shows_subreg || subreg)
        buffer_printf(p->out, ".%u", subreg);
}

static void print_type(Printer *p, const GenOperand *operand)
{
    buffer_printf(p->out, ":%s", type_names[operand->type]);
}

/* In decimal where six or seven digits give the value back, and otherwise as bits. */
static void print_float(Buffer *out, const GenOperand *src)
{
    unsigned bits = 8 * gen_type_bytes(src->type);
    double value = sized_float_value(src->imm, bits / 8);
    if (isnan(value)) {
        buffer_printf(out, "%s%cnan(0x%llX)", src->imm >> (bits - 1) ? "-" : "",
                      src->imm >> quiet_bit(bits) & 1 ? 'q' : 's',
                      (unsigned long long)(src->imm & low_mask(quiet_bit(bits))));
        return;
    }
    for (int is_scientific = 0; is_scientific < 2; is_scientific++) {
        char text[32];
        snprintf(text, sizeof text, is_scientific ? "%e" : "%g", value);
        double parsed = strtod(text, NULL);
        if ((bits == 64 ? parsed : (float)parsed) == value) {
            buffer_printf(out, strpbrk(text, ".ei") ? "%s" : "%s.0", text);
            return;
        }
    }
    buffer_printf(out, "0x%llX", (unsigned long long)src->imm);
}

static void print_imm(Printer *p, const GenOperand *src)
{
    if (src->type & GEN_TYPE_VECTOR || !(src->type & (GEN_TYPE_SIGNED | GEN_TYPE_FLOAT)))
        buffer_printf(p->out, "0x%llX", (unsigned long long)src->imm);
    else if (gen_type_is_float(src->type))
        print_float(p->out, src);
    else
        buffer_printf(p->out, "%lld",
                      (long long)sign_extend(src->imm, 8 * gen_type_bytes(src->type)));
}

static void print_region(Printer *p, unsigned index)
{
    const GenOperand *src = &p->inst->src[index];
    if (gen_is_macro(p->inst) && !(p->caps->core >= XE2 && p->inst->op == GEN_MATH))
        return;
    if (index == 2)
        buffer_printf(p->out, "<%u>", src->width > 1 ? src->hstride : src->vstride);
    else if (gen_ops[p->inst->op].num_srcs == 3 && !p->caps->has_align1_ternary)
        buffer_puts(p->out, gen_is_scalar(src) ? "<0;0>" : "<2;1>");
    else if (gen_ops[p->inst->op].num_srcs == 3)
        buffer_printf(p->out, "<%u;%u>", src->vstride, src->hstride);
    else if (src->vstride == GEN_VSTRIDE_PER_ROW)
        buffer_printf(p->out, "<%u,%u>", src->width, src->hstride);
    else
        buffer_printf(p->out, "<%u;%u,%u>", src->vstride, src->width, src->hstride);
}

static void print_src(Printer *p, unsigned index)
{
    const GenOperand *src = &p->inst->src[index];
    if (src->file == GEN_IMM) {
        print_imm(p, src);
    } else {
        if (src->negate)
            buffer_putc(p->out, gen_has_trait(p->inst, GEN_TRAIT_LOGIC) ? '~' : '-');
        buffer_puts(p->out, src->abs ? "(abs)" : "");
        print_register(p, src, true);
        print_region(p, index);
    }
    print_type(p, src);
}

static void print_operands(Printer *p)
{
    const GenInst *inst = p->inst;
    buffer_puts(p->out, inst->saturate ? "(sat)" : "");
    print_register(p, &inst->dst, true);
    if (!gen_is_macro(inst))
        buffer_printf(p->out, "<%u>", MAX(inst->dst.hstride, gen_is_null(&inst->dst)));
    print_type(p, &inst->dst);
    end_column(p, DST_COLUMN, 2);
    unsigned num_srcs = gen_num_srcs(p->caps, inst);
    for (unsigned i = 0; i < num_srcs; i++) {
        print_src(p, i);
        end_column(p, SRC_COLUMN, i + 1 < num_srcs ? 2 : 0);
    }
    if (num_srcs == 1)
        end_column(p, SRC_COLUMN, 0);
}

static void print_send(Printer *p)
{
    const GenInst *inst = p->inst;
    const GenSend *send = &inst->send;
    bool is_xe = p->caps->has_swsb, is_split = is_xe || gen_is_split_send(inst);
    print_register(p, &inst->dst, false);
    if (!is_xe && (is_split || inst->dst.type != GEN_UD || p->caps->core < GEN8))
        print_type(p, &inst->dst);
    end_column(p, SEND_DST_COLUMN, 2);
    print_register(p, &inst->src[0], false);
    if (!is_split && inst->src[0].type != GEN_UD)
        print_type(p, &inst->src[0]);
    end_column(p, SEND_SRC_COLUMN, 2);

    uint32_t ex_desc = send->ex_desc;
    if (is_split) {
        print_register(p, &inst->src[1], false);
        if (p->caps->has_lsc && gen_send_has_src1_regs(p->caps, inst))
            buffer_printf(p->out, ":%u", send->src1_regs);
        else
            ex_desc |= (uint32_t)send->src1_regs << 6;
        end_column(p, SEND_SRC_COLUMN, 2);
    }
    if (!send->ex_desc_in_a0)
        buffer_printf(p->out, "0x%X", is_xe ? ex_desc : ex_desc | send->sfid | send->eot << 5);
    else if (p->caps->has_lsc_offsets && send->ex_desc)
        buffer_printf(p->out, "0x%X:a0.%u", send->ex_desc, send->ex_desc_dword);
    else
        buffer_printf(p->out, "a0.%u", send->ex_desc_dword);
    end_column(p, DESC_COLUMN, 2);
    buffer_printf(p->out, send->desc_in_a0 ? "a0.0" : "0x%08X", send->desc);
    end_column(p, DESC_COLUMN, 0);
}

static void print_label(Buffer *out, int64_t offset)
{
    buffer_printf(out, offset < 0 ? "L_N%lld" : "L%lld", llabs(offset));
}

static int64_t jump_target(const GenInst *inst, uint32_t offset)
{
    return (int64_t)inst->jip + (inst->op == GEN_CALLA ? 0 : offset);
}

static void print_branch_register(Printer *p, const GenOperand *operand)
{
    print_register(p, operand, true);
    if (!p->caps->has_swsb && operand->type != GEN_D)
        print_type(p, operand);
    buffer_putc(p->out, ' ');
}

static void print_branch(Printer *p, uint32_t offset)
{
    const GenInst *inst = p->inst;
    if (!gen_has_trait(inst, GEN_TRAIT_NO_DST))
        print_branch_register(p, &inst->dst);
    end_column(p, DST_COLUMN, 0);
    if (inst->src[0].file == GEN_GRF)
        print_branch_register(p, &inst->src[0]);
    else
        print_label(p->out, jump_target(inst, offset));
    end_column(p, SRC_COLUMN, 2);
    if (inst->src[0].file != GEN_GRF && shows_uip(p->caps, inst))
        print_label(p->out, (int64_t)offset + inst->uip);
    end_column(p, SRC_COLUMN, 0);
}

static void print_synchronisation(Printer *p)
{
    const GenInst *inst = p->inst;
    const GenOperand *src = &inst->src[0];
    end_column(p, DST_COLUMN, 0);
    if (inst->op == GEN_SYNC && src->file == GEN_IMM && inst->function <= GEN_SYNC_ALLWR) {
        buffer_putc(p->out, '(');
        for (uint64_t tokens = src->imm; tokens; tokens &= tokens - 1)
            buffer_printf(p->out, tokens == src->imm ? "$%d" : ",$%d", __builtin_ctzll(tokens));
        buffer_putc(p->out, ')');
    } else if (src->file == GEN_IMM) {
        print_imm(p, src);
    } else if (!gen_is_null(src)) {
        print_src(p, 0);
    } else if (inst->op == GEN_SYNC) {
        buffer_puts(p->out, "null");
    }
    end_column(p, 2 * SRC_COLUMN, 0);
}

static void print_options(Printer *p)
{
    const GenInst *inst = p->inst;
    bool is_eot = gen_has_trait(inst, GEN_TRAIT_SEND) && inst->send.eot;
    uint32_t start = p->out->len;
    buffer_putc(p->out, ' ');
    if (inst->writes_acc)
        buffer_puts(p->out, ",AccWrEn");
    for (unsigned i = 0; i < COUNT_OF(option_names); i++) {
        unsigned option = option_names[i].option;
        unsigned mask = option & THREAD_CONTROL ? THREAD_CONTROL : option;
        if (option ? (inst->options & mask) == option : is_eot)
            buffer_printf(p->out, ",%s", option_names[i].name);
    }
    GenSwsb swsb = inst->swsb;
    if (swsb.distance)
        buffer_printf(p->out, ",%s%u", pipe_names[swsb.pipe], swsb.distance);
    if (swsb.use == GEN_TOKEN_NO_ACC)
        buffer_puts(p->out, ",NoAccSBSet");
    else if (swsb.use)
        buffer_printf(p->out, ",$%u%s", swsb.token, token_use_names[swsb.use]);
    if (p->out->len > start + 1) {
        p->out->data[start + 1] = '{';
        buffer_putc(p->out, '}');
    }
    while (p->out->data[p->out->len - 1] == ' ')
        p->out->data[--p->out->len] = 0;
}

void gen_print(Buffer *out, const GenCaps *caps, const GenInst *inst, uint32_t offset)
{
    Printer printer = {out, caps, inst, out->len}, *p = &printer;
    print_predicate(p);
    end_column(p, PREDICATE_COLUMN, 1);
    print_opcode(p);
    end_column(p, OPCODE_COLUMN, 1);
    print_condition(p);
    end_column(p, CONDITION_COLUMN + 1, 2);
    if (gen_has_trait(inst, GEN_TRAIT_SEND))
        print_send(p);
    else if (gen_has_trait(inst, GEN_TRAIT_BRANCH))
        print_branch(p, offset);
    else if (gen_has_trait(inst, GEN_TRAIT_NO_DST))
        print_synchronisation(p);
    else
        print_operands(p);
    print_options(p);
}

/* A bit for each 8 bytes of code: the start, the targets, and whatever follows a branch or the
 * end of a thread. */
static uint64_t *find_labels(Arena *arena, const GenCaps *caps, const uint8_t *code, size_t size)
{
    uint64_t *labels = NEW_ARRAY(arena, uint64_t, bitset_words(size / GEN_COMPACT_BYTES + 1));
    bitset_set(labels, 0);
    for (uint32_t offset = 0, length; offset < size; offset += MAX(length, GEN_COMPACT_BYTES)) {
        GenInst inst;
        length = gen_decode(caps, code + offset, size - offset, &inst);
        bool jumps = length && gen_has_trait(&inst, GEN_TRAIT_JIP) && inst.src[0].file != GEN_GRF;
        bool ends_block = gen_has_trait(&inst, GEN_TRAIT_BRANCH) ||
                          (gen_has_trait(&inst, GEN_TRAIT_SEND) && inst.send.eot);
        int64_t targets[] = {ends_block ? offset + length : 0,
                             jumps ? jump_target(&inst, offset) : 0,
                             jumps && shows_uip(caps, &inst) ? (int64_t)offset + inst.uip : 0};
        for (unsigned i = 0; i < COUNT_OF(targets); i++)
            if ((uint64_t)targets[i] <= size)
                bitset_set(labels, (size_t)targets[i] / GEN_COMPACT_BYTES);
    }
    return labels;
}

bool gen_list(Arena *arena, const GenCaps *caps, const void *code, size_t size, CodeRows *rows)
{
    const uint8_t *bytes = code;
    const uint64_t *labels = find_labels(arena, caps, bytes, size);
    Buffer text = {.arena = arena};
    bool is_whole = true;
    for (uint32_t offset = 0, length;; offset += MAX(length, GEN_COMPACT_BYTES)) {
        if (offset <= size && bitset_test(labels, offset / GEN_COMPACT_BYTES))
            VEC_PUSH(arena, *rows, {offset, true, arena_printf(arena, "L%u:", offset)});
        if (offset >= size)
            return is_whole;
        GenInst inst;
        length = gen_decode(caps, bytes + offset, size - offset, &inst);
        text.len = 0;
        if (length)
            gen_print(&text, caps, &inst, offset);
        else
            buffer_printf(&text, "        illegal // the bytes at offset %u are not an instruction",
                          offset);
        VEC_PUSH(arena, *rows, {offset, false, arena_strndup(arena, text.data, text.len)});
        is_whole &= length != 0;
    }
}

bool gen_disassemble(Buffer *out, const GenCaps *caps, const void *code, size_t size)
{
    CodeRows rows = {0};
    bool is_whole = gen_list(out->arena, caps, code, size, &rows);
    VEC_EACH (row, rows)
        buffer_printf(out, "%s\n", row->text);
    return is_whole;
}
