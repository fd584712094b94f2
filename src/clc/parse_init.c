/* Parses initialisers into a flat list of values at offsets.
 *
 * Inside one pair of braces a stack of cursors leads from the braced object to the part that the
 * next value initialises. Designators rebuild the stack, and omitted braces push on it. */
#include "clc/parser.h"

enum { MAX_INIT_ITEMS = 1 << 24 };

typedef struct InitState {
    Parser *p;
    uint32_t first_item;
    uint32_t end; /* of the bytes that items have covered */
    bool may_overlap;
} InitState;

typedef struct Braces {
    uint32_t first;  /* in Parser.cursors */
    uint32_t length; /* of the braced array, as far as it has been initialised */
} Braces;

static uint32_t parse_part(InitState *state, Part part);

static void add_item(InitState *state, Expr *value, uint32_t offset, uint32_t size)
{
    Parser *p = state->p;
    if (p->items.len >= MAX_INIT_ITEMS)
        clc_fatal(p->c, p->token.loc, "initializer has more than %d values", MAX_INIT_ITEMS);
    state->may_overlap |= offset < state->end;
    state->end = MAX(state->end, offset + size);
    VEC_PUSH(p->c->arena, p->items, (InitItem){value, offset, size});
}

/* Drops what earlier designators gave to a part that is now initialised as a whole. */
static void clear_part(InitState *state, Part part)
{
    if (part.offset < state->end)
        add_item(state, NULL, part.offset, part.type->size);
}

static bool is_string_for(const Type *type, const Expr *e)
{
    return type->kind == TYPE_ARRAY &&
           (type->base->kind == TYPE_CHAR || type->base->kind == TYPE_UCHAR) &&
           e->kind == EXPR_VARIABLE && e->variable->is_string;
}

/* Returns the length of a string, with its 0. */
static uint32_t add_value(InitState *state, Part part, Expr *e)
{
    Clc *c = state->p->c;
    if (is_string_for(part.type, e)) {
        uint32_t length = e->type->length;
        if (length - 1 > part.type->length)
            clc_warning(c, e->loc, "initializer-string for char array is too long");
        clear_part(state, part);
        add_item(state, e, part.offset, MIN(length, part.type->length));
        return length;
    }
    if (part.type->kind == TYPE_ARRAY && e->kind != EXPR_ERROR)
        e = expr_error(c, e->loc,
                       "array initializer must be an initializer list or string literal");
    e = expr_convert_implicitly(c, e, part.type, FOR_INITIALIZER);
    const Initializer *inner = e->kind == EXPR_LITERAL ? e->variable->init : NULL;
    if (inner && inner->is_constant) {
        clear_part(state, part);
        for (const InitItem *item = inner->items; item < inner->items + inner->count; item++)
            add_item(state, item->value, part.offset + item->offset, item->size);
    } else {
        add_item(state, e, part.offset, part.type->size);
    }
    return 1;
}

static uint32_t count_parts(const Type *type)
{
    if (type->kind == TYPE_RECORD)
        return type->record->num_members;
    return type->length == UNKNOWN_LENGTH ? MAX_OBJECT_BYTES / MAX(type->base->size, 1)
                                          : type->length;
}

static Part part_at(const Cursor *cursor)
{
    const Type *type = cursor->whole.type;
    if (type->kind == TYPE_ARRAY)
        return (Part){type->base, cursor->whole.offset + cursor->index * type->base->size};
    const Member *member = &type->record->members[cursor->index];
    return (Part){member->type, cursor->whole.offset + member->offset};
}

static void step(Cursor *cursor)
{
    const Type *type = cursor->whole.type;
    bool is_union = type->kind == TYPE_RECORD && type->record->is_union;
    cursor->index = is_union ? count_parts(type) : cursor->index + 1;
}

static void descend(Parser *p)
{
    VEC_PUSH(p->c->arena, p->cursors, (Cursor){part_at(&VEC_LAST(p->cursors))});
}

/* Leaves the objects that are full. False if the braced one is. */
static bool find_next_part(Parser *p, const Braces *braces)
{
    while (VEC_LAST(p->cursors).index >= count_parts(VEC_LAST(p->cursors).whole.type)) {
        if (p->cursors.len == braces->first + 1)
            return false;
        p->cursors.len--;
        step(&VEC_LAST(p->cursors));
    }
    return true;
}

/* After ".": name */
static void parse_member_designator(Parser *p)
{
    for (const Ident *name = p->token.kind == TOK_IDENT ? p->token.ident : NULL; name;) {
        Cursor *cursor = &VEC_LAST(p->cursors);
        const Type *type = cursor->whole.type;
        int32_t index = type->kind == TYPE_RECORD ? record_find_member(type->record, name) : -1;
        if (index < 0) {
            syntax_error(p, "field designator '%s' does not refer to any field in type '%s'",
                         name->name, type_name(p->c, type->plain));
            return;
        }
        cursor->index = (uint32_t)index;
        if (type->record->members[index].name)
            break;
        descend(p);
    }
    expect_name(p);
}

/* After "[": constant ["..." constant] "]". Returns how many more elements a range has. */
static uint32_t parse_index_designator(Parser *p)
{
    int64_t first = 0, last;
    parse_integer(p, &first);
    last = first;
    if (accept(p, TOK_ELLIPSIS))
        parse_integer(p, &last);
    Cursor *cursor = &VEC_LAST(p->cursors);
    if (cursor->whole.type->kind != TYPE_ARRAY || first < 0 || last < first ||
        last >= count_parts(cursor->whole.type))
        syntax_error(p, "array designator is outside the bounds of type '%s'",
                     type_name(p->c, cursor->whole.type));
    expect(p, TOK_RBRACKET);
    cursor->index = (uint32_t)first;
    return (uint32_t)(last - first);
}

/* designator+ "=". Returns how many more elements take the same value. */
static uint32_t parse_designation(Parser *p, Braces *braces)
{
    p->cursors.len = braces->first + 1;
    for (uint32_t repeats = 0;; descend(p)) {
        if (accept(p, TOK_DOT))
            parse_member_designator(p);
        else if (accept(p, TOK_LBRACKET))
            repeats = parse_index_designator(p);
        if (repeats || (p->token.kind != TOK_DOT && p->token.kind != TOK_LBRACKET)) {
            expect(p, TOK_ASSIGN);
            return repeats;
        }
    }
}

/* Gives the value to the first part that takes it whole. */
static void add_unbraced(InitState *state, Expr *e)
{
    Parser *p = state->p;
    for (;; descend(p)) {
        Part part = part_at(&VEC_LAST(p->cursors));
        if (!type_is_aggregate(part.type) || part.type->plain == e->type->plain ||
            is_string_for(part.type, e) || !count_parts(part.type) ||
            !type_is_complete(part.type)) {
            add_value(state, part, e);
            return;
        }
    }
}

static void skip_excess(Parser *p)
{
    clc_warning(p->c, p->token.loc, "excess elements in initializer");
    InitState ignored = {p, p->items.len};
    parse_part(&ignored, (Part){type_basic(p->c, TYPE_ERROR)});
    p->items.len = ignored.first_item;
}

static void parse_element(InitState *state, Braces *braces)
{
    Parser *p = state->p;
    bool is_designated = p->token.kind == TOK_DOT || p->token.kind == TOK_LBRACKET;
    uint32_t repeats = is_designated ? parse_designation(p, braces) : 0;
    if (p->c->is_muted)
        return;
    if (!find_next_part(p, braces)) {
        skip_excess(p);
        return;
    }
    uint32_t first = p->items.len, level = p->cursors.len - 1;
    Part part = part_at(&p->cursors.data[level]);
    if (!type_is_complete(part.type))
        syntax_error(p, "initialization of flexible array member is not allowed");
    else if (p->token.kind == TOK_LBRACE)
        parse_part(state, part);
    else
        add_unbraced(state, parse_assignment(p));

    for (uint32_t i = 1, end = p->items.len; i <= repeats; i++) {
        for (uint32_t k = first; k < end; k++) {
            InitItem item = p->items.data[k];
            add_item(state, item.value, item.offset + i * part.type->size, item.size);
        }
    }
    p->cursors.data[level].index += repeats;
    braces->length = MAX(braces->length, p->cursors.data[braces->first].index + 1);
    step(&VEC_LAST(p->cursors));
}

static bool continues_list(Parser *p)
{
    return accept(p, TOK_COMMA) && p->token.kind != TOK_RBRACE;
}

static uint32_t parse_aggregate(InitState *state, Part part)
{
    Parser *p = state->p;
    if (p->token.kind == TOK_STRING && part.type->kind == TYPE_ARRAY &&
        part.type->base->ir == IR_I8) {
        uint32_t length = add_value(state, part, parse_assignment(p));
        accept(p, TOK_COMMA);
        return length;
    }
    Braces braces = {p->cursors.len};
    VEC_PUSH(p->c->arena, p->cursors, (Cursor){part});
    do
        parse_element(state, &braces);
    while (continues_list(p));
    p->cursors.len = braces.first;
    return braces.length;
}

/* Components that are left out are zero. */
static void parse_vector(InitState *state, Part part)
{
    Parser *p = state->p;
    Clc *c = p->c;
    SourceLoc loc = p->token.loc;
    uint32_t first = p->exprs.len, lanes = 0;
    do {
        bool is_braced = p->token.kind == TOK_LBRACE;
        if (is_braced)
            open_brace(p);
        VEC_PUSH(c->arena, p->exprs, parse_assignment(p));
        if (is_braced)
            close_brace(p);
        lanes += VEC_LAST(p->exprs)->type->lanes;
    } while (continues_list(p));
    for (; lanes < part.type->lanes; lanes++)
        VEC_PUSH(c->arena, p->exprs, expr_const(c, loc, part.type->base, 0));
    add_value(state, part,
              expr_vector(c, loc, part.type, p->exprs.data + first, p->exprs.len - first));
    p->exprs.len = first;
}

/* initializer: assignment | "{" [[designation] initializer ("," ...)* [","]] "}"
 * Returns how many elements of an array it gives. */
static uint32_t parse_part(InitState *state, Part part)
{
    Parser *p = state->p;
    if (p->token.kind != TOK_LBRACE)
        return add_value(state, part, parse_assignment(p));
    uint32_t length = 0;
    open_brace(p);
    if (p->token.kind == TOK_RBRACE) {
        if (type_is_aggregate(part.type))
            clear_part(state, part);
        else
            add_value(state, part, expr_const(p->c, p->token.loc, type_basic(p->c, TYPE_INT), 0));
    } else if (type_is_aggregate(part.type)) {
        clear_part(state, part);
        length = parse_aggregate(state, part);
    } else if (part.type->kind == TYPE_VECTOR) {
        parse_vector(state, part);
    } else {
        for (parse_part(state, part); continues_list(p);)
            part.type->kind == TYPE_ERROR ? (void)parse_part(state, part) : skip_excess(p);
    }
    close_brace(p);
    return length;
}

static void finish(InitState *state, Variable *variable)
{
    Parser *p = state->p;
    uint32_t count = p->items.len - state->first_item;
    Initializer *init = arena_alloc(p->c->arena, sizeof *init + count * sizeof(InitItem));
    *init = (Initializer){count, state->may_overlap, true};
    for (uint32_t i = 0; i < count; i++) {
        init->items[i] = p->items.data[state->first_item + i];
        const Expr *e = init->items[i].value;
        if (!e || e->is_constant || e->type->kind == TYPE_ARRAY)
            continue;
        if (variable->is_static && init->is_constant && e->kind != EXPR_ERROR)
            clc_error(p->c, e->loc, "initializer element is not a compile-time constant");
        init->is_constant = false;
    }
    p->items.len = state->first_item;
    variable->init = init;
}

void parse_initializer(Parser *p, Variable *variable)
{
    Clc *c = p->c;
    Type *type = variable->type;
    bool takes_length = type->kind == TYPE_ARRAY && type->length == UNKNOWN_LENGTH;
    if (!takes_length && !type_is_complete(type)) {
        clc_error(c, variable->loc, "variable has incomplete type '%s'", type_name(c, type->plain));
        type = variable->type = type_basic(c, TYPE_ERROR);
    }
    InitState state = {p, p->items.len};
    uint32_t length = parse_part(&state, (Part){type});
    if (takes_length)
        variable->type = type_aligned(c, type_array(c, type->base, length), type->align);
    finish(&state, variable);
}

void set_initializer(Parser *p, Variable *variable, Expr *value)
{
    InitState state = {p, p->items.len};
    add_value(&state, (Part){variable->type}, value);
    finish(&state, variable);
}
