/* Atomics, barriers, and the instructions of work-groups and sub-groups. */
#include "spirv/reader.h"

enum {
    ACQUIRES = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsAcquireReleaseMask |
               SpvMemorySemanticsSequentiallyConsistentMask,
    RELEASES = SpvMemorySemanticsReleaseMask | SpvMemorySemanticsAcquireReleaseMask |
               SpvMemorySemanticsSequentiallyConsistentMask,
};

/* Semantics that are not a constant may be any. */
static uint64_t semantics_at(Reader *r, const Inst *inst, uint32_t index)
{
    return spirv_constant(r, inst, index, UINT64_MAX);
}

static uint32_t fence_bits(uint64_t semantics)
{
    return (semantics & SpvMemorySemanticsWorkgroupMemoryMask ? IR_FENCE_LOCAL : 0) |
           (semantics & SpvMemorySemanticsCrossWorkgroupMemoryMask ? IR_FENCE_GLOBAL : 0) |
           (semantics & SpvMemorySemanticsImageMemoryMask ? IR_FENCE_IMAGE : 0);
}

static void fence(Reader *r, uint32_t bits)
{
    if (bits)
        ir_leaf(r->b, IR_FENCE, IR_VOID, bits);
}

static bool is_for_sub_group(Reader *r, const Inst *inst)
{
    return spirv_constant(r, inst, 0, SpvScopeWorkgroup) == SpvScopeSubgroup;
}

/* The lanes of a sub-group already run in step. */
static void translate_barrier(Reader *r, const Inst *inst)
{
    uint32_t bits = fence_bits(semantics_at(r, inst, 2));
    if (is_for_sub_group(r, inst))
        fence(r, bits ? bits | IR_FENCE_WEAK : 0);
    else
        ir_leaf(r->b, IR_BARRIER, IR_VOID, bits);
}

typedef struct Atomic {
    uint16_t opcode;
    uint8_t op;
    uint8_t operand; /* the index of the value; 0 to use `constant` */
    int8_t constant;
} Atomic;

static const Atomic atomics[] = {
    {SpvOpAtomicIAdd, ATOMIC_ADD, 3},
    {SpvOpAtomicISub, ATOMIC_SUB, 3},
    {SpvOpAtomicAnd, ATOMIC_AND, 3},
    {SpvOpAtomicOr, ATOMIC_OR, 3},
    {SpvOpAtomicXor, ATOMIC_XOR, 3},
    {SpvOpAtomicSMin, ATOMIC_SMIN, 3},
    {SpvOpAtomicSMax, ATOMIC_SMAX, 3},
    {SpvOpAtomicUMin, ATOMIC_UMIN, 3},
    {SpvOpAtomicUMax, ATOMIC_UMAX, 3},
    {SpvOpAtomicExchange, ATOMIC_XCHG, 3},
    {SpvOpAtomicStore, ATOMIC_XCHG, 3},
    {SpvOpAtomicCompareExchange, ATOMIC_CMPXCHG, 4},
    {SpvOpAtomicCompareExchangeWeak, ATOMIC_CMPXCHG, 4},
    {SpvOpAtomicIIncrement, ATOMIC_ADD, .constant = 1},
    {SpvOpAtomicIDecrement, ATOMIC_ADD, .constant = -1},
    {SpvOpAtomicFlagTestAndSet, ATOMIC_XCHG, .constant = 1},
    {SpvOpAtomicFlagClear, ATOMIC_XCHG, .constant = 0},
};

static Value translate_atomic(Reader *r, const Inst *inst, const Atomic *atomic)
{
    Builder *b = r->b;
    Operand pointer = spirv_operand(r, inst, 0);
    const Type *type = spirv_pointee(r, inst, pointer.type);
    bool is_number = type->kind == SpvOpTypeInt || type->kind == SpvOpTypeFloat;
    spirv_require(r, inst, is_number && type->size >= 4 && pointer.type->ir != IR_PTR_CONSTANT,
                  "a number of 32 or 64 bits that may be written");
    IrType bits = ir_int_type(type->size);
    Value args[3] = {pointer.lanes[0], ir_const(b, bits, atomic->constant)};
    uint32_t count = atomic->op == ATOMIC_CMPXCHG ? 3 : 2;
    for (uint32_t i = 1; atomic->operand && i < count; i++)
        args[i] = ir_convert(b, IR_BITCAST, bits,
                             *spirv_operand_like(r, inst, atomic->operand + i - 1, type));
    uint64_t semantics = semantics_at(r, inst, 2);
    fence(r, semantics & RELEASES ? IR_FENCE_BESIDE_ATOMIC : 0);
    Value old = ir_emit(b, (IrInst){IR_ATOMIC, (uint8_t)bits, atomic->op}, args, count);
    fence(r, semantics & ACQUIRES ? IR_FENCE_BESIDE_ATOMIC : 0);
    return inst->op == SpvOpAtomicFlagTestAndSet ? ir_binary_imm(b, IR_INE, old, 0)
                                                 : ir_convert(b, IR_BITCAST, type->ir, old);
}

/* The first operand is the scope, which gives the name its prefix. */
typedef struct Collective {
    uint16_t opcode;
    bool is_scan, is_signed;
    char name[22];
} Collective;

static const Collective collectives[] = {
    {SpvOpGroupIAdd, true, false, "add"},
    {SpvOpGroupFAdd, true, false, "add"},
    {SpvOpGroupUMin, true, false, "min"},
    {SpvOpGroupSMin, true, true, "min"},
    {SpvOpGroupFMin, true, false, "min"},
    {SpvOpGroupUMax, true, false, "max"},
    {SpvOpGroupSMax, true, true, "max"},
    {SpvOpGroupFMax, true, false, "max"},
    {SpvOpGroupAll, .name = "all"},
    {SpvOpGroupAny, .name = "any"},
    {SpvOpGroupNonUniformElect, .name = "elect"},
    {SpvOpGroupNonUniformAll, .name = "non_uniform_all"},
    {SpvOpGroupNonUniformAny, .name = "non_uniform_any"},
    {SpvOpGroupNonUniformAllEqual, .name = "non_uniform_all_equal"},
    {SpvOpGroupNonUniformBroadcast, .name = "non_uniform_broadcast"},
    {SpvOpGroupNonUniformBroadcastFirst, .name = "broadcast_first"},
    {SpvOpGroupNonUniformBallot, .name = "ballot"},
    {SpvOpGroupNonUniformInverseBallot, .name = "inverse_ballot"},
    {SpvOpGroupNonUniformBallotBitExtract, .name = "ballot_bit_extract"},
    {SpvOpGroupNonUniformBallotFindLSB, .name = "ballot_find_lsb"},
    {SpvOpGroupNonUniformBallotFindMSB, .name = "ballot_find_msb"},
    {SpvOpGroupNonUniformShuffle, .name = "shuffle"},
    {SpvOpGroupNonUniformShuffleXor, .name = "shuffle_xor"},
    {SpvOpGroupNonUniformShuffleUp, .name = "shuffle_up"},
    {SpvOpGroupNonUniformShuffleDown, .name = "shuffle_down"},
};

static const char *group_function(Reader *r, const Inst *inst, const char *kind, const char *name)
{
    return arena_printf(&r->job->arena, "%s_group_%s%s", is_for_sub_group(r, inst) ? "sub" : "work",
                        kind, name);
}

static SpvGroupOperation group_operation(Reader *r, const Inst *inst)
{
    spirv_require(r, inst, spirv_word(r, inst, 1) <= SpvGroupOperationExclusiveScan,
                  "a reduction or a scan");
    return inst->words[1];
}

static void translate_collective(Reader *r, const Inst *inst, const Collective *c, Value *out)
{
    static const char kinds[][16] = {"reduce_", "scan_inclusive_", "scan_exclusive_"};
    const char *name =
        group_function(r, inst, c->is_scan ? kinds[group_operation(r, inst)] : "", c->name);
    uint32_t first = 1 + c->is_scan;
    spirv_call_with(r, inst, name, c->is_signed, first, inst->count - first, out);
}

static void translate_bit_count(Reader *r, const Inst *inst, Value *out)
{
    static const char names[][15] = {"bit_count", "inclusive_scan", "exclusive_scan"};
    spirv_call_with(r, inst, group_function(r, inst, "ballot_", names[group_operation(r, inst)]),
                    false, 2, 1, out);
}

/* The library takes a work-item's id as one argument for each dimension, and the value by lanes. */
static void translate_broadcast(Reader *r, const Inst *inst, Value *out)
{
    const Value *value = spirv_operand_like(r, inst, 1, inst->type);
    Operand id = spirv_operand(r, inst, 2), args[4];
    spirv_require(r, inst, inst->type->ir && id.type->ir && id.type->lanes <= 3, "a local id");
    const Type *scalar = inst->type->lanes > 1 ? inst->type->element : inst->type;
    for (uint32_t i = 0; i < id.type->lanes; i++)
        args[1 + i] = (Operand){id.type->lanes > 1 ? id.type->element : id.type, id.lanes + i};
    for (uint32_t i = 0; i < inst->type->lanes; i++) {
        args[0] = (Operand){scalar, value + i};
        spirv_call(r, inst, group_function(r, inst, "", "broadcast"), false, args,
                   1 + id.type->lanes, scalar, out + i);
    }
}

static Value translate_pointer_semantics(Reader *r, const Inst *inst)
{
    Builder *b = r->b;
    Value generic = ir_convert(b, IR_PTR_CAST, IR_PTR_GENERIC, spirv_pointer(r, inst, 0));
    Value is_local = ir_binary(b, IR_INE, ir_convert(b, IR_PTR_CAST, IR_PTR_LOCAL, generic),
                               ir_const(b, IR_PTR_LOCAL, 0));
    Value global = ir_const(b, IR_I32, SpvMemorySemanticsCrossWorkgroupMemoryMask);
    return ir_ternary(b, IR_SELECT, is_local,
                      ir_const(b, IR_I32, SpvMemorySemanticsWorkgroupMemoryMask), global);
}

static bool translate_by_table(Reader *r, const Inst *inst, Value *out)
{
    for (size_t i = 0; i < COUNT_OF(atomics); i++)
        if (atomics[i].opcode == inst->op) {
            *out = translate_atomic(r, inst, &atomics[i]);
            return true;
        }
    for (size_t i = 0; i < COUNT_OF(collectives); i++)
        if (collectives[i].opcode == inst->op) {
            translate_collective(r, inst, &collectives[i], out);
            return true;
        }
    return false;
}

bool spirv_synchronisation(Reader *r, const Inst *inst, Value *out)
{
    const char *name;
    uint32_t first = 0, count = inst->count;
    switch (inst->op) {
    case SpvOpControlBarrier: translate_barrier(r, inst); return true;
    case SpvOpMemoryBarrier: fence(r, fence_bits(semantics_at(r, inst, 1))); return true;
    case SpvOpGenericPtrMemSemantics: *out = translate_pointer_semantics(r, inst); return true;
    case SpvOpGroupBroadcast: translate_broadcast(r, inst, out); return true;
    case SpvOpGroupNonUniformBallotBitCount: translate_bit_count(r, inst, out); return true;
    case SpvOpAtomicLoad: name = "atomic_load", count = 1; break;
    case SpvOpGroupAsyncCopy: name = "async_work_group_strided_copy", first = 1, count = 5; break;
    case SpvOpGroupWaitEvents: name = "wait_group_events", first = 1, count = 2; break;
    case SpvOpSubgroupShuffleINTEL: name = "intel_sub_group_shuffle"; break;
    case SpvOpSubgroupShuffleDownINTEL: name = "intel_sub_group_shuffle_down"; break;
    case SpvOpSubgroupShuffleUpINTEL: name = "intel_sub_group_shuffle_up"; break;
    case SpvOpSubgroupShuffleXorINTEL: name = "intel_sub_group_shuffle_xor"; break;
    default: return translate_by_table(r, inst, out);
    }
    spirv_call_with(r, inst, name, false, first, count, out);
    return true;
}
