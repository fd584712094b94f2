/* Gives predefined names their meaning when a program first uses them, so that a build starts
 * with no prelude. */
#include "clc/preprocessor.h"

typedef enum NameKind { NAME_KEYWORD, NAME_BUILTIN, NAME_CONSTANT, NAME_MACRO } NameKind;
typedef enum MacroWhen { ALWAYS, DOUBLE, HALF, IMAGES, RELAXED, FAST_FMA } MacroWhen;

typedef struct Name {
    char name[30];
    uint8_t kind;
    uint8_t when; /* the first language version, or a MacroWhen */
    uint8_t meaning;
    char body[31]; /* starts with a space */
} Name;

static const Name names[] = {
#define KEYWORD(name, when, kind) {name, NAME_KEYWORD, when, kind},
#define BUILTIN(name, when, kind) {name, NAME_BUILTIN, when, kind},
#define CONSTANT(name, when, value) {name, NAME_CONSTANT, when, value},
#define MACRO(name, when, body) {name, NAME_MACRO, when, 0, " " body},
#include "clc/names.def"
};

/* Both are padded with zeroes to eight bytes, which nearly always decide. */
static int compare_names(const char *a, const char *b)
{
    uint64_t x, y;
    memcpy(&x, a, sizeof x);
    memcpy(&y, b, sizeof y);
    return x == y ? strcmp(a, b) : __builtin_bswap64(x) < __builtin_bswap64(y) ? -1 : 1;
}

static const Name *find_name(const Ident *ident)
{
    for (size_t low = 0, high = COUNT_OF(names); low < high;) {
        size_t middle = (low + high) / 2;
        int order = compare_names(ident->name, names[middle].name);
        if (!order)
            return &names[middle];
        low = order < 0 ? low : middle + 1;
        high = order < 0 ? middle : high;
    }
    return NULL;
}

static bool lists_word(const char *list, const char *word)
{
    size_t length = strlen(word);
    for (const char *at = list; at && (at = strstr(at, word)); at += length)
        if ((at == list || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

bool clc_target_has(const Clc *c, const char *name)
{
    return lists_word(c->input->target->extensions, name) ||
           lists_word(c->input->target->features, name);
}

static bool holds(const Clc *c, MacroWhen when)
{
    switch (when) {
    case DOUBLE: return c->has_double;
    case HALF: return c->has_half;
    case IMAGES: return c->input->target->has_images;
    case RELAXED: return c->options->fast_relaxed_math;
    case FAST_FMA: return c->input->target->queries >> QUERY_HAS_FAST_FMA & 1;
    default: return true;
    }
}

static void predefine(Clc *c, Ident *ident, const char *definition, BuiltinMacro kind)
{
    ident->macro = NEW(c->arena, Macro);
    *ident->macro = (Macro){ident, .pending = definition};
    ident->builtin_macro = (uint8_t)kind;
}

static void predeclare(Clc *c, Ident *ident, SymbolKind kind, Type *type, uint64_t bits)
{
    ident->symbol = NEW(c->arena, Symbol);
    *ident->symbol = (Symbol){ident, .type = type, .bits = bits, .kind = (uint8_t)kind};
}

/* What follows the name in its #define, or NULL. */
static const char *computed_definition(Clc *c, const Ident *ident)
{
    const char *name = ident->name;
    if (!memcmp(name, "cl_", 3) || !memcmp(name, "cles_", 5))
        return clc_target_has(c, name) ? " 1" : NULL;
    if (!memcmp(name, "__opencl", 8))
        return c->language >= 200 && clc_target_has(c, name) ? " 1" : NULL;
    if (ident_is(ident, "__OPENCL_C_VERSION__"))
        return arena_printf(c->arena, " %u", c->language);
    if (ident_is(ident, "__SIZEOF_POINTER__"))
        return arena_printf(c->arena, " %u", c->input->target->pointer_bytes);
    if (ident_is(ident, "__kernel_exec") || ident_is(ident, "kernel_exec"))
        return "(X, T) __kernel __attribute__((work_group_size_hint(X, 1, 1), vec_type_hint(T)))";
    if (ident_is(ident, "ATOMIC_VAR_INIT"))
        return c->language >= 200 ? "(x) (x)" : NULL;
    return ident_is(ident, "ATOMIC_FLAG_INIT") && c->language >= 200 ? " 0" : NULL;
}

void names_predeclare(Clc *c, Ident *ident)
{
    const Name *row = find_name(ident);
    if (!row) {
        const char *definition = computed_definition(c, ident);
        Type *type = definition ? NULL : type_predeclared(c, ident);
        if (definition)
            predefine(c, ident, definition, MACRO_PREDEFINED);
        else if (type)
            predeclare(c, ident, SYMBOL_TYPEDEF, type, 0);
        return;
    }
    if (row->kind == NAME_MACRO ? !holds(c, row->when) : c->language < row->when)
        return;
    switch ((NameKind)row->kind) {
    case NAME_KEYWORD: ident->keyword = row->meaning; break;
    case NAME_BUILTIN: predefine(c, ident, "", row->meaning); break;
    case NAME_MACRO: predefine(c, ident, row->body, MACRO_PREDEFINED); break;
    case NAME_CONSTANT:
        predeclare(c, ident, SYMBOL_CONSTANT, type_basic(c, TYPE_UINT), row->meaning);
        break;
    }
}
