/* Shapes memory accesses in the IR, where the arithmetic on their addresses is folded and shared.
 */
#include "ir/rewrite.h"
#include "target/r600/func.h"

enum { MAX_INDEX_DEPTH = 4 };

typedef struct Preparer {
    Job *job;
    const R600Chip *chip;
    R600Kernel *kernel;
    SourceLine line; /* of the kernel */
    bool packs_private;
    Builder *b;
    const IrInst *inst;
    /* On R600: the first store of an output, and the latest opener or jump. */
    Value first_output, last_structure;
} Preparer;

static void require(const Preparer *p, R600Generation generation, const char *construct)
{
    if (p->chip->generation >= generation)
        return;
    const R600Chip *first = p->chip;
    while (first->generation < generation)
        first++;
    diag_fatal(p->job, p->inst->line ?: p->line, "%s cannot run %s; the first chip with that is %s",
               p->chip->name, construct, first->name);
}

static void check_support(const Preparer *p)
{
    const IrInst *inst = p->inst;
    bool accesses = inst->op == IR_LOAD || inst->op == IR_STORE;
    if (inst->op == IR_ATOMIC && inst->type == IR_I64)
        diag_fatal(p->job, inst->line, "this device has no 64-bit atomics");
    if (inst->op == IR_ATOMIC)
        require(p, EVERGREEN, p->kernel->info.uses_printf ? "printf" : "an atomic operation");
    if (inst->op == IR_BARRIER)
        require(p, EVERGREEN, "a barrier");
    if (inst->op >= IR_IMAGE_INFO && inst->op <= IR_IMAGE_WRITE)
        require(p, EVERGREEN, "an image function");
    if (accesses && access_surface(inst) == SURFACE_LOCAL)
        require(p, EVERGREEN, "an access that may be to local memory");
}

/* NO_VALUE unless the offset is plainly a multiple of 4. */
static Value quarter(Builder *b, Value offset, unsigned depth)
{
    IrInst inst = b->fn->insts[offset];
    uint64_t bits;
    if (ir_get_const(b->fn, offset, &bits))
        return bits % 4 ? NO_VALUE : ir_const(b, IR_I32, (uint32_t)((int32_t)bits / 4));
    if (inst.op == IR_SHL && ir_get_const(b->fn, inst.args[1], &bits) && bits % 32 >= 2)
        return ir_binary_imm(b, IR_SHL, inst.args[0], bits - 2);
    if ((inst.op != IR_IADD && inst.op != IR_IMUL) || depth == MAX_INDEX_DEPTH)
        return NO_VALUE;
    Value y = quarter(b, inst.args[1], depth + 1);
    Value x = y && inst.op == IR_IADD ? quarter(b, inst.args[0], depth + 1) : inst.args[0];
    return x && y ? ir_binary(b, inst.op, x, y) : NO_VALUE;
}

typedef struct Location {
    Value base, offset;
    uint32_t displacement;
} Location;

static Location locate(Builder *b, unsigned surface, Value offset)
{
    uint64_t bits;
    Location at = {ir_const(b, IR_I32, 0), offset};
    if (surface >= SURFACE_BUFFER)
        at.base = ir_leaf(b, IR_PARAM, IR_I32, surface - SURFACE_BUFFER);
    else if (surface == SURFACE_SEGMENT + SEGMENT_GLOBAL)
        at.base = ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_GLOBAL_DATA);
    if (ir_get_const(b->fn, offset, &bits))
        return (Location){at.base, ir_const(b, IR_I32, 0), (uint32_t)bits};
    at.displacement = (uint32_t)lower_take_displacement(b, &at.offset);
    return at;
}

static Value byte_address(Builder *b, Location at)
{
    return ir_binary_imm(b, IR_IADD, ir_binary(b, IR_IADD, at.base, at.offset), at.displacement);
}

static Value dword_address(Builder *b, Location at)
{
    if (at.displacement % 4)
        return ir_binary_imm(b, IR_LSHR, byte_address(b, at), 2);
    Value index = quarter(b, at.offset, 0);
    index = index ? ir_binary(b, IR_IADD, ir_binary_imm(b, IR_LSHR, at.base, 2), index)
                  : ir_binary_imm(b, IR_ASHR, ir_binary(b, IR_IADD, at.base, at.offset), 2);
    return ir_binary_imm(b, IR_IADD, index, (uint32_t)((int32_t)at.displacement / 4));
}

static uint32_t shaped(const Preparer *p, unsigned count, uint32_t align)
{
    return ir_access(count, align) | access_surface(p->inst) << SURFACE_SHIFT;
}

/* Where a byte or a short lies in its dword. */
typedef struct Part {
    Value dword, shift;
} Part;

static Part part_at(const Preparer *p, Location at)
{
    Builder *b = p->b;
    if (ir_access_align(p->inst) >= 4)
        return (Part){dword_address(b, at), ir_const(b, IR_I32, 0)};
    Value address = byte_address(b, at), dword = ir_binary_imm(b, IR_LSHR, address, 2);
    /* A shift takes its count modulo 32. */
    return (Part){dword, ir_binary_imm(b, IR_SHL, address, 3)};
}

/* Private memory has a dword in each scratch element, unless it is too large for that. Then an
 * access takes a whole element, since the instruction cannot choose a channel for each lane. */
static void load_element(const Preparer *p, Value dword, Value parts[NUM_CHANNELS])
{
    ir_load(p->b, IR_I32, ir_binary_imm(p->b, IR_LSHR, dword, 2), shaped(p, NUM_CHANNELS, 4), 0,
            parts);
}

static Value if_in_channel(Builder *b, Value dword, unsigned channel, Value then, Value otherwise)
{
    Value is_there = ir_binary_imm(b, IR_IEQ, ir_binary_imm(b, IR_AND, dword, 3), channel);
    return ir_ternary(b, IR_SELECT, is_there, then, otherwise);
}

static Value load_private(const Preparer *p, Value dword)
{
    Value parts[NUM_CHANNELS];
    if (!p->packs_private) {
        ir_load(p->b, IR_I32, dword, shaped(p, 1, 4), 0, parts);
        return *parts;
    }
    load_element(p, dword, parts);
    for (unsigned i = 1; i < NUM_CHANNELS; i++)
        *parts = if_in_channel(p->b, dword, i, parts[i], *parts);
    return *parts;
}

static void store_private(const Preparer *p, Value dword, Value value)
{
    Builder *b = p->b;
    Value parts[NUM_CHANNELS];
    if (ir_type_of(b->fn, value) == IR_F32)
        value = ir_convert(b, IR_BITCAST, IR_I32, value);
    if (!p->packs_private) {
        ir_store(b, dword, &value, shaped(p, 1, 4), 0);
        return;
    }
    load_element(p, dword, parts);
    for (unsigned i = 0; i < NUM_CHANNELS; i++)
        parts[i] = if_in_channel(b, dword, i, value, parts[i]);
    ir_store(b, ir_binary_imm(b, IR_LSHR, dword, 2), parts, shaped(p, NUM_CHANNELS, 4), 0);
}

static void prepare_load(const Preparer *p, Location at, Value *out)
{
    Builder *b = p->b;
    const IrInst *inst = p->inst;
    unsigned surface = access_surface(inst), total = ir_access_components(inst);
    if (surface == SURFACE_PRIVATE && ir_type_bits(inst->type) < 32) {
        Part part = part_at(p, at);
        Value shifted = ir_binary(b, IR_LSHR, load_private(p, part.dword), part.shift);
        *out = ir_convert(b, IR_TRUNC, inst->type, shifted);
        return;
    }
    unsigned most = surface == SURFACE_PRIVATE || surface == SURFACE_LOCAL ? 1 : NUM_CHANNELS;
    for (unsigned done = 0; done < total; done += most, at.displacement += 4 * most) {
        if (surface == SURFACE_PRIVATE) {
            Value bits = load_private(p, dword_address(b, at));
            out[done] = inst->type == IR_I32 ? bits : ir_convert(b, IR_BITCAST, inst->type, bits);
        } else {
            ir_load(b, inst->type, byte_address(b, at),
                    shaped(p, MIN(total - done, most), MIN(ir_access_align(inst), 4)), inst->flags,
                    out + done);
        }
    }
}

static void store_part(const Preparer *p, Location at, Value value)
{
    Builder *b = p->b;
    Part part = part_at(p, at);
    Value ones = ir_const(b, IR_I32, low_mask(ir_type_bits(ir_type_of(b->fn, value))));
    Value mask = ir_binary(b, IR_SHL, ones, part.shift);
    value = ir_binary(b, IR_SHL, ir_resize(b, IR_I32, value, false), part.shift);
    if (access_surface(p->inst) != SURFACE_PRIVATE) {
        require(p, EVERGREEN, "a store of less than 4 aligned bytes");
        ir_store(b, part.dword, (Value[]){value, mask}, shaped(p, 2, 1), 0);
        return;
    }
    Value kept = ir_binary(b, IR_AND, load_private(p, part.dword), ir_unary(b, IR_NOT, mask));
    store_private(p, part.dword, ir_binary(b, IR_OR, value, kept));
}

static uint32_t find_output(const Preparer *p)
{
    uint32_t output = 0;
    while (output < p->kernel->num_outputs &&
           p->kernel->outputs[output].arg + SURFACE_BUFFER != access_surface(p->inst))
        output++;
    return output;
}

/* R600 writes by pixel exports. They come at the end, and a work-item makes all of them or none. */
static void store_output(Preparer *p, Value old, Location at, const Value *values)
{
    Builder *b = p->b;
    R600Kernel *kernel = p->kernel;
    unsigned count = ir_access_components(p->inst), surface = access_surface(p->inst);
    uint32_t output = find_output(p);
    Value id = ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_GLOBAL_ID);
    if (surface < SURFACE_BUFFER || count > NUM_CHANNELS || !is_pow2(count) || at.displacement ||
        at.offset != ir_binary_imm(b, IR_SHL, id, log2_u64(4 * count)) ||
        (output < kernel->num_outputs && kernel->outputs[output].bytes != 4 * count))
        require(p, R700, "a store to anything but element get_global_id(0) of a buffer");
    if (output == R600_MAX_OUTPUTS)
        require(p, R700, "stores to more than 8 buffers");
    kernel->outputs[output] = (R600Output){surface - SURFACE_BUFFER, 4 * count};
    kernel->num_outputs = MAX(kernel->num_outputs, output + 1);
    p->first_output = p->first_output ?: old;
    if (kernel->num_outputs > 1 && p->last_structure > p->first_output)
        require(p, R700, "stores to several buffers under different conditions");
    ir_store(b, ir_const(b, IR_I32, output), values, shaped(p, count, 4), 0);
}

static void prepare_store(Preparer *p, Value old, Location at, const Value *values)
{
    Builder *b = p->b;
    unsigned surface = access_surface(p->inst), total = ir_access_components(p->inst);
    bool is_pool = surface != SURFACE_PRIVATE && surface != SURFACE_LOCAL;
    if (surface != SURFACE_LOCAL && ir_type_bits(ir_type_of(b->fn, values[0])) < 32) {
        store_part(p, at, values[0]);
        return;
    }
    if (is_pool && p->chip->generation == R600) {
        store_output(p, old, at, values);
        return;
    }
    for (unsigned done = 0, count; done < total; done += count, at.displacement += 4 * count) {
        Value address = (surface == SURFACE_LOCAL ? byte_address : dword_address)(b, at);
        count = is_pool ? MIN(total - done, NUM_CHANNELS) : 1;
        if (p->chip->generation == R700 && (count < 4 || ir_access_align(p->inst) < 16))
            count = 1;
        else if (p->chip->generation == R700)
            address = ir_binary_imm(b, IR_LSHR, address, 2);
        if (surface == SURFACE_PRIVATE)
            store_private(p, address, values[done]);
        else
            ir_store(b, address, values + done, shaped(p, count, 4), 0);
    }
}

static bool prepare_inst(Rewriter *r, Value old)
{
    Preparer *p = r->context;
    const IrInst *inst = p->inst = &r->old->insts[old];
    p->b = r->b;
    check_support(p);
    if (ir_has(inst, OP_OPENS | OP_TERMINATES))
        p->last_structure = old;
    if (inst->op != IR_LOAD && inst->op != IR_STORE && inst->op != IR_ATOMIC)
        return false;
    Value *args = rewrite_args(r, old), values[IR_MAX_COMPONENTS];
    Location at = locate(r->b, access_surface(inst), args[0]);
    if (inst->op == IR_LOAD) {
        prepare_load(p, at, values);
        rewrite_define_tuple(r, old, values);
    } else if (inst->op == IR_STORE) {
        prepare_store(p, old, at, args + 1);
    } else {
        args[0] = (access_surface(inst) == SURFACE_LOCAL ? byte_address : dword_address)(r->b, at);
        rewrite_copy_with(r, old, args);
    }
    return true;
}

/* An output stays in registers, so no load may be able to run after its store. */
static void check_outputs_unread(Preparer *p, const IrFunc *fn)
{
    bool is_written[R600_MAX_OUTPUTS + 1] = {0};
    Value loop_end = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        bool begins_loop = fn->insts[v].op == IR_LOOP && v > loop_end;
        loop_end = begins_loop ? fn->insts[v].imm : loop_end;
        for (Value ahead = v; ahead <= (begins_loop ? loop_end : v); ahead++) {
            p->inst = &fn->insts[ahead];
            if (p->inst->op == IR_STORE && find_output(p) < p->kernel->num_outputs)
                is_written[find_output(p)] = true;
        }
        p->inst = &fn->insts[v];
        if (p->inst->op == IR_LOAD && (access_surface(p->inst) == SURFACE_FLAT
                                           ? memchr(is_written, true, R600_MAX_OUTPUTS) != NULL
                                           : is_written[find_output(p)]))
            require(p, R700, "a load of what the work-item may have stored");
    }
}

void r600_prepare(IrModule *module, IrFunc *fn, const IrEnv *env, const R600Chip *chip,
                  R600Kernel *kernel)
{
    Preparer p = {module->job, chip, kernel, fn->line,
                  kernel->info.private_bytes / 4 > MAX_INDEXED_ELEMENTS};
    kernel->scratch_elements =
        (kernel->info.private_bytes / 4 + 3 * p.packs_private) / (p.packs_private ? 4 : 1);
    rewrite_func(module, fn, env, prepare_inst, NULL, &p);
    if (kernel->num_outputs)
        check_outputs_unread(&p, fn);
}
