/* Lists code as llc does. What llc cannot make is written in the same manner. */
#include "isa/r600/inst.h"

static const char components[] = "XYZW01?_";

const char *r600_rat_name(unsigned rat_op)
{
    static const char names[RAT_RETURNS][20] = {
#define RAT(name, opcode) [opcode] = #name,
#include "isa/r600/ops.def"
    };
    return *names[rat_op % RAT_RETURNS] ? names[rat_op % RAT_RETURNS] : NULL;
}

static void print_masked(Buffer *out, unsigned gpr, unsigned mask)
{
    buffer_printf(out, "T%u.", gpr);
    EACH_BIT (channel, mask)
        buffer_putc(out, components[channel]);
}

static void print_swizzled(Buffer *out, unsigned gpr, unsigned swizzle)
{
    buffer_printf(out, "T%u.", gpr);
    for (unsigned i = 0; i < NUM_CHANNELS; i++)
        buffer_putc(out, components[swizzle_at(swizzle, i)]);
    while (out->data[out->len - 1] == '_')
        out->data[--out->len] = 0;
}

static void print_write(const R600Cf *cf, Buffer *out)
{
    if (r600_cf_ops[cf->op].format == FORMAT_RAT)
        buffer_printf(out, " %s%s", r600_rat_name(cf->rat_op) ?: "?",
                      cf->rat_op & RAT_RETURNS ? "_RTN" : "");
    buffer_putc(out, ' ');
    print_masked(out, cf->data, cf->mask);
    if (cf->type & WRITE_INDEXED)
        buffer_printf(out, ", T%u.X", cf->index);
    if (r600_cf_ops[cf->op].format == FORMAT_MEMORY)
        buffer_printf(out, ", %u, ES:%u", cf->array_base, cf->element_size);
    if (cf->rat)
        buffer_printf(out, ", RAT:%u", cf->rat);
    if (cf->type & WRITE_ACKNOWLEDGED)
        buffer_printf(out, ", TYPE:%u", cf->type);
}

void r600_print_cf(const R600Cf *cf, Buffer *out)
{
    bool is_end = cf->op == CF_NOP && cf->ends_program;
    buffer_puts(out, r600_cf_ops[is_end ? CF_CF_END : cf->op].name);
    switch (r600_cf_ops[cf->op].format) {
    case FORMAT_CLAUSE:
        buffer_printf(out, " %u, @%u", cf->count, cf->address);
        for (unsigned i = 0; i < NUM_LOCKS; i++) {
            R600Lock lock = cf->locks[i];
            buffer_printf(out, ", KC%u[", i);
            if (lock.lines)
                buffer_printf(out, "CB%u:%u-%u", lock.bank, lock.first_line * LOCK_LINE,
                              (lock.first_line + lock.lines) * LOCK_LINE);
            buffer_putc(out, ']');
        }
        break;
    case FORMAT_EXPORT:
        buffer_putc(out, ' ');
        print_swizzled(out, cf->data, cf->swizzle);
        if (cf->array_base)
            buffer_printf(out, ", %u", cf->array_base);
        break;
    case FORMAT_FLOW:
        if (r600_is_fetch_clause(cf))
            buffer_printf(out, " %u", cf->count);
        if (cf->op >= CF_TEX && cf->op <= CF_POP)
            buffer_printf(out, " @%u", cf->address);
        if (cf->op >= CF_JUMP && cf->op <= CF_POP)
            buffer_printf(out, " POP:%u", cf->pop_count);
        break;
    default: print_write(cf, out); break;
    }
    if (cf->ends_program && !is_end)
        buffer_puts(out, ", EOP");
}

void r600_print_fetch(const R600Fetch *fetch, Buffer *out)
{
    buffer_puts(out, r600_fetch_ops[fetch->op].name);
    if (fetch->op == FETCH_VTX_READ && !fetch->uses_resource_format)
        buffer_printf(out, "_%u", 8 * r600_format_bytes(fetch->format));
    buffer_putc(out, ' ');
    print_swizzled(out, fetch->dst, fetch->dst_swizzle);
    if (r600_fetch_ops[fetch->op].format == FORMAT_TEXTURE) {
        buffer_puts(out, ", ");
        print_swizzled(out, fetch->src, fetch->src_swizzle);
        buffer_printf(out, " RID:%u SID:%u CT:", fetch->resource, fetch->sampler);
        for (unsigned i = 0; i < NUM_CHANNELS; i++)
            buffer_putc(out, fetch->normalised >> i & 1 ? 'N' : 'U');
        return;
    }
    if (fetch->op == FETCH_VTX_READ || fetch->is_indexed)
        buffer_printf(out, ", T%u.%c", fetch->src, components[fetch->src_swizzle]);
    buffer_printf(out, ", %u", fetch->offset);
    if (fetch->op == FETCH_VTX_READ)
        buffer_printf(out, ", #%u%s", fetch->resource, fetch->is_signed ? ", SIGNED" : "");
}

static void print_register(Buffer *out, unsigned gpr, unsigned channel, bool is_relative)
{
    buffer_printf(out, is_relative ? "T(%u + AR.x).%c+" : "T%u.%c", gpr, components[channel]);
}

static void print_src(Buffer *out, R600Src src)
{
    static const char inline_names[][4] = {"0.0", "1.0", "1", "-1", "0.5"};
    unsigned constant = src.select - (unsigned)SRC_CONSTANTS;
    buffer_printf(out, "%s%s", src.negate ? "-" : "", src.absolute ? "|" : "");
    if (src.select < SRC_CONSTANTS)
        print_register(out, src.select, src.channel, src.is_relative);
    else if (constant < NUM_LOCKS * LOCK_WINDOW)
        buffer_printf(out, "KC%u[%u].%c", constant / LOCK_WINDOW, constant % LOCK_WINDOW,
                      components[src.channel]);
    else if (src.select >= SRC_ZERO && src.select <= SRC_HALF)
        buffer_puts(out, inline_names[src.select - SRC_ZERO]);
    else if (src.select == SRC_LITERAL)
        buffer_printf(out, "literal.%c", "xyzw"[src.channel]);
    else if (src.select == SRC_PV)
        buffer_printf(out, "PV.%c", components[src.channel]);
    else
        buffer_printf(out,
                      src.select == SRC_PS          ? "PS"
                      : src.select == SRC_QUEUE_POP ? "OQAP"
                      : src.select == SRC_WAVE_ID   ? "HW_WAVE_ID"
                      : src.select == SRC_ENGINE_ID ? "SE_ID"
                                                    : "SRC%u",
                      src.select);
    buffer_puts(out, src.absolute ? "|" : "");
}

static void print_dst(Buffer *out, const R600Alu *alu)
{
    static const char scales[][7] = {"", " * 2.0", " * 4.0", " / 2.0"};
    buffer_printf(out, "%s%s", alu->updates_mask ? "ExecMask," : "",
                  alu->updates_predicate ? "Pred," : "");
    if (alu->op == ALU_MOVA_INT)
        buffer_puts(out, "AR.x");
    else if (r600_alu_ops[alu->op].properties & ALU_PREDICATE && !alu->writes)
        buffer_puts(out, "PredicateBit");
    else
        print_register(out, alu->gpr, alu->channel, alu->is_relative);
    buffer_printf(out, "%s%s", r600_writes_gpr(alu) ? "" : " (MASKED)", scales[alu->scale]);
}

void r600_print_alu(const R600Alu *alu, Buffer *out)
{
    static const char swizzles[8][16] = {
        "", "VEC_021/SCL_122", "VEC_120/SCL_212", "VEC_102/SCL_221", "VEC_201", "VEC_210", "?",
        "?"};
    const R600AluInfo *info = &r600_alu_ops[alu->op];
    buffer_printf(out, "%s%s", info->name, alu->clamp ? "_SAT" : "");
    if (!info->num_srcs)
        return;
    buffer_puts(out, alu->is_last ? " * " : "   ");
    if (!(info->properties & ALU_LDS))
        print_dst(out, alu);
    else if (info->properties & ALU_QUEUES)
        buffer_puts(out, "OQAP");
    for (unsigned i = 0; i < info->num_srcs; i++) {
        buffer_puts(out, i || info->properties != ALU_LDS ? ", " : "");
        print_src(out, alu->src[i]);
    }
    if (alu->predicate)
        buffer_puts(out, alu->predicate == PREDICATE_IF_SET ? ", Pred_sel_one" : ", Pred_sel_zero");
    if (alu->bank_swizzle)
        buffer_printf(out, ", BS:%s", swizzles[alu->bank_swizzle]);
}

static void print_bundle(const R600Bundle *bundle, Buffer *out)
{
    EACH_BIT (slot, bundle->used) {
        buffer_puts(out, "\t  ");
        r600_print_alu(&bundle->slots[slot], out);
        buffer_putc(out, '\n');
    }
    for (unsigned i = 0; i < bundle->num_literals; i++)
        buffer_printf(out, i % 2 ? ", %d(%e)\n" : "\t%d(%e)", (int32_t)bundle->literals[i],
                      (double)float_from_bits(bundle->literals[i]));
}

void r600_print(const R600Code *code, Buffer *out)
{
    VEC_EACH (cf, code->cf) {
        buffer_putc(out, '\t');
        r600_print_cf(cf, out);
        buffer_putc(out, '\n');
    }
    if (code->cf.len % FETCH_SLOTS)
        buffer_puts(out, "\tPAD\n");
    VEC_EACH (cf, code->cf) {
        if (!r600_is_fetch_clause(cf))
            continue;
        buffer_printf(out, "\tFetch clause starting at %u:\n", cf->address);
        for (uint32_t i = cf->first; i < cf->first + cf->length; i++) {
            buffer_puts(out, "\t  ");
            r600_print_fetch(&code->fetches.data[i], out);
            buffer_putc(out, '\n');
        }
    }
    VEC_EACH (cf, code->cf) {
        if (!r600_is_alu_clause(cf))
            continue;
        buffer_printf(out, "\tALU clause starting at %u:\n", cf->address);
        for (uint32_t i = cf->first; i < cf->first + cf->length; i++)
            print_bundle(&code->bundles.data[i], out);
    }
}
