/* Gives each reader of an IR value the form that it needs. A form that has to be made is made ahead
 * of every loop that the value is older than. */
#include "target/x86/select.h"

typedef struct Detour {
    MachRef resume;
    MachScope scope;
} Detour;

static bool recall(const Selector *s, const Cached *cached)
{
    return mach_is_open(&s->f->mach, cached->scope);
}

static Detour begin_detour(Selector *s, Value v)
{
    Detour detour = {s->before, mach_current_scope(&s->f->mach)};
    Value born = ir_has(inst_of(s, v), OP_FLOATS) ? 0 : v;
    for (uint32_t i = s->loops.len; i-- && s->loops.data[i].opener > born;) {
        s->before = s->loops.data[i].ref;
        detour.scope = s->loops.data[i].outside;
    }
    return detour;
}

static Operand end_detour(Selector *s, Detour detour, Cached *cached, Operand made)
{
    s->before = detour.resume;
    *cached = (Cached){made, detour.scope};
    return made;
}

static bool is_constant(const IrInst *inst)
{
    return inst->op == IR_CONST || inst->op == IR_UNDEF;
}

static bool is_sysval(const IrInst *inst, IrSysval which)
{
    return inst->op == IR_SYSVAL && inst->imm == which;
}

bool x86_small_constant(const Selector *s, Value v, int64_t *value)
{
    const IrInst *inst = inst_of(s, v);
    *value = inst->type == IR_I1 ? (int64_t)ir_const_bits(inst)
                                 : sign_extend(ir_const_bits(inst), ir_type_bits(inst->type));
    return is_constant(inst) && *value == (int32_t)*value;
}

static Operand input_of(const Selector *s, const IrInst *inst)
{
    if (inst->op == IR_SYSVAL)
        return in_workspace(inst->imm * SYSVAL_BYTES);
    return in_workspace(s->f->arg_offsets[inst->imm] +
                        (inst->op == IR_ARG_BYTES ? inst->flags : 0));
}

static Operand remade(Selector *s, Emit e)
{
    MachRef ref = x86_emit(s, e);
    s->f->mach.vregs.data[e.args[0].vreg].remake = ref;
    return e.args[0];
}

Operand x86_general(Selector *s, Value v)
{
    ValueState *value = &s->values[v];
    const IrInst *inst = inst_of(s, v);
    if (value->home.kind && lives_in_general(s, v))
        return value->home;
    if (recall(s, &value->general))
        return value->general.operand;
    Operand reg = x86_new_general(s);
    if (inst->type == IR_I1 && !is_constant(inst)) {
        x86_emit(s, (Emit){X86_SET, 1, {reg}, .condition = x86_test(s, v)});
        return x86_general_op(s, X86_MOVZX8, 4, NO_OPERAND, reg, 0);
    }
    if (is_constant(inst)) {
        uint64_t bits = ir_const_bits(inst);
        return remade(s,
                      (Emit){X86_MOV_IMM, bits > UINT32_MAX ? 8 : 4, {reg}, .imm = (int64_t)bits});
    }
    Detour detour = begin_detour(s, v);
    if (is_sysval(inst, SYSVAL_WORKSPACE))
        remade(s, (Emit){X86_LEA, 8, {reg, in_workspace(0)}});
    else if (ir_has(inst, OP_FLOATS))
        remade(s, (Emit){X86_MOV, general_size(s, v), {reg, input_of(s, inst)}});
    else
        x86_emit(s, (Emit){X86_VMOVD_OUT + is_wide(s, v),
                           16,
                           {reg, x86_in_register(s, x86_nth(s, value->home, 0))}});
    return end_detour(s, detour, &value->general, reg);
}

static Operand spread(Selector *s, Operand general, bool wide)
{
    if (s->f->host.has_avx512)
        return x86_vector_op(s, X86_VSPREADD + wide, general, NO_OPERAND, 0);
    return x86_vector_op(s, X86_VPBROADCASTD + wide,
                         x86_vector_op(s, X86_VMOVD_IN + wide, general, NO_OPERAND, 0), NO_OPERAND,
                         0);
}

Operand x86_lane_steps(Selector *s, uint32_t step, uint32_t first)
{
    uint32_t lanes[MAX_VECTORS * MAX_VECTOR_BYTES / 4];
    for (uint32_t lane = 0; lane < s->f->num_parts * dwords_per_vector(s); lane++)
        lanes[lane] = first + lane * step;
    return x86_constant_series(s, lanes, s->f->num_parts);
}

Operand x86_vector(Selector *s, Value v)
{
    ValueState *value = &s->values[v];
    const IrInst *inst = inst_of(s, v);
    if (is_constant(inst))
        return x86_splat(s, general_size(s, v), ir_const_bits(inst));
    if (is_sysval(inst, SYSVAL_LANE) && !value->home.kind)
        value->home = x86_lane_steps(s, 1, 0);
    if (value->home.kind && !lives_in_general(s, v))
        return value->home;
    if (recall(s, &value->vector))
        return value->vector.operand;
    bool is_input = ir_has(inst, OP_FLOATS) && !is_sysval(inst, SYSVAL_WORKSPACE);
    Operand general = is_input ? NO_OPERAND : x86_general(s, v);
    Detour detour = begin_detour(s, v);
    Operand made = is_input ? remade(s, (Emit){X86_VPBROADCASTD + is_wide(s, v),
                                               .args = {x86_new_vectors(s, 1), input_of(s, inst)}})
                            : spread(s, general, is_wide(s, v));
    return end_detour(s, detour, &value->vector, made);
}

Operand x86_vector_register(Selector *s, Value v)
{
    ValueState *value = &s->values[v];
    Operand vector = x86_vector(s, v);
    if (vector.kind == OPERAND_REG || vector.steps)
        return vector;
    if (recall(s, &value->vector))
        return value->vector.operand;
    Detour detour = begin_detour(s, v);
    return end_detour(s, detour, &value->vector, x86_in_register(s, vector));
}

Operand x86_mask(Selector *s, Value v)
{
    ValueState *value = &s->values[v];
    if (is_varying(s, v))
        return value->home;
    if (recall(s, &value->vector))
        return value->vector.operand;
    bool is_known = is_constant(inst_of(s, v));
    Operand bit = is_known ? NO_OPERAND : x86_general(s, v);
    Operand ones = is_known ? x86_general_op(s, X86_MOV_IMM, 4, NO_OPERAND, NO_OPERAND,
                                             -(int64_t)ir_const_bits(inst_of(s, v)))
                            : x86_general_op(s, X86_NEG, 4, bit, NO_OPERAND, 0);
    Operand mask = s->f->host.has_avx512 ? x86_vector_op(s, X86_KMOVW_IN, ones, NO_OPERAND, 0)
                   : is_known ? x86_in_register(s, x86_splat(s, 4, -ir_const_bits(inst_of(s, v))))
                              : spread(s, ones, false);
    value->vector = (Cached){mask, mach_current_scope(&s->f->mach)};
    return mask;
}

static Operand list_of(Selector *s, const Operand *operands, unsigned count)
{
    if (count == 1)
        return operands[0];
    Operand list = {OPERAND_REG, .steps = true, .index = s->lists.len + 1};
    for (unsigned i = 0; i < count; i++)
        VEC_PUSH(s->arena, s->lists, operands[i]);
    return list;
}

Operand x86_true_mask(Selector *s, Value v)
{
    Operand masks = x86_mask(s, v), flipped[MAX_VECTORS];
    Cached *cached = &s->values[v].vector;
    if (!masks.inverted)
        return masks;
    if (recall(s, cached))
        return cached->operand;
    Detour detour = begin_detour(s, v);
    for (unsigned i = 0; i < s->f->num_parts; i++) {
        Operand mask = x86_nth(s, masks, i);
        flipped[i] = s->f->host.has_avx512
                         ? x86_vector_op(s, X86_KNOTW, mask, NO_OPERAND, 0)
                         : x86_vector_op(s, X86_VXORPS, mask, x86_splat(s, 4, UINT32_MAX), 0);
    }
    return end_detour(s, detour, cached, list_of(s, flipped, s->f->num_parts));
}

unsigned x86_vector_count(const Selector *s, Value v)
{
    return is_varying(s, v) ? s->f->num_parts << is_wide(s, v) : 1;
}

void x86_define_vectors(Selector *s, Value v, const Operand *vectors)
{
    ValueState *value = &s->values[v];
    if (!lives_in_general(s, v)) {
        value->home = list_of(s, vectors, x86_vector_count(s, v));
        return;
    }
    Operand vector = x86_in_register(s, vectors[0]);
    value->vector = (Cached){vector, mach_current_scope(&s->f->mach)};
    value->home = x86_general_op(s, X86_VMOVD_OUT + is_wide(s, v), 16, NO_OPERAND, vector, 0);
}

static bool is_fresh_sum(const Selector *s, Value v)
{
    return inst_of(s, v)->op == IR_IADD && s->uses[v].count == 1 &&
           (!s->loops.len || VEC_LAST(s->loops).opener < v);
}

Operand x86_address(Selector *s, Value address, bool has_index)
{
    Operand memory = {OPERAND_MEMORY};
    int64_t term, sum = 0;
    while (inst_of(s, address)->op == IR_IADD &&
           x86_small_constant(s, inst_of(s, address)->args[1], &term) &&
           sum + term >= INT32_MIN / 2 && sum + term <= INT32_MAX / 2) {
        sum += term;
        address = inst_of(s, address)->args[0];
    }
    memory.displacement = (int32_t)sum;
    const IrInst *inst = inst_of(s, address);
    bool is_in_workspace =
        inst->op == IR_IADD && (is_sysval(inst_of(s, inst->args[0]), SYSVAL_WORKSPACE) ||
                                is_sysval(inst_of(s, inst->args[1]), SYSVAL_WORKSPACE));
    if (!has_index && (is_in_workspace || is_fresh_sum(s, address))) {
        bool swapped = is_sysval(inst_of(s, inst->args[1]), SYSVAL_WORKSPACE) ||
                       inst_of(s, inst->args[0])->op == IR_SHL;
        Value index = inst->args[!swapped];
        address = inst->args[swapped];
        if (inst_of(s, index)->op == IR_SHL &&
            x86_small_constant(s, inst_of(s, index)->args[1], &term) && (uint64_t)term <= 3) {
            memory.scale_log2 = (uint8_t)term;
            index = inst_of(s, index)->args[0];
        }
        memory.index = x86_general(s, index).vreg;
    }
    if (!is_sysval(inst_of(s, address), SYSVAL_WORKSPACE))
        memory.vreg = x86_general(s, address).vreg;
    return memory;
}
