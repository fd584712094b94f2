/* Calls of builtin functions. Nearly all are the library's; those here have too many overloads to
 * list, or take any type. */
#include "clc/builtin_call.h"

Expr *builtin_expr(const CallSite *site, Type *type, BuiltinCall call)
{
    Expr *e = expr_with_args(site->c, EXPR_BUILTIN, site->loc, type, site->args, site->count);
    if (e->kind == EXPR_BUILTIN)
        e->builtin = arena_copy(site->c->arena, &call, sizeof call);
    return e;
}

static bool take(const char **text, const char *prefix)
{
    bool found = starts_with(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* Gives the index of the word that the text starts with, or -1. */
static int take_any(const char **text, const char (*words)[8], int count)
{
    for (int i = 0; i < count; i++)
        if (take(text, words[i]))
            return i;
    return -1;
}

typedef struct Conversion {
    LibOverloads overloads;
    unsigned lanes;
    bool saturates;
    IrRounding rounding;
} Conversion;

/* "convert_" type width? "_sat"? rounding? */
static bool parse_conversion(const Clc *c, const char *name, Conversion *out)
{
    static const char types[][8] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                    "long", "ulong", "half",  "float",  "double"};
    static const char widths[][8] = {"2", "3", "4", "8", "16", ""};
    static const uint8_t lanes[] = {2, 3, 4, 8, 16, 1};
    static const char roundings[][8] = {"_rte", "_rtz", "_rtp", "_rtn"};

    int type = take(&name, "convert_") ? take_any(&name, types, COUNT_OF(types)) : -1;
    if (type < 0)
        return false;
    bool to_integer = kind_is_integer((unsigned)(TYPE_CHAR + type));
    out->lanes = lanes[take_any(&name, widths, COUNT_OF(widths))];
    out->saturates = to_integer && take(&name, "_sat");
    int rounding = take_any(&name, roundings, COUNT_OF(roundings));
    out->rounding = rounding >= 0 ? (IrRounding)rounding : to_integer ? ROUND_RTZ : ROUND_RTE;
    char function[24] = "__convert_";
    out->overloads = library_overloads(c->input->library, strcat(function, types[type]));
    return !*name;
}

static Expr *check_conversion(CallSite site, const Conversion *conversion, bool *is_ambiguous)
{
    if (site.count != 1)
        return NULL;
    Type *mode = type_basic(site.c, TYPE_INT);
    Expr *args[] = {site.args[0], expr_const(site.c, site.loc, mode, conversion->saturates),
                    expr_const(site.c, site.loc, mode, conversion->rounding)};
    site.args = args;
    site.count = COUNT_OF(args);
    return builtin_resolve(&site, conversion->overloads, conversion->lanes, is_ambiguous);
}

static Expr *check_shuffle(const CallSite *site, uint32_t inputs)
{
    if (site->count != inputs + 1)
        return NULL;
    const Type *from = site->args[0]->type, *mask = site->args[inputs]->type;
    bool suits = from->kind == TYPE_VECTOR && is_pow2(from->lanes) &&
                 types_match(from, site->args[inputs - 1]->type) && mask->kind == TYPE_VECTOR &&
                 is_pow2(mask->lanes) && kind_is_integer(mask->element) &&
                 !kind_is_signed(mask->element) && mask->base->size == from->base->size;
    return suits ? builtin_expr(site, type_vector(site->c, from->element, mask->lanes),
                                (BuiltinCall){BUILTIN_SHUFFLE})
                 : NULL;
}

static Expr *check_to_space(const CallSite *site, AddressSpace space)
{
    Clc *c = site->c;
    const Type *from = site->count == 1 ? site->args[0]->type : NULL;
    if (!from || from->kind != TYPE_POINTER || from->base->space == SPACE_CONSTANT)
        return NULL;
    Expr *generic = expr_convert(c, site->args[0],
                                 type_pointer(c, type_in_space(c, from->base, SPACE_GENERIC)));
    return expr_convert(c, generic, type_pointer(c, type_in_space(c, from->base, space)));
}

static Expr *check_printf(const CallSite *site)
{
    Clc *c = site->c;
    if (!site->count)
        return NULL;
    Type *text = type_qualified(c, type_basic(c, TYPE_CHAR), QUALIFIER_CONST);
    site->args[0] =
        expr_pass(c, site->args[0], type_pointer(c, type_in_space(c, text, SPACE_CONSTANT)));
    if (site->args[0]->kind == EXPR_ERROR)
        return site->args[0];
    for (Expr **arg = site->args + 1; arg < site->args + site->count; arg++) {
        const Type *type = (*arg)->type;
        if (kind_is_integer(type->kind))
            *arg = expr_promote(c, *arg);
        else if (!type_is_scalar(type) && type->kind != TYPE_VECTOR)
            return expr_error(c, (*arg)->loc, "printf cannot print a value of type '%s'",
                              type_name(c, type));
    }
    return builtin_expr(site, type_basic(c, TYPE_INT), (BuiltinCall){BUILTIN_PRINTF});
}

/* The lanes of the first vector that is passed or pointed to; or 1. */
static unsigned lanes_of_call(const CallSite *site)
{
    for (uint32_t i = 0; i < site->count; i++) {
        const Type *type = site->args[i]->type;
        type = type->kind == TYPE_POINTER ? type->base : type;
        if (type->kind == TYPE_VECTOR)
            return type->lanes;
    }
    return 1;
}

/* Gives false if no builtin has the name. Otherwise `call` is NULL if the arguments do not suit. */
static bool check(const CallSite *site, Expr **call, bool *is_ambiguous)
{
    const Clc *c = site->c;
    const char *name = site->name;
    if (starts_with(name, "__") && !c->input->is_library)
        return false;
    LibOverloads overloads = library_overloads(c->input->library, name);
    Conversion conversion;
    if (overloads.count)
        *call = builtin_resolve(site, overloads, lanes_of_call(site), is_ambiguous);
    else if (parse_conversion(c, name, &conversion))
        *call = check_conversion(*site, &conversion, is_ambiguous);
    else if (!strcmp(name, "shuffle") || !strcmp(name, "shuffle2"))
        *call = check_shuffle(site, strcmp(name, "shuffle") ? 2 : 1);
    else if (!strcmp(name, "printf"))
        *call = check_printf(site);
    else if (c->has_generic_space && !strcmp(name, "to_global"))
        *call = check_to_space(site, SPACE_GLOBAL);
    else if (c->has_generic_space && !strcmp(name, "to_local"))
        *call = check_to_space(site, SPACE_LOCAL);
    else if (c->has_generic_space && !strcmp(name, "to_private"))
        *call = check_to_space(site, SPACE_PRIVATE);
    else if (take(&name, "__ir_"))
        *call = builtin_check_operation(*site, name);
    else
        return false;
    return true;
}

Expr *builtin_check_call(Clc *c, Ident *name, SourceLoc loc, Function *own, Expr **args,
                         uint32_t count)
{
    CallSite site = {c, name->name, loc, args, count};
    Expr *call = NULL;
    bool is_ambiguous = false;
    if (!c->input->library || !check(&site, &call, &is_ambiguous) || call || own)
        return call;
    if (is_ambiguous)
        call = expr_error(c, loc, "call to '%s' is ambiguous", name->name);
    else
        call = expr_error(c, loc, "no matching function for call to '%s'", name->name);
    Buffer types = {.arena = c->arena};
    for (uint32_t i = 0; i < count; i++)
        buffer_printf(&types, "%s%s", i ? ", " : "", type_name(c, args[i]->type));
    clc_note(c, loc, "the arguments are (%s)", buffer_text(&types));
    return call;
}

static Value generate_printf(IrGen *g, const Expr *call)
{
    PrintfArg *args = NEW_UNINIT(g->c->arena, PrintfArg, call->num_args);
    for (uint32_t i = 0; i < call->num_args; i++) {
        irgen_expr(g, call->args[i], args[i].lanes);
        args[i].num_lanes = call->args[i]->type->lanes;
    }
    return library_printf(g->b, expr_string(call->args[0]), args, call->num_args);
}

static void generate_with(IrGen *g, const Expr *call, const Value *args, uint32_t count, Value *out)
{
    unsigned lanes = call->type->lanes;
    switch (call->builtin->kind) {
    case BUILTIN_LIBRARY: library_call(g->b, &call->builtin->signature, args, out); break;
    case BUILTIN_OPERATION: builtin_generate_operation(g, call, args, count, out); break;
    default:
        for (unsigned i = 0; i < lanes; i++)
            out[i] = library_pick(g->b, args, count - lanes, args[count - lanes + i]);
    }
}

void builtin_generate(IrGen *g, const Expr *call, Value *out)
{
    if (call->builtin->kind == BUILTIN_PRINTF) {
        *out = generate_printf(g, call);
        return;
    }
    /* Not on the stack, since calls nest. Each argument has room for MAX_LANES when it is made. */
    uint32_t count = 0;
    for (uint32_t i = 0; i < call->num_args; i++)
        count += call->args[i]->type->lanes;
    Value *args = NEW_UNINIT(g->c->arena, Value, count + MAX_LANES), *next = args;
    for (uint32_t i = 0; i < call->num_args; next += call->args[i++]->type->lanes)
        irgen_expr(g, call->args[i], next);
    generate_with(g, call, args, count, out);
}
