#include "lower/access.h"

enum {
    MAX_COMPONENTS = 16,
    MAX_BYTES = MAX_COMPONENTS * 8,
    COPY_STEP_BYTES = 16,
    MAX_UNROLLED_COPY_BYTES = 128,
    /* The top 32 bits of a generic address, or the top 2 where pointers are that narrow. */
    TAG_PRIVATE = 2,
    TAG_LOCAL = 3,
    NARROW_TAG_SHIFT = 30,
    WIDE_TAG_SHIFT = 29,
};

/* Generic addresses */

static unsigned tag_of(AddressSpace space)
{
    return space == SPACE_LOCAL ? TAG_LOCAL : TAG_PRIVATE;
}

static bool is_tagged(AddressSpace space)
{
    return space == SPACE_LOCAL || space == SPACE_PRIVATE;
}

Value generic_from(Builder *b, AddressSpace space, Value address)
{
    if (!is_tagged(space))
        return address;
    if (b->module->pointer_bytes == 4)
        return ir_binary_imm(b, IR_IADD, address, tag_of(space) << NARROW_TAG_SHIFT);
    Value halves[] = {address, ir_const(b, IR_I32, tag_of(space) << WIDE_TAG_SHIFT)};
    return ir_emit(b, (IrInst){.op = IR_PACK, .type = IR_I64}, halves, 2);
}

Value generic_to(Builder *b, AddressSpace space, Value generic)
{
    if (!is_tagged(space))
        return generic;
    if (b->module->pointer_bytes == 4)
        return ir_binary_imm(b, IR_AND, generic, low_mask(NARROW_TAG_SHIFT));
    return ir_convert(b, IR_TRUNC, IR_I32, generic);
}

Value generic_is_in(Builder *b, AddressSpace space, Value generic)
{
    if (!is_tagged(space)) {
        Value is_local = generic_is_in(b, SPACE_LOCAL, generic);
        return ir_unary(b, IR_NOT,
                        ir_binary(b, IR_OR, is_local, generic_is_in(b, SPACE_PRIVATE, generic)));
    }
    if (b->module->pointer_bytes == 4)
        return ir_binary_imm(b, IR_IEQ, ir_binary_imm(b, IR_LSHR, generic, NARROW_TAG_SHIFT),
                             tag_of(space));
    return ir_binary_imm(b, IR_IEQ, ir_convert(b, IR_HIGH, IR_I32, generic),
                         tag_of(space) << WIDE_TAG_SHIFT);
}

/* Emits one operation at `at`; a generic address gets a copy for each space, under its own test. */
static void emit_access(Builder *b, IrInst head, Address at, Value *args, uint32_t num_args,
                        unsigned num_results, Value *out)
{
    if (at.surface != SURFACE_BY_TAG) {
        args[0] = at.value;
        head.imm |= at.surface << SURFACE_SHIFT;
        if (head.op == IR_LOAD) {
            ir_emit_tuple(b, head, args, num_args, num_results, out);
        } else {
            Value result = ir_emit(b, head, args, num_args);
            if (num_results)
                out[0] = result;
        }
        return;
    }
    Value done = ir_block(b);
    for (Surface surface = SURFACE_LOCAL; surface <= SURFACE_PRIVATE; surface++) {
        AddressSpace space = surface == SURFACE_LOCAL ? SPACE_LOCAL : SPACE_PRIVATE;
        if (head.op == IR_ATOMIC && space == SPACE_PRIVATE)
            continue;
        ir_if(b, generic_is_in(b, space, at.value));
        if (b->is_reachable) {
            emit_access(b, head, (Address){generic_to(b, space, at.value), surface}, args, num_args,
                        num_results, out);
            ir_exit(b, done, out, num_results);
        }
        ir_end(b, NULL);
    }
    if (b->is_reachable) {
        emit_access(b, head, (Address){at.value, SURFACE_FLAT}, args, num_args, num_results, out);
        ir_exit(b, done, out, num_results);
    }
    ir_end(b, num_results ? out : NULL);
}

uint64_t lower_take_displacement(const Builder *b, Value *offset)
{
    IrInst sum = b->fn->insts[*offset];
    uint64_t bits;
    if (sum.op != IR_IADD || !ir_get_const(b->fn, sum.args[1], &bits))
        return 0;
    int64_t term = sign_extend(bits, ir_type_bits(sum.type));
    if (term < -MAX_DISPLACEMENT || term > MAX_DISPLACEMENT)
        return 0;
    *offset = sum.args[0];
    return (uint64_t)term;
}

/* Pieces */

/* Values laid end to end, each at a multiple of its size. */
typedef struct Bytes {
    Value value_at[MAX_BYTES]; /* for each byte, the value that holds it */
    unsigned size;
} Bytes;

static unsigned size_of(const Builder *b, Value value)
{
    return ir_type_bits(ir_type_of(b->fn, value)) / 8;
}

static void append(const Builder *b, Bytes *bytes, const Value *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        for (unsigned k = size_of(b, values[i]); k--;)
            bytes->value_at[bytes->size++] = values[i];
}

static Value extract(Builder *b, const Bytes *bytes, unsigned offset, IrType type)
{
    unsigned size = ir_type_bits(type) / 8;
    IrType as_int = ir_int_type(size);
    Value x = bytes->value_at[offset];
    if (ir_type_of(b->fn, x) == type)
        return x;
    if (size_of(b, x) < size) {
        Value halves[] = {extract(b, bytes, offset, ir_int_type(size / 2)),
                          extract(b, bytes, offset + size / 2, ir_int_type(size / 2))};
        if (size == 8) {
            x = ir_emit(b, (IrInst){.op = IR_PACK, .type = IR_I64}, halves, 2);
        } else {
            Value high = ir_binary_imm(b, IR_SHL, ir_resize(b, as_int, halves[1], false), 4 * size);
            x = ir_binary(b, IR_OR, ir_resize(b, as_int, halves[0], false), high);
        }
    } else {
        unsigned skipped = offset & (size_of(b, x) - 1);
        if (ir_is_float(ir_type_of(b->fn, x)))
            x = ir_convert(b, IR_BITCAST, ir_int_type(size_of(b, x)), x);
        if (size_of(b, x) == 8 && size < 8)
            x = ir_convert(b, skipped >= 4 ? IR_HIGH : IR_TRUNC, IR_I32, x);
        x = ir_resize(b, as_int, ir_binary_imm(b, IR_LSHR, x, 8 * (skipped & 3)), false);
    }
    return type == as_int ? x : ir_convert(b, IR_BITCAST, type, x);
}

static Address advance(Builder *b, Address at, uint32_t offset)
{
    if (offset) {
        at.value = ir_binary_imm(b, IR_IADD, at.value, offset);
        at.align = MIN(at.align, offset & -offset);
    }
    return at;
}

/* The type and number of components of the next piece, of the `left` bytes at `at`. */
static IrInst next_piece(const Accessor *a, IrOp op, Address at, IrType element, unsigned left)
{
    bool is_interleaved = a->caps->interleaves_private &&
                          (at.surface == SURFACE_PRIVATE || at.surface == SURFACE_BY_TAG);
    bool takes_any_address = a->caps->has_unaligned_access && !is_interleaved;
    unsigned widest =
        a->caps->has_qword_access && !is_interleaved && ir_type_bits(element) == 64 ? 8 : 4;
    unsigned size = MIN(1u << log2_u64(left), takes_any_address ? widest : MIN(at.align, 4));
    bool takes_vector = at.align >= 4 || (takes_any_address && a->caps->has_unaligned_vectors);
    unsigned count = size >= 4 && takes_vector ? MIN(left / size, MAX_COMPONENTS) : 1;
    IrType type = ir_type_bits(element) == 8 * size && size >= 4 ? element : ir_int_type(size);
    return (IrInst){.op = (uint8_t)op,
                    .type = (uint8_t)type,
                    .flags = (uint16_t)at.flags,
                    .imm = ir_access(count, at.align)};
}

void access_load(const Accessor *a, Address from, IrType type, unsigned count, Value *out)
{
    unsigned size = ir_type_bits(type) / 8;
    Bytes bytes;
    for (bytes.size = 0; bytes.size < size * count;) {
        Address at = advance(a->b, from, bytes.size);
        IrInst head = next_piece(a, IR_LOAD, at, type, size * count - bytes.size);
        Value address, pieces[MAX_COMPONENTS];
        emit_access(a->b, head, at, &address, 1, ir_access_components(&head), pieces);
        append(a->b, &bytes, pieces, ir_access_components(&head));
    }
    for (unsigned i = 0; i < count; i++)
        out[i] = extract(a->b, &bytes, i * size, type);
}

void access_store(const Accessor *a, Address to, const Value *values, unsigned count)
{
    Bytes bytes;
    bytes.size = 0;
    append(a->b, &bytes, values, count);
    for (unsigned offset = 0; offset < bytes.size;) {
        Address at = advance(a->b, to, offset);
        IrInst head =
            next_piece(a, IR_STORE, at, ir_type_of(a->b->fn, values[0]), bytes.size - offset);
        Value args[1 + MAX_COMPONENTS];
        for (unsigned i = 1; i <= ir_access_components(&head);
             i++, offset += ir_type_bits(head.type) / 8)
            args[i] = extract(a->b, &bytes, offset, head.type);
        head.type = IR_VOID;
        emit_access(a->b, head, at, args, 1 + ir_access_components(&head), 0, NULL);
    }
}

Value access_atomic(const Accessor *a, Address at, IrAtomic op, const Value *operands)
{
    Value args[] = {NO_VALUE, operands[0], op == ATOMIC_CMPXCHG ? operands[1] : NO_VALUE}, result;
    IrInst head = {.op = IR_ATOMIC,
                   .type = (uint8_t)ir_type_of(a->b->fn, operands[0]),
                   .flags = op,
                   .imm = ir_access(1, size_of(a->b, operands[0]))};
    emit_access(a->b, head, at, args, op == ATOMIC_CMPXCHG ? 3 : 2, 1, &result);
    return result;
}

/* Copies and fills */

/* `pattern` is an i32 of four equal bytes, or NO_VALUE to copy. */
static void move_bytes(const Accessor *a, Address to, Address from, Value pattern, unsigned size)
{
    IrType type = size % 4 ? IR_I8 : IR_I32;
    unsigned count = size % 4 ? size : size / 4;
    Value values[COPY_STEP_BYTES];
    if (!pattern)
        access_load(a, from, type, count, values);
    for (unsigned i = 0; pattern && i < count; i++)
        values[i] = ir_resize(a->b, type, pattern, false);
    access_store(a, to, values, count);
}

static Address indexed(Builder *b, Address at, Value offset, uint32_t step)
{
    if (at.value)
        at.value = ir_binary(b, IR_IADD, at.value,
                             ir_resize(b, ir_type_of(b->fn, at.value), offset, false));
    at.align = MIN(at.align, step);
    return at;
}

static void move_in_loop(const Accessor *a, Address to, Address from, Value pattern, Value size,
                         uint32_t step)
{
    Builder *b = a->b;
    Value zero = ir_const(b, ir_type_of(b->fn, size), 0), offset;
    Value loop = ir_loop(b, IR_UNROLL_NEVER, &zero, 1, &offset);
    ir_if(b, ir_binary(b, IR_IEQ, offset, size));
    ir_exit(b, loop, NULL, 0);
    ir_end(b, NULL);
    move_bytes(a, indexed(b, to, offset, step), indexed(b, from, offset, step), pattern, step);
    Value next = ir_binary_imm(b, IR_IADD, offset, step);
    ir_continue(b, loop, &next, 1);
    ir_end(b, NULL);
}

static void move_all(const Accessor *a, Address to, Address from, Value pattern, Value size)
{
    Builder *b = a->b;
    uint64_t total;
    if (!ir_get_const(b->fn, size, &total) || total > INT32_MAX) {
        move_in_loop(a, to, from, pattern, size, 1);
        return;
    }
    uint32_t done =
        total > MAX_UNROLLED_COPY_BYTES ? (uint32_t)total & -(uint32_t)COPY_STEP_BYTES : 0;
    if (done)
        move_in_loop(a, to, from, pattern, ir_const(b, IR_I32, done), COPY_STEP_BYTES);
    for (; done < total; done += COPY_STEP_BYTES) {
        Address source = pattern ? from : advance(b, from, done);
        move_bytes(a, advance(b, to, done), source, pattern,
                   MIN((uint32_t)total - done, COPY_STEP_BYTES));
    }
}

void access_copy(const Accessor *a, Address to, Address from, Value size)
{
    move_all(a, to, from, NO_VALUE, size);
}

void access_fill(const Accessor *a, Address to, Value byte, Value size)
{
    Value pattern = ir_binary_imm(a->b, IR_IMUL, ir_resize(a->b, IR_I32, byte, false), 0x01010101);
    move_all(a, to, (Address){0}, pattern, size);
}
