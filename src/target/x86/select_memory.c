/* Loads, stores and atomics, in the forms that lower/lanes leaves. */
#include "lower/lanes/lanes.h"
#include "target/x86/select.h"

enum { QUAD = 4, QUAD_BYTES = 16, MAX_SPACING = 8, CACHE_LINE = 64, PREFETCH_DISTANCE = 512 };

typedef struct Access {
    Selector *s;
    const IrInst *inst;
    bool is_load, wide;
    unsigned bytes, count; /* of an element, and of components */
    Operand memory;
    Operand masks;    /* none if every lane is on */
    Value offsets;    /* of a gather or a scatter */
    Value values[16]; /* to store, or the EXTRACTs that there are */
    Operand loaded[QUAD][MAX_VECTORS];
} Access;

static Operand stored(const Access *a, unsigned component, unsigned index)
{
    return x86_in_register(a->s,
                           x86_nth(a->s, x86_vector_register(a->s, a->values[component]), index));
}

static Operand mask_at(const Access *a, unsigned index)
{
    return a->masks.kind ? x86_mask_for(a->s, a->masks, index, a->wide) : NO_OPERAND;
}

static void scalar_access(Access *a)
{
    Selector *s = a->s;
    for (unsigned i = 0; i < a->count; i++) {
        Value v = a->values[i];
        Operand at = displaced(a->memory, (int64_t)i * a->bytes);
        unsigned flags = a->inst->flags & IR_VOLATILE ? HAS_EFFECT : 0;
        if (!v)
            continue;
        bool is_float = ir_is_float(inst_of(s, v)->type);
        if (a->is_load) {
            Operand result = s->values[v].home =
                is_float ? x86_new_vectors(s, 1) : x86_new_general(s);
            X86Op op = is_float       ? X86_VPBROADCASTD + a->wide
                       : a->bytes < 4 ? X86_MOVZX8 + (a->bytes == 2)
                                      : X86_MOV;
            x86_emit(s, (Emit){op, is_float ? 0 : MAX(a->bytes, 4), {result, at}, .flags = flags});
            if (!is_float && a->bytes >= 4 && s->uses[v].count == 1 && !flags &&
                is_varying(s, s->uses[v].first))
                s->values[v].vector =
                    (Cached){x86_vector_op(s, X86_VPBROADCASTD + a->wide, at, NO_OPERAND, 0),
                             mach_current_scope(&s->f->mach)};
        } else if (is_float) {
            x86_emit(s, (Emit){X86_VMOVD_OUT + a->wide, 16, {at, stored(a, i, 0)}});
        } else {
            x86_emit(
                s,
                (Emit){a->bytes == 1 ? X86_STORE8 : X86_STORE, a->bytes, {at, x86_general(s, v)}});
        }
    }
}

static void dense_load(Access *a, unsigned index, Operand at)
{
    Selector *s = a->s;
    Operand result = a->loaded[0][index] = x86_new_vectors(s, 1), mask = mask_at(a, index);
    X86Op op = a->bytes == 1   ? X86_VPMOVZXBD
               : a->bytes == 2 ? X86_VPMOVZXWD
                               : X86_VMOVUPS + a->wide;
    if (mask.kind && !s->f->host.has_avx512)
        x86_emit(s, (Emit){X86_VMASKLOADPS + a->wide, .args = {result, mask, at}});
    else
        x86_emit(s, (Emit){op, .args = {result, at}, .mask = mask, .zeroes = true});
}

static void dense_store(Access *a, unsigned index, Operand at)
{
    Selector *s = a->s;
    Operand value = stored(a, 0, index), mask = mask_at(a, index);
    if (s->f->host.has_avx512)
        x86_emit(s, (Emit){a->bytes == 1   ? X86_VPMOVDB
                           : a->bytes == 2 ? X86_VPMOVDW
                                           : X86_VSTOREUPS + a->wide,
                           .args = {at, value}, .mask = mask});
    else if (mask.kind)
        x86_emit(s, (Emit){X86_VMASKSTOREPS + a->wide, .args = {at, mask, value}});
    else if (a->bytes < 4)
        x86_emit(s, (Emit){a->bytes == 1 ? X86_VMOVQ_OUT : X86_VSTOREUPS,
                           16,
                           {at, x86_pack_lanes(s, value, a->bytes)}});
    else
        x86_emit(s, (Emit){X86_VSTOREUPS, .args = {at, value}});
}

/* The last vector is read from further back, so that nothing past the last lane's data is touched.
 */
static void spaced_load(Access *a, unsigned index, Operand at, unsigned spacing)
{
    Selector *s = a->s;
    unsigned count = dwords_per_vector(s), per_element = a->bytes / 4,
             gap = (spacing - a->count) * per_element;
    Operand sources[MAX_SPACING];
    for (unsigned i = 0; i < spacing; i++)
        sources[i] = x86_in_register(
            s, displaced(at, 4 * ((int64_t)i * count - (i + 1 == spacing ? gap : 0))));
    for (unsigned component = 0; component < a->count; component++) {
        uint8_t dwords[MAX_VECTOR_BYTES / 4];
        for (unsigned i = 0; i < count; i++) {
            unsigned dword =
                (i / per_element * spacing + component) * per_element + i % per_element;
            dwords[i] = (uint8_t)(dword >= (spacing - 1) * count ? dword + gap : dword);
        }
        if (a->values[component])
            a->loaded[component][index] = x86_permute(s, sources, dwords);
    }
}

/* The same for bytes and words, which a shift then brings to the bottom of their dwords. */
static void spaced_narrow_load(Access *a, unsigned index, Operand at, unsigned step)
{
    Selector *s = a->s;
    unsigned count = dwords_per_vector(s), span = (count - 1) * step + a->bytes;
    unsigned size = MIN(1u << log2_u64(span), s->f->vector_bytes), last = (span - 1) / size;
    Operand sources[MAX_SPACING];
    for (unsigned i = 0; i <= last; i++) {
        sources[i] = x86_new_vectors(s, 1);
        x86_emit(s, (Emit){size == 8 ? X86_VMOVQ_IN : X86_VMOVUPS,
                           MAX(size, 16),
                           {sources[i], displaced(at, MIN(i * size, span - size))}});
    }
    uint8_t dwords[MAX_VECTOR_BYTES / 4];
    uint32_t shifts[MAX_VECTOR_BYTES / 4] = {0};
    for (unsigned i = 0; i < count; i++) {
        unsigned source = i * step / size, byte = i * step - MIN(source * size, span - size);
        dwords[i] = (uint8_t)(source * count + byte / 4);
        shifts[i] = byte % 4 * 8;
    }
    Operand shifted =
        x86_vector_op(s, X86_VPSRLVD, x86_permute(s, sources, dwords), x86_constant(s, shifts), 0);
    a->loaded[0][index] =
        x86_vector_op(s, X86_VANDPS, shifted, x86_splat(s, 4, low_mask(8 * a->bytes)), 0);
}

/* Spreads the bytes over 16 at a time, and masks out those between them. */
static void spaced_byte_store(Access *a, unsigned index, Operand at, unsigned step)
{
    Selector *s = a->s;
    Operand packed = x86_pack_lanes(s, stored(a, 0, index), 1);
    for (unsigned start = 0, lane = 0; lane < dwords_per_vector(s); start += QUAD_BYTES) {
        uint8_t order[MAX_VECTOR_BYTES] = {0};
        int64_t written = 0;
        for (; lane < dwords_per_vector(s) && lane * step < start + QUAD_BYTES; lane++) {
            order[lane * step - start] = (uint8_t)lane;
            written |= 1 << (lane * step - start);
        }
        Operand spread = x86_new_vectors(s, 1);
        x86_emit(s, (Emit){X86_VPSHUFB, QUAD_BYTES, {spread, packed, x86_constant(s, order)}});
        Operand bits = x86_general_op(s, X86_MOV_IMM, 4, NO_OPERAND, NO_OPERAND, written);
        x86_emit(s, (Emit){X86_VSTOREBYTES,
                           QUAD_BYTES,
                           {displaced(at, start), spread},
                           .mask = x86_vector_op(s, X86_KMOVW_IN, bits, NO_OPERAND, 0)});
    }
}

static void interleaved_store(Access *a, unsigned index, Operand at)
{
    Selector *s = a->s;
    unsigned count = dwords_per_vector(s), per_element = a->bytes / 4;
    Operand sources[QUAD];
    for (unsigned component = 0; component < a->count; component++)
        sources[component] = stored(a, component, index);
    for (unsigned out = 0; out < a->count; out++) {
        uint8_t dwords[MAX_VECTOR_BYTES / 4];
        for (unsigned i = 0; i < count; i++) {
            unsigned element = (out * count + i) / per_element;
            dwords[i] = (uint8_t)(element % a->count * count + element / a->count * per_element +
                                  i % per_element);
        }
        x86_emit(s, (Emit){X86_VSTOREUPS, .args = {displaced(at, (int64_t)out * s->f->vector_bytes),
                                                   x86_permute(s, sources, dwords)}});
    }
}

static Operand quad_address(const Access *a, Operand first, unsigned lane)
{
    if (!a->offsets)
        return displaced(first, (int64_t)lane * a->inst->flags);
    first.index = x86_general_op(a->s, X86_MOVSXD, 8, NO_OPERAND,
                                 in_workspace(a->s->f->offsets_row + 4 * lane), 0)
                      .vreg;
    return first;
}

/* Each lane's 16 bytes are moved at once, and a transposition sorts them into components. */
static void quad_access(Access *a, unsigned index, Operand first)
{
    Selector *s = a->s;
    unsigned slots = s->f->vector_bytes / QUAD_BYTES, evex = s->f->host.has_avx512;
    Operand quads[QUAD];
    if (a->offsets)
        x86_emit(
            s, (Emit){X86_VSTOREUPS,
                      .args = {in_workspace(s->f->offsets_row),
                               x86_in_register(s, x86_nth(s, x86_vector(s, a->offsets), index))}});
    for (unsigned i = 0; !a->is_load && i < QUAD; i++)
        quads[i] = stored(a, i, index);
    if (!a->is_load)
        x86_transpose(s, quads);
    for (unsigned lane = 0; lane < QUAD * slots; lane++) {
        Operand at = quad_address(a, first, lane), *quad = &quads[lane % QUAD];
        unsigned slot = lane / QUAD;
        if (!a->is_load)
            x86_emit(s, slot ? (Emit){X86_VEXTRACTF128 + evex, .args = {at, *quad}, .imm = slot}
                             : (Emit){X86_VSTOREUPS, QUAD_BYTES, {at, *quad}});
        else if (slot)
            *quad = x86_vector_op(s, X86_VINSERTF128 + evex, *quad, at, slot);
        else
            x86_emit(s, (Emit){X86_VMOVUPS, QUAD_BYTES, { *quad = x86_new_vectors(s, 1), at}});
    }
    if (a->is_load)
        x86_transpose(s, quads);
    for (unsigned i = 0; a->is_load && i < QUAD; i++)
        a->loaded[i][index] = quads[i];
}

/* Asks for what later chunks will read. The processor does not learn from masked loads, and loses
 * track of a kernel that reads many rows in turn. It follows a plain stream better by itself. */
static void prefetch(Selector *s, Operand at, unsigned step, unsigned bytes)
{
    unsigned distance = MAX(s->f->lanes * step, PREFETCH_DISTANCE);
    for (unsigned done = 0; done < bytes; done += CACHE_LINE) {
        Operand line = displaced(at, distance + done), last = s->prefetched;
        if (line.vreg == last.vreg && line.index == last.index &&
            (uint32_t)(line.displacement - last.displacement) < CACHE_LINE)
            continue;
        x86_emit(s, (Emit){X86_PREFETCH, 4, {s->prefetched = line}});
    }
}

static void row_access(Access *a, unsigned index)
{
    unsigned step = a->inst->flags, lanes = dwords_per_vector(a->s) >> a->wide;
    Operand at = displaced(a->memory, (int64_t)index * lanes * step);
    bool permutes_well = a->s->f->host.has_avx512 && step == QUAD_BYTES;
    bool is_quad = a->count == QUAD || ir_access_align(a->inst) >= QUAD_BYTES;
    bool is_stream =
        a->s->f->is_one_run && a->s->loops.len == 1 && step == a->bytes && !a->masks.kind;
    if (a->is_load && is_in_global_memory(a->inst) && step <= CACHE_LINE && !is_stream)
        prefetch(a->s, at, step, lanes * step);
    if (step == a->bytes)
        (a->is_load ? dense_load : dense_store)(a, index, at);
    else if (a->bytes < 4)
        (a->is_load ? spaced_narrow_load : spaced_byte_store)(a, index, at, step);
    else if (a->bytes == 4 && a->count > 2 &&
             (step > QUAD_BYTES ? is_quad : a->count == QUAD && !permutes_well))
        quad_access(a, index, at);
    else if (a->is_load)
        spaced_load(a, index, at, step / a->bytes);
    else
        interleaved_store(a, index, at);
}

/* The instruction clears its mask, so it gets one of its own. */
static Operand spent_mask(const Access *a, unsigned index, bool is_half)
{
    Selector *s = a->s;
    Operand mask = x86_new_masks(s, 1);
    if (a->masks.kind && is_half && !a->wide && !s->f->host.has_avx512)
        x86_copy(s, mask, x86_half(s, x86_nth(s, a->masks, index / 2), index & 1));
    else if (a->masks.kind)
        x86_copy(s, mask, x86_mask_for(s, a->masks, index, is_half));
    else if (s->f->host.has_avx512)
        x86_emit(s, (Emit){X86_KXNORW, .args = {mask}});
    else
        x86_copy(s, mask, x86_splat(s, 4, UINT32_MAX));
    return mask;
}

/* Where offsets or elements have 64 bits, `index` counts halves of parts. */
static Operand indexed_access(Access *a, unsigned index)
{
    Selector *s = a->s;
    bool wide_offsets = is_wide(s, a->offsets), is_half = wide_offsets || a->wide;
    Operand offsets = x86_in_register(
        s, x86_nth(s, x86_vector(s, a->offsets), is_half && !wide_offsets ? index / 2 : index));
    Operand at = a->memory, result = NO_OPERAND;
    at.index = (is_half && !wide_offsets ? x86_half(s, offsets, index & 1) : offsets).vreg;
    unsigned row = 2u * wide_offsets + a->wide;
    if (!a->is_load) {
        Operand value = is_half && !a->wide ? x86_half(s, stored(a, 0, index / 2), index & 1)
                                            : stored(a, 0, index);
        x86_emit(s, (Emit){X86_KSCATTERDPS + row, .args = {at, value},
                           .mask = spent_mask(a, index, is_half)});
        return result;
    }
    Operand mask = spent_mask(a, index, is_half);
    x86_copy(s, result = x86_new_vectors(s, 1), x86_splat(s, 4, 0));
    if (s->f->host.has_avx512)
        x86_emit(s, (Emit){X86_KGATHERDPS + row, .args = {result, at}, .mask = mask,
                           .flags = READS_FIRST});
    else
        x86_emit(s, (Emit){X86_VGATHERDPS + row, .args = {result, at, mask}, .flags = READS_FIRST});
    return result;
}

static void scattered_access(Access *a, unsigned index)
{
    if (a->count > 1) {
        quad_access(a, index, a->memory);
    } else if (a->wide || !is_wide(a->s, a->offsets)) {
        a->loaded[0][index] = indexed_access(a, index);
    } else {
        Operand low = indexed_access(a, 2 * index), high = indexed_access(a, 2 * index + 1);
        if (a->is_load)
            a->loaded[0][index] = x86_join_halves(a->s, low, high);
    }
}

static void select_atomic(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    Operand at = x86_address(s, inst->args[0], false), value = x86_general(s, inst->args[1]);
    Operand result = s->values[v].home = x86_new_general(s);

    if (inst->flags == ATOMIC_CMPXCHG) {
        x86_emit(
            s, (Emit){X86_CMPXCHG, general_size(s, v), {at, value}, x86_general(s, inst->args[2])});
        VEC_PUSH(s->arena, s->f->templates, {X86_MOV, 8, {0, SPARE_REG}});
        mach_insert(&s->f->mach, 0, (MachInst){.flags = MACH_PURE, .data = s->f->templates.len - 1},
                    (MachOperand[]){mach_def(result.vreg)}, 1);
        return;
    }
    x86_copy(s, result, value);
    MachRef ref = x86_emit(
        s,
        (Emit){inst->flags == ATOMIC_ADD ? X86_XADD : X86_XCHG, general_size(s, v), {at, result}});
    mach_operands(&s->f->mach, ref)[s->f->mach.insts.data[ref].num_operands - 1].flags |= MACH_DEF;
}

void x86_select_memory(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    if (inst->op == IR_ATOMIC) {
        select_atomic(s, v);
        return;
    }
    const Value *args = ir_args(s->fn, inst);
    bool is_scalar = inst->op == IR_LOAD || inst->op == IR_STORE,
         is_indexed = inst->op == IR_GATHER || inst->op == IR_SCATTER;
    Access a;
    memset(&a, 0, offsetof(Access, loaded));
    a.s = s;
    a.inst = inst;
    a.is_load = !ir_has(inst, OP_WRITES);
    a.count = ir_access_components(inst);
    a.bytes = ir_type_bits(a.is_load ? inst->type : inst_of(s, args[inst->num_args - 1])->type) / 8;
    a.wide = a.bytes == 8;
    a.memory = x86_address(s, args[0], is_indexed);
    a.offsets = is_indexed ? args[1] : NO_VALUE;
    if (!a.is_load)
        memcpy(a.values, args + inst->num_args - a.count, a.count * sizeof *args);
    for (Value part = v + 1; inst_of(s, part)->op == IR_EXTRACT; part++)
        a.values[inst_of(s, part)->imm] = part;
    if (is_scalar) {
        scalar_access(&a);
        return;
    }
    uint64_t is_on;
    if (!ir_get_const(s->fn, args[1 + is_indexed], &is_on) || !is_on)
        a.masks = x86_true_mask(s, args[1 + is_indexed]);
    for (unsigned index = 0; index < s->f->num_parts << a.wide; index++)
        (is_indexed ? scattered_access : row_access)(&a, index);
    for (unsigned i = 0; a.is_load && i < a.count; i++) {
        if (a.values[i]) {
            x86_define_vectors(s, a.values[i], a.loaded[i]);
            s->values[a.values[i]].is_zero_extended = true;
        }
    }
}
