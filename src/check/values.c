/* Registers, and the operations on them. Each result also says which of its bits depend on bits
 * that were never written; that is no fault until the value decides something. */
#include "check/group.h"
#include "ir/eval.h"

/* The library's paths for a device that computes as ir_eval does and has no sampler. */
enum {
    QUERIES = 1 << QUERY_HAS_FAST_FMA | 1 << QUERY_HAS_FAST_DIVIDE | 1 << QUERY_HAS_FAST_DOUBLES |
              1 << QUERY_F2I_SATURATES | 1 << QUERY_CORRECTLY_ROUNDED_DIVIDE_SQRT
};

inline Register *operand(Group *g, const Frame *frame, const IrInst *inst, uint32_t index)
{
    const Code *code = frame->code;
    Value v = ir_args(&code->fn, inst)[index];
    const IrInst *source = &code->fn.insts[v];
    Register *literal = &g->literals[index % MAX_OPERANDS];
    switch (source->op) {
    case IR_CONST: register_fill(literal, ir_const_bits(source)); return literal;
    case IR_QUERY: register_fill(literal, QUERIES >> source->imm & 1); return literal;
    case IR_SLOT:
    case IR_GLOBAL: register_fill(literal, object_address(code->steps[v].detail)); return literal;
    case IR_SYSVAL: return &g->sysvals[source->imm];
    case IR_UNDEF:
        column_fill(&literal->bits, 0);
        column_fill(&literal->unset, low_mask(ir_type_bits(source->type)));
        literal->origin = (Origin){.line = g->line};
        return literal;
    default: return &frame->registers[code->steps[v].reg];
    }
}

const uint64_t *column_spread(const Group *g, Column *column)
{
    if (column->form == COMMON) {
        uint64_t *lanes = column->lanes, common = column->common;
        for (size_t lane = 0, count = g->run->num_lanes; lane < count; lane++)
            lanes[lane] = common;
        column->form = SPREAD;
    }
    return column->lanes;
}

uint64_t *column_edit(const Group *g, Column *column)
{
    column_spread(g, column);
    return column_replace(column);
}

/* From the first active lane to the last. */
static size_t active_span(const Group *g)
{
    return g->active[g->num_active - 1] + 1u - g->active[0];
}

static void column_copy(const Group *g, Column *to, const Column *from, bool keeps_others)
{
    if (from->form != VARYING && !keeps_others) {
        column_fill(to, from->common);
    } else if (!keeps_others) {
        memcpy(column_replace(to) + g->active[0], from->lanes + g->active[0],
               active_span(g) * sizeof *to->lanes);
    } else if (from->form == VARYING || to->form == VARYING || to->common != from->common) {
        uint64_t *lanes = column_edit(g, to);
        const Column source = *from;
        EACH_LANE (lane, g)
            lanes[lane] = column_at(&source, lane);
    }
}

void register_copy(const Group *g, Register *to, const Register *from, bool keeps_others)
{
    if (has_unset_lanes(g, from)) {
        column_copy(g, &to->unset, &from->unset, keeps_others);
        to->origin = from->origin;
    } else {
        column_copy(g, &to->unset, &(Column){.form = COMMON}, keeps_others);
    }
    column_copy(g, &to->bits, &from->bits, keeps_others);
}

inline bool has_unset_lanes(const Group *g, const Register *reg)
{
    if (LIKELY(reg->unset.form != VARYING))
        return reg->unset.common;
    uint64_t unset = 0;
    EACH_LANE (lane, g)
        unset |= reg->unset.lanes[lane];
    return unset;
}

/* The bits of a result that are unknown, given the operands and theirs. */
static uint64_t unset_result(const IrInst *inst, const IrConst *bits, const IrConst *unset)
{
    uint64_t x = bits[0].bits, y = bits[1].bits, ux = unset[0].bits, uy = unset[1].bits;
    uint64_t any = ux | uy | unset[2].bits, all = low_mask(ir_type_bits(inst->type));
    switch (inst->op) {
    case IR_AND: return any & (x | ux) & (y | uy);
    case IR_OR: return any & (~x | ux) & (~y | uy);
    case IR_XOR:
    case IR_NOT:
    case IR_FNEG: return any;
    case IR_IMUL:
        if (!(x | ux) || !(y | uy))
            return 0; /* fall through */
    case IR_IADD:
    case IR_ISUB: return (any | -any) & all;
    case IR_SHL:
    case IR_LSHR:
    case IR_ASHR:
    case IR_ROTL: return uy ? all : ir_eval(inst->op, inst->type, (IrConst[]){unset[0], bits[1]});
    case IR_TRUNC:
    case IR_ZEXT:
    case IR_SEXT:
    case IR_BITCAST:
    case IR_PACK:
    case IR_HIGH: return ir_eval(inst->op, inst->type, unset);
    case IR_SELECT: return ux ? all : unset[x ? 1 : 2].bits;
    case IR_IEQ:
    case IR_INE: return any && !((x ^ y) & ~any);
    default: return any ? all : 0;
    }
}

static void propagate_unset(Group *g, const IrFunc *fn, const IrInst *inst, Register **args,
                            Register *result)
{
    uint64_t *lanes = column_replace(&result->unset);
    EACH_LANE (lane, g) {
        IrConst bits[MAX_OPERANDS] = {0}, unset[MAX_OPERANDS] = {0};
        for (uint32_t i = 0; i < inst->num_args; i++) {
            IrType type = ir_type_of(fn, inst->args[i]);
            bits[i] = (IrConst){type, column_at(&args[i]->bits, lane)};
            unset[i] = (IrConst){type, column_at(&args[i]->unset, lane)};
        }
        lanes[lane] = unset_result(inst, bits, unset);
    }
}

static void ballot(Group *g, const Register *condition, Register *result)
{
    uint32_t width = g->run->sub_group_size;
    uint64_t *lanes = column_replace(&result->bits);
    memset(lanes, 0, g->size * sizeof *lanes);
    EACH_LANE (lane, g)
        lanes[lane - lane % width] |= column_at(&condition->bits, lane) << lane % width;
    EACH_LANE (lane, g)
        lanes[lane] = lanes[lane - lane % width];
}

static void shuffle(Group *g, const Register *value, const Register *index, Register *result)
{
    uint32_t width = g->run->sub_group_size;
    uint64_t *bits = column_replace(&result->bits), *unset = column_replace(&result->unset);
    EACH_LANE (lane, g) {
        uint32_t from = lane - lane % width + (uint32_t)column_at(&index->bits, lane) % width;
        from = bitset_test(g->mask, from) ? from : lane;
        bits[lane] = column_at(&value->bits, from);
        unset[lane] = column_at(&index->unset, lane) ? UINT32_MAX : column_at(&value->unset, from);
    }
}

/* The operations that look at a pointer's object. */
static uint64_t inspect_pointer(const Group *g, const IrInst *inst, IrType from, uint64_t x)
{
    if (inst->op == IR_PTR_TO_INT)
        return pointer_to_number(g, x) & low_mask(ir_type_bits(inst->type));
    if (inst->op == IR_INT_TO_PTR)
        return number_to_pointer(g, x);
    const Object *object = find_object(g, x);
    if (inst->op == IR_IMAGE_INFO)
        return inst->imm == IMAGE_FIELD_DATA ? x
               : object && object->image     ? ir_eval_image_field(object->image, inst->imm)
                                             : 0;
    AddressSpace space = object ? object->space : SPACE_GLOBAL, to = ir_pointer_space(inst->type);
    return from != IR_PTR_GENERIC || space == to || (space == SPACE_GLOBAL && to == SPACE_CONSTANT)
               ? x
               : 0;
}

static void inspect_pointers(Group *g, const IrInst *inst, IrType from, const Column *x, Column *to)
{
    if (x->form != VARYING) {
        column_fill(to, inspect_pointer(g, inst, from, x->common));
        return;
    }
    uint64_t *lanes = column_replace(to);
    EACH_LANE (lane, g)
        lanes[lane] = inspect_pointer(g, inst, from, x->lanes[lane]);
}

/* Takes every lane between the first active one and the last, which is quicker than choosing. */
static void evaluate(Group *g, const IrFunc *fn, const IrInst *inst, Register **args, Column *to)
{
    bool is_common = true;
    IrConst common[MAX_OPERANDS];
    for (uint32_t i = 0; i < inst->num_args; i++) {
        is_common &= args[i]->bits.form != VARYING;
        common[i] = (IrConst){ir_type_of(fn, inst->args[i]), args[i]->bits.common};
    }
    if (is_common) {
        column_fill(to, ir_eval(inst->op, inst->type, common));
        return;
    }
    Batch batch = {inst->type, ir_type_of(fn, inst->args[0]),
                   ir_type_of(fn, inst->args[inst->num_args > 1]),
                   .results = column_replace(to) + g->active[0], .count = active_span(g)};
    for (uint32_t i = 0; i < MAX_OPERANDS; i++)
        batch.args[i] =
            i >= inst->num_args ? batch.args[0] : column_spread(g, &args[i]->bits) + g->active[0];
    evaluate_batch(inst->op, &batch);
}

void compute(Group *g, const Frame *frame, const IrInst *inst, Register *result)
{
    const IrFunc *fn = &frame->code->fn;
    Register *args[MAX_OPERANDS] = {operand(g, frame, inst, 0)};
    if (inst->op == IR_SELECT && args[0]->bits.form != VARYING && !has_unset_lanes(g, args[0])) {
        register_copy(g, result, operand(g, frame, inst, args[0]->bits.common ? 1 : 2), false);
        return;
    }
    bool has_unset = false;
    for (uint32_t i = 0; i < inst->num_args; i++) {
        args[i] = i ? operand(g, frame, inst, i) : args[0];
        if (!has_unset && (has_unset = has_unset_lanes(g, args[i])))
            result->origin = args[i]->origin;
    }
    if (has_unset)
        propagate_unset(g, fn, inst, args, result);
    else
        column_fill(&result->unset, 0);

    switch (inst->op) {
    case IR_BALLOT: ballot(g, args[0], result); break;
    case IR_SHUFFLE: shuffle(g, args[0], operand(g, frame, inst, 1), result); break;
    case IR_IS_CONSTANT: register_fill(result, false); break;
    case IR_PTR_CAST:
    case IR_PTR_TO_INT:
    case IR_INT_TO_PTR:
    case IR_IMAGE_INFO:
        inspect_pointers(g, inst, ir_type_of(fn, inst->args[0]), &args[0]->bits, &result->bits);
        break;
    default: evaluate(g, fn, inst, args, &result->bits);
    }
}
