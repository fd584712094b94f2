#include "support/ir_parser.h"

#include <stdlib.h>

#include "ir/builder.h"
#include "ir/text.h"

enum { MAX_LIST = 256 };

typedef struct Name {
    const char *text;
    Value value;
} Name;

typedef struct Parser {
    IrModule *module;
    Arena *arena;
    const char *text, *next;
    unsigned line;
    const char *word; /* "\n" between lines, "" at the end */
    Builder b;
    VEC(Name) names;
    Value phis[MAX_LIST];
    uint32_t next_phi;
} Parser;

static _Noreturn void fail(const Parser *p, const char *expected)
{
    diag_fatal(p->module->job, 0, "IR line %u: expected %s, not '%s'", p->line, expected, p->word);
}

/* Returns the word that it passes. */
static const char *advance(Parser *p)
{
    const char *passed = p->word;
    p->line += *passed == '\n';
    p->next += strspn(p->next, " \t\r,");
    if (*p->next == ';')
        p->next += strcspn(p->next, "\n");
    size_t length = strcspn(p->next, " \t\r,;()\n");
    length += !length && *p->next;
    p->word = arena_strndup(p->arena, p->next, length);
    p->next += length;
    return passed;
}

static void restart(Parser *p)
{
    p->next = p->text;
    p->line = 1;
    p->word = "";
    advance(p);
}

static bool take(Parser *p, const char *word)
{
    return !strcmp(p->word, word) && advance(p);
}

static void expect(Parser *p, const char *word)
{
    if (!take(p, word))
        fail(p, word);
}

static bool at_line_end(const Parser *p)
{
    return !*p->word || *p->word == '\n';
}

static uint32_t take_number(Parser *p, size_t prefix)
{
    char *end;
    uint32_t number = (uint32_t)strtoul(p->word + prefix, &end, 0);
    if (*end || end == p->word + prefix)
        fail(p, "a number");
    advance(p);
    return number;
}

static uint32_t take_alignment(Parser *p)
{
    expect(p, "align");
    if (!is_pow2(strtoul(p->word, NULL, 0)))
        fail(p, "a power of two");
    return take_number(p, 0);
}

static IrType find_type(const char *name)
{
    for (IrType type = IR_I1; type < IR_NUM_TYPES; type++)
        if (!strcmp(name, ir_type_name(type)))
            return type;
    return IR_VOID;
}

static IrType take_type(Parser *p)
{
    if (!find_type(p->word))
        fail(p, "a type");
    return find_type(advance(p));
}

static const char *take_name(Parser *p)
{
    if (*p->word != '@')
        fail(p, "a name");
    return advance(p) + 1;
}

static uint32_t take_symbol(Parser *p, bool is_func)
{
    const IrModule *module = p->module;
    for (uint32_t i = 0; *p->word && i < (is_func ? module->funcs.len : module->globals.len); i++)
        if (!strcmp(p->word + 1,
                    is_func ? module->funcs.data[i]->name : module->globals.data[i].name))
            return advance(p), i;
    fail(p, is_func ? "a function" : "a global");
}

static Value take_named(Parser *p)
{
    for (uint32_t i = p->names.len; i--;)
        if (!strcmp(p->names.data[i].text, p->word + 1))
            return advance(p), p->names.data[i].value;
    fail(p, "a defined value");
}

static Value take_operand(Parser *p)
{
    if (*p->word == '%')
        return take_named(p);
    const char *colon = strchr(p->word, ':');
    IrType type = colon ? find_type(colon + 1) : IR_VOID;
    if (!type)
        fail(p, "an operand");
    const char *text = advance(p);
    if (ir_is_float(type) && strncmp(text, "0x", 2))
        return ir_const_float(&p->b, type, strtod(text, NULL));
    return ir_const(&p->b, type, strtoull(text, NULL, 0));
}

static IrInst take_head(Parser *p)
{
    IrInst head = {0};
    while (strcmp(p->word, ir_ops[head.op].text))
        if (++head.op == IR_NUM_OPS)
            fail(p, "an operation");
    advance(p);
    if (find_type(p->word))
        head.type = (uint8_t)take_type(p);
    if (*p->word == '#')
        head.imm = take_number(p, 1);
    else if (*p->word == '^')
        head.imm = take_named(p);
    else if (*p->word == '@')
        head.imm = take_symbol(p, head.op == IR_CALL);
    if (!strcmp(p->word, "align"))
        head.imm = ir_access(head.imm, take_alignment(p));
    if (take(p, "surface"))
        head.imm |= take_number(p, 0) << 16;
    if (*p->word == '!')
        head.flags = (uint16_t)take_number(p, 1);
    return head;
}

static Value build(Parser *p, IrInst head, const Value *args, uint32_t count)
{
    Builder *b = &p->b;
    if (head.op == IR_GET || head.op == IR_SET)
        b->fn->num_vars = MAX(b->fn->num_vars, head.imm + 1);
    if (head.op == IR_LABEL || head.op == IR_GOTO)
        b->fn->num_labels = MAX(b->fn->num_labels, head.imm + 1);
    if (head.op == IR_PHI && p->next_phi < MAX_LIST)
        return p->phis[p->next_phi++];
    p->next_phi = 0;
    switch (head.op) {
    case IR_BLOCK: return ir_block(b);
    case IR_IF: return ir_if(b, args[0]);
    case IR_LOOP: return ir_loop(b, head.flags, args, count, p->phis);
    case IR_ELSE: ir_else(b); break;
    case IR_END: ir_end(b, p->phis); break;
    case IR_EXIT: ir_exit(b, head.imm, args, count); break;
    case IR_CONTINUE: ir_continue(b, head.imm, args, count); break;
    case IR_RETURN: ir_return(b, args, count); break;
    case IR_UNREACHABLE: ir_unreachable(b); break;
    case IR_LABEL: ir_label(b, head.imm); break;
    case IR_GOTO: ir_goto(b, head.imm); break;
    default: return ir_emit(b, head, args, count);
    }
    return NO_VALUE;
}

static void parse_inst(Parser *p)
{
    const char *name = *p->word == '%' ? advance(p) + 1 : NULL;
    if (name)
        expect(p, "=");
    IrInst head = take_head(p);
    Value args[MAX_LIST];
    uint32_t count = 0;
    while (!at_line_end(p) && count < MAX_LIST)
        args[count++] = take_operand(p);
    if (ir_ops[head.op].num_args >= 0 && count != (uint32_t)ir_ops[head.op].num_args)
        fail(p, "another number of operands");
    Value value = build(p, head, args, count);
    if (name)
        VEC_PUSH(p->arena, p->names, (Name){name, value});
}

static void parse_body(Parser *p, IrFunc *fn, bool is_raw)
{
    ir_begin_raw(&p->b, p->module, fn);
    p->names.len = 0;
    while (!take(p, "}")) {
        if (take(p, "private")) {
            uint32_t size = take_number(p, 0);
            ir_add_slot(p->module, fn, (IrSlot){size, take_alignment(p), ""});
        } else if (!take(p, "\n")) {
            parse_inst(p);
        }
    }
    ir_finish(&p->b);
    fn->is_raw = is_raw;
}

static const uint8_t *parse_types(Parser *p, uint32_t *count, KernelArg *args)
{
    uint8_t types[MAX_LIST];
    expect(p, "(");
    for (*count = 0; !take(p, ")") && *count < MAX_LIST; ++*count) {
        IrType type = take_type(p);
        KernelArg arg = {"", "", ir_is_pointer(type) ? ARG_POINTER : ARG_SAMPLER, .align = 1};
        arg.space = ir_is_pointer(type) ? ir_pointer_space(type) : SPACE_PRIVATE;
        if (take(p, "value")) {
            arg.kind = ARG_VALUE;
            arg.size = take_number(p, 0);
            arg.align = MIN(arg.size & -arg.size, 128);
        }
        arg.qualifiers = take(p, "restrict") ? QUALIFIER_RESTRICT : 0;
        types[*count] = (uint8_t)type;
        args[*count] = arg;
    }
    return arena_copy(p->arena, types, *count);
}

static void parse_func(Parser *p, bool is_kernel)
{
    IrFunc *fn = p->module->funcs.data[take_symbol(p, true)];
    KernelArg args[MAX_LIST];
    fn->param_types = parse_types(p, &fn->num_params, args);
    if (is_kernel) {
        fn->kernel = NEW(p->arena, KernelInfo);
        *fn->kernel =
            (KernelInfo){fn->name, "", arena_copy(p->arena, args, fn->num_params * sizeof *args),
                         fn->num_params};
    }
    fn->result_types = parse_types(p, &fn->num_results, args);
    fn->is_exported = take(p, "exported");
    fn->inlining = take(p, "noinline") ? INLINE_NEVER
                   : take(p, "inline") ? INLINE_ALWAYS
                                       : INLINE_AUTO;
    bool is_raw = take(p, "raw");
    if (take(p, "{"))
        parse_body(p, fn, is_raw);
}

static void parse_data(Parser *p)
{
    IrGlobal *global = &p->module->globals.data[take_symbol(p, false)];
    global->space = ir_pointer_space(take_type(p));
    global->size = take_number(p, 0);
    global->align = take_alignment(p);
    if (take(p, "=")) {
        if (strlen(p->word) != 2 * (size_t)global->size)
            fail(p, "two hexadecimal digits for each byte");
        uint8_t *bytes = arena_alloc(p->arena, global->size);
        const char *digits = advance(p);
        for (uint32_t i = 0; i < global->size; i++)
            bytes[i] = (uint8_t)strtoul((char[]){digits[2 * i], digits[2 * i + 1], 0}, NULL, 16);
        global->bytes = bytes;
    }
    while (take(p, "at")) {
        uint32_t offset = take_number(p, 0);
        VEC_PUSH(p->arena, global->relocations, (IrRelocation){offset, take_symbol(p, false)});
    }
}

static void declare_symbols(Parser *p)
{
    while (*p->word) {
        if (take(p, "data"))
            ir_add_global(p->module, (IrGlobal){take_name(p)});
        else if (take(p, "func") || take(p, "kernel"))
            ir_add_func(p->module, take_name(p));
        while (!at_line_end(p))
            advance(p);
        advance(p);
    }
}

void ir_parse(IrModule *module, const char *text)
{
    Parser p = {module, &module->job->arena, text};
    restart(&p);
    declare_symbols(&p);
    for (restart(&p); *p.word;) {
        if (take(&p, "data"))
            parse_data(&p);
        else if (take(&p, "kernel"))
            parse_func(&p, true);
        else if (take(&p, "func"))
            parse_func(&p, false);
        else
            expect(&p, "\n");
    }
}
