#include "lower/pointers.h"

#include "lower/access.h"
#include "opt/opt.h"

/* What a global or constant pointer is an i32 offset from, if anything. */
enum {
    ROOT_NONE,
    ROOT_SEGMENT,
    ROOT_BUFFER = ROOT_SEGMENT + NUM_SEGMENTS,
    NUM_ROOTS = ROOT_BUFFER + MAX_BOUND_BUFFERS
};

enum { MAX_FRAME_BYTES = 1 << 30, LOCAL_NULL_BYTES = 16 };

typedef struct Lowering {
    IrModule *module;
    Accessor access;
    DataLayout *data;
    FuncMemory *memory;          /* by function */
    uint32_t shared_local_bytes; /* taken by functions that are not kernels */
    uint32_t *local_offsets;     /* by global, plus 1 */

    FuncMemory *own;
    uint32_t num_own_params;
    uint32_t *slot_offsets;
    uint8_t *roots;
    bool is_mixed[NUM_ROOTS]; /* meets another root in a phi, so that its pointers stay whole */
} Lowering;

/* Those that need not be passed to a function. */
static uint64_t sysvals_in_reach(const Lowering *l)
{
    return l->access.caps->shares_sysvals
               ? UINT64_MAX
               : UINT64_C(1) << SYSVAL_CONSTANT_DATA | UINT64_C(1) << SYSVAL_GLOBAL_DATA |
                     UINT64_C(1) << SYSVAL_LANES;
}

static IrType lowered_type(const IrModule *module, IrType type)
{
    if (!ir_is_pointer(type))
        return type;
    return type == IR_PTR_LOCAL || type == IR_PTR_PRIVATE ? IR_I32
                                                          : ir_int_type(module->pointer_bytes);
}

static IrType address_type(const Lowering *l)
{
    return ir_int_type(l->module->pointer_bytes);
}

static IrType sysval_type(const Lowering *l, unsigned sysval)
{
    return sysval >= SYSVAL_PRINTF_BUFFER && sysval != SYSVAL_FRAME ? address_type(l) : IR_I32;
}

/* Analysis */

static uint8_t first_root(const Lowering *l, const IrFunc *fn, const IrInst *inst)
{
    switch (inst->op) {
    case IR_GLOBAL:
        return (uint8_t)(ROOT_SEGMENT + data_segment_of(&l->module->globals.data[inst->imm]));
    case IR_PARAM:
        if (fn->kernel &&
            (fn->kernel->args[inst->imm].kind == ARG_POINTER || l->access.caps->binds_images) &&
            l->access.caps->binds_buffers && inst->imm < MAX_BOUND_BUFFERS)
            return (uint8_t)(ROOT_BUFFER + inst->imm);
        return ROOT_NONE;
    case IR_PTR_ADD: return l->roots[inst->args[0]];
    case IR_SELECT:
        return l->roots[inst->args[1]] == l->roots[inst->args[2]] ? l->roots[inst->args[1]]
                                                                  : ROOT_NONE;
    default: return ROOT_NONE;
    }
}

static void find_roots(Lowering *l, const IrFunc *fn)
{
    Arena *scratch = &l->module->job->scratch;
    bool *is_reached = NEW_ARRAY(scratch, bool, fn->num_insts);
    l->roots = NEW_ARRAY(scratch, uint8_t, fn->num_insts);
    memset(l->is_mixed, 0, sizeof l->is_mixed);
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        if (inst->op == IR_LOOP || inst->op == IR_EXIT || inst->op == IR_CONTINUE) {
            Value owner = inst->op == IR_LOOP ? v : ir_jump_target(fn, inst);
            for (uint32_t i = 0; i < inst->num_args; i++) {
                uint8_t root = l->roots[ir_args(fn, inst)[i]], *phi = &l->roots[owner + 1 + i];
                if (!is_reached[owner])
                    *phi = root;
                else if (*phi != root)
                    l->is_mixed[*phi] = l->is_mixed[root] = true;
            }
            is_reached[owner] = true;
        } else if (inst->op != IR_PHI &&
                   (inst->type == IR_PTR_GLOBAL || inst->type == IR_PTR_CONSTANT)) {
            l->roots[v] = first_root(l, fn, inst);
        }
    }
}

static unsigned root_of(const Lowering *l, Value old)
{
    return l->is_mixed[l->roots[old]] ? ROOT_NONE : l->roots[old];
}

/* Local offset 0 is given up only if the program could tell that it equals NULL. */
static bool tests_local_null(const IrFunc *fn)
{
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++) {
        bool converts = inst->op == IR_PTR_CAST || inst->op == IR_PTR_TO_INT;
        if ((inst->op == IR_CONST && inst->type == IR_PTR_LOCAL) ||
            (converts && ir_type_of(fn, inst->args[0]) == IR_PTR_LOCAL))
            return true;
    }
    return false;
}

static void plan_frame(Lowering *l, IrFunc *fn)
{
    FuncMemory *own = l->own;
    own->frame_align = 4;
    for (const IrInst *inst = fn->insts; inst < fn->insts + fn->num_insts; inst++) {
        if (inst->op == IR_SYSVAL || inst->op == IR_SLOT)
            own->sysvals |= UINT64_C(1) << (inst->op == IR_SLOT ? SYSVAL_FRAME : inst->imm) &
                            ~sysvals_in_reach(l);
        if (inst->op == IR_CALL) {
            const FuncMemory *callee = &l->memory[inst->imm];
            own->sysvals |= callee->sysvals;
            own->frame_bytes = MAX(own->frame_bytes, callee->frame_bytes);
            own->frame_align = MAX(own->frame_align, callee->frame_align);
        }
    }
    l->slot_offsets = NEW_ARRAY(&l->module->job->scratch, uint32_t, fn->slots.len);
}

static void lower_signature(Lowering *l, IrFunc *fn)
{
    Arena *arena = &l->module->job->arena;
    uint8_t *params = arena_alloc(arena, fn->num_params + NUM_SYSVALS),
            *results = arena_alloc(arena, fn->num_results);
    for (uint32_t i = 0; i < fn->num_params; i++)
        params[i] = (uint8_t)lowered_type(l->module, fn->param_types[i]);
    for (uint32_t i = 0; i < fn->num_results; i++)
        results[i] = (uint8_t)lowered_type(l->module, fn->result_types[i]);
    l->num_own_params = fn->num_params;
    for (unsigned sysval = 0; !fn->kernel && sysval < NUM_SYSVALS; sysval++)
        if (l->own->sysvals >> sysval & 1)
            params[fn->num_params++] = (uint8_t)sysval_type(l, sysval);
    fn->param_types = params;
    fn->result_types = results;
}

/* Values */

static Value read_sysval(const Lowering *l, unsigned sysval)
{
    Builder *b = l->access.b;
    if (b->fn->kernel || (sysvals_in_reach(l) >> sysval & 1))
        return ir_leaf(b, IR_SYSVAL, sysval_type(l, sysval), sysval);
    unsigned rank = (unsigned)__builtin_popcountll(l->own->sysvals & low_mask(sysval));
    return ir_leaf(b, IR_PARAM, sysval_type(l, sysval), l->num_own_params + rank);
}

static Value root_address(const Lowering *l, unsigned root)
{
    if (root >= ROOT_BUFFER)
        return ir_leaf(l->access.b, IR_PARAM, address_type(l), root - ROOT_BUFFER);
    return read_sysval(l, SYSVAL_CONSTANT_DATA + root - ROOT_SEGMENT);
}

/* A constant term goes with the base, where it is added once for all lanes. */
static Value add_to_root(const Lowering *l, unsigned root, Value offset)
{
    Builder *b = l->access.b;
    Value base =
        ir_binary_imm(b, IR_IADD, root_address(l, root), lower_take_displacement(b, &offset));
    return ir_binary(b, IR_IADD, base, ir_resize(b, address_type(l), offset, true));
}

/* The form in which a value may leave the function, or be stored. */
static Value whole(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    Value value = rewrite_value(r, old);
    return root_of(l, old) ? add_to_root(l, root_of(l, old), value) : value;
}

static uint32_t allot(Lowering *l, uint32_t *end, uint32_t size, uint32_t align, const char *name)
{
    uint32_t offset = align_up32(*end, MAX(align, 4));
    if (size > MAX_FRAME_BYTES || offset + size > MAX_FRAME_BYTES)
        diag_fatal(l->module->job, l->access.b->fn->line, "'%s' is too large for this device",
                   name ? name : "an object");
    *end = offset + size;
    return offset;
}

static Value lower_global(Lowering *l, Value old, uint32_t index)
{
    Builder *b = l->access.b;
    const IrGlobal *global = &l->module->globals.data[index];
    if (global->space != SPACE_LOCAL) {
        Value offset = ir_const(b, IR_I32, data_place(l->data, index));
        return root_of(l, old) ? offset
                               : add_to_root(l, ROOT_SEGMENT + data_segment_of(global), offset);
    }
    if (!l->local_offsets[index]) {
        uint32_t *end = b->fn->kernel ? &l->own->local_bytes : &l->shared_local_bytes;
        l->local_offsets[index] = 1 + allot(l, end, global->size, global->align, global->name);
    }
    return ir_const(b, IR_I32, l->local_offsets[index] - 1);
}

static Value lower_slot(Lowering *l, const IrSlot *slot, uint32_t *offset)
{
    if (!*offset) {
        if (l->access.caps->interleaves_private)
            l->own->frame_bytes = MAX(l->own->frame_bytes, 1); /* 0 is NULL */
        *offset = 1 + allot(l, &l->own->frame_bytes, slot->size, slot->align, slot->name);
        l->own->frame_align = MAX(l->own->frame_align, slot->align);
    }
    if (l->access.caps->interleaves_private)
        return ir_const(l->access.b, IR_I32, *offset - 1);
    return ir_binary_imm(l->access.b, IR_IADD, read_sysval(l, SYSVAL_FRAME), *offset - 1);
}

static Value lower_floating(Rewriter *r, Value old)
{
    Lowering *l = r->context;
    Builder *b = l->access.b = r->b;
    const IrInst *inst = &r->old->insts[old];
    IrType type = lowered_type(l->module, inst->type);
    if (inst->op == IR_SYSVAL && !b->fn->kernel && l->own->sysvals >> inst->imm & 1)
        return read_sysval(l, inst->imm);
    if (!ir_is_pointer(inst->type))
        return NO_VALUE;
    switch (inst->op) {
    case IR_CONST: return ir_const(b, type, ir_const_bits(inst) & low_mask(ir_type_bits(type)));
    case IR_SLOT: return lower_slot(l, &r->old->slots.data[inst->imm], &l->slot_offsets[inst->imm]);
    case IR_GLOBAL: return lower_global(l, old, inst->imm);
    default:
        if (root_of(l, old))
            return ir_const(b, IR_I32, 0);
        return ir_emit(
            b,
            (IrInst){.op = inst->op, .type = (uint8_t)type, .flags = inst->flags, .imm = inst->imm},
            NULL, 0);
    }
}

static Value null_unless(Builder *b, Value condition, Value pointer)
{
    return ir_ternary(b, IR_SELECT, condition, pointer, ir_const(b, ir_type_of(b->fn, pointer), 0));
}

static Value lower_cast(Rewriter *r, const IrInst *inst)
{
    Builder *b = r->b;
    const IrInst *source = &r->old->insts[inst->args[0]];
    Value from = whole(r, inst->args[0]);
    if (inst->type != IR_PTR_GENERIC) {
        AddressSpace space = ir_pointer_space(inst->type);
        return null_unless(b, generic_is_in(b, space, from), generic_to(b, space, from));
    }
    Value generic = generic_from(b, ir_pointer_space(source->type), from);
    bool is_object = source->op == IR_SLOT || source->op == IR_GLOBAL || source->op == IR_PTR_ADD;
    return is_object || generic == from
               ? generic
               : null_unless(b, ir_binary_imm(b, IR_INE, from, 0), generic);
}

/* Offsets compare as signed, so that one just before its object's start is the lesser. */
static Value lower_compare(Rewriter *r, const IrInst *inst)
{
    const Lowering *l = r->context;
    Value x = inst->args[0], y = inst->args[1];
    IrType type = ir_type_of(r->old, x);
    if (type != IR_PTR_LOCAL && (!root_of(l, x) || root_of(l, x) != root_of(l, y))) {
        x = whole(r, x);
        return ir_binary(r->b, inst->op, x, whole(r, y));
    }
    x = rewrite_value(r, x);
    return ir_binary(r->b,
                     inst->op == IR_ULT   ? IR_SLT
                     : inst->op == IR_ULE ? IR_SLE
                                          : inst->op,
                     x, rewrite_value(r, y));
}

/* Returns NO_VALUE for an operation that has nothing to do with pointers. */
static Value lower_pure(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    const IrInst *inst = &r->old->insts[old];
    Builder *b = r->b;
    Value x, y;
    switch (inst->op) {
    case IR_PTR_CAST: return lower_cast(r, inst);
    case IR_PTR_TO_INT:
    case IR_INT_TO_PTR:
        return ir_resize(b, lowered_type(l->module, inst->type), whole(r, inst->args[0]), false);
    case IR_PTR_ADD:
        x = rewrite_arg(r, old, 0);
        y = rewrite_arg(r, old, 1);
        return ir_binary(b, IR_IADD, x, ir_resize(b, ir_type_of(b->fn, x), y, true));
    case IR_SELECT:
        if (!ir_is_pointer(inst->type))
            return NO_VALUE;
        x = root_of(l, old) ? rewrite_arg(r, old, 1) : whole(r, inst->args[1]);
        y = root_of(l, old) ? rewrite_arg(r, old, 2) : whole(r, inst->args[2]);
        return ir_ternary(b, IR_SELECT, rewrite_arg(r, old, 0), x, y);
    default:
        if (ir_ops[inst->op].signature == SIG_INT_COMPARE &&
            ir_is_pointer(ir_type_of(r->old, inst->args[0])))
            return lower_compare(r, inst);
        return NO_VALUE;
    }
}

/* Memory and calls */

static Address address_of(Rewriter *r, const IrInst *inst, unsigned operand)
{
    static const unsigned surfaces[] = {[SPACE_PRIVATE] = SURFACE_PRIVATE,
                                        [SPACE_LOCAL] = SURFACE_LOCAL,
                                        [SPACE_GENERIC] = SURFACE_BY_TAG};
    const Lowering *l = r->context;
    Value pointer = ir_args(r->old, inst)[operand];
    unsigned root = root_of(l, pointer);
    Address at = {.align = ir_access_align(inst), .flags = inst->flags & IR_VOLATILE};
    bool needs_flat = inst->op == IR_ATOMIC && ir_type_bits(inst->type) == 64 &&
                      !l->access.caps->has_qword_access;
    if (root < (l->access.caps->binds_segments ? ROOT_SEGMENT : ROOT_BUFFER) || needs_flat) {
        at.value = whole(r, pointer);
        at.surface = surfaces[ir_pointer_space(ir_type_of(r->old, pointer))];
        return at;
    }
    at.value = rewrite_value(r, pointer);
    at.surface = SURFACE_BUFFER + root - ROOT_BUFFER;
    /* A surface starts on a dword, and an argument that points to less may not. */
    if (root >= ROOT_BUFFER &&
        MAX(r->old->kernel->args[root - ROOT_BUFFER].align, 1) < l->access.caps->surface_align)
        at.value = ir_binary(r->b, IR_IADD, at.value,
                             ir_leaf(r->b, IR_ARG_BYTES, IR_I32, root - ROOT_BUFFER));
    return at;
}

static void lower_load(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    const IrInst *inst = &r->old->insts[old];
    bool of_pointers = ir_is_pointer(inst->type);
    Value values[16];
    access_load(&l->access, address_of(r, inst, 0), of_pointers ? address_type(l) : inst->type,
                ir_access_components(inst), values);
    for (unsigned i = 0; of_pointers && i < ir_access_components(inst); i++)
        values[i] = ir_resize(r->b, lowered_type(l->module, inst->type), values[i], false);
    rewrite_define_tuple(r, old, values);
}

static void lower_write(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    const IrInst *inst = &r->old->insts[old];
    const Value *args = ir_args(r->old, inst);
    Address at = address_of(r, inst, 0);
    Value values[16] = {0};
    for (uint32_t i = 1; i < inst->num_args; i++) {
        values[i - 1] = whole(r, args[i]);
        if (ir_is_pointer(ir_type_of(r->old, args[i])))
            values[i - 1] = ir_resize(r->b, address_type(l), values[i - 1], false);
    }
    switch (inst->op) {
    case IR_STORE: access_store(&l->access, at, values, inst->num_args - 1); break;
    case IR_COPY: access_copy(&l->access, at, address_of(r, inst, 1), values[1]); break;
    case IR_FILL: access_fill(&l->access, at, values[0], values[1]); break;
    default: rewrite_define(r, old, access_atomic(&l->access, at, inst->flags, values)); break;
    }
}

static void lower_call_or_return(Rewriter *r, Value old)
{
    const Lowering *l = r->context;
    const IrInst *inst = &r->old->insts[old];
    Arena *arena = &l->module->job->arena;
    Value *args = NEW_UNINIT(arena, Value, inst->num_args + NUM_SYSVALS);
    uint32_t count = 0;
    for (; count < inst->num_args; count++)
        args[count] = whole(r, ir_args(r->old, inst)[count]);
    if (inst->op == IR_RETURN) {
        ir_return(r->b, args, count);
        return;
    }
    for (unsigned sysval = 0; sysval < NUM_SYSVALS; sysval++)
        if (l->memory[inst->imm].sysvals >> sysval & 1)
            args[count++] = read_sysval(l, sysval);
    Value *results = NEW_UNINIT(arena, Value, l->module->funcs.data[inst->imm]->num_results);
    ir_call(r->b, inst->imm, args, results);
    rewrite_define_tuple(r, old, results);
}

static bool lower_inst(Rewriter *r, Value old)
{
    Lowering *l = r->context;
    l->access.b = r->b;
    switch (r->old->insts[old].op) {
    case IR_FORGET: return true;
    case IR_IMAGE_INFO: {
        IrInst field = r->old->insts[old];
        field.type = (uint8_t)lowered_type(l->module, field.type);
        rewrite_define(r, old, ir_emit(r->b, field, (Value[]){rewrite_arg(r, old, 0)}, 1));
        return true;
    }
    case IR_LOAD: lower_load(r, old); return true;
    case IR_STORE:
    case IR_COPY:
    case IR_FILL:
    case IR_ATOMIC: lower_write(r, old); return true;
    case IR_CALL:
    case IR_RETURN: lower_call_or_return(r, old); return true;
    default: {
        Value result = lower_pure(r, old);
        if (result)
            rewrite_define(r, old, result);
        return result;
    }
    }
}

static void lower_func(Lowering *l, uint32_t index, const IrEnv *env)
{
    IrModule *module = l->module;
    IrFunc *fn = module->funcs.data[index];
    ArenaMark mark = arena_mark(&module->job->scratch);
    uint32_t *shared_offsets = l->local_offsets;
    l->own = &l->memory[index];
    if (fn->kernel) {
        l->own->local_bytes = l->shared_local_bytes;
        l->local_offsets = arena_copy(&module->job->scratch, shared_offsets,
                                      module->globals.len * sizeof *shared_offsets);
    }
    find_roots(l, fn);
    plan_frame(l, fn);
    lower_signature(l, fn);
    rewrite_func(module, fn, env, lower_inst, lower_floating, l);
    l->own->frame_bytes = align_up32(l->own->frame_bytes, l->own->frame_align);
    l->local_offsets = shared_offsets;
    arena_release(&module->job->scratch, mark);
    opt_pass_done(module, fn, "lower-pointers");
}

FuncMemory *lower_pointers(IrModule *module, const uint32_t *order, const IrEnv *env,
                           const LowerCaps *caps, DataLayout *data)
{
    Arena *arena = &module->job->arena;
    Lowering l = {
        .module = module,
        .access.caps = caps,
        .data = data,
        .memory = NEW_ARRAY(arena, FuncMemory, module->funcs.len),
        .local_offsets = NEW_ARRAY(&module->job->scratch, uint32_t, module->globals.len),
    };
    for (const uint32_t *func = order; *func != UINT32_MAX; func++)
        if (tests_local_null(module->funcs.data[*func]))
            l.shared_local_bytes = LOCAL_NULL_BYTES;
    for (const uint32_t *func = order; *func != UINT32_MAX; func++)
        lower_func(&l, *func, env);
    return l.memory;
}
