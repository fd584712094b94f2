/* A line is
 *
 *     {LABEL ":"} [predicate] opcode ["." function] [lanes] [condition] operands [options]
 *
 * What the text leaves out gets the bits that IGC gives it. */
#include "isa/gen/parse.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/half.h"
#include "isa/gen/messages.h"
#include "isa/gen/names.h"
#include "isa/gen/region.h"

enum { MAX_LANES = 32, MAX_NESTING = 32 };

/* What an extended descriptor's text holds besides GenSend.ex_desc. */
enum { EX_SFID = 0xf, EX_EOT = 0x20, EX_SRC1_SHIFT = 6, EX_SRC1 = 0x1f << EX_SRC1_SHIFT };

typedef struct Parser {
    Scanner *s;
    const GenCaps *caps;
    GenJump *jump;
    GenInst *inst;
} Parser;

static uint8_t parse_byte(Parser *p, unsigned most)
{
    return (uint8_t)scan_number(p->s, most);
}

static bool take_before_digit(Scanner *s, const char *text)
{
    Scanner ahead = *s;
    return scan_take(&ahead, text) && isdigit((uint8_t)*ahead.at) && scan_take(s, text);
}

/* flag = "f" NUMBER "." NUMBER */
static uint8_t parse_flag(Parser *p)
{
    scan_expect(p->s, "f");
    unsigned number = parse_byte(p, p->caps->num_flags - 1u);
    scan_expect(p->s, ".");
    return (uint8_t)(2 * number + parse_byte(p, 1));
}

/* predicate = "(" ("W" | ["W" "&"] ["~"] flag ["." GROUP]) ")" */
static void parse_predicate(Parser *p)
{
    GenInst *inst = p->inst;
    if (!scan_take(p->s, "("))
        return;
    inst->no_mask = scan_take(p->s, "W");
    if (!inst->no_mask || scan_take(p->s, "&")) {
        inst->invert_predicate = scan_take(p->s, "~");
        inst->flag = parse_flag(p);
        inst->predicate = scan_peek(p->s) == '.'
                              ? (uint8_t)SCAN_REQUIRE_CHOICE(p->s, predicate_names, "a predicate")
                              : GEN_PRED_NORMAL;
    }
    scan_expect(p->s, ")");
}

/* The truth table of s0, s1 and s2 joined by C's operators, of which `level` is the loosest. */
static unsigned parse_boolean(Scanner *s, unsigned level, unsigned depth)
{
    static const char operators[][2] = {"|", "^", "&"}, inputs[][3] = {"s0", "s1", "s2"};
    static const uint8_t columns[] = {0xaa, 0xcc, 0xf0};
    if (depth > MAX_NESTING)
        scan_fail(s, "this expression is nested too deeply");
    if (level < COUNT_OF(operators)) {
        unsigned table = parse_boolean(s, level + 1, depth);
        while (scan_take(s, operators[level])) {
            unsigned other = parse_boolean(s, level + 1, depth);
            table = level == 0 ? table | other : level == 1 ? table ^ other : table & other;
        }
        return table;
    }
    if (scan_take(s, "~"))
        return ~parse_boolean(s, level, depth + 1);
    if (!scan_take(s, "("))
        return columns[SCAN_REQUIRE_CHOICE(s, inputs, "s0, s1 or s2")];
    unsigned table = parse_boolean(s, 0, depth + 1);
    scan_expect(s, ")");
    return table;
}

static void parse_opcode(Parser *p)
{
    static const char split_sends[][7] = {"sends", "sendsc"};
    Scanner *s = p->s;
    GenInst *inst = p->inst;
    int split = p->caps->has_swsb ? -1 : SCAN_CHOICE(s, split_sends);
    inst->op = (uint8_t)(split < 0 ? SCAN_REQUIRE_CHOICE(s, gen_ops, "an instruction")
                                   : GEN_SEND + (unsigned)split);
    inst->options = split < 0 ? 0 : GEN_OPT_SPLIT_SEND;
    bool names_unit = p->caps->has_swsb && gen_has_trait(inst, GEN_TRAIT_SEND);
    if (names_unit || inst->op == GEN_MATH || inst->op == GEN_SYNC || inst->op == GEN_BFN)
        scan_expect(s, ".");
    if (names_unit)
        inst->send.sfid =
            (uint8_t)SCAN_REQUIRE_CHOICE(s, unit_names[p->caps->has_lsc], "a shared unit");
    else if (inst->op == GEN_MATH)
        inst->function = (uint8_t)SCAN_REQUIRE_CHOICE(s, math_names, "a math function");
    else if (inst->op == GEN_SYNC)
        inst->function = (uint8_t)SCAN_REQUIRE_CHOICE(s, sync_names, "a sync function");
    else if (inst->op == GEN_BFN)
        inst->function = scan_peek(s) == '(' ? (uint8_t)parse_boolean(s, 3, 0) : parse_byte(p, 255);
    else if (gen_has_trait(inst, GEN_TRAIT_BRANCH) && scan_take_word(s, ".b"))
        inst->options |= GEN_OPT_BRANCH_CONTROL;
}

/* lanes = "(" NUMBER ["|" "M" NUMBER] ")" */
static void parse_lanes(Parser *p)
{
    GenInst *inst = p->inst;
    inst->exec_size = 1;
    if (!take_before_digit(p->s, "(")) {
        if (shows_lanes(inst))
            scan_fail(p->s, "expected an execution size, such as (16|M0)");
        return;
    }
    inst->exec_size = parse_byte(p, MAX_LANES);
    if (scan_take(p->s, "|")) {
        scan_expect(p->s, "M");
        inst->channel = parse_byte(p, MAX_LANES - 1);
    }
    scan_expect(p->s, ")");
}

/* condition = "(" (CONDITION | "eo") ")" flag */
static void parse_condition(Parser *p)
{
    Scanner *s = p->s;
    GenInst *inst = p->inst;
    if (gen_has_trait(inst, GEN_TRAIT_NO_DST) || scan_peek(s) != '(' || starts_with(s->at, "(sat"))
        return;
    scan_expect(s, "(");
    if (inst->op == GEN_MATH && gen_is_macro(inst))
        scan_expect(s, "eo");
    else
        inst->condition = (uint8_t)SCAN_REQUIRE_CHOICE(s, condition_names, "a condition");
    scan_expect(s, ")");
    Scanner place = scan_place(s);
    uint8_t flag = parse_flag(p);
    if (inst->predicate && flag != inst->flag)
        scan_fail(&place, "the predicate and the condition share one flag");
    inst->flag = flag;
}

static uint8_t parse_architecture_register(Parser *p)
{
    if (take_before_digit(p->s, "mme"))
        return (uint8_t)(GEN_ARF_ACC + first_mme(p->caps) + parse_byte(p, 7));
    for (unsigned kind = 0; kind < COUNT_OF(arf_kinds); kind++) {
        bool has_number = arf_kinds[kind].has_number;
        if ((has_number ? take_before_digit : scan_take_word)(p->s, arf_kinds[kind].name))
            return (uint8_t)(kind << 4 | (has_number ? parse_byte(p, 15) : 0));
    }
    scan_fail(p->s, "expected a register");
}

/* register = (NAME ["." NUMBER] | "r[a0." NUMBER ["," INTEGER] "]") [".mme" NUMBER | ".nomme"]
 * The subregister counts elements until set_type. */
static GenOperand parse_register(Parser *p)
{
    Scanner *s = p->s;
    GenOperand operand = {.file = GEN_GRF};
    if (scan_take(s, "r[")) {
        scan_expect(s, "a0.");
        operand.indirect = true;
        operand.subreg = parse_byte(p, 15);
        operand.offset = scan_take(s, ",") ? (int64_t)scan_integer(s, 16) : 0;
        scan_expect(s, "]");
        return operand;
    }
    if (take_before_digit(s, "r"))
        operand.reg = parse_byte(p, p->caps->max_regs - 1u);
    else
        operand = (GenOperand){.file = GEN_ARF, .reg = parse_architecture_register(p)};
    if (!gen_is_macro(p->inst)) {
        operand.subreg = scan_take(s, ".") ? parse_byte(p, p->caps->reg_bytes - 1u) : 0;
    } else if (scan_take_word(s, ".nomme")) {
        operand.mme = GEN_NO_MME;
    } else {
        scan_expect(s, ".mme");
        operand.mme = parse_byte(p, 7) & 7u;
    }
    return operand;
}

static void set_type(Parser *p, GenOperand *operand, GenType type)
{
    operand->type = (uint8_t)type;
    if (operand->indirect)
        return;
    if (operand->subreg * gen_type_bytes(type) >= p->caps->reg_bytes)
        scan_fail(p->s, "a register has only %u elements of this type",
                  p->caps->reg_bytes / gen_type_bytes(type));
    operand->subreg = (uint8_t)(operand->subreg * gen_type_bytes(type));
}

static GenType parse_type(Scanner *s)
{
    scan_expect(s, ":");
    return SCAN_REQUIRE_CHOICE(s, type_names, "a type");
}

/* A decimal, "inf", or a NaN such as "qnan(0x1)". */
static uint64_t parse_float(Scanner *s, unsigned bits)
{
    uint64_t sign = (uint64_t)scan_take(s, "-") << (bits - 1);
    bool is_quiet = scan_take(s, "qnan(");
    if (is_quiet || scan_take(s, "snan(")) {
        uint64_t quiet = UINT64_C(1) << quiet_bit(bits), payload = scan_number(s, quiet - 1);
        scan_expect(s, ")");
        return sign | (low_mask(bits - 1) & -2 * quiet) | (is_quiet ? quiet : 0) | payload;
    }
    if (!isdigit((uint8_t)scan_peek(s)) && !starts_with(s->at, "inf"))
        scan_fail(s, "expected a number");
    char *end;
    double value = strtod(s->at, &end);
    s->at = end;
    return sign | sized_float_bits(value, bits / 8);
}

/* The type comes last, and says how to read what is before it. Hexadecimal gives a float's bits. */
static GenOperand parse_imm(Scanner *s)
{
    Scanner ahead = *s;
    ahead.at += strcspn(ahead.at, ": \t\r\n");
    GenType type = parse_type(&ahead);
    unsigned bits = type & GEN_TYPE_VECTOR ? 32 : 8 * gen_type_bytes(type);
    bool is_float = gen_type_is_float(type) && type != GEN_VF && (s->at[1] | 32) != 'x';
    uint64_t value = is_float ? parse_float(s, bits) : scan_integer(s, bits);
    return gen_imm(parse_type(s), value);
}

static bool is_at_imm(Scanner *s)
{
    const char *text = scan_peek(s) == '-' ? s->at + 1 : s->at;
    return isdigit((uint8_t)*text) || starts_with(text, "inf") || starts_with(text, "qnan") ||
           starts_with(text, "snan");
}

/* region = "<" VSTRIDE ";" WIDTH "," HSTRIDE ">" | "<" WIDTH "," HSTRIDE ">"
 * and with three sources, "<" VSTRIDE ";" HSTRIDE ">" | "<" STRIDE ">" */
static void parse_region(Parser *p, GenOperand *src)
{
    Scanner *s = p->s;
    src->vstride = src->width = 1;
    if (gen_is_macro(p->inst) && scan_peek(s) != '<')
        return;
    scan_expect(s, "<");
    src->vstride = parse_byte(p, MAX_LANES);
    if (scan_take(s, ",")) {
        src->width = src->vstride;
        src->vstride = GEN_VSTRIDE_PER_ROW;
        src->hstride = parse_byte(p, 4);
    } else if (scan_take(s, ";")) {
        src->width = src->hstride = parse_byte(p, MAX_LANES);
        if (gen_ops[p->inst->op].num_srcs == 3) {
            src->width = (uint8_t)MAX(src->vstride / MAX(src->hstride, 1), 1);
        } else {
            scan_expect(s, ",");
            src->hstride = parse_byte(p, 4);
        }
    }
    scan_expect(s, ">");
}

/* src = IMMEDIATE ":" TYPE | ["-" | "~"] ["(abs)"] register region ":" TYPE */
static GenOperand parse_src(Parser *p)
{
    if (is_at_imm(p->s))
        return parse_imm(p->s);
    bool negate = scan_take(p->s, gen_has_trait(p->inst, GEN_TRAIT_LOGIC) ? "~" : "-");
    bool abs = scan_take(p->s, "(abs)");
    GenOperand src = parse_register(p);
    src.negate = negate;
    src.abs = abs;
    parse_region(p, &src);
    set_type(p, &src, parse_type(p->s));
    return src;
}

/* operands = ["(sat)"] register ["<" STRIDE ">"] ":" TYPE {src} */
static void parse_operands(Parser *p)
{
    GenInst *inst = p->inst;
    inst->saturate = scan_take(p->s, "(sat)");
    inst->dst = parse_register(p);
    inst->dst.hstride = 1;
    if (scan_take(p->s, "<")) {
        inst->dst.hstride = parse_byte(p, 4);
        scan_expect(p->s, ">");
    }
    set_type(p, &inst->dst, parse_type(p->s));
    for (unsigned i = 0; i < gen_num_srcs(p->caps, inst); i++)
        inst->src[i] = parse_src(p);
}

/* A register of a send or a branch, which has a type only where that is not the usual one. */
static GenOperand parse_plain_register(Parser *p, GenType usual)
{
    GenOperand operand = parse_register(p);
    Scanner ahead = *p->s;
    bool has_type = scan_peek(p->s) == ':' && !take_before_digit(&ahead, ":");
    set_type(p, &operand, has_type ? parse_type(p->s) : usual);
    return operand;
}

/* ex_desc = NUMBER | [NUMBER ":"] "a0." NUMBER */
static void parse_extended_descriptor(Parser *p)
{
    Scanner *s = p->s;
    GenSend *send = &p->inst->send;
    send->ex_desc_in_a0 = scan_peek(s) == 'a';
    if (!send->ex_desc_in_a0)
        send->ex_desc = (uint32_t)scan_number(s, UINT32_MAX);
    if (send->ex_desc_in_a0 || scan_take(s, ":")) {
        scan_expect(s, "a0.");
        send->ex_desc_in_a0 = true;
        send->ex_desc_dword = parse_byte(p, 7);
        return;
    }
    if (!p->caps->has_lsc) {
        send->src1_regs = (send->ex_desc & EX_SRC1) >> EX_SRC1_SHIFT;
        send->ex_desc &= ~(uint32_t)EX_SRC1;
    }
    if (!p->caps->has_swsb) {
        send->sfid = send->ex_desc & EX_SFID;
        send->eot = send->ex_desc & EX_EOT;
        send->ex_desc &= ~(uint32_t)(EX_SFID | EX_EOT);
    }
}

/* send = register register [register [":" NUMBER]] ex_desc (NUMBER | "a0.0") */
static void parse_send(Parser *p)
{
    GenInst *inst = p->inst;
    inst->dst = parse_plain_register(p, GEN_UD);
    inst->dst.hstride = 1;
    inst->src[0] = parse_plain_register(p, GEN_UD);
    inst->src[0].width = 1;
    if (p->caps->has_swsb || inst->options & GEN_OPT_SPLIT_SEND) {
        inst->src[1] = parse_plain_register(p, GEN_UD);
        inst->send.src1_regs = scan_take(p->s, ":") ? parse_byte(p, 31) : 0;
    }
    parse_extended_descriptor(p);
    inst->send.desc_in_a0 = scan_take_word(p->s, "a0.0");
    if (!inst->send.desc_in_a0)
        inst->send.desc = (uint32_t)scan_number(p->s, UINT32_MAX);
}

static ScannedName parse_label(Scanner *s)
{
    Scanner place = scan_place(s);
    return (ScannedName){scan_word(s, "a label"), .place = place};
}

/* branch = [register] (register | LABEL [LABEL]) */
static void parse_branch(Parser *p)
{
    GenInst *inst = p->inst;
    if (!gen_has_trait(inst, GEN_TRAIT_NO_DST)) {
        inst->dst = parse_plain_register(p, GEN_D);
        inst->dst.hstride = 1;
    }
    Scanner ahead = *p->s;
    if (inst->op == GEN_RET || take_before_digit(&ahead, "r")) {
        GenOperand *src = &inst->src[0];
        *src = parse_plain_register(p, GEN_D);
        /* A return address is <2;2,1>:d, or in IGC's code <0;2,1>:ud. */
        src->hstride = inst->op == GEN_RET;
        src->width = 1 + src->hstride;
        src->vstride = src->type == GEN_D ? 2 * src->hstride : 0;
        return;
    }
    p->jump->jip = parse_label(p->s);
    if (shows_uip(p->caps, inst))
        p->jump->uip = parse_label(p->s);
}

static uint8_t parse_token(Parser *p)
{
    scan_expect(p->s, "$");
    return parse_byte(p, 31);
}

/* synchronisation = ["null" | NUMBER | "(" [token {"," token}] ")" | src] */
static void parse_synchronisation(Parser *p)
{
    Scanner *s = p->s;
    GenOperand *src = &p->inst->src[0];
    if (!gen_ops[p->inst->op].num_srcs || scan_take_word(s, "null"))
        return;
    if (scan_take(s, "(")) {
        *src = gen_imm(GEN_UD, 0);
        while (!scan_take(s, ")")) {
            src->imm |= UINT64_C(1) << parse_token(p);
            scan_take(s, ",");
        }
    } else {
        *src = is_at_imm(s) ? gen_imm(GEN_UD, scan_integer(s, 32)) : parse_src(p);
    }
}

static bool parse_distance(Parser *p)
{
    for (unsigned pipe = 0; pipe < COUNT_OF(pipe_names); pipe++) {
        if (scan_take(p->s, pipe_names[pipe])) {
            p->inst->swsb.pipe = (uint8_t)pipe;
            p->inst->swsb.distance = parse_byte(p, 7);
            return true;
        }
    }
    return false;
}

/* option = NAME | [PIPE] "@" NUMBER | token [".dst" | ".src"] */
static void parse_option(Parser *p)
{
    Scanner *s = p->s, place = scan_place(s);
    GenInst *inst = p->inst;
    GenSwsb before = inst->swsb;
    if (scan_take_word(s, "AccWrEn")) {
        inst->writes_acc = true;
    } else if (gen_has_trait(inst, GEN_TRAIT_SEND) && scan_take_word(s, "EOT")) {
        inst->send.eot = true;
    } else if (scan_take_word(s, "NoAccSBSet")) {
        inst->swsb.use = GEN_TOKEN_NO_ACC;
    } else if (scan_peek(s) == '$') {
        if (before.use)
            scan_fail(&place, "an instruction names one token at most");
        inst->swsb.token = parse_token(p);
        int use = SCAN_CHOICE(s, token_use_names);
        inst->swsb.use = use < 0 ? GEN_TOKEN_SET : (uint8_t)use;
    } else if (parse_distance(p)) {
        if (before.distance)
            scan_fail(&place, "an instruction has one distance at most");
    } else {
        uint16_t option = option_names[SCAN_REQUIRE_CHOICE(s, option_names, "an option")].option;
        if (!option)
            scan_fail(&place, "only a send ends a thread");
        inst->options |= option;
    }
}

static void parse_inst(Parser *p)
{
    parse_predicate(p);
    parse_opcode(p);
    parse_lanes(p);
    parse_condition(p);
    if (gen_has_trait(p->inst, GEN_TRAIT_SEND))
        parse_send(p);
    else if (gen_has_trait(p->inst, GEN_TRAIT_BRANCH))
        parse_branch(p);
    else if (gen_has_trait(p->inst, GEN_TRAIT_NO_DST))
        parse_synchronisation(p);
    else
        parse_operands(p);
    if (!scan_take(p->s, "{") || scan_take(p->s, "}"))
        return;
    do
        parse_option(p);
    while (scan_take(p->s, ","));
    scan_expect(p->s, "}");
}

static const char *text_of(Arena *arena, const GenCaps *caps, GenInst inst)
{
    Buffer text = {.arena = arena};
    inst.options &= (uint16_t)~GEN_OPT_COMPACTED;
    gen_print(&text, caps, &inst, 0);
    return text.data;
}

/* The encoder drops what a field cannot hold, so the bytes are read back and compared. */
static unsigned encode(const GenCaps *caps, const GenJump *line, bool may_compact, void *bytes)
{
    const char *rule = line->inst.op == GEN_ILLEGAL ? NULL : gen_check(caps, &line->inst);
    if (rule)
        scan_fail(&line->place, "this breaks a rule of the hardware: %s", rule);
    Arena *scratch = &line->place.job->scratch;
    ArenaMark mark = arena_mark(scratch);
    GenInst decoded;
    unsigned size = gen_encode(caps, &line->inst, may_compact, bytes);
    if (!gen_decode(caps, bytes, size, &decoded))
        scan_fail(&line->place, "this instruction has no encoding");
    const char *nearest = text_of(scratch, caps, decoded);
    if (strcmp(nearest, text_of(scratch, caps, line->inst)) != 0)
        scan_fail(&line->place, "this instruction has no encoding; it would become\n%s", nearest);
    arena_release(scratch, mark);
    return size;
}

static bool is_at_label(const Scanner *s)
{
    const char *c = s->at;
    while (isalnum((uint8_t)*c) || *c == '_')
        c++;
    return c > s->at && *c == ':';
}

void gen_parse_line(GenAssembly *assembly, Scanner *s)
{
    Arena *arena = assembly->code.arena;
    while (scan_peek(s) && is_at_label(s)) {
        VEC_PUSH(arena, assembly->labels, parse_label(s));
        VEC_LAST(assembly->labels).value = assembly->code.len;
        scan_expect(s, ":");
    }
    if (!scan_peek(s) || starts_with(s->at, "//"))
        return;
    GenJump line = {.offset = assembly->code.len, .place = *s};
    parse_inst(&(Parser){s, assembly->caps, &line, &line.inst});
    if (line.jip.text)
        VEC_PUSH(arena, assembly->jumps, line);
    /* A relocation needs the whole of an immediate. */
    bool may_compact = line.inst.options & GEN_OPT_COMPACTED && scan_peek(s) != '/';
    uint8_t bytes[GEN_INST_BYTES];
    buffer_append(&assembly->code, bytes, encode(assembly->caps, &line, may_compact, bytes));
}

void gen_parse_finish(GenAssembly *assembly)
{
    scanned_names_sort(&assembly->labels);
    VEC_EACH (jump, assembly->jumps) {
        uint32_t base = jump->inst.op == GEN_CALLA ? 0 : jump->offset;
        jump->inst.jip =
            (int32_t)(scanned_names_find(&assembly->labels, &jump->jip, "label") - base);
        if (jump->uip.text)
            jump->inst.uip =
                (int32_t)(scanned_names_find(&assembly->labels, &jump->uip, "label") - base);
        encode(assembly->caps, jump, false, assembly->code.data + jump->offset);
    }
}
