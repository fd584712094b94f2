/* Gives each reader of an IR value a form that it can take. */
#include "target/gen/select.h"

/* A value in every lane is kept for a reader this many instructions on, but not for a second row of
 * the same message, which needs a register of its own. */
enum { NEAR_SPREAD = 24 };

/* The cheapest immediate that holds a constant: never a byte, and 64 bits only if it must be. */
Arg gen_immediate(GenType type, uint64_t bits)
{
    if (gen_type_is_float(type))
        return imm_arg(type, bits);
    unsigned bytes = gen_type_bytes(type);
    bool is_signed = type & GEN_TYPE_SIGNED;
    uint64_t value = is_signed ? (uint64_t)sign_extend(bits, 8 * bytes) : bits;
    bool fits_dword = is_signed ? sign_extend(value, 32) == (int64_t)value : value <= UINT32_MAX;
    return imm_arg(bytes == 8 && !fits_dword ? type : is_signed ? GEN_D : GEN_UD, value);
}

Arg gen_view(Selector *s, Value v)
{
    ValueState *value = &s->values[v];
    if (value->arg.file)
        return value->arg;
    const IrInst *inst = inst_of(s, v);
    CHECK(s->f->job, ir_has(inst, OP_FLOATS));
    if (inst->op == IR_CONST || inst->op == IR_UNDEF) {
        uint64_t bits = inst->op == IR_CONST ? ir_const_bits(inst) : 0;
        value->arg =
            imm_arg(natural_type(inst->type), inst->type == IR_I1 ? (uint32_t)-bits : bits);
    } else if (inst->op == IR_PARAM && !s->f->kernel) {
        value->arg = s->params[inst->imm];
    } else {
        MachRef resume = s->before;
        s->before = s->prologue_end;
        value->arg = payload_leaf(s, v);
        s->before = resume;
    }
    return value->arg;
}

Arg gen_scalar_constant(Selector *s, GenType type, uint64_t bits)
{
    GenType stored = lane_type(unsigned_type(gen_type_bytes(type)));
    Arg reg = gen_new_reg(s, stored, false);
    Arg constant = s->f->caps->has_int64 ? gen_immediate(stored, bits) : imm_arg(stored, bits);
    MachRef ref = gen_emit(s, (Op){.op = GEN_MOV, .dst = reg, .src = {constant}});
    s->f->mach.vregs.data[reg.vreg].remake = ref;
    return retype(reg, type);
}

static Arg in_register(Selector *s, Value v)
{
    Arg view = gen_view(s, v), reg;
    if (gen_recall(s, s->values[v].cached, &reg))
        return reg;
    GenType type = natural_type(inst_of(s, v)->type);
    if (view.file == ARG_IMMEDIATE) {
        MachRef resume = gen_begin_invariant(s);
        reg = gen_scalar_constant(s, type, view.imm);
        s->values[v].cached = gen_end_invariant(s, resume, reg);
    } else {
        reg = gen_new_reg(s, type, view.stride);
        gen_move(s, reg, view);
        s->values[v].cached = gen_remember(s, reg);
    }
    return reg;
}

static bool is_acceptable(Arg view, GenType type, unsigned takes)
{
    unsigned bytes = gen_type_bytes(view.type), wanted = gen_type_bytes(type);
    if (view.invert && !(takes & TAKES_INVERTED))
        return false;
    if ((view.negate || view.abs) &&
        (!(takes & TAKES_MODIFIERS) || gen_type_is_float(view.type) != gen_type_is_float(type)))
        return false;
    if (bytes < wanted)
        return (takes &
                (view.type & GEN_TYPE_SIGNED ? TAKES_SIGN_EXTENDED : TAKES_ZERO_EXTENDED)) &&
               (bytes > 1 || wanted < 8);
    return (takes & TAKES_STRIDE) || !view.stride ||
           (view.stride == MAX(wanted, 4) && !view.offset);
}

Arg gen_read(Selector *s, Value v, GenType type, unsigned takes)
{
    Arg view = gen_view(s, v);
    if (!s->f->caps->has_inverted_sources)
        takes &= ~(unsigned)TAKES_INVERTED;
    if (view.file == ARG_IMMEDIATE) {
        Arg constant = gen_immediate(type, view.imm);
        if ((takes & TAKES_IMMEDIATE) && gen_type_bytes(constant.type) < 8)
            return constant;
    } else if (is_acceptable(view, type, takes)) {
        return gen_type_bytes(view.type) < gen_type_bytes(type) ? view : retype(view, type);
    }
    return retype(in_register(s, v), type);
}

Arg gen_read_packed(Selector *s, Value v)
{
    Arg view = gen_view(s, v);
    GenType type = natural_type(inst_of(s, v)->type);
    if (view.stride)
        return gen_read(s, v, type, 0);
    ValueState *value = &s->values[v];
    MachRef now = s->f->mach.insts.len;
    Arg reg;
    bool is_at_hand = gen_recall(s, value->spread, &reg) && now - value->spread_at < NEAR_SPREAD &&
                      mach_current_scope(&s->f->mach).opener < value->spread_at &&
                      value->spread_at != now;
    if (!is_at_hand) {
        reg = gen_new_reg(s, type, true);
        gen_move(s, reg,
                 view.file == ARG_IMMEDIATE
                     ? gen_immediate(int_type(inst_of(s, v)->type, false), view.imm)
                     : view);
        value->spread = gen_remember(s, reg);
    }
    value->spread_at = s->f->mach.insts.len;
    return reg;
}

Arg gen_result(Selector *s, Value v, GenType type)
{
    const ValueState *value = &s->values[v];
    Arg reg = value->feeds_message ? field_of(gen_new_scalar_row(s, type), type, value->row_offset)
                                   : gen_new_reg(s, type, is_varying(s, v));
    s->values[v].arg = retype(reg, natural_type(inst_of(s, v)->type));
    return retype(reg, lane_type(type));
}

void gen_find_components(const Selector *s, Value tuple, Value components[16])
{
    memset(components, 0, 16 * sizeof *components);
    for (Value v = tuple + 1; inst_of(s, v)->op == IR_EXTRACT; v++)
        components[inst_of(s, v)->imm] = v;
}
