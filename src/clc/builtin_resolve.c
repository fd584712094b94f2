/* Overload resolution among the library's functions. */
#include "clc/builtin_call.h"

_Static_assert(TYPE_EVENT - TYPE_VOID == LIB_EVENT, "LibKind follows TypeKind");

typedef struct Candidate {
    LibSignature signature;
    uint8_t ranks[MAX_LIB_PARAMS];
} Candidate;

enum { MAX_CANDIDATES = 160 };

LibType builtin_library_type(const Type *type)
{
    if (type->kind == TYPE_IMAGE)
        return (LibType){(uint8_t)(LIB_IMAGE + type->shape), 1, .access = type->access};
    if (type->kind != TYPE_POINTER)
        return (LibType){(uint8_t)(type->element - TYPE_VOID), type->lanes};
    const Type *pointee = type->base;
    LibType result = builtin_library_type(pointee->kind == TYPE_ATOMIC ? pointee->base : pointee);
    result.is_pointer = true;
    result.is_atomic = pointee->kind == TYPE_ATOMIC;
    result.space = pointee->space;
    result.qualifiers = pointee->qualifiers & (QUALIFIER_CONST | QUALIFIER_VOLATILE);
    return result;
}

/* A parameter that stands for several spaces or kinds of access takes the argument's. */
static Type *source_type(Clc *c, LibType type, const Type *argument)
{
    if (type.kind >= LIB_IMAGE) {
        bool adapts = argument->kind == TYPE_IMAGE &&
                      (type.access == ACCESS_READ_WRITE || argument->access == ACCESS_READ_WRITE);
        return type_image(c, type.kind - LIB_IMAGE, adapts ? argument->access : type.access);
    }
    TypeKind kind = TYPE_VOID + type.kind;
    Type *value = type.is_atomic   ? type_atomic(c, kind)
                  : type.lanes > 1 ? type_vector(c, kind, type.lanes)
                                   : type_basic(c, kind);
    if (!type.is_pointer)
        return value;
    AddressSpace space = type.space;
    if (space == SPACE_GENERIC && argument && argument->kind == TYPE_POINTER &&
        (argument->base->space != SPACE_CONSTANT || type.qualifiers & QUALIFIER_CONST))
        space = argument->base->space;
    /* Only atomics take volatile pointers, and those cannot be private. */
    if (space == SPACE_PRIVATE && type.qualifiers & QUALIFIER_VOLATILE && !c->has_generic_space)
        space = SPACE_GLOBAL;
    return type_pointer(c, type_in_space(c, type_qualified(c, value, type.qualifiers), space));
}

/* Half is a storage format on every device. */
static bool is_available(const Clc *c, LibType type)
{
    return type.kind == LIB_DOUBLE ? c->has_double
                                   : type.kind != LIB_HALF || type.is_pointer || c->has_half;
}

static bool is_viable(const CallSite *site, Candidate *candidate)
{
    const LibSignature *s = &candidate->signature;
    if (s->num_params != site->count || !is_available(site->c, s->result))
        return false;
    for (uint32_t i = 0; i < site->count; i++) {
        const Expr *arg = site->args[i];
        if (!is_available(site->c, s->params[i]))
            return false;
        /* An image that the kernel also writes cannot be sampled. */
        if (i && s->params[i].kind == LIB_SAMPLER &&
            site->args[0]->type->access == ACCESS_READ_WRITE)
            return false;
        ConversionRank rank = conversion_rank(arg, source_type(site->c, s->params[i], arg->type));
        if (rank == RANK_NONE)
            return false;
        candidate->ranks[i] = (uint8_t)rank;
    }
    return true;
}

static bool is_better(const Candidate *a, const Candidate *b)
{
    return ranks_are_better(a->ranks, b->ranks, a->signature.num_params);
}

static bool is_exact(const Candidate *candidate)
{
    return !memcmp(candidate->ranks, (uint8_t[MAX_LIB_PARAMS]){RANK_EXACT},
                   candidate->signature.num_params);
}

static Expr *call_of(const CallSite *site, const LibSignature *s)
{
    Clc *c = site->c;
    for (uint32_t i = 0; i < site->count; i++) {
        Expr *arg = site->args[i];
        site->args[i] = expr_pass(c, arg, source_type(c, s->params[i], arg->type));
        if (site->args[i]->kind == EXPR_ERROR)
            return site->args[i];
    }
    Type *result = s->returns_size ? type_size(c) : source_type(c, s->result, NULL);
    return builtin_expr(site, result, (BuiltinCall){BUILTIN_LIBRARY, .signature = *s});
}

Expr *builtin_resolve(const CallSite *site, LibOverloads overloads, unsigned lanes,
                      bool *is_ambiguous)
{
    Candidate viable[MAX_CANDIDATES];
    unsigned count = 0, best = 0;
    for (uint32_t func = overloads.first; func < overloads.first + overloads.count; func++) {
        LibSignature offered[2];
        unsigned num_offered = library_signatures(site->c->input->library, func, lanes, offered);
        for (unsigned i = 0; i < num_offered; i++) {
            CHECK(site->c->job, count < MAX_CANDIDATES);
            viable[count] = (Candidate){offered[i]};
            if (!is_viable(site, &viable[count]))
                continue;
            if (is_exact(&viable[count]))
                return call_of(site, &offered[i]);
            if (is_better(&viable[count], &viable[best]))
                best = count;
            count++;
        }
    }
    for (unsigned i = 0; i < count; i++)
        *is_ambiguous |= i != best && !is_better(&viable[best], &viable[i]);
    return count && !*is_ambiguous ? call_of(site, &viable[best].signature) : NULL;
}
