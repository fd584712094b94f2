/* Parses declarations, and applies OpenCL's rules for variables, functions and kernels. */
#include "clc/parser.h"

/* "_Static_assert" "(" constant ["," string] ")" ";" */
void parse_static_assert(Parser *p)
{
    SourceLoc loc = p->token.loc;
    advance(p);
    expect(p, TOK_LPAREN);
    int64_t holds = 1;
    parse_integer(p, &holds);
    const char *message = accept(p, TOK_COMMA) ? expr_string(parse_assignment(p)) : NULL;
    expect(p, TOK_RPAREN);
    if (!holds)
        clc_error(p->c, loc, "static assertion failed%s%s", message ? ": " : "",
                  message ? message : "");
    expect_semicolon(p, "static assertion");
}

/* What the program has already declared with this name in this scope, or NULL. */
static Symbol *declared_here(const Parser *p, const Ident *name)
{
    return name->symbol && name->symbol->scope == p->scope && name->symbol->loc ? name->symbol
                                                                                : NULL;
}

static Symbol *declared_in_program(const Ident *name, SymbolKind kind)
{
    Symbol *symbol = name->symbol;
    while (symbol && symbol->scope)
        symbol = symbol->shadowed;
    return symbol && symbol->kind == kind ? symbol : NULL;
}

static void declare_typedef(Parser *p, const Declarator *declarator)
{
    Type *type = declarator->type;
    if (declarator->attributes.align)
        type = type_aligned(p->c, type, declarator->attributes.align);
    const Symbol *old = declared_here(p, declarator->name);
    if (old && (old->kind != SYMBOL_TYPEDEF || !types_match(old->type, type)))
        report_redefinition(p, declarator->loc, declarator->name, old->loc);
    if (type->kind == TYPE_RECORD && !type->record->typedef_name)
        type->record->typedef_name = declarator->name;
    declare_symbol(p, SYMBOL_TYPEDEF, declarator->name, declarator->loc)->type = type;
}

/* Functions */

static bool is_pointer_sized_name(const Symbol *symbol)
{
    const Ident *name = symbol && !symbol->loc ? symbol->name : NULL;
    return name && (ident_is(name, "size_t") || ident_is(name, "ptrdiff_t") ||
                    ident_is(name, "intptr_t") || ident_is(name, "uintptr_t"));
}

static void check_kernel_parameter(Clc *c, const Variable *param)
{
    const Type *type = param->type;
    if (type->kind == TYPE_POINTER) {
        if (type->base->space == SPACE_PRIVATE || type->base->space == SPACE_GENERIC)
            clc_error(c, param->loc,
                      "pointer arguments to kernel functions must reside in '__global', "
                      "'__constant' or '__local' address space");
        else if (type->base->kind == TYPE_POINTER && c->language < 200)
            clc_error(c, param->loc,
                      "kernel parameter cannot be declared as a pointer to a pointer");
    } else if (type->kind == TYPE_BOOL || type->kind == TYPE_EVENT ||
               is_pointer_sized_name(param->spelled_type)) {
        clc_error(c, param->loc, "'%s' cannot be used as the type of a kernel parameter",
                  param->spelled_type ? param->spelled_type->name->name
                                      : type_name(c, type->plain));
    }
}

static void check_function(Clc *c, const Specifiers *specifiers, const Declarator *declarator)
{
    const Type *type = declarator->type, *result = type->base;
    SourceLoc loc = declarator->loc;
    if (type->is_variadic)
        clc_error(c, loc, "invalid prototype, variadic arguments are not allowed in OpenCL");
    if (result->space != SPACE_PRIVATE)
        clc_error(c, loc, "return value cannot be qualified with address space");
    if (result->kind == TYPE_IMAGE || (result->element == TYPE_HALF && !c->has_half))
        clc_error(c, loc, "declaring function return value of type '%s' is not allowed",
                  type_name(c, result));
    if (ident_is(declarator->name, "main"))
        clc_error(c, loc, "%s cannot be called 'main'",
                  specifiers->is_kernel ? "kernel" : "function");
    if (!specifiers->is_kernel)
        return;
    if (result->kind != TYPE_VOID && result->kind != TYPE_ERROR)
        clc_error(c, loc, "kernel must have void return type");
    if (specifiers->storage == TOK_STATIC)
        clc_error(c, loc, "kernel functions cannot be declared static");
    for (uint32_t i = 0; i < type->length; i++)
        check_kernel_parameter(c, type->params[i]);
}

static bool parameters_match(const Type *a, const Type *b)
{
    if (a->length != b->length)
        return false;
    for (uint32_t i = 0; i < a->length; i++)
        if (!types_match(a->params[i]->type, b->params[i]->type))
            return false;
    return true;
}

/* The link that holds the earlier declaration of this function, or else ends the overloads. */
static Function **find_overload(Clc *c, Function **link, const Declarator *declarator)
{
    for (Function *old; (old = *link); link = &old->next_overload) {
        bool is_same = parameters_match(old->type, declarator->type);
        if (is_same && types_match(old->type->base, declarator->type->base))
            break;
        if (is_same || (!old->attributes.is_overloadable &&
                        !declarator->attributes.function.is_overloadable)) {
            clc_error(c, declarator->loc, "conflicting types for '%s'", declarator->name->name);
            clc_note(c, old->loc, "previous declaration is here");
        }
    }
    return link;
}

/* A function that is declared in a block is the program's all the same. */
static Symbol *function_symbol(Parser *p, const Declarator *declarator)
{
    Ident *name = declarator->name;
    Symbol *here = declared_here(p, name), *outer = declared_in_program(name, SYMBOL_FUNCTION);
    if (here && here->kind != SYMBOL_FUNCTION)
        report_redefinition(p, declarator->loc, name, here->loc);
    if (!outer && p->scope) {
        Symbol **link = &name->symbol;
        while (*link && (*link)->scope)
            link = &(*link)->shadowed;
        outer = *link = NEW(p->c->arena, Symbol);
        *outer = (Symbol){name, .loc = declarator->loc, .kind = SYMBOL_FUNCTION};
    }
    return outer ? outer : declare_symbol(p, SYMBOL_FUNCTION, name, declarator->loc);
}

static Function *declare_function(Parser *p, const Specifiers *specifiers,
                                  const Declarator *declarator)
{
    Clc *c = p->c;
    check_function(c, specifiers, declarator);
    /* Calls find the library's own functions as they find any builtin. */
    Symbol unnamed = {0};
    bool is_named = !declarator->attributes.function.is_library;
    Symbol *symbol = is_named ? function_symbol(p, declarator) : &unnamed;
    Function **link = find_overload(c, &symbol->function, declarator), *function = *link;
    if (!function) {
        function = *link = NEW(c->arena, Function);
        *function = (Function){declarator->name, declarator->type, .loc = declarator->loc,
                               .is_inline = true};
        VEC_PUSH(c->arena, c->functions, function);
    }
    if (is_named && declarator->name->symbol != symbol)
        declare_symbol(p, SYMBOL_FUNCTION, declarator->name, declarator->loc)->function =
            symbol->function;
    merge_function_attributes(&function->attributes, &declarator->attributes.function);
    function->is_kernel |= specifiers->is_kernel;
    function->is_static |= specifiers->storage == TOK_STATIC;
    function->is_inline &= specifiers->is_inline && specifiers->storage != TOK_EXTERN;
    return function;
}

static void skip_body(Parser *p)
{
    for (unsigned depth = 0; p->token.kind != TOK_EOF;) {
        depth += (p->token.kind == TOK_LBRACE) - (p->token.kind == TOK_RBRACE);
        advance(p);
        if (!depth)
            return;
    }
}

static void define_function(Parser *p, Function *function, const Declarator *declarator)
{
    Clc *c = p->c;
    if (function->is_defined)
        report_redefinition(p, declarator->loc, function->name, function->loc);
    function->is_defined = true;
    function->loc = declarator->loc;
    const Type *type = function->type = declarator->type;
    if (type->base->kind != TYPE_VOID && !type_is_complete(type->base))
        clc_error(c, function->loc, "incomplete result type '%s' in function definition",
                  type_name(c, type->base));
    enter_scope(p);
    for (uint32_t i = 0; i < type->length; i++) {
        Variable *param = type->params[i];
        if (!type_is_complete(param->type))
            clc_error(c, param->loc, "variable has incomplete type '%s'",
                      type_name(c, param->type));
        if (param->name)
            declare_symbol(p, SYMBOL_VARIABLE, param->name, param->loc)->variable = param;
    }
    if (c->input->skips_bodies)
        skip_body(p);
    else
        parse_function_body(p, function);
    leave_scope(p);
}

/* Variables */

static const Type *innermost_element(const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}

static AddressSpace space_of_variable(const Clc *c, const Type *type, bool is_lasting)
{
    if (type->qualifiers & QUALIFIER_SPACE || !is_lasting)
        return type->space;
    if (type->kind == TYPE_SAMPLER)
        return SPACE_CONSTANT;
    return c->has_global_variables ? SPACE_GLOBAL : SPACE_PRIVATE;
}

/* Why OpenCL forbids the variable, or NULL. `is_lasting`: of program scope, static or extern. */
static const char *variable_fault(const Parser *p, const Type *type, bool is_lasting)
{
    const Clc *c = p->c;
    const Type *element = innermost_element(type);
    AddressSpace space = type->space;
    if (element->kind == TYPE_IMAGE)
        return "an image type can only be used as a function parameter";
    if (element->element == TYPE_HALF && !c->has_half)
        return "declaring a variable of type half requires cl_khr_fp16";
    if (element->kind == TYPE_EVENT && space != SPACE_PRIVATE)
        return "the event_t type can only be used in the private address space";
    if (element->kind == TYPE_SAMPLER && space != SPACE_PRIVATE && space != SPACE_CONSTANT)
        return "sampler type cannot be used with the __local and __global address space qualifiers";
    if (is_lasting) {
        if (space == SPACE_CONSTANT || (space == SPACE_GLOBAL && c->has_global_variables) ||
            (space == SPACE_LOCAL && c->input->is_library))
            return NULL;
        return c->has_global_variables
                   ? "program scope and static variables must reside in global or constant address "
                     "space"
                   : "program scope and static variables must reside in constant address space";
    }
    if (space == SPACE_GLOBAL || space == SPACE_GENERIC)
        return "function scope variable cannot be declared in global or generic address space";
    if (space != SPACE_PRIVATE && element->kind != TYPE_SAMPLER && !p->function->is_kernel)
        return "non-kernel function variable cannot be declared in local or constant address space";
    if (space == SPACE_LOCAL && p->scope > 1)
        return "variables in the local address space can only be declared in the outermost scope "
               "of a kernel function";
    return NULL;
}

/* Finds the variable that a declaration with linkage names again, or makes a new one. */
static Variable *declare_variable(Parser *p, const Declarator *declarator, Type *type,
                                  TokenKind storage)
{
    Clc *c = p->c;
    Ident *name = declarator->name;
    bool has_linkage = !p->function || storage == TOK_EXTERN;
    const Symbol *linked = has_linkage ? declared_in_program(name, SYMBOL_VARIABLE) : NULL;
    const Symbol *here = declared_here(p, name);
    bool is_again = linked && types_match(linked->variable->type, type) &&
                    linked->variable->type->space == type->space;
    if (!is_again && (here || linked))
        report_redefinition(p, declarator->loc, name, (here ? here : linked)->loc);

    Variable *variable = is_again ? linked->variable : NEW(c->arena, Variable);
    if (!is_again) {
        *variable = (Variable){name, type, .loc = declarator->loc,
                               .is_static = type->space != SPACE_PRIVATE,
                               .is_exported = has_linkage && storage != TOK_STATIC};
        if (has_linkage)
            VEC_PUSH(c->arena, c->globals, variable);
    } else if (!type_is_complete(variable->type)) {
        variable->type = type;
    }
    variable->is_defined |= storage != TOK_EXTERN;
    declare_symbol(p, SYMBOL_VARIABLE, name, declarator->loc)->variable = variable;
    return variable;
}

/* After "=". */
static void initialize(Parser *p, Variable *variable, const Declarator *declarator, Expr *value)
{
    if (variable->init)
        report_redefinition(p, declarator->loc, variable->name, variable->loc);
    if (variable->type->space == SPACE_LOCAL) {
        clc_error(p->c, declarator->loc, "'__local' variable cannot have an initializer");
        variable->type = type_basic(p->c, TYPE_ERROR);
    }
    variable->is_defined = true;
    if (value)
        set_initializer(p, variable, value);
    else
        parse_initializer(p, variable);
}

static void parse_variable(Parser *p, StmtList *list, const Specifiers *specifiers,
                           const Declarator *declarator)
{
    Clc *c = p->c;
    Type *type = declarator->type;
    SourceLoc loc = declarator->loc;
    bool has_initializer = accept(p, TOK_ASSIGN), is_lasting = !list || specifiers->storage;
    Expr *value =
        specifiers->is_inferred && has_initializer ? expr_value(c, parse_assignment(p)) : NULL;
    if (value)
        type = type_qualified(c, value->type->plain, type->qualifiers & QUALIFIER_CONST);
    else if (specifiers->is_inferred)
        clc_error(c, loc, "a variable of type '__auto_type' requires an initializer");
    if (specifiers->is_kernel || specifiers->is_inline)
        clc_error(c, loc, "'%s' can only appear on functions",
                  specifiers->is_kernel ? "__kernel" : "inline");

    type = type_in_space(c, type, space_of_variable(c, type, is_lasting));
    type = type_aligned(c, type, MAX(type->align, declarator->attributes.align));
    const char *fault = type->kind == TYPE_ERROR ? NULL : variable_fault(p, type, is_lasting);
    if (!fault && !has_initializer && specifiers->storage != TOK_EXTERN &&
        type->kind != TYPE_ERROR) {
        if (!type_is_complete(type))
            fault = arena_printf(c->arena, "variable has incomplete type '%s'", type_name(c, type));
        else if (type->space == SPACE_CONSTANT)
            fault = "variable in constant address space must be initialized";
    }
    if (fault) {
        clc_error(c, loc, "%s", fault);
        type = type_basic(c, TYPE_ERROR);
    }
    Variable *variable = declare_variable(p, declarator, type, specifiers->storage);
    if (has_initializer)
        initialize(p, variable, declarator, value);
    if (list && !variable->is_static)
        append_declaration(p, list, variable);
}

/* declaration: specifiers [declarator ["=" initializer] ("," ...)*] ";" | specifiers declarator
 * block */
void parse_declaration(Parser *p, StmtList *list, const Attributes *leading)
{
    Specifiers specifiers = {0};
    if (leading)
        specifiers.attributes = *leading;
    parse_specifiers(p, &specifiers);
    if (accept(p, TOK_SEMICOLON))
        return;
    bool is_first = true;
    do {
        Declarator declarator;
        parse_declarator(p, &specifiers, &declarator);
        if (!declarator.name) {
            syntax_error(p, "expected identifier or '('");
        } else if (specifiers.storage == TOK_TYPEDEF) {
            declare_typedef(p, &declarator);
        } else if (declarator.type->kind != TYPE_FUNCTION) {
            parse_variable(p, list, &specifiers, &declarator);
        } else if (!declarator.type->is_variadic || !ident_is(declarator.name, "printf")) {
            Function *function = declare_function(p, &specifiers, &declarator);
            if (p->token.kind == TOK_LBRACE &&
                (list || !is_first || declarator.type == specifiers.type)) {
                syntax_error(p, "function definition is not allowed here");
            } else if (p->token.kind == TOK_LBRACE) {
                define_function(p, function, &declarator);
                return;
            }
        }
        is_first = false;
    } while (accept(p, TOK_COMMA));
    expect_semicolon(p, "declaration");
}

void parse_program(Clc *c)
{
    Parser parser = {c}, *p = &parser;
    for (parser_fetch(p, &p->token); p->token.kind != TOK_EOF; parser_recover(p, 0)) {
        if (p->token.kind == TOK_STATIC_ASSERT)
            parse_static_assert(p);
        else if (p->token.kind == TOK_RBRACE)
            syntax_error(p, "extraneous closing brace ('}')");
        else if (p->token.kind != TOK_IDENT && p->token.kind < TOK_ATTRIBUTE &&
                 p->token.kind != TOK_EXTENSION)
            accept(p, TOK_SEMICOLON) ? (void)0 : syntax_error(p, "expected a declaration");
        else
            parse_declaration(p, NULL, NULL);
    }
}
