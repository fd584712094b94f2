#include "lower/lanes/memory.h"

enum { QUAD = 4, MAX_ROW_STEP = 1 << 14 };

/* Up to four components at base + offset. A row has no offset: its lanes are `step` bytes apart. */
typedef struct Piece {
    IrOp op;
    IrType type;
    unsigned count;
    uint32_t align;
    Value base, offset;
    int32_t step;
    Value *values; /* to store, or loaded */
    Surface surface;
} Piece;

static unsigned bytes_of(IrType type)
{
    return ir_type_bits(type) / 8;
}

static Value all_lanes(Builder *b)
{
    return ir_const(b, IR_I1, 1);
}

static Value lane_steps(Builder *b, int32_t step)
{
    return ir_binary_imm(b, IR_IMUL, ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_LANE), (uint32_t)step);
}

Value lanes_any(Builder *b, Value mask, bool across_group)
{
    if (b->fn->insts[mask].op == IR_CONST || b->fn->insts[mask].op == IR_UNDEF)
        return mask;
    return ir_emit(b, (IrInst){.op = across_group ? IR_GROUP_ANY : IR_ANY, .type = IR_I1}, &mask,
                   1);
}

Value lanes_workspace_at(Builder *b, uint32_t offset)
{
    return ir_binary_imm(b, IR_IADD, ir_leaf(b, IR_SYSVAL, IR_I64, SYSVAL_WORKSPACE), offset);
}

/* Emits one of the operations that move a piece; `mask` is NO_VALUE for a scalar one. */
static void emit_piece(Builder *b, IrOp op, const Piece *p, Value mask)
{
    Value args[3 + MAX_ACCESS_COMPONENTS] = {p->base};
    uint32_t count = 1;
    if (p->offset)
        args[count++] = p->offset;
    if (mask)
        args[count++] = mask;
    IrInst head = {.op = (uint8_t)op,
                   .type = (uint8_t)p->type,
                   .flags = (uint16_t)p->step,
                   .imm = ir_access(p->count, p->align) | p->surface << SURFACE_SHIFT};
    if (p->op == IR_LOAD) {
        ir_emit_tuple(b, head, args, count, p->count, p->values);
        return;
    }
    memcpy(args + count, p->values, p->count * sizeof *args);
    head.type = IR_VOID;
    ir_emit(b, head, args, count + p->count);
}

static void emit_row(Builder *b, const Piece *p, Value mask)
{
    emit_piece(b, p->op == IR_LOAD ? IR_LOAD_ROW : IR_STORE_ROW, p, mask);
}

/* Where no other thread writes, it is quicker to store the inactive lanes' old values again: a load
 * has to wait until a masked store has reached the cache. */
static void store_own_row(Builder *b, const Piece *p, Value mask)
{
    Value values[QUAD];
    Piece whole = *p;
    whole.op = IR_LOAD;
    whole.values = values;
    emit_row(b, &whole, all_lanes(b));
    for (unsigned i = 0; i < p->count; i++)
        values[i] = ir_ternary(b, IR_SELECT, mask, p->values[i], values[i]);
    whole.op = IR_STORE;
    emit_row(b, &whole, all_lanes(b));
}

static Piece dense_row(IrOp op, IrType type, Value address, Value *value)
{
    return (Piece){op,
                   type,
                   1,
                   bytes_of(type),
                   address,
                   .step = (int32_t)bytes_of(type),
                   .values = value,
                   .surface = SURFACE_PRIVATE};
}

static void move_value(Builder *b, IrOp op, IrType type, Value address, Value *value, bool is_row)
{
    Piece piece = dense_row(op, type, address, value);
    if (is_row) {
        emit_row(b, &piece, all_lanes(b));
    } else {
        piece.step = 0;
        emit_piece(b, op, &piece, NO_VALUE);
    }
}

void lanes_store_value(Builder *b, Value address, Value value, bool is_row)
{
    IrType type = ir_type_of(b->fn, value);
    if (type == IR_F16)
        value = ir_convert(b, IR_BITCAST, IR_I16, value);
    value = ir_convert(b, type == IR_I1 ? IR_SEXT : IR_ZEXT, stored_type(type), value);
    move_value(b, IR_STORE, stored_type(type), address, &value, is_row);
}

Value lanes_load_value(Builder *b, IrType type, Value address, bool is_row)
{
    Value value;
    move_value(b, IR_LOAD, stored_type(type), address, &value, is_row);
    if (type == IR_I1)
        return ir_binary_imm(b, IR_INE, value, 0);
    if (type == IR_F16)
        return ir_convert(b, IR_BITCAST, type, ir_convert(b, IR_TRUNC, IR_I16, value));
    return ir_convert(b, IR_TRUNC, type, value);
}

static Value address_at(Builder *b, Value base, Value offset)
{
    uint64_t term = lower_take_displacement(b, &offset);
    return ir_binary_imm(b, IR_IADD,
                         ir_binary(b, IR_IADD, base, ir_resize(b, IR_I64, offset, true)), term);
}

/* One lane after another */

typedef struct LaneLoop {
    Value label, lane, remaining;
} LaneLoop;

static uint32_t row_offset(const LaneMemory *m, unsigned row)
{
    return m->program->rows + row * row_bytes(m->plan);
}

static void put_row(const LaneMemory *m, unsigned row, Value value)
{
    lanes_store_value(m->b, lanes_workspace_at(m->b, row_offset(m, row)), value, true);
}

static Value element_address(const LaneMemory *m, const LaneLoop *loop, unsigned row, IrType type)
{
    Value offset = ir_binary_imm(m->b, IR_SHL, loop->lane, log2_u64(bytes_of(stored_type(type))));
    return ir_binary_imm(m->b, IR_IADD,
                         ir_binary(m->b, IR_IADD, lanes_workspace_at(m->b, 0), offset),
                         row_offset(m, row));
}

static Value get_element(const LaneMemory *m, const LaneLoop *loop, unsigned row, IrType type)
{
    Value value;
    ir_load(m->b, type, element_address(m, loop, row, type), ir_access(1, bytes_of(type)),
            IR_VOLATILE, &value);
    return value;
}

static void set_element(const LaneMemory *m, const LaneLoop *loop, unsigned row, Value value)
{
    IrType type = ir_type_of(m->b->fn, value);
    ir_store(m->b, element_address(m, loop, row, type), &value, ir_access(1, bytes_of(type)),
             IR_VOLATILE);
}

static Value take_row(const LaneMemory *m, unsigned row, IrType type)
{
    return lanes_load_value(m->b, type, lanes_workspace_at(m->b, row_offset(m, row)), true);
}

/* The test is at the bottom, so an empty mask is skipped first. */
static LaneLoop begin_lanes(const LaneMemory *m)
{
    Builder *b = m->b;
    LaneLoop loop;
    Value bits = is_true(b, m->mask)
                     ? ir_const(b, IR_I64, low_mask(m->plan->lanes))
                     : ir_emit(b, (IrInst){.op = IR_BALLOT, .type = IR_I64}, &m->mask, 1);
    ir_if(b, ir_binary_imm(b, IR_INE, bits, 0));
    loop.label = ir_loop(b, IR_UNROLL_NEVER, &bits, 1, &loop.remaining);
    loop.lane = ir_unary(b, IR_CTZ, loop.remaining);
    return loop;
}

static void end_lanes(Builder *b, const LaneLoop *loop)
{
    Value rest = ir_binary(b, IR_AND, loop->remaining,
                           ir_binary_imm(b, IR_IADD, loop->remaining, UINT64_MAX));
    ir_if(b, ir_binary_imm(b, IR_IEQ, rest, 0));
    ir_exit(b, loop->label, NULL, 0);
    ir_end(b, NULL);
    ir_continue(b, loop->label, &rest, 1);
    ir_end(b, NULL);
    ir_end(b, NULL);
}

static void lane_by_lane(const LaneMemory *m, const Piece *p)
{
    Builder *b = m->b;
    put_row(m, QUAD, p->offset);
    for (unsigned i = 0; p->op == IR_STORE && i < p->count; i++)
        put_row(m, i, p->values[i]);
    LaneLoop loop = begin_lanes(m);
    Value elements[QUAD];
    for (unsigned i = 0; p->op == IR_STORE && i < p->count; i++)
        elements[i] = get_element(m, &loop, i, p->type);
    Value address =
        address_at(b, p->base, get_element(m, &loop, QUAD, ir_type_of(b->fn, p->offset)));
    emit_piece(b, p->op,
               &(Piece){p->op, p->type, p->count, p->align, address, .values = elements,
                        .surface = p->surface},
               NO_VALUE);
    for (unsigned i = 0; p->op == IR_LOAD && i < p->count; i++)
        set_element(m, &loop, i, elements[i]);
    end_lanes(b, &loop);
    for (unsigned i = 0; p->op == IR_LOAD && i < p->count; i++)
        p->values[i] = take_row(m, i, p->type);
}

/* Gathers and rows */

/* The aligned dword around a byte lies in the same page, so it is safe to read. */
static void gather_narrow(const LaneMemory *m, const Piece *p)
{
    Builder *b = m->b;
    IrType offset_type = ir_type_of(b->fn, p->offset);
    Value skew = ir_binary_imm(b, IR_AND, p->base, 3), dword;
    Value offset = ir_binary(b, IR_IADD, p->offset, ir_resize(b, offset_type, skew, false));
    Value aligned = ir_binary_imm(b, IR_AND, offset, ~UINT64_C(3));
    emit_piece(b, IR_GATHER,
               &(Piece){IR_LOAD, IR_I32, 1, 4, ir_binary(b, IR_ISUB, p->base, skew), aligned,
                        .values = &dword, .surface = p->surface},
               m->mask);
    Value shift = ir_binary_imm(b, IR_SHL, ir_resize(b, IR_I32, offset, false), 3);
    *p->values = ir_convert(b, IR_TRUNC, p->type, ir_binary(b, IR_LSHR, dword, shift));
}

static bool is_quad(const Piece *p)
{
    return bytes_of(p->type) == 4 &&
           (p->count == QUAD || (p->count == 3 && p->op == IR_LOAD && p->align >= 16));
}

/* Opens an arm that runs if no lane is in `exceptions`. */
static Value begin_usual(Builder *b, Value exceptions)
{
    return ir_if(b, ir_unary(b, IR_NOT, lanes_any(b, exceptions, false)));
}

static void end_arm(Builder *b, Value label, const Piece *p)
{
    ir_exit(b, label, p->values, p->op == IR_LOAD ? p->count : 0);
}

static void end_choice(Builder *b, Value label, const Piece *p)
{
    end_arm(b, label, p);
    ir_end(b, p->op == IR_LOAD ? p->values : NULL);
}

static void by_components(const LaneMemory *m, const Piece *p)
{
    if (bytes_of(p->type) < 4 && p->op == IR_LOAD && p->align >= bytes_of(p->type)) {
        gather_narrow(m, p);
    } else if (bytes_of(p->type) < 4 || (p->op == IR_STORE && !m->plan->caps.has_scatter)) {
        lane_by_lane(m, p);
    } else {
        for (unsigned i = 0; i < p->count; i++) {
            Piece one = {p->op,
                         p->type,
                         1,
                         p->align,
                         ir_binary_imm(m->b, IR_IADD, p->base, (uint64_t)i * bytes_of(p->type)),
                         p->offset,
                         .values = p->values + i,
                         .surface = p->surface};
            emit_piece(m->b, p->op == IR_LOAD ? IR_GATHER : IR_SCATTER, &one, m->mask);
        }
    }
}

/* Inactive lanes repeat the first active one. */
static Value fill_idle_lanes(const LaneMemory *m, Value value)
{
    Builder *b = m->b;
    if (is_true(b, m->mask))
        return value;
    Value bits = ir_emit(b, (IrInst){.op = IR_BALLOT, .type = IR_I64}, &m->mask, 1);
    Value lane = ir_convert(b, IR_TRUNC, IR_I32, ir_unary(b, IR_CTZ, bits));
    Value spare = ir_emit(b, (IrInst){.op = IR_SHUFFLE, .type = (uint8_t)ir_type_of(b->fn, value)},
                          (Value[]){value, lane}, 2);
    return ir_ternary(b, IR_SELECT, m->mask, value, spare);
}

static void scattered_quad(const LaneMemory *m, Piece p)
{
    Builder *b = m->b;
    if (p.op == IR_LOAD) {
        p.offset = fill_idle_lanes(m, p.offset);
        emit_piece(b, IR_GATHER, &p, all_lanes(b));
        return;
    }
    Value label = begin_usual(b, ir_unary(b, IR_NOT, m->mask));
    emit_piece(b, IR_SCATTER, &p, all_lanes(b));
    ir_else(b);
    by_components(m, &p);
    end_choice(b, label, &p);
}

/* A gather takes its time by the element, so dwords go in pairs, and pairs of qwords as quads. */
static void scattered_as(const LaneMemory *m, const Piece *p, IrType type)
{
    Builder *b = m->b;
    bool is_wide = bytes_of(p->type) == 8, stores = p->op == IR_STORE;
    IrType own = ir_int_type(bytes_of(p->type));
    Value bits[QUAD], other[QUAD];
    Value *qwords = is_wide ? bits : other, *dwords = is_wide ? other : bits;
    unsigned num_qwords = is_wide ? p->count : p->count / 2;
    for (unsigned i = 0; stores && i < p->count; i++)
        bits[i] = ir_convert(b, IR_BITCAST, own, p->values[i]);
    Piece moved = *p;
    moved.type = type;
    moved.count = is_wide ? QUAD : 1;
    moved.values = other;
    if (!stores)
        is_wide ? scattered_quad(m, moved) : by_components(m, &moved);
    for (size_t i = 0; i < num_qwords; i++) {
        if (is_wide == stores) {
            dwords[2 * i] = ir_convert(b, IR_TRUNC, IR_I32, qwords[i]);
            dwords[2 * i + 1] = ir_unary(b, IR_HIGH, qwords[i]);
        } else {
            qwords[i] = ir_binary(b, IR_PACK, dwords[2 * i], dwords[2 * i + 1]);
        }
    }
    if (stores)
        is_wide ? scattered_quad(m, moved) : by_components(m, &moved);
    for (unsigned i = 0; !stores && i < p->count; i++)
        p->values[i] = ir_convert(b, IR_BITCAST, p->type, bits[i]);
}

static void scattered(const LaneMemory *m, Piece p)
{
    Builder *b = m->b;
    p.base = ir_binary_imm(b, IR_IADD, p.base, lower_take_displacement(b, &p.offset));
    p.step = 0;
    bool is_near = ir_type_of(b->fn, p.offset) == IR_I32;
    if (is_near && is_quad(&p)) {
        scattered_quad(m, p);
    } else if (is_near && bytes_of(p.type) == 8 && p.count % 2 == 0) {
        unsigned pairs = p.count / 2;
        for (p.count = 2; pairs--; p.values += 2, p.base = ir_binary_imm(b, IR_IADD, p.base, 16))
            scattered_as(m, &p, IR_I32);
    } else if (bytes_of(p.type) == 4 && p.count == 2) {
        scattered_as(m, &p, IR_I64);
    } else {
        by_components(m, &p);
    }
}

static bool is_dense(const Piece *p, int32_t step)
{
    return p->count == 1 && step == (int32_t)bytes_of(p->type);
}

/* What a back end can do as a row with every lane on: see ops.def. */
static bool fits_row(const LaneMemory *m, const Piece *p, int32_t step)
{
    unsigned size = bytes_of(p->type);
    if (is_dense(p, step) || (is_quad(p) && step >= 16 && step <= MAX_ROW_STEP))
        return true;
    if (step <= 0 || (uint32_t)step % size ||
        (uint32_t)step > MAX(QUAD * size, m->plan->caps.widest_step))
        return false;
    if (p->op == IR_LOAD)
        return p->count * size <= (uint32_t)step;
    return size == 1 ? m->plan->caps.has_masked_bytes && step <= QUAD
                     : p->count * size == (uint32_t)step;
}

static bool takes_mask(const LaneMemory *m, const Piece *p, int32_t step)
{
    return is_dense(p, step) && (bytes_of(p->type) >= 4 || m->plan->caps.has_masked_bytes);
}

static void emit_stepped(Builder *b, Piece p, Value first, int32_t step, Value mask)
{
    p.base = address_at(b, p.base, first);
    p.offset = NO_VALUE;
    p.step = step;
    if (step && p.surface == SURFACE_LOCAL && p.op == IR_STORE)
        store_own_row(b, &p, mask);
    else if (step)
        emit_row(b, &p, p.surface == SURFACE_LOCAL ? all_lanes(b) : mask);
    else
        emit_piece(b, IR_LOAD, &p, NO_VALUE);
}

static void access_piece(const LaneMemory *m, const Piece *p, Stride stride, Value first)
{
    Builder *b = m->b;
    bool is_exact = stride.certainty == STRIDE_EXACT;
    bool is_even = p->op == IR_LOAD && !stride.step;
    if (!stride.certainty || ir_type_of(b->fn, p->offset) != IR_I32 ||
        !(is_even || fits_row(m, p, stride.step))) {
        scattered(m, *p);
        return;
    }
    bool can_mask = is_exact && takes_mask(m, p, stride.step);
    bool is_own = is_exact && p->surface == SURFACE_LOCAL &&
                  (uint32_t)stride.step * m->plan->lanes <= LOCAL_MARGIN_BYTES;
    if (is_own || (can_mask && (p->op == IR_LOAD || m->plan->caps.has_masked_stores))) {
        emit_stepped(b, *p, first, stride.step, m->mask);
        return;
    }
    Value exceptions = ir_unary(b, IR_NOT, m->mask);
    if (!is_exact) {
        Value offset = p->offset;
        uint64_t term = lower_take_displacement(b, &offset);
        first = ir_emit(b, (IrInst){.op = IR_SHUFFLE, .type = IR_I32},
                        (Value[]){offset, ir_const(b, IR_I32, 0)}, 2);
        Value strays =
            ir_binary(b, IR_INE, offset, ir_binary(b, IR_IADD, first, lane_steps(b, stride.step)));
        exceptions = ir_binary(b, IR_OR, exceptions, strays);
        first = ir_binary_imm(b, IR_IADD, first, term);
    }
    Value label = begin_usual(b, exceptions);
    emit_stepped(b, *p, first, stride.step, all_lanes(b));
    end_arm(b, label, p);
    ir_else(b);
    if (can_mask)
        emit_stepped(b, *p, first, stride.step, m->mask);
    else
        by_components(m, p);
    end_choice(b, label, p);
}

/* Private memory holds each dword of the frame as a row. */

static void access_private_dword(const LaneMemory *m, IrOp op, Value base, Value offset,
                                 bool is_uniform, IrType type, Value *value)
{
    Builder *b = m->b;
    offset = ir_binary_imm(b, IR_IMUL, offset, m->plan->lanes);
    if (!is_uniform) {
        scattered(m, (Piece){op, type, 1, 4, base, ir_binary(b, IR_IADD, lane_steps(b, 4), offset),
                             .values = value, .surface = SURFACE_PRIVATE});
        return;
    }
    Value address = address_at(b, base, offset);
    if (op == IR_LOAD) {
        *value = lanes_load_value(b, type, address, true);
    } else {
        Piece row = dense_row(op, type, address, value);
        store_own_row(b, &row, m->mask);
    }
}

static void access_private(const LaneMemory *m, const Piece *p, bool is_uniform)
{
    Builder *b = m->b;
    if (bytes_of(p->type) == 4) {
        for (unsigned i = 0; i < p->count; i++)
            access_private_dword(m, p->op, p->base, ir_binary_imm(b, IR_IADD, p->offset, 4ull * i),
                                 is_uniform, p->type, p->values + i);
        return;
    }
    Value aligned = ir_binary_imm(b, IR_AND, p->offset, ~3u),
          shift = ir_binary_imm(b, IR_SHL, p->offset, 3), dword;
    access_private_dword(m, IR_LOAD, p->base, aligned, is_uniform, IR_I32, &dword);
    Value shifted = ir_binary(b, IR_LSHR, dword, shift),
          old = ir_convert(b, IR_TRUNC, p->type, shifted);
    if (p->op == IR_LOAD) {
        *p->values = old;
        return;
    }
    Value change = ir_convert(b, IR_ZEXT, IR_I32, ir_binary(b, IR_XOR, old, *p->values));
    dword = ir_binary(b, IR_XOR, dword, ir_binary(b, IR_SHL, change, shift));
    access_private_dword(m, IR_STORE, p->base, aligned, is_uniform, IR_I32, &dword);
}

/* Atomics */

static Value apply_atomic(Builder *b, IrAtomic op, Value old, const Value *operands)
{
    static const IrOp ops[] = {
        [ATOMIC_ADD] = IR_IADD,  [ATOMIC_SUB] = IR_ISUB,  [ATOMIC_AND] = IR_AND,
        [ATOMIC_OR] = IR_OR,     [ATOMIC_XOR] = IR_XOR,   [ATOMIC_SMIN] = IR_SMIN,
        [ATOMIC_SMAX] = IR_SMAX, [ATOMIC_UMIN] = IR_UMIN, [ATOMIC_UMAX] = IR_UMAX};
    if (op == ATOMIC_CMPXCHG)
        return ir_ternary(b, IR_SELECT, ir_binary(b, IR_IEQ, old, operands[1]), operands[0], old);
    return op == ATOMIC_XCHG ? operands[0] : ir_binary(b, ops[op], old, operands[0]);
}

static Value emit_atomic(Builder *b, IrAtomic op, Value address, Value value, Value expected)
{
    IrType type = ir_type_of(b->fn, value);
    IrInst head = {
        .op = IR_ATOMIC, .type = (uint8_t)type, .flags = op, .imm = ir_access(1, bytes_of(type))};
    return ir_emit(b, head, (Value[]){address, value, expected}, expected ? 3 : 2);
}

/* Local memory belongs to one thread. Elsewhere, what is not an addition or an exchange is retried
 * until nothing has come between; it writes nothing if the value would stay. */
static Value scalar_atomic(Builder *b, const IrInst *inst, Value address, const Value *operands)
{
    IrAtomic op = inst->flags;
    bool is_local = access_surface(inst) == SURFACE_LOCAL;
    if (!is_local && op == ATOMIC_SUB)
        return emit_atomic(b, ATOMIC_ADD, address, ir_unary(b, IR_INEG, operands[0]), NO_VALUE);
    if (!is_local && (op == ATOMIC_ADD || op == ATOMIC_XCHG || op == ATOMIC_CMPXCHG))
        return emit_atomic(b, op, address, operands[0],
                           op == ATOMIC_CMPXCHG ? operands[1] : NO_VALUE);
    Value loop = ir_loop(b, IR_UNROLL_NEVER, NULL, 0, NULL), old;
    ir_load(b, inst->type, address, ir_access(1, bytes_of(inst->type)), IR_VOLATILE, &old);
    Value changed = apply_atomic(b, op, old, operands);
    if (is_local) {
        ir_store(b, address, &changed, ir_access(1, bytes_of(inst->type)), IR_VOLATILE);
    } else {
        ir_if(b, ir_binary(b, IR_INE, changed, old));
        ir_if(b, ir_binary(b, IR_INE, emit_atomic(b, ATOMIC_CMPXCHG, address, changed, old), old));
        ir_continue(b, loop, NULL, 0);
        ir_end(b, NULL);
        ir_end(b, NULL);
    }
    ir_exit(b, loop, &old, 1);
    ir_end(b, &old);
    return old;
}

/* The lanes add to one counter: their sum goes in at once, and each gets its share of the result.
 */
static void add_to_one_address(const LaneMemory *m, LaneAccess *access, Value base)
{
    Builder *b = m->b;
    IrType type = access->inst->type;
    uint32_t sum = b->fn->num_vars++;
    ir_set(b, sum, ir_const(b, type, 0));
    put_row(m, 0, access->values[0]);
    LaneLoop loop = begin_lanes(m);
    Value before = ir_leaf(b, IR_GET, type, sum);
    ir_set(b, sum, ir_binary(b, IR_IADD, before, get_element(m, &loop, 0, type)));
    set_element(m, &loop, 0, before);
    end_lanes(b, &loop);
    Value total = ir_leaf(b, IR_GET, type, sum);
    Value old = scalar_atomic(b, access->inst, address_at(b, base, access->address), &total);
    access->results[0] = ir_binary(b, access->inst->flags == ATOMIC_ADD ? IR_IADD : IR_ISUB, old,
                                   take_row(m, 0, type));
}

static void atomic_by_lanes(const LaneMemory *all, LaneAccess *access, Value base)
{
    LaneMemory m = *all;
    Builder *b = m.b;
    const IrInst *inst = access->inst;
    /* A locked instruction is too slow to spend on adding nothing. */
    if (inst->flags <= ATOMIC_SUB && !access->needs_result && is_in_global_memory(inst))
        m.mask = ir_binary(b, IR_AND, m.mask, ir_binary_imm(b, IR_INE, access->values[0], 0));
    put_row(&m, QUAD, access->address);
    for (unsigned i = 0; !access->has_uniform_values && i + 1 < inst->num_args; i++)
        put_row(&m, i, access->values[i]);
    LaneLoop loop = begin_lanes(&m);
    Value operands[2] = {0};
    for (unsigned i = 0; i + 1 < inst->num_args; i++)
        operands[i] =
            access->has_uniform_values ? access->values[i] : get_element(&m, &loop, i, inst->type);
    Value address =
        address_at(b, base, get_element(&m, &loop, QUAD, ir_type_of(b->fn, access->address)));
    Value old = scalar_atomic(b, inst, address, operands);
    if (access->needs_result)
        set_element(&m, &loop, 0, old);
    end_lanes(b, &loop);
    access->results[0] = take_row(&m, 0, inst->type);
}

void lanes_place_memory(LaneProgram *program)
{
    LanePlan *plan = program->plan;
    program->rows = lanes_reserve(program->module, plan, (QUAD + 1ull) * row_bytes(plan));
    program->frames = lanes_reserve(program->module, plan,
                                    (uint64_t)plan->frame_bytes * plan->lanes *
                                        (program->has_barriers ? plan->num_chunks : 1));
}

static Value base_of(const LaneMemory *m, unsigned surface)
{
    Builder *b = m->b;
    if (surface >= SURFACE_BUFFER)
        return ir_leaf(b, IR_PARAM, IR_I64, surface - SURFACE_BUFFER);
    if (surface >= SURFACE_SEGMENT)
        return ir_leaf(b, IR_SYSVAL, IR_I64, SYSVAL_CONSTANT_DATA + surface - SURFACE_SEGMENT);
    if (surface != SURFACE_PRIVATE)
        return surface == SURFACE_LOCAL ? ir_leaf(b, IR_SYSVAL, IR_I64, SYSVAL_LOCAL_MEMORY)
                                        : ir_const(b, IR_I64, 0);
    Value base = lanes_workspace_at(b, m->program->frames);
    if (!m->program->has_barriers)
        return base;
    return address_at(
        b, base,
        ir_binary_imm(b, IR_IMUL, m->chunk, (uint64_t)m->plan->frame_bytes * m->plan->lanes));
}

static void access_in_lanes(const LaneMemory *m, LaneAccess *access, Value base)
{
    Builder *b = m->b;
    const IrInst *inst = access->inst;
    bool is_one_address = access->has_uniform_address;
    if (inst->op == IR_ATOMIC) {
        (is_one_address && inst->flags <= ATOMIC_SUB ? add_to_one_address
                                                     : atomic_by_lanes)(m, access, base);
        return;
    }
    Value *values = inst->op == IR_LOAD ? access->results : access->values;
    IrType type = inst->op == IR_LOAD ? inst->type : ir_type_of(b->fn, values[0]);
    /* Where the lanes' vectors overlap, each component is a row of its own. */
    int32_t step = access->stride.certainty ? access->stride.step : 0;
    unsigned most =
        step > 0 && (uint32_t)step < MIN(ir_access_components(inst), QUAD) * bytes_of(type) ? 1
                                                                                            : QUAD;
    for (unsigned done = 0; done < ir_access_components(inst); done += most) {
        uint32_t skipped = done * bytes_of(type);
        Piece p = {inst->op,
                   type,
                   MIN(ir_access_components(inst) - done, most),
                   MIN(ir_access_align(inst), skipped ? skipped & -skipped : 16),
                   base,
                   access->address,
                   .values = values + done,
                   .surface = access_surface(inst)};
        if (access_surface(inst) == SURFACE_PRIVATE) {
            p.offset = skipped ? ir_binary_imm(b, IR_IADD, p.offset, skipped) : p.offset;
            access_private(m, &p, is_one_address);
        } else {
            p.base = ir_binary_imm(b, IR_IADD, base, skipped);
            access_piece(m, &p, access->stride, access->first);
        }
    }
}

/* The chunk's vectors lie end to end, and each component takes the next row of their elements. */
static void access_flat(const LaneMemory *m, LaneAccess *access, Value base)
{
    Builder *b = m->b;
    const IrInst *inst = access->inst;
    Value *values = inst->op == IR_LOAD ? access->results : access->values;
    IrType type = inst->op == IR_LOAD ? inst->type : ir_type_of(b->fn, values[0]);
    Value start = address_at(b, base, access->first);
    for (uint64_t i = 0; i < ir_access_components(inst); i++) {
        Value address = ir_binary_imm(b, IR_IADD, start, i * m->plan->lanes * bytes_of(type));
        Piece row = dense_row(inst->op, type, address, values + i);
        row.surface = access_surface(inst);
        emit_row(b, &row, all_lanes(b));
    }
}

void lanes_access(LaneMemory *m, LaneAccess *access)
{
    Builder *b = m->b;
    const IrInst *inst = access->inst;
    unsigned num_results = inst->op == IR_STORE ? 0 : ir_access_components(inst);
    Value guard = m->may_be_empty && !access->is_everyones ? ir_if(b, lanes_any(b, m->mask, false))
                                                           : NO_VALUE;
    Value base = access->base ? access->base : base_of(m, access_surface(inst));
    if (access->is_flat) {
        access_flat(m, access, base);
    } else if (!access->is_uniform) {
        access_in_lanes(m, access, base);
    } else if (inst->op == IR_ATOMIC) {
        access->results[0] =
            scalar_atomic(b, inst, address_at(b, base, access->address), access->values);
    } else {
        Value address = address_at(b, base, access->address);
        if (inst->op == IR_LOAD)
            ir_load(b, inst->type, address, inst->imm, inst->flags, access->results);
        else
            ir_store(b, address, access->values, inst->imm, inst->flags);
    }
    if (guard) {
        ir_exit(b, guard, access->results, num_results);
        ir_else(b);
        for (unsigned i = 0; i < num_results; i++)
            access->results[i] = ir_undef(b, inst->type);
        ir_exit(b, guard, access->results, num_results);
        ir_end(b, num_results ? access->results : NULL);
    }
}
