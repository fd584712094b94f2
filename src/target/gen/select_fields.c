/* The bytes and words of a lane, which a region reads or writes with no shift and no mask. */
#include "target/gen/select.h"

typedef struct Fields {
    Arg from[4]; /* by the byte at which each starts */
    unsigned count, covered;
} Fields;

bool gen_view_field(Selector *s, Value v, Value x, unsigned offset, unsigned bytes, bool is_signed)
{
    Arg view = gen_view(s, x);
    if (view.file != ARG_VIRTUAL || has_modifiers(view) || !is_pow2(bytes) || offset % bytes ||
        offset + bytes > gen_type_bytes(view.type))
        return false;
    s->values[v].arg =
        field_of(view, unsigned_type(bytes) | (is_signed ? GEN_TYPE_SIGNED : 0), offset);
    return true;
}

bool gen_view_shifted(Selector *s, Value v, Value x, unsigned bytes)
{
    const IrInst *shift = inst_of(s, x);
    if (shift->op == IR_TRUNC && bytes <= ir_type_bits(shift->type) / 8)
        shift = inst_of(s, shift->args[0]);
    uint64_t count;
    return (shift->op == IR_LSHR || shift->op == IR_ASHR) &&
           ir_get_const(s->fn, shift->args[1], &count) && count % 8 == 0 &&
           gen_view_field(s, v, shift->args[0], (unsigned)count / 8, bytes, false);
}

bool gen_view_masked(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    uint64_t mask;
    if (!ir_get_const(s->fn, inst->args[1], &mask) ||
        (mask != UINT8_MAX && mask != UINT16_MAX && mask != UINT32_MAX))
        return false;
    unsigned bytes = (log2_u64(mask) + 1) / 8;
    return gen_view_shifted(s, v, inst->args[0], bytes) ||
           gen_view_field(s, v, inst->args[0], 0, bytes, false);
}

static bool add_field(Fields *fields, Arg from, unsigned offset, unsigned bytes)
{
    unsigned mask = (unsigned)low_mask(bytes) << offset;
    if (bytes > 2 || offset % bytes || fields->covered & mask)
        return false;
    fields->from[offset] = retype(from, unsigned_type(bytes));
    fields->covered |= mask;
    fields->count++;
    return true;
}

/* The low bytes of v go to those from `offset` up to `end`. */
static bool find_fields(Selector *s, Fields *fields, Value v, unsigned offset, unsigned end,
                        unsigned depth)
{
    enum { MAX_DEPTH = 8 };
    const IrInst *inst = inst_of(s, v);
    uint64_t bits;
    end = MIN(end, offset + ir_type_bits(inst->type) / 8);
    if (offset >= end || depth == MAX_DEPTH)
        return false;
    if (ir_get_const(s->fn, v, &bits)) {
        for (; offset < end; offset++, bits >>= 8)
            if (bits & UINT8_MAX &&
                !add_field(fields, imm_arg(GEN_UB, bits & UINT8_MAX), offset, 1))
                return false;
        return true;
    }
    if (!depth || s->uses[v].count == 1) {
        if (inst->op == IR_OR)
            return find_fields(s, fields, inst->args[0], offset, end, depth + 1) &&
                   find_fields(s, fields, inst->args[1], offset, end, depth + 1);
        if (inst->op == IR_SHL && ir_get_const(s->fn, inst->args[1], &bits) && bits % 8 == 0)
            return find_fields(s, fields, inst->args[0], offset + (unsigned)bits / 8, end,
                               depth + 1);
        if (inst->op == IR_ZEXT && ir_type_of(s->fn, inst->args[0]) != IR_I1)
            return find_fields(s, fields, inst->args[0], offset, end, depth + 1);
    }
    Arg view = gen_view(s, v);
    unsigned bytes = MIN(gen_type_bytes(view.type), end - offset);
    return view.file == ARG_VIRTUAL && view.stride == 4 && !has_modifiers(view) &&
           (offset + bytes == end || !(view.type & GEN_TYPE_SIGNED)) &&
           add_field(fields, view, offset, bytes);
}

bool gen_join_fields(Selector *s, Value v, unsigned least)
{
    const IrInst *reader = inst_of(s, s->uses[v].first);
    IrType read =
        s->uses[v].count == 1 && reader->op == IR_TRUNC ? reader->type : inst_of(s, v)->type;
    unsigned bytes = ir_type_bits(read) / 8;
    Fields fields = {0};
    if (inst_of(s, v)->type == IR_I64 || !is_varying(s, v) ||
        !find_fields(s, &fields, v, 0, bytes, 0) || fields.covered != low_mask(bytes) ||
        fields.count < least)
        return false;
    Arg result = gen_result(s, v, GEN_D);
    for (unsigned offset = 0; offset < bytes; offset++) {
        Arg from = fields.from[offset];
        if (from.file)
            gen_emit(s, (Op){.op = GEN_MOV,
                             .dst = field_of(result, from.type, offset),
                             .src = {from.file == ARG_IMMEDIATE ? retype(from, GEN_UW) : from},
                             .updates = offset});
    }
    return true;
}

bool gen_saturate_to_field(Selector *s, Value v)
{
    static const GenType types[] = {GEN_UB, GEN_B, GEN_UW, GEN_W};
    const IrInst *outer = inst_of(s, v), *inner = inst_of(s, outer->args[0]);
    const IrInst *upper = outer->op == IR_SMIN ? outer : inner,
                 *lower = upper == outer ? inner : outer;
    uint64_t greatest, least;
    if (outer->type != IR_I32 || upper->op != IR_SMIN || lower->op != IR_SMAX ||
        !ir_get_const(s->fn, upper->args[1], &greatest) ||
        !ir_get_const(s->fn, lower->args[1], &least))
        return false;
    for (const GenType *type = types; type < types + COUNT_OF(types); type++) {
        bool is_signed = *type & GEN_TYPE_SIGNED;
        if (greatest != low_mask(8 * gen_type_bytes(*type) - is_signed) ||
            least != (is_signed ? (uint32_t)~greatest : 0))
            continue;
        const IrInst *source = inst_of(s, inner->args[0]);
        bool converts = source->op == IR_F2S && ir_type_of(s->fn, source->args[0]) == IR_F32;
        Arg from = converts ? gen_read(s, source->args[0], GEN_F, TAKES_MODIFIERS)
                            : gen_read(s, inner->args[0], GEN_D, 0);
        s->values[v].arg = retype(gen_new_reg(s, GEN_D, is_varying(s, v)), *type);
        gen_emit(s, (Op){.op = GEN_MOV, .dst = s->values[v].arg, .src = {from}, .saturate = true});
        return true;
    }
    return false;
}
