#include "ir/verify.h"

#include "ir/library.h"
#include "ir/text.h"

typedef struct Verifier {
    const IrModule *module;
    const IrFunc *fn;
    Value at;
    bool *is_hidden, *is_exited;
    uint8_t *var_types;
    VEC(Value) open;
    bool has_labels;
} Verifier;

static void require(const Verifier *v, bool condition, const char *rule)
{
    if (condition)
        return;
    Job *job = v->module->job;
    const IrInst *inst = &v->fn->insts[v->at];
    buffer_printf(&job->log, "internal error: invalid IR in %s at %%%u (%s): %s\n", v->fn->name,
                  v->at, ir_ops[inst->op].text, rule);
    ir_print_func(&job->log, v->module, v->fn);
    job_fail(job, STATUS_INTERNAL);
}

static IrType arg_type(const Verifier *v, const IrInst *inst, uint32_t index)
{
    return index < inst->num_args ? ir_type_of(v->fn, ir_args(v->fn, inst)[index]) : IR_VOID;
}

static bool args_are(const Verifier *v, const IrInst *inst, uint32_t first, IrType type)
{
    for (uint32_t i = first; i < inst->num_args; i++)
        if (arg_type(v, inst, i) != type)
            return false;
    return true;
}

static bool args_match(const Verifier *v, const IrInst *inst, const uint8_t *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (arg_type(v, inst, i) != types[i])
            return false;
    return inst->num_args == count;
}

static bool is_wide_int(IrType type)
{
    return ir_is_int(type) && type != IR_I1;
}

static bool conversion_fits(IrOp op, IrType from, IrType to)
{
    switch (op) {
    case IR_TRUNC: return ir_is_int(from) && is_wide_int(to) && to < from;
    case IR_ZEXT:
    case IR_SEXT: return ir_is_int(from) && ir_is_int(to) && to > from;
    case IR_S2F:
    case IR_U2F: return is_wide_int(from) && ir_is_float(to);
    case IR_F2S:
    case IR_F2U: return ir_is_float(from) && is_wide_int(to);
    case IR_F2F: return ir_is_float(from) && ir_is_float(to) && from != to;
    case IR_BITCAST:
        return ir_type_bits(from) == ir_type_bits(to) && ir_is_int(MIN(from, to)) &&
               ir_is_float(MAX(from, to));
    case IR_PACK: return from == IR_I32 && to == IR_I64;
    case IR_HIGH: return from == IR_I64 && to == IR_I32;
    case IR_PTR_TO_INT: return ir_is_pointer(from) && is_wide_int(to);
    case IR_INT_TO_PTR: return is_wide_int(from) && ir_is_pointer(to);
    default: return ir_is_pointer(MIN(from, to)) && from != to && MAX(from, to) == IR_PTR_GENERIC;
    }
}

static bool signature_fits(const Verifier *v, const IrInst *inst)
{
    IrType type = inst->type, x = arg_type(v, inst, 0), y = arg_type(v, inst, 1);
    IrOp op = inst->op;
    bool takes_i1 =
        op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_NOT || op == IR_IEQ || op == IR_INE;
    bool is_int = takes_i1 ? ir_is_int(x) : is_wide_int(x);
    switch (ir_ops[op].signature) {
    case SIG_VOID: return type == IR_VOID;
    case SIG_ANY: return type != IR_VOID;
    case SIG_INT: return is_int && args_are(v, inst, 0, type);
    case SIG_FLOAT: return ir_is_float(type) && args_are(v, inst, 0, type);
    case SIG_SHIFT: return is_int && x == type && y == IR_I32;
    case SIG_INT_COMPARE: return type == IR_I1 && x == y && (is_int || ir_is_pointer(x));
    case SIG_FLOAT_COMPARE: return type == IR_I1 && ir_is_float(x) && args_are(v, inst, 0, x);
    case SIG_SELECT: return x == IR_I1 && args_are(v, inst, 1, type);
    case SIG_CONVERT: return conversion_fits(op, x, type) && args_are(v, inst, 0, x);
    case SIG_PTR_ADD: return ir_is_pointer(type) && x == type && (y == IR_I32 || y == IR_I64);
    default: return true;
    }
}

static IrFunc callee_of(const Verifier *v, const IrInst *call)
{
    if (call->op == IR_BUILTIN)
        return library_func(v->module->library, call->imm);
    require(v, call->imm < v->module->funcs.len, "no such function");
    return *v->module->funcs.data[call->imm];
}

static bool extract_fits(const Verifier *v, const IrInst *inst)
{
    const IrInst *tuple = &v->fn->insts[inst->args[0]], *other = inst - 1;
    for (; other->op == IR_EXTRACT; other--)
        if (other->imm == inst->imm)
            return false;
    if (other != tuple || ir_ops[tuple->op].signature != SIG_TUPLE)
        return false;
    if (tuple->op != IR_CALL && tuple->op != IR_BUILTIN)
        return inst->type == tuple->type &&
               inst->imm < (tuple->op == IR_IMAGE_READ || tuple->op == IR_IMAGE_SAMPLE
                                ? 4
                                : ir_access_components(tuple));
    IrFunc callee = callee_of(v, tuple);
    return inst->imm < callee.num_results && inst->type == callee.result_types[inst->imm];
}

static bool variable_fits(const Verifier *v, uint32_t var, IrType type)
{
    if (!v->fn->is_raw || var >= v->fn->num_vars)
        return false;
    if (!v->var_types[var])
        v->var_types[var] = (uint8_t)type;
    return v->var_types[var] == type;
}

/* The rules in the comments of ops.def. */
static bool operation_fits(const Verifier *v, const IrInst *inst)
{
    const IrFunc *fn = v->fn;
    IrType type = inst->type, x = arg_type(v, inst, 0), y = arg_type(v, inst, 1);
    unsigned components = ir_access_components(inst);
    /* Lowering turns pointers into integers. */
    bool is_address = ir_is_pointer(x) || x == IR_I32 || x == IR_I64;
    bool is_access = is_address && components >= 1 && components <= IR_MAX_COMPONENTS;
    switch (inst->op) {
    case IR_CONST: return !(ir_const_bits(inst) & ~low_mask(ir_type_bits(type)));
    case IR_PARAM: return inst->imm < fn->num_params && type == fn->param_types[inst->imm];
    case IR_SLOT: return inst->imm < fn->slots.len && type == IR_PTR_PRIVATE;
    case IR_GLOBAL:
        require(v, inst->imm < v->module->globals.len, "no such global");
        return type == ir_pointer_type(v->module->globals.data[inst->imm].space);
    case IR_SYSVAL: return inst->imm < NUM_SYSVALS;
    case IR_QUERY: return inst->imm < NUM_QUERIES && type == IR_I1;
    case IR_ARG_BYTES: return fn->kernel && inst->imm < fn->num_params;
    case IR_IF: return x == IR_I1;
    case IR_RETURN: return args_match(v, inst, fn->result_types, fn->num_results);
    case IR_GET: return variable_fits(v, inst->imm, type);
    case IR_SET: return variable_fits(v, inst->imm, x);
    case IR_LABEL:
    case IR_GOTO: return fn->is_raw && inst->imm < fn->num_labels;
    case IR_EXTRACT: return extract_fits(v, inst);
    case IR_CALL:
    case IR_BUILTIN: {
        IrFunc callee = callee_of(v, inst);
        return args_match(v, inst, callee.param_types, callee.num_params);
    }
    case IR_LOAD: return is_access && type > IR_I1;
    case IR_STORE:
        return is_access && inst->num_args == 1 + components && y > IR_I1 &&
               args_are(v, inst, 1, y);
    case IR_COPY: return ir_is_pointer(x) && ir_is_pointer(y) && is_wide_int(arg_type(v, inst, 2));
    case IR_FILL: return ir_is_pointer(x) && y == IR_I8 && is_wide_int(arg_type(v, inst, 2));
    case IR_FORGET: return fn->insts[inst->args[0]].op == IR_SLOT;
    case IR_ATOMIC:
        return is_address && args_are(v, inst, 1, type) &&
               inst->num_args == (inst->flags == ATOMIC_CMPXCHG ? 3 : 2);
    case IR_IMAGE_INFO:
    case IR_IMAGE_READ:
    case IR_IMAGE_WRITE: return is_address;
    case IR_IMAGE_SAMPLE: return is_address && y == IR_I32 && args_are(v, inst, 2, IR_F32);
    case IR_BALLOT: return x == IR_I1 && type == IR_I64;
    case IR_SHUFFLE: return x == type && ir_type_bits(x) == 32 && y == IR_I32;
    default: return true;
    }
}

static void check_operands(const Verifier *v, const IrInst *inst)
{
    int expected = ir_ops[inst->op].num_args;
    require(v, expected < 0 || inst->num_args == (uint32_t)expected, "wrong number of operands");
    for (uint32_t i = 0; i < inst->num_args; i++) {
        Value arg = ir_args(v->fn, inst)[i];
        require(v, arg && arg < v->fn->num_insts, "an operand is missing");
        const IrInst *def = &v->fn->insts[arg];
        require(v, v->has_labels || (arg < v->at && (!v->is_hidden[arg] || ir_has(def, OP_FLOATS))),
                "an operand is not visible");
        bool is_value = def->type && ir_ops[def->op].signature != SIG_TUPLE;
        require(v, is_value || inst->op == IR_EXTRACT, "an operand is not a value");
    }
}

static void check_phi_values(const Verifier *v, const IrInst *inst, Value owner)
{
    const IrInst *phis = &v->fn->insts[owner + 1];
    for (uint32_t i = 0; i < inst->num_args; i++)
        require(v, phis[i].op == IR_PHI && phis[i].type == arg_type(v, inst, i),
                "a value does not match its phi");
    require(v, phis[inst->num_args].op != IR_PHI, "a phi gets no value");
}

static void check_arm_end(Verifier *v, const IrInst *inst)
{
    const IrInst *insts = v->fn->insts;
    require(v, v->open.len, "nothing is open");
    Value arm = VEC_POP(v->open);
    require(v, insts[arm].imm == v->at, "its opener points elsewhere");
    require(v, (insts[arm].op == IR_IF) == (inst->op == IR_ELSE), "an IF has one ELSE");
    require(v, v->fn->is_raw || ir_has(inst - 1, OP_TERMINATES), "the arm has no terminator");
    memset(v->is_hidden + arm + 1, true, v->at - arm - 1);
    if (inst->op == IR_ELSE) {
        VEC_PUSH(&v->module->job->scratch, v->open, v->at);
        return;
    }
    require(v,
            inst->imm <= arm && ir_has(&insts[inst->imm], OP_OPENS) &&
                ir_end_of(v->fn, inst->imm) == v->at,
            "it names another opener");
    require(v,
            v->is_exited[inst->imm] || v->fn->is_raw ||
                insts[ir_skip_floating(v->fn, v->at + 1)].op == IR_UNREACHABLE,
            "code follows an END that is not reached");
}

static void check_structure(Verifier *v, const IrInst *inst)
{
    const IrFunc *fn = v->fn;
    if (inst->op == IR_ELSE || inst->op == IR_END)
        check_arm_end(v, inst);
    else
        require(v, fn->is_raw || !ir_has(inst - 1, OP_TERMINATES), "it follows a terminator");
    if (ir_has(inst, OP_OPENS)) {
        require(v, inst->imm > v->at && inst->imm < fn->num_insts, "it has no end");
        VEC_PUSH(&v->module->job->scratch, v->open, v->at);
    }
    if (inst->op == IR_LOOP)
        check_phi_values(v, inst, v->at);
    if (inst->op == IR_PHI) {
        bool is_first = inst[-1].op == IR_LOOP || inst[-1].op == IR_END;
        require(v, is_first ? !inst->imm : inst[-1].op == IR_PHI && inst->imm == inst[-1].imm + 1,
                "the phi is out of place");
    }
    if (inst->op == IR_EXIT || inst->op == IR_CONTINUE) {
        require(v,
                inst->imm < v->at && ir_has(&fn->insts[inst->imm], OP_OPENS) &&
                    ir_end_of(fn, inst->imm) > v->at,
                "its target does not enclose it");
        require(v, inst->op == IR_EXIT || fn->insts[inst->imm].op == IR_LOOP, "it names no loop");
        check_phi_values(v, inst, ir_jump_target(fn, inst));
        v->is_exited[inst->imm] |= inst->op == IR_EXIT;
    }
}

void ir_verify(const IrModule *module, const IrFunc *fn)
{
    if (!fn->insts)
        return;
    Arena *scratch = &module->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    Verifier v = {module, fn, .has_labels = fn->is_raw && fn->num_labels};
    v.is_hidden = NEW_ARRAY(scratch, bool, fn->num_insts);
    v.is_exited = NEW_ARRAY(scratch, bool, fn->num_insts);
    v.var_types = NEW_ARRAY(scratch, uint8_t, fn->num_vars);
    for (v.at = 1; v.at < fn->num_insts; v.at++) {
        const IrInst *inst = &fn->insts[v.at];
        check_operands(&v, inst);
        check_structure(&v, inst);
        require(&v, signature_fits(&v, inst) && operation_fits(&v, inst),
                "the types or the immediate do not fit");
    }
    v.at = fn->num_insts - 1;
    require(&v, !v.open.len, "a construct is still open");
    require(&v, fn->is_raw || ir_has(&fn->insts[v.at], OP_TERMINATES), "there is no terminator");
    arena_release(scratch, mark);
}
