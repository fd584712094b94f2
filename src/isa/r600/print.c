/* Lists code as llc does. What llc cannot make is written in the same manner. */
#include "isa/r600/names.h"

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
        if (shows_target(cf))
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

static void print_special(Buffer *out, unsigned select)
{
    for (unsigned i = 0; i < COUNT_OF(special_sources); i++) {
        if (special_sources[i].select == select) {
            buffer_puts(out, special_sources[i].name);
            return;
        }
    }
    buffer_printf(out, "SRC%u", select);
}

static void print_src(Buffer *out, R600Src src)
{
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
        print_special(out, src.select);
    buffer_puts(out, src.absolute ? "|" : "");
}

static void print_dst(Buffer *out, const R600Alu *alu)
{
    buffer_printf(out, "%s%s", alu->updates_mask ? "ExecMask," : "",
                  alu->updates_predicate ? "Pred," : "");
    if (alu->op == ALU_MOVA_INT)
        buffer_puts(out, "AR.x");
    else if (r600_alu_ops[alu->op].properties & ALU_PREDICATE && !alu->writes)
        buffer_puts(out, "PredicateBit");
    else
        print_register(out, alu->gpr, alu->channel, alu->is_relative);
    buffer_printf(out, "%s%s%s", r600_writes_gpr(alu) ? "" : " (MASKED)", alu->scale ? " " : "",
                  scale_names[alu->scale]);
}

void r600_print_alu(const R600Alu *alu, Buffer *out)
{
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
        buffer_printf(out, ", %s", predicate_names[alu->predicate]);
    if (alu->bank_swizzle)
        buffer_printf(out, ", BS:%s", bank_swizzle_names[alu->bank_swizzle]);
}

void r600_print_line(const R600Line *line, Buffer *out)
{
    const uint32_t *literals = line->inst;
    switch (line->kind) {
    case LINE_CF: r600_print_cf(line->inst, out); break;
    case LINE_FETCH: r600_print_fetch(line->inst, out); break;
    case LINE_ALU: r600_print_alu(line->inst, out); break;
    case LINE_PAD: buffer_puts(out, "PAD"); break;
    case LINE_LITERALS:
        for (unsigned i = 0; i < 2; i++)
            buffer_printf(out, "%s%d(%e)", i ? ", " : "", (int32_t)literals[i],
                          (double)float_from_bits(literals[i]));
        break;
    case LINE_HEADING:
        buffer_printf(out,
                      "%s clause starting at %u:", r600_is_alu_clause(line->cf) ? "ALU" : "Fetch",
                      line->address);
        break;
    }
}
