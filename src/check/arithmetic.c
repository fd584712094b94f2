/* The pure operations on many lanes: ir_eval, specialised so that the C compiler vectorises it. */
#include "check/group.h"
#include "ir/eval_rules.h"

SPECIALISED void evaluate_lanes(IrOp op, IrOpInfo info, IrType type, IrType from,
                                const Batch *batch)
{
    const uint64_t *restrict x = batch->args[0], *restrict y = batch->args[1],
                             *restrict z = batch->args[2];
    uint64_t *restrict results = batch->results;
    IrType second = batch->second;
#pragma GCC ivdep
    for (size_t i = 0, count = batch->count; i < count; i++)
        results[i] = eval_operation(op, info, type,
                                    (IrConst[]){{from, x[i]}, {second, y[i]}, {second, z[i]}});
}

/* Has a loop for each of the operation's usual types, and returns false for the rest. */
SPECIALISED bool evaluate_usual(IrOp op, IrOpInfo info, const Batch *batch)
{
#define TRY_TYPES(result, operand)                             \
    if (batch->type == (result) && batch->from == (operand)) { \
        evaluate_lanes(op, info, result, operand, batch);      \
        return true;                                           \
    }
    if (!(info.properties & OP_PURE) || info.signature == SIG_ANY)
        return false;
    bool is_to_float = op == IR_S2F || op == IR_U2F, is_to_int = op == IR_F2S || op == IR_F2U;
    if (info.signature == SIG_FLOAT) {
        TRY_TYPES(IR_F32, IR_F32)
        TRY_TYPES(IR_F64, IR_F64)
    } else if (info.signature == SIG_FLOAT_COMPARE) {
        TRY_TYPES(IR_I1, IR_F32)
        TRY_TYPES(IR_I1, IR_F64)
    } else if (is_to_float) {
        TRY_TYPES(IR_F32, IR_I32)
    } else if (is_to_int) {
        TRY_TYPES(IR_I32, IR_F32)
    } else if (op != IR_F2F) {
        if (info.signature == SIG_INT || info.signature == SIG_SHIFT)
            TRY_TYPES(IR_I32, IR_I32)
        evaluate_lanes(op, info, batch->type, batch->from, batch);
        return true;
    }
    return false;
}

SPECIALISED bool evaluate_any(IrOp op, const Batch *batch)
{
    switch (op) {
#define OP(name, ...) \
    case IR_##name:   \
        return evaluate_usual(IR_##name, (IrOpInfo){__VA_ARGS__}, batch);
#include "ir/ops.def"
#undef OP
    default: return false;
    }
}

#ifdef __x86_64__
__attribute__((target("avx2,fma,bmi2"))) static bool evaluate_wide(IrOp op, const Batch *batch)
{
    return evaluate_any(op, batch);
}

static bool evaluate_quickly(IrOp op, const Batch *batch)
{
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
           __builtin_cpu_supports("bmi2") && evaluate_wide(op, batch);
}
#else
static bool evaluate_quickly(IrOp op, const Batch *batch)
{
    return evaluate_any(op, batch);
}
#endif

void evaluate_batch(IrOp op, const Batch *batch)
{
    if (evaluate_quickly(op, batch))
        return;
    for (size_t i = 0; i < batch->count; i++)
        batch->results[i] = ir_eval(op, batch->type,
                                    (IrConst[]){{batch->from, batch->args[0][i]},
                                                {batch->second, batch->args[1][i]},
                                                {batch->second, batch->args[2][i]}});
}
