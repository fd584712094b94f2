/* Parses and lays out structs, unions and enums. */
#include "clc/parser.h"

enum { MAX_MEMBERS = 16384 };

static bool is_tag_of(const Type *type, TokenKind keyword)
{
    if (type->kind != TYPE_RECORD)
        return keyword == TOK_ENUM;
    return keyword == (type->record->is_union ? TOK_UNION : TOK_STRUCT);
}

/* keyword [name]. Finds the tag, or declares it; NULL if there is no name. */
static Symbol *parse_tag(Parser *p, Attributes *attributes)
{
    Clc *c = p->c;
    TokenKind keyword = p->token.kind;
    advance(p);
    parse_attributes(p, attributes);
    if (p->token.kind == TOK_LBRACE)
        return NULL;
    SourceLoc loc = p->token.loc;
    Ident *name = expect_name(p);
    if (!name)
        return NULL;
    Symbol *tag = name->tag;
    bool defines = p->token.kind == TOK_LBRACE;
    if (tag && (tag->scope == p->scope || (!defines && p->token.kind != TOK_SEMICOLON))) {
        /* A tag's `bits` says that it has a definition. */
        if (!is_tag_of(tag->type, keyword))
            clc_error(c, loc, "use of '%s' with tag type that does not match previous declaration",
                      name->name);
        else if (defines && tag->bits)
            report_redefinition(p, loc, name, tag->loc);
        else {
            tag->bits |= defines;
            return tag;
        }
    }
    tag = declare_symbol(p, SYMBOL_TAG, name, loc);
    tag->type =
        keyword == TOK_ENUM ? type_basic(c, TYPE_UINT) : type_record(c, name, keyword == TOK_UNION);
    tag->bits = defines;
    return tag;
}

static const char *member_fault(const Type *type)
{
    const Type *element = type;
    while (element->kind == TYPE_ARRAY)
        element = element->base;
    if (element->kind == TYPE_IMAGE || element->kind == TYPE_SAMPLER || element->kind == TYPE_EVENT)
        return "the '%s' type cannot be used to declare a structure or union field";
    if (!type_is_complete(element))
        return "field has incomplete type '%s'";
    if (type->space != SPACE_PRIVATE)
        return "field of type '%s' may not be qualified with an address space";
    return NULL;
}

/* Until the layout, a member's `offset` holds the alignment that its attributes ask for. */
static void add_member(Parser *p, uint32_t first, const Declarator *declarator)
{
    Clc *c = p->c;
    Member member = {declarator->name, declarator->type, declarator->loc,
                     declarator->attributes.align};
    const char *fault = member_fault(member.type);
    if (fault) {
        clc_error(c, member.loc, fault, type_name(c, member.type));
        member.type = type_basic(c, TYPE_ERROR);
    }
    if (declarator->attributes.is_packed)
        member.type = type_aligned(c, member.type, 1);
    Record earlier = {.members = p->members.data + first, .num_members = p->members.len - first};
    int32_t twin = member.name ? record_find_member(&earlier, member.name) : -1;
    if (twin >= 0) {
        clc_error(c, member.loc, "duplicate member '%s'", member.name->name);
        clc_note(c, earlier.members[twin].loc, "previous declaration is here");
    }
    if (earlier.num_members >= MAX_MEMBERS)
        clc_fatal(c, member.loc, "structure has more than %d members", MAX_MEMBERS);
    if (earlier.num_members && !type_is_complete(VEC_LAST(p->members).type))
        clc_error(c, VEC_LAST(p->members).loc,
                  "flexible array member is not at the end of the struct");
    if (member.name || member.type->kind == TYPE_RECORD)
        VEC_PUSH(c->arena, p->members, member);
}

/* specifiers [declarator ("," declarator)*] ";" */
static void parse_members(Parser *p, uint32_t first)
{
    Specifiers specifiers = {0};
    parse_specifiers(p, &specifiers);
    if (specifiers.storage || specifiers.is_inferred)
        clc_error(p->c, specifiers.loc, "a field cannot have a storage class");
    Type *type = specifiers.type;
    if (accept(p, TOK_SEMICOLON)) {
        if (type->kind == TYPE_RECORD && !type->record->tag && !specifiers.typedef_name)
            add_member(p, first, &(Declarator){NULL, type, specifiers.loc, specifiers.attributes});
        return;
    }
    do {
        Declarator declarator;
        parse_declarator(p, &specifiers, &declarator);
        if (accept(p, TOK_COLON)) {
            clc_error(p->c, declarator.loc, "bit-fields are not supported in OpenCL");
            parse_assignment(p);
        } else if (!declarator.name) {
            syntax_error(p, "expected member name");
        }
        if (declarator.name)
            add_member(p, first, &declarator);
    } while (accept(p, TOK_COMMA));
    expect_semicolon(p, "member declaration");
}

static void lay_out(Parser *p, Type *type, const Attributes *attributes, uint32_t packing,
                    SourceLoc loc)
{
    Record *record = type->record;
    uint64_t size = 0;
    uint32_t record_align = MAX(attributes->align, 1);
    for (Member *member = record->members; member < record->members + record->num_members;
         member++) {
        uint32_t align = MAX(attributes->is_packed ? 1 : member->type->align, member->offset);
        align = packing ? MIN(align, packing) : align;
        uint64_t offset = record->is_union ? 0 : align_up(size, align);
        member->offset = (uint32_t)offset;
        size = MAX(size, offset + member->type->size);
        record_align = MAX(record_align, align);

        const Type *element = member->type;
        while (element->kind == TYPE_ARRAY)
            element = element->base;
        const Record *inner = element->kind == TYPE_RECORD ? element->record : NULL;
        record->has_const_member |=
            element->qualifiers & QUALIFIER_CONST || (inner && inner->has_const_member);
        record->depth = MAX(record->depth, member->type->depth + (inner ? inner->depth + 1 : 0));
    }
    if (size > MAX_OBJECT_BYTES)
        clc_fatal(p->c, loc, "structure is larger than %d GiB", MAX_OBJECT_BYTES >> 30);
    if (record->depth > MAX_NESTING)
        clc_fatal(p->c, loc, "structure is nested more than %d deep", MAX_NESTING);
    type_complete_record(type, (uint32_t)align_up(size, record_align), record_align);
}

/* ("struct" | "union") [name] ["{" members* "}"] */
Type *parse_record(Parser *p)
{
    Clc *c = p->c;
    Token keyword = p->token;
    Attributes attributes = {0};
    const Symbol *tag = parse_tag(p, &attributes);
    Type *type = tag ? tag->type : type_record(c, NULL, keyword.kind == TOK_UNION);
    if (p->token.kind != TOK_LBRACE)
        return type;

    uint32_t first = p->members.len, packing = p->packing;
    open_brace(p);
    for (unsigned braces = p->open_braces; p->token.kind != TOK_RBRACE && p->token.kind != TOK_EOF;
         parser_recover(p, braces)) {
        if (p->token.kind == TOK_STATIC_ASSERT)
            parse_static_assert(p);
        else if (!accept(p, TOK_SEMICOLON))
            parse_members(p, first);
    }
    close_brace(p);
    parse_attributes(p, &attributes);
    Record *record = type->record;
    record->num_members = p->members.len - first;
    record->members =
        arena_copy(c->arena, p->members.data + first, record->num_members * sizeof(Member));
    p->members.len = first;
    lay_out(p, type, &attributes, packing, keyword.loc);
    return type;
}

/* The narrowest type from `kind` up that holds the range; unsigned unless it has negative values.
 */
static Type *type_for_range(Clc *c, TypeKind kind, int64_t least, int64_t greatest)
{
    for (; kind < TYPE_LONG; kind += 2) {
        int64_t limit = INT64_C(1) << (type_basic(c, kind)->size * 8 - (least < 0));
        if (least >= -limit && greatest < limit)
            break;
    }
    return type_basic(c, kind + (least >= 0));
}

/* "enum" [name] ["{" name ["=" constant] ("," ...)* [","] "}"] */
Type *parse_enum(Parser *p)
{
    Clc *c = p->c;
    Attributes attributes = {0};
    Symbol *tag = parse_tag(p, &attributes);
    if (p->token.kind != TOK_LBRACE)
        return tag ? tag->type : type_basic(c, TYPE_ERROR);

    int64_t value = 0, least = 0, greatest = 0;
    open_brace(p);
    do {
        SourceLoc loc = p->token.loc;
        Ident *name = expect_name(p);
        if (!name)
            break;
        parse_attributes(p, &(Attributes){0});
        if (accept(p, TOK_ASSIGN))
            parse_integer(p, &value);
        if (name->symbol && name->symbol->scope == p->scope && name->symbol->loc)
            report_redefinition(p, loc, name, name->symbol->loc);
        Symbol *symbol = declare_symbol(p, SYMBOL_CONSTANT, name, loc);
        symbol->type = type_for_range(c, TYPE_INT, value > INT32_MAX ? 0 : MIN(value, -1), value);
        symbol->bits = (uint64_t)value;
        least = MIN(least, value);
        greatest = MAX(greatest, value);
        value = (int64_t)((uint64_t)value + 1);
    } while (accept(p, TOK_COMMA) && p->token.kind != TOK_RBRACE);
    close_brace(p);
    parse_attributes(p, &attributes);
    Type *type = type_for_range(c, attributes.is_packed ? TYPE_CHAR : TYPE_INT, least, greatest);
    if (tag)
        tag->type = type;
    return type;
}
