/* Checks calls, and chooses among the program's overloads and the builtins. */
#include "clc/builtin.h"

/* A checked call of exactly this function. */
static Expr *expr_call(Clc *c, SourceLoc loc, Function *function, Expr **args, uint32_t count)
{
    const Type *type = function->type;
    if (count != type->length) {
        clc_error(c, loc, "too %s arguments to function call, expected %u, have %u",
                  count < type->length ? "few" : "many", type->length, count);
        clc_note(c, function->loc, "'%s' declared here", function->name->name);
        return expr_invalid(c);
    }
    if (type->base->kind == TYPE_RECORD && !type_is_complete(type->base))
        return expr_error(c, loc, "calling '%s' with incomplete return type '%s'",
                          function->name->name, type_name(c, type->base));
    for (uint32_t i = 0; i < count; i++)
        args[i] = expr_pass(c, args[i], type->params[i]->type);
    if (type->base->kind == TYPE_ERROR)
        return expr_invalid(c);
    Expr *e = expr_with_args(c, EXPR_CALL, loc, type->base->plain, args, count);
    e->function = function;
    function->is_called = true;
    return e;
}

static ConversionRank worst_rank(const Function *function, Expr **args, uint32_t count)
{
    if (function->type->length != count)
        return RANK_NONE;
    ConversionRank worst = RANK_EXACT;
    for (uint32_t i = 0; i < count && worst != RANK_NONE; i++) {
        ConversionRank rank = conversion_rank(args[i], function->type->params[i]->type);
        worst = MAX(worst, rank);
    }
    return worst;
}

bool ranks_are_better(const uint8_t *a, const uint8_t *b, uint32_t count)
{
    bool wins_some = false, loses_some = false, a_warns = false, b_warns = false;
    for (uint32_t i = 0; i < count; i++) {
        wins_some |= a[i] < b[i];
        loses_some |= a[i] > b[i];
        a_warns |= a[i] == RANK_DUBIOUS;
        b_warns |= b[i] == RANK_DUBIOUS;
    }
    return a_warns != b_warns ? b_warns : wins_some && !loses_some;
}

static bool suits_better(const Function *a, const Function *b, Expr **args, uint32_t count)
{
    uint8_t a_ranks[MAX_PARAMS], b_ranks[MAX_PARAMS];
    for (uint32_t i = 0; i < count; i++) {
        a_ranks[i] = (uint8_t)conversion_rank(args[i], a->type->params[i]->type);
        b_ranks[i] = (uint8_t)conversion_rank(args[i], b->type->params[i]->type);
    }
    return count && ranks_are_better(a_ranks, b_ranks, count);
}

static Expr *report_overloads(Clc *c, SourceLoc loc, const Function *first, const char *format)
{
    enum { SHOWN_CANDIDATES = 4 };
    clc_error(c, loc, format, first->name->name);
    for (unsigned i = 0; first && i < SHOWN_CANDIDATES; i++, first = first->next_overload)
        clc_note(c, first->loc, "candidate function");
    return expr_invalid(c);
}

static Expr *call_best_overload(Clc *c, SourceLoc loc, Function *first, Expr **args, uint32_t count)
{
    Function *best = NULL;
    for (Function *each = first; each; each = each->next_overload)
        if (worst_rank(each, args, count) != RANK_NONE &&
            (!best || suits_better(each, best, args, count)))
            best = each;
    if (!best)
        return report_overloads(c, loc, first, "no matching function for call to '%s'");
    for (Function *each = first; each; each = each->next_overload)
        if (each != best && worst_rank(each, args, count) != RANK_NONE &&
            !suits_better(best, each, args, count))
            return report_overloads(c, loc, first, "call to '%s' is ambiguous");
    return expr_call(c, loc, best, args, count);
}

Expr *expr_named_call(Clc *c, SourceLoc loc, Ident *name, Expr **args, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if ((args[i] = expr_value(c, args[i]))->kind == EXPR_ERROR)
            return args[i];
    Function *own = name->symbol ? name->symbol->function : NULL;
    /* A plain function hides the builtins of its name from every call that it can well take. */
    bool is_plain = own && !own->next_overload && !own->attributes.is_overloadable;
    for (Function *each = own; each; each = each->next_overload)
        if (worst_rank(each, args, count) <= (is_plain ? RANK_CONVERSION : RANK_EXACT))
            return expr_call(c, loc, each, args, count);

    Expr *call = builtin_check_call(c, name, loc, own, args, count);
    if (call)
        return call;
    if (!own)
        return expr_error(c, loc, "use of undeclared function '%s'", name->name);
    return is_plain ? expr_call(c, loc, own, args, count)
                    : call_best_overload(c, loc, own, args, count);
}
