/* Parses __attribute__((...)) and _Alignas. */
#include "clc/parser.h"

enum { MAX_ALIGN = 1 << 16, GREATEST_NATURAL_ALIGN = 128 };

typedef enum Attribute {
    ATTRIBUTE_ALIGNED,
    ATTRIBUTE_PACKED,
    ATTRIBUTE_OVERLOADABLE,
    ATTRIBUTE_ALWAYS_INLINE,
    ATTRIBUTE_NOINLINE,
    ATTRIBUTE_VECTOR_LANES,
    ATTRIBUTE_VECTOR_BYTES,
    ATTRIBUTE_GROUP_SIZE,
    ATTRIBUTE_GROUP_SIZE_HINT,
    ATTRIBUTE_VECTOR_HINT,
    ATTRIBUTE_SUB_GROUP_SIZE,
    ATTRIBUTE_UNROLL,
    ATTRIBUTE_LIBRARY,
    ATTRIBUTE_FIRST_IGNORED,
} Attribute;

static const char attribute_names[][26] = {
    "aligned",
    "packed",
    "overloadable",
    "always_inline",
    "noinline",
    "ext_vector_type",
    "vector_size",
    "reqd_work_group_size",
    "work_group_size_hint",
    "vec_type_hint",
    "intel_reqd_sub_group_size",
    "opencl_unroll_hint",
    "library",
    /* These change nothing that a program can see. */
    "align_value",
    "annotate",
    "artificial",
    "cold",
    "const",
    "convergent",
    "deprecated",
    "endian",
    "fallthrough",
    "flatten",
    "format",
    "gnu_inline",
    "hot",
    "may_alias",
    "nodebug",
    "noduplicate",
    "nonnull",
    "noreturn",
    "nosvm",
    "nothrow",
    "optnone",
    "pure",
    "section",
    "unused",
    "used",
    "visibility",
    "warn_unused_result",
    "weak",
};

/* The name may stand between double underscores. -1 if it is unknown. */
static int find_attribute(const Ident *ident)
{
    const char *name = ident->name;
    size_t length = ident->length;
    if (length > 4 && starts_with(name, "__") && !strcmp(name + length - 2, "__")) {
        name += 2;
        length -= 4;
    }
    for (int i = 0; length < sizeof attribute_names[0] && i < (int)COUNT_OF(attribute_names); i++)
        if (!attribute_names[i][length] && !memcmp(attribute_names[i], name, length))
            return i;
    return -1;
}

bool attribute_is_known(const Ident *name)
{
    return find_attribute(name) >= 0;
}

/* 0 after an error. */
static uint32_t parse_positive(Parser *p)
{
    SourceLoc loc = p->token.loc;
    int64_t value;
    if (!parse_integer(p, &value))
        return 0;
    if (value > 0 && value <= UINT32_MAX)
        return (uint32_t)value;
    clc_error(p->c, loc, "attribute requires a positive 32-bit integer");
    return 0;
}

static void parse_numbers(Parser *p, uint32_t *numbers, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        expect(p, i ? TOK_COMMA : TOK_LPAREN);
        numbers[i] = parse_positive(p);
    }
    expect(p, TOK_RPAREN);
}

uint16_t parse_unroll_count(Parser *p)
{
    int64_t count;
    if (!parse_integer(p, &count))
        return 0;
    return (uint16_t)MIN(MAX(count, IR_UNROLL_NEVER), IR_UNROLL_FULLY);
}

/* "(" (constant | type-name) ")" */
void parse_alignas(Parser *p, Attributes *attributes)
{
    expect(p, TOK_LPAREN);
    SourceLoc loc = p->token.loc;
    int64_t align = 1;
    if (starts_declaration(&p->token))
        align = parse_type_name(p)->align;
    else
        parse_integer(p, &align);
    expect(p, TOK_RPAREN);
    if (!is_pow2((uint64_t)align) || (uint64_t)align > MAX_ALIGN)
        clc_error(p->c, loc, "requested alignment is not a power of 2 up to %d", MAX_ALIGN);
    else
        attributes->align = MAX(attributes->align, (uint32_t)align);
}

static void skip_operands(Parser *p)
{
    for (unsigned depth = 0; depth ? p->token.kind != TOK_EOF : p->token.kind == TOK_LPAREN;
         advance(p))
        depth += (p->token.kind == TOK_LPAREN) - (p->token.kind == TOK_RPAREN);
}

static void parse_vector_hint(Parser *p, FunctionAttributes *function)
{
    expect(p, TOK_LPAREN);
    SourceLoc loc = p->token.loc;
    function->vector_hint = parse_type_name(p)->plain;
    if (!kind_is_arithmetic(function->vector_hint->element) ||
        function->vector_hint->kind == TYPE_BOOL)
        clc_error(p->c, loc, "'vec_type_hint' requires a vector or a vectorizable scalar type");
    expect(p, TOK_RPAREN);
}

static void parse_attribute(Parser *p, Attributes *attributes)
{
    Token name = p->token;
    FunctionAttributes *function = &attributes->function;
    int attribute = find_attribute(name.ident);
    advance(p);
    bool has_operands = p->token.kind == TOK_LPAREN;
    int64_t flags = 0;
    switch (attribute) {
    case ATTRIBUTE_ALIGNED:
        if (has_operands)
            parse_alignas(p, attributes);
        else
            attributes->align = MAX(attributes->align, GREATEST_NATURAL_ALIGN);
        break;
    case ATTRIBUTE_PACKED: attributes->is_packed = true; break;
    case ATTRIBUTE_OVERLOADABLE: function->is_overloadable = true; break;
    case ATTRIBUTE_ALWAYS_INLINE:
        function->inlining = MAX(function->inlining, INLINE_ALWAYS);
        break;
    case ATTRIBUTE_NOINLINE: function->inlining = INLINE_NEVER; break;
    case ATTRIBUTE_VECTOR_LANES: parse_numbers(p, &attributes->vector_lanes, 1); break;
    case ATTRIBUTE_VECTOR_BYTES: parse_numbers(p, &attributes->vector_bytes, 1); break;
    case ATTRIBUTE_GROUP_SIZE: parse_numbers(p, function->required_group_size, 3); break;
    case ATTRIBUTE_GROUP_SIZE_HINT: parse_numbers(p, function->group_size_hint, 3); break;
    case ATTRIBUTE_SUB_GROUP_SIZE: parse_numbers(p, &function->required_lanes, 1); break;
    case ATTRIBUTE_VECTOR_HINT: parse_vector_hint(p, function); break;
    case ATTRIBUTE_UNROLL:
        attributes->unroll = (uint16_t)(has_operands ? parse_unroll_count(p) : IR_UNROLL_FULLY);
        break;
    case ATTRIBUTE_LIBRARY:
        function->is_library = parse_integer(p, &flags) && p->c->input->is_library;
        function->library_rules = (uint16_t)flags;
        break;
    default:
        if (attribute < 0)
            clc_warning(p->c, name.loc, "unknown attribute '%s' ignored", name.ident->name);
        skip_operands(p);
    }
}

/* ("__attribute__" "(" "(" [attribute] ("," [attribute])* ")" ")")* */
void parse_attributes(Parser *p, Attributes *attributes)
{
    while (accept(p, TOK_ATTRIBUTE)) {
        enter_nesting(p);
        expect(p, TOK_LPAREN);
        expect(p, TOK_LPAREN);
        do {
            if (p->token.kind == TOK_IDENT || p->token.kind > TOK_ASSIGN)
                parse_attribute(p, attributes);
        } while (accept(p, TOK_COMMA));
        expect(p, TOK_RPAREN);
        expect(p, TOK_RPAREN);
        leave_nesting(p);
    }
}

void merge_function_attributes(FunctionAttributes *into, const FunctionAttributes *from)
{
    into->is_overloadable |= from->is_overloadable;
    into->is_library |= from->is_library;
    into->library_rules = MAX(into->library_rules, from->library_rules);
    into->inlining = MAX(into->inlining, from->inlining);
    if (from->required_group_size[0])
        memcpy(into->required_group_size, from->required_group_size,
               sizeof into->required_group_size);
    if (from->group_size_hint[0])
        memcpy(into->group_size_hint, from->group_size_hint, sizeof into->group_size_hint);
    if (from->required_lanes)
        into->required_lanes = from->required_lanes;
    if (from->vector_hint)
        into->vector_hint = from->vector_hint;
}
