/* The IR interpreter; see interp.h. Arithmetic is the constant folder's. */
#include "support/interp.h"

#include <math.h>

#include "ir/eval.h"
#include "ir/library.h"

enum { MAX_COMPONENTS = 16, MAX_CALL_DEPTH = 200, JUNK_BYTE = 0xa5 };
#define JUNK (UINT64_MAX / 0xff * JUNK_BYTE)

struct InterpFrame {
    InterpFrame *caller;
    unsigned depth;
    const IrFunc *fn;
    bool is_builtin;
    const uint64_t *params;
    uint64_t *values, *vars;
    uint64_t *passed; /* by the last jump or tuple, for the PHIs or EXTRACTs that follow */
    Value *labels;
    uint8_t **slots;
};

static void run(Interp *interp, const IrFunc *fn, bool is_builtin, const uint64_t *params,
                uint64_t *results);

static uint8_t *host(uint64_t address)
{
    return (uint8_t *)(uintptr_t)address;
}

static uint8_t *allocate_aligned(Arena *arena, size_t size, size_t align, int byte)
{
    align = MAX(align, 1);
    return memset(host(align_up((uintptr_t)arena_alloc(arena, size + align), align)), byte, size);
}

static uint64_t read_bytes(const uint8_t *from, unsigned size)
{
    uint64_t bits = 0;
    memcpy(&bits, from, size);
    return bits;
}

/* The memory of IrModule.globals[index]. */
static uint8_t *interp_global(Interp *interp, uint32_t index)
{
    Arena *arena = &interp->module->job->arena;
    uint32_t first_new = interp->globals.len;
    for (uint32_t i = first_new; i < interp->module->globals.len; i++) {
        const IrGlobal *global = &interp->module->globals.data[i];
        uint8_t *memory = allocate_aligned(arena, global->size, global->align,
                                           global->space == SPACE_LOCAL ? JUNK_BYTE : 0);
        if (global->bytes)
            memcpy(memory, global->bytes, global->size);
        VEC_PUSH(arena, interp->globals, memory);
    }
    for (uint32_t i = first_new; i < interp->globals.len; i++) {
        VEC_EACH (relocation, interp->module->globals.data[i].relocations) {
            uint8_t *at = interp->globals.data[i] + relocation->offset;
            uint64_t address = read_bytes(at, 8);
            address += (uintptr_t)interp->globals.data[relocation->global];
            memcpy(at, &address, sizeof address);
        }
    }
    return interp->globals.data[index];
}

/* One past the end counts as inside. */
static bool points_into(uint64_t address, const void *object, size_t size)
{
    return address - (uintptr_t)object <= size;
}

static AddressSpace space_of(const Interp *interp, uint64_t address)
{
    for (const InterpFrame *frame = interp->frame; frame; frame = frame->caller)
        for (uint32_t i = 0; i < frame->fn->slots.len; i++)
            if (points_into(address, frame->slots[i], frame->fn->slots.data[i].size))
                return SPACE_PRIVATE;
    for (uint32_t i = 0; i < interp->globals.len; i++) {
        const IrGlobal *global = &interp->module->globals.data[i];
        if (points_into(address, interp->globals.data[i], global->size))
            return global->space;
    }
    return points_into(address, interp->local_memory, interp->local_size) ? SPACE_LOCAL
                                                                          : SPACE_GLOBAL;
}

static uint64_t floating_value(Interp *interp, const InterpFrame *frame, const IrInst *inst)
{
    IrModule *module = interp->module;
    switch ((IrOp)inst->op) {
    case IR_CONST: return ir_const_bits(inst);
    case IR_PARAM: return frame->params[inst->imm];
    case IR_SLOT: return (uintptr_t)frame->slots[inst->imm];
    case IR_GLOBAL:
        return (uintptr_t)interp_global(
            interp, frame->is_builtin ? library_import_global(module, inst->imm) : inst->imm);
    case IR_SYSVAL: return interp->sysvals[inst->imm];
    case IR_QUERY: return interp->queries >> inst->imm & 1;
    case IR_ARG_BYTES:
        return read_bytes(host(frame->params[inst->imm]) + inst->flags,
                          ir_type_bytes(module, inst->type));
    default: return JUNK;
    }
}

static void enter(Interp *interp, InterpFrame *frame)
{
    const IrFunc *fn = frame->fn;
    Arena *scratch = &interp->module->job->scratch;
    frame->values = NEW_UNINIT(scratch, uint64_t, fn->num_insts);
    frame->passed = NEW_UNINIT(scratch, uint64_t, fn->num_insts + fn->num_extra_args + 256);
    frame->vars = (uint64_t *)allocate_aligned(scratch, 8 * (size_t)fn->num_vars, 8, JUNK_BYTE);
    frame->labels = NEW_ARRAY(scratch, Value, fn->num_labels);
    frame->slots = NEW_UNINIT(scratch, uint8_t *, fn->slots.len);
    for (uint32_t i = 0; i < fn->slots.len; i++)
        frame->slots[i] =
            allocate_aligned(scratch, fn->slots.data[i].size, fn->slots.data[i].align, JUNK_BYTE);
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_LABEL)
            frame->labels[inst->imm] = v;
        else if (ir_has(inst, OP_FLOATS))
            frame->values[v] =
                floating_value(interp, frame, inst) & low_mask(ir_type_bits(inst->type));
    }
}

static void gather(const InterpFrame *frame, const IrInst *inst, uint64_t *out)
{
    const Value *args = ir_args(frame->fn, inst);
    for (uint32_t i = 0; i < inst->num_args; i++)
        out[i] = frame->values[args[i]];
}

static uint64_t access_memory(Interp *interp, InterpFrame *frame, const IrInst *inst)
{
    uint64_t x[1 + MAX_COMPONENTS];
    CHECK(interp->module->job, inst->num_args && inst->num_args <= COUNT_OF(x));
    gather(frame, inst, x);
    const Value *args = ir_args(frame->fn, inst);
    IrType type = inst->op == IR_STORE ? ir_type_of(frame->fn, args[1]) : inst->type;
    unsigned size = ir_type_bytes(interp->module, type);
    uint8_t *memory = host(x[0]);
    switch ((IrOp)inst->op) {
    case IR_LOAD:
        for (unsigned i = 0; i < ir_access_components(inst); i++)
            frame->passed[i] = read_bytes(memory + i * size, size);
        return 0;
    case IR_STORE:
        for (unsigned i = 1; i < inst->num_args; i++)
            memcpy(memory + (i - 1) * size, &x[i], size);
        return 0;
    case IR_COPY: memmove(memory, host(x[1]), x[2]); return 0;
    case IR_FILL: memset(memory, (int)x[1], x[2]); return 0;
    case IR_FORGET:
        memset(memory, JUNK_BYTE, frame->fn->slots.data[frame->fn->insts[args[0]].imm].size);
        return 0;
    default: {
        uint64_t old = read_bytes(memory, size);
        uint64_t stored = ir_eval_atomic(inst->flags, size * 8, old, x + 1);
        memcpy(memory, &stored, size);
        return old;
    }
    }
}

static void call(Interp *interp, InterpFrame *frame, const IrInst *inst)
{
    IrModule *module = interp->module;
    ArenaMark mark = arena_mark(&module->job->scratch);
    uint64_t *params = NEW_UNINIT(&module->job->scratch, uint64_t, inst->num_args);
    gather(frame, inst, params);
    bool is_builtin = inst->op == IR_BUILTIN;
    IrFunc callee =
        is_builtin ? library_func(module->library, inst->imm) : *module->funcs.data[inst->imm];
    run(interp, &callee, is_builtin, params, frame->passed);
    arena_release(&module->job->scratch, mark);
}

/* Operations whose result follows from at most three operands. */
static uint64_t compute(Interp *interp, const InterpFrame *frame, const IrInst *inst)
{
    if (!ir_has(inst, OP_PURE | OP_CONVERGENT))
        diag_fatal(interp->module->job, inst->line, "cannot interpret '%s'", ir_ops[inst->op].text);
    IrConst x[3] = {0};
    for (uint32_t i = 0; i < inst->num_args; i++)
        x[i] = (IrConst){ir_type_of(frame->fn, inst->args[i]), frame->values[inst->args[i]]};
    if (inst->op == IR_IMAGE_INFO)
        return ir_eval_image_field((const ImageView *)(uintptr_t)x[0].bits, inst->imm);
    if (inst->op == IR_SHUFFLE)
        return x[0].bits;
    if (inst->op == IR_BALLOT)
        return x[0].bits << interp->sysvals[SYSVAL_LANE];
    if (inst->op == IR_PTR_CAST && inst->type != IR_PTR_GENERIC &&
        space_of(interp, x[0].bits) != ir_pointer_space(inst->type))
        return 0;
    uint64_t result = ir_eval(inst->op, inst->type, x);
    bool is_estimate = inst->op == IR_FRCP || inst->op == IR_FRSQRT;
    if (is_estimate && isnormal(float_from_bits((uint32_t)result)))
        result += (uint64_t)interp->estimate_error;
    return result;
}

static void execute(Interp *interp, InterpFrame *frame, uint64_t *results)
{
    const IrFunc *fn = frame->fn;
    Job *job = interp->module->job;
    uint64_t *values = frame->values;
    for (Value v = 1;; v++) {
        CHECK(job, v < fn->num_insts);
        const IrInst *inst = &fn->insts[v];
        if (ir_has(inst, OP_FLOATS))
            continue;
        if (++interp->steps == interp->max_steps)
            diag_fatal(job, inst->line, "'%s' runs for too long", fn->name);
        switch ((IrOp)inst->op) {
        case IR_NOP:
        case IR_BLOCK:
        case IR_LABEL:
        case IR_FENCE:
        case IR_BARRIER: break;
        case IR_IF: v = values[inst->args[0]] ? v : inst->imm; break;
        case IR_LOOP: gather(frame, inst, frame->passed); break;
        case IR_EXIT:
        case IR_CONTINUE:
            gather(frame, inst, frame->passed);
            v = ir_jump_target(fn, inst);
            break;
        case IR_GOTO:
            v = frame->labels[inst->imm];
            CHECK(job, v != NO_VALUE);
            break;
        case IR_RETURN: gather(frame, inst, results); return;
        case IR_ELSE:
        case IR_END:
        case IR_UNREACHABLE:
            diag_fatal(job, inst->line, "'%s' reaches '%s'", fn->name, ir_ops[inst->op].text);
        case IR_PHI:
        case IR_EXTRACT: values[v] = frame->passed[inst->imm]; break;
        case IR_GET: values[v] = frame->vars[inst->imm] & low_mask(ir_type_bits(inst->type)); break;
        case IR_SET: frame->vars[inst->imm] = values[inst->args[0]]; break;
        case IR_CALL:
        case IR_BUILTIN: call(interp, frame, inst); break;
        case IR_LOAD:
        case IR_STORE:
        case IR_COPY:
        case IR_FILL:
        case IR_FORGET:
        case IR_ATOMIC: values[v] = access_memory(interp, frame, inst); break;
        default: values[v] = compute(interp, frame, inst);
        }
    }
}

static void run(Interp *interp, const IrFunc *fn, bool is_builtin, const uint64_t *params,
                uint64_t *results)
{
    Job *job = interp->module->job;
    InterpFrame frame = {.caller = interp->frame,
                         .depth = interp->frame ? interp->frame->depth + 1 : 0,
                         .fn = fn,
                         .is_builtin = is_builtin,
                         .params = params};
    if (!fn->insts)
        diag_fatal(job, fn->line, "'%s' has no body", fn->name);
    if (frame.depth > MAX_CALL_DEPTH)
        diag_fatal(job, fn->line, "calls to '%s' nest too deeply", fn->name);
    ArenaMark mark = arena_mark(&job->scratch);
    enter(interp, &frame);
    interp->frame = &frame;
    execute(interp, &frame, results);
    interp->frame = frame.caller;
    arena_release(&job->scratch, mark);
}

void interp_run(Interp *interp, const IrFunc *fn, const uint64_t *args, uint64_t *results)
{
    CHECK(interp->module->job, interp->module->pointer_bytes == sizeof(void *));
    interp->frame = NULL;
    run(interp, fn, false, args, results);
}

void interp_run_builtin(Interp *interp, uint32_t index, const uint64_t *args, uint64_t *results)
{
    IrFunc fn = library_func(interp->module->library, index);
    interp->frame = NULL;
    run(interp, &fn, true, args, results);
}
