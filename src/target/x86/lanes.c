/* Moves data between the lanes of vectors. */
#include "target/x86/select.h"

enum { EVEN_DWORDS = 0x88, ODD_DWORDS = 0xdd, QWORDS_0213 = 0xd8 };

static X86Op extract_half_op(const Selector *s)
{
    return !s->f->host.has_avx512     ? X86_VEXTRACTF128
           : s->f->vector_bytes == 64 ? X86_VEXTRACTF64X4
                                      : X86_VEXTRACTF32X4;
}

Operand x86_half(Selector *s, Operand vector, unsigned which)
{
    if (vector.kind != OPERAND_REG)
        return displaced(vector, (int64_t)which * s->f->vector_bytes / 2);
    return which ? x86_vector_op(s, extract_half_op(s), vector, NO_OPERAND, 1) : vector;
}

Operand x86_join_halves(Selector *s, Operand low, Operand high)
{
    return x86_vector_op(s, extract_half_op(s) - X86_VEXTRACTF128 + X86_VINSERTF128, low, high, 1);
}

/* Two sources at a time: the first is what has been gathered so far. */
static Operand permute_by_pairs(Selector *s, const Operand *sources, const uint8_t *dwords,
                                unsigned used)
{
    unsigned count = dwords_per_vector(s), first = (unsigned)__builtin_ctz(used);
    Operand result = sources[first];
    bool is_in_place = false;
    for (used &= used - 1; used; used &= used - 1, is_in_place = true) {
        unsigned next = (unsigned)__builtin_ctz(used);
        uint32_t indices[MAX_VECTOR_BYTES / 4] = {0};
        for (unsigned i = 0; i < count; i++)
            indices[i] = dwords[i] / count == next ? count + dwords[i] % count
                         : is_in_place             ? i
                                                   : dwords[i] % count;
        Operand merged = x86_new_vectors(s, 1), so_far = x86_in_register(s, result);
        x86_copy(s, merged, x86_constant(s, indices));
        x86_emit(
            s, (Emit){X86_VPERMI2D, .args = {merged, so_far, sources[next]}, .flags = READS_FIRST});
        result = merged;
    }
    return result;
}

/* Dword i of the result is dwords[i] of the sources laid end to end. */
Operand x86_permute(Selector *s, const Operand *sources, const uint8_t *dwords)
{
    unsigned count = dwords_per_vector(s), used = 0;
    uint32_t indices[MAX_VECTOR_BYTES / 4] = {0};
    for (unsigned i = 0; i < count; i++) {
        used |= 1u << dwords[i] / count;
        indices[i] = dwords[i] % count;
    }
    if (s->f->host.has_avx512 && !is_pow2(used))
        return permute_by_pairs(s, sources, dwords, used);
    Operand order = x86_in_register(s, x86_constant(s, indices)), result = NO_OPERAND;
    for (; used; used &= used - 1) {
        unsigned source = (unsigned)__builtin_ctz(used), taken = 0;
        for (unsigned i = 0; i < count; i++)
            taken |= (unsigned)(dwords[i] / count == source) << i;
        Operand moved = x86_vector_op(s, X86_VPERMD, order, sources[source], 0);
        result = result.kind ? x86_vector_op(s, X86_VPBLENDD, result, moved, taken) : moved;
    }
    return result;
}

/* A permute sees one vector, so each of them is tried. */
void x86_select_shuffle(Selector *s, Value v)
{
    Value x = inst_of(s, v)->args[0], lane = inst_of(s, v)->args[1];
    int64_t constant;
    if (!is_varying(s, x) || (x86_small_constant(s, lane, &constant) && !constant)) {
        s->values[v].home = x86_general(s, x);
        return;
    }
    Operand results[MAX_VECTORS];
    for (unsigned i = 0; i < x86_vector_count(s, v); i++) {
        Operand order = x86_in_register(s, x86_nth(s, x86_vector(s, lane), i));
        for (unsigned part = 0; part < s->f->num_parts; part++) {
            Operand moved =
                x86_vector_op(s, X86_VPERMD, order, x86_nth(s, x86_vector(s, x), part), 0);
            if (part) {
                Operand last_before = x86_splat(s, 4, part * dwords_per_vector(s) - 1);
                moved = x86_blend(s, x86_greater(s, false, true, order, last_before), moved,
                                  results[i], false);
            }
            results[i] = moved;
        }
    }
    x86_define_vectors(s, v, results);
}

/* The low or the high dwords of two vectors of qwords. */
Operand x86_pick_dwords(Selector *s, Operand low, Operand high, unsigned which)
{
    if (!s->f->host.has_avx512)
        return x86_vector_op(
            s, X86_VPERMQ,
            x86_vector_op(s, X86_VSHUFPS, low, high, which ? ODD_DWORDS : EVEN_DWORDS), NO_OPERAND,
            QWORDS_0213);
    uint8_t dwords[MAX_VECTOR_BYTES / 4];
    for (unsigned i = 0; i < COUNT_OF(dwords); i++)
        dwords[i] = (uint8_t)(2 * i + which);
    return x86_permute(s, (Operand[]){low, high}, dwords);
}

/* Packs the low bytes or words of the lanes at the start of a vector. */
Operand x86_pack_lanes(Selector *s, Operand vector, unsigned lane_bytes)
{
    vector = x86_in_register(s, vector);
    if (s->f->host.has_avx512)
        return x86_vector_op(s, lane_bytes == 1 ? X86_VPMOVDB : X86_VPMOVDW, vector, NO_OPERAND, 0);
    vector = x86_vector_op(s, X86_VANDPS, vector, x86_splat(s, 4, low_mask(8 * lane_bytes)), 0);
    Operand words = x86_vector_op(s, X86_VPACKUSDW, vector, x86_half(s, vector, 1), 0);
    return lane_bytes == 1 ? x86_vector_op(s, X86_VPACKUSWB, words, words, 0) : words;
}

/* Transposes the 4x4 dwords in each 16 bytes of four vectors. */
void x86_transpose(Selector *s, Operand quads[4])
{
    Operand pairs[4];
    for (unsigned i = 0; i < 4; i++)
        pairs[i] =
            x86_vector_op(s, i & 1 ? X86_VUNPCKHPS : X86_VUNPCKLPS, quads[i & 2], quads[i | 1], 0);
    for (unsigned i = 0; i < 4; i++)
        quads[i] = x86_vector_op(s, i & 1 ? X86_VUNPCKHPD : X86_VUNPCKLPD, pairs[i / 2],
                                 pairs[i / 2 + 2], 0);
}

/* The mask for vector `index` of a value; one of qwords takes half of its part's. */
Operand x86_mask_for(Selector *s, Operand masks, unsigned index, bool is_wide)
{
    Operand mask = x86_nth(s, masks, index >> is_wide);
    if (!is_wide)
        return mask;
    if (!s->f->host.has_avx512)
        mask = x86_vector_op(s, X86_VPMOVSXDQ, x86_half(s, mask, index & 1), NO_OPERAND, 0);
    else if (index & 1)
        mask = x86_vector_op(s, X86_KSHIFTRW, mask, NO_OPERAND, dwords_per_vector(s) / 2);
    mask.inverted = masks.inverted;
    return mask;
}
