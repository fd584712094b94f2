/* Prints a program as OpenCL C, leaving out what the kernel does not reach. */
#include <inttypes.h>
#include <math.h>

#include "random/program.h"

/* The ids of what `break`, `continue` and `case` would mean here. */
typedef struct Scope {
    unsigned breakable, loop, selection;
} Scope;

typedef struct Printer {
    FILE *out;
    const Program *p;
    int depth;
    bool uses_var[MAX_VARS], uses_func[MAX_FUNCS], uses_type[MAX_TYPES];
    bool needs_end[MAX_IDS], needs_next[MAX_IDS];
} Printer;

static const char *const kind_names[] = {"char", "uchar", "short", "ushort", "int",   "uint",
                                         "long", "ulong", "half",  "float",  "double"};
static const char *const space_names[] = {[SPACE_PRIVATE] = "private ",
                                          [SPACE_GLOBAL] = "global ",
                                          [SPACE_CONSTANT] = "constant ",
                                          [SPACE_LOCAL] = "local ",
                                          [SPACE_GENERIC] = ""};

#define PUT(...) fprintf(w->out, __VA_ARGS__)

static void print_expr(Printer *w, const Node *node);

static void use_type(Printer *w, const Type *type)
{
    w->uses_type[type - w->p->types] = true;
    for (unsigned i = 0; !is_number(type) && i < (type->kind == STRUCT ? type->count : 1); i++)
        use_type(w, part_type(type, i));
}

static void use_node(Printer *w, const Node *node);

static void use_var(Printer *w, size_t index)
{
    const Var *var = &w->p->vars[index];
    use_type(w, var->type);
    if (!w->uses_var[index] && var->init)
        use_node(w, var->init);
    w->uses_var[index] = true;
}

static void use_func(Printer *w, size_t func)
{
    if (w->uses_func[func])
        return;
    w->uses_func[func] = true;
    for (unsigned i = 0; i < w->p->num_vars; i++)
        if (w->p->vars[i].func == (int)func && w->p->vars[i].is_param)
            use_var(w, i);
    use_node(w, w->p->funcs[func].body);
}

static void use_node(Printer *w, const Node *node)
{
    if (node->type)
        use_type(w, node->type);
    if (node->kind == N_VAR)
        use_var(w, node->value);
    if (node->kind == N_CALL)
        use_func(w, node->value);
    for (unsigned i = 0; i < node->num_kids; i++)
        use_node(w, node->kids[i]);
}

/* Of an array, that of its innermost elements. */
static void print_type(Printer *w, const Type *type)
{
    if (is_number(type)) {
        PUT("%s%.0u", kind_names[type->kind], type->count == 1 ? 0 : type->count);
    } else if (type->kind == STRUCT) {
        PUT("S%td", type - w->p->types);
    } else {
        PUT("%s", type->kind == POINTER ? space_names[type->space] : "");
        print_type(w, type->element);
        PUT("%s", type->kind == POINTER ? " *" : "");
    }
}

static void print_bounds(Printer *w, const Type *type)
{
    for (; type->kind == ARRAY; type = type->element)
        PUT("[%u]", type->count);
}

static void print_cast(Printer *w, const Type *type)
{
    PUT("(");
    print_type(w, type);
    PUT(")");
}

static void print_lane(Printer *w, const Type *type, uint64_t bits)
{
    long double value = lane_value(type, bits);
    bool is_least =
        is_signed(type) && type->kind >= INT && bits == UINT64_C(1) << (8 * type->size - 1);
    if (type->kind < INT || type->kind == HALF || !isfinite(value))
        print_cast(w, type);
    if (!isfinite(value))
        PUT("%s", isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY");
    else if (!is_integer(type))
        PUT("%a%s", (double)value, type->kind == DOUBLE ? "" : "f");
    else if (is_least)
        PUT("%s_MIN", type->kind == INT ? "INT" : "LONG");
    else
        PUT("%.0Lf%s%s", value, type->kind == UINT || type->kind == ULONG ? "u" : "",
            type->kind >= LONG ? "l" : "");
}

/* A constant, or a list. Only an initialiser may leave out the type before a brace. */
static void print_parts(Printer *w, const Node *node, bool initialises)
{
    const Type *type = node->type;
    if (is_number(type) && type->count == 1) {
        print_lane(w, type, node->bytes ? get_lane(type, node->bytes, 0) : 0);
        return;
    }
    if (is_number(type) || !initialises) {
        PUT("(");
        print_cast(w, type);
    }
    PUT(is_number(type) ? "(" : "{");
    unsigned count = node->kind == N_LIST ? node->num_kids : node->bytes ? type->count : 1;
    for (unsigned i = 0; i < count; i++) {
        Node part = {N_CONST, part_type(type, i),
                     .bytes = node->bytes ? node->bytes + part_offset(type, i) : NULL};
        const Node *kid = node->kind == N_LIST ? node->kids[i] : &part;
        PUT("%s", i ? ", " : "");
        if (kid->kind == N_CONST || kid->kind == N_LIST)
            print_parts(w, kid, true);
        else
            print_expr(w, kid);
    }
    PUT(is_number(type) ? "))" : initialises ? "}" : "})");
}

/* As in operators.def. Also, $R is the node's own type. */
static void print_text(Printer *w, const Node *node, const char *text)
{
    for (; *text; text++) {
        if (*text != '$') {
            fputc(*text, w->out);
            continue;
        }
        Type type = *++text == 'R'        ? *node->type
                    : node->kids[0]->type ? *node->kids[0]->type
                                          : (Type){0};
        if (*text == 'U')
            type.kind = MAX(type.kind | 1, type.count == 1 ? UINT : UCHAR);
        if (*text <= '9') {
            print_expr(w, node->kids[*text - '0']);
        } else if (*text == 'M') {
            print_cast(w, &type);
            print_lane(w, type.element, (uint64_t)is_signed(&type) << (8 * lane_bytes(&type) - 1));
        } else {
            print_type(w, &type);
        }
    }
}

static void print_operation(Printer *w, const Node *node)
{
    const OperatorInfo *info = &operators[node->value];
    bool is_promoted = node->type->kind < INT && node->type->count == 1;
    if (is_promoted)
        print_cast(w, node->type);
    print_text(w, node, node->is_guarded ? info->guarded_text : info->text);
}

static void print_expr(Printer *w, const Node *node)
{
    static const char *const queries[] = {"global_id",  "local_id",   "group_id",     "global_size",
                                          "local_size", "num_groups", "global_offset"};
    const Type *type = node->type;
    switch (node->kind) {
    case N_VAR: PUT("v%" PRIu64, node->value); break;
    case N_INDEX:
        print_text(w, node, node->is_guarded ? "$0[(uint)$1" : "$0[$1]");
        if (node->is_guarded)
            PUT(" %% %u]", node->kids[0]->type->count);
        break;
    case N_FIELD:
        print_text(w, node, "$0");
        PUT(".f%" PRIu64, node->value);
        break;
    case N_SWIZZLE:
        print_text(w, node, "$0.s");
        for (unsigned i = 0; i < type->count; i++)
            PUT("%" PRIx64, node->value >> 4 * i & 15);
        break;
    case N_VECTOR:
        PUT("vload%u", type->count);
        print_text(w, node, "(0, $0)");
        break;
    case N_QUERY:
        print_cast(w, type);
        PUT("get_%s(%" PRIu64 ")", queries[node->value / 3], node->value % 3);
        break;
    case N_OPERATE: print_operation(w, node); break;
    case N_CONVERT:
        print_text(w, node,
                   node->value || node->is_guarded ? "convert_$R_sat($0)"
                   : type->count > 1               ? "convert_$R($0)"
                                                   : "($R)$0");
        break;
    case N_RETYPE:
        print_text(w, node,
                   type->kind == POINTER ? "(($R)$0)"
                   : node->is_guarded    ? "as_$R($0 != $0 ? ($T)0 : $0)"
                                         : "as_$R($0)");
        break;
    case N_ADDRESS:
        print_text(w, node, type->space == SPACE_GENERIC ? "(($R)&$0)" : "(&$0)");
        break;
    case N_CHOOSE:
        print_text(w, node,
                   type->kind < INT && type->count == 1 ? "($R)($0 ? $1 : $2)" : "($0 ? $1 : $2)");
        break;
    case N_LOGIC: print_text(w, node, node->value ? "($0 || $1)" : "($0 && $1)"); break;
    default: print_parts(w, node, false);
    }
}

static void indent(Printer *w)
{
    PUT("%*s", 4 * w->depth, "");
}

static void print_statement(Printer *w, const Node *node, Scope scope);

static void print_body(Printer *w, const Node *body, Scope scope, const Node *loop)
{
    PUT("{\n");
    w->depth++;
    print_statement(w, body, scope);
    if (loop && w->needs_next[loop->id])
        PUT("next%u:;\n", loop->id);
    w->depth--;
    indent(w);
    PUT("}");
}

static void print_step(Printer *w, const Node *step)
{
    if (step->kind == N_ASSIGN)
        print_text(w, step, "$0 = $1");
    else
        PUT("(void)0");
}

static void print_loop(Printer *w, const Node *node, Scope scope)
{
    scope.breakable = scope.loop = node->id;
    if (node->value == LOOP_DO) {
        PUT("do ");
        print_body(w, node->kids[2], scope, node);
        PUT(" while (");
        print_step(w, node->kids[1]);
        print_text(w, node, ", $0);");
        return;
    }
    if (node->value != LOOP_FOR)
        PUT("__attribute__((opencl_unroll_hint(%d))) ", node->value == LOOP_ROLLED ? 1 : 3);
    print_text(w, node, "for (; $0; ");
    print_step(w, node->kids[1]);
    PUT(") ");
    print_body(w, node->kids[2], scope, node);
}

static void print_construct(Printer *w, const Node *node, Scope scope)
{
    if (node->kind == N_LOOP) {
        print_loop(w, node, scope);
    } else if (node->kind == N_SWITCH) {
        print_text(w, node, "switch ($0) ");
        print_body(w, node->kids[1], (Scope){node->id, scope.loop, node->id}, NULL);
    } else {
        print_body(w, node->kids[0], scope, NULL);
    }
    if (w->needs_end[node->id])
        PUT("\nend%u:;", node->id);
}

static void print_jump(Printer *w, const Node *node, Scope scope)
{
    bool breaks = node->kind == N_BREAK;
    if (node->id == (breaks ? scope.breakable : scope.loop)) {
        PUT(breaks ? "break;" : "continue;");
        return;
    }
    (breaks ? w->needs_end : w->needs_next)[node->id] = true;
    PUT("goto %s%u;", breaks ? "end" : "next", node->id);
}

static void print_effect(Printer *w, const Node *node)
{
    if (node->kind == N_CALL) {
        print_text(w, node, "$0 = ");
        PUT("f%" PRIu64 "(", node->value);
        for (unsigned i = 1; i < node->num_kids; i++) {
            PUT("%s", i > 1 ? ", " : "");
            print_expr(w, node->kids[i]);
        }
        PUT(")");
    } else if (node->kind == N_ATOMIC) {
        print_text(w, node, node->num_kids > 2 ? "$2 = " : "");
        print_text(w, node, operators[node->value].text);
    } else if (node->kids[0]->kind == N_VECTOR) {
        PUT("vstore%u", node->kids[0]->type->count);
        print_text(w, node, "($1, 0, ");
        print_text(w, node->kids[0], "$0)");
    } else {
        print_step(w, node);
    }
    PUT(";");
}

static bool is_empty(const Node *node)
{
    for (unsigned i = 0; node->kind == N_BLOCK && i < node->num_kids; i++)
        if (!is_empty(node->kids[i]))
            return false;
    return node->kind == N_BLOCK;
}

static void print_statement(Printer *w, const Node *node, Scope scope)
{
    for (unsigned i = 0; node->kind == N_BLOCK && i < node->num_kids; i++)
        print_statement(w, node->kids[i], scope);
    if (node->kind == N_BLOCK || (node->kind == N_CASE && node->id != scope.selection))
        return;
    indent(w);
    switch (node->kind) {
    case N_IF:
        print_text(w, node, "if ($0) ");
        print_body(w, node->kids[1], scope, NULL);
        if (!is_empty(node->kids[2])) {
            PUT(" else ");
            print_body(w, node->kids[2], scope, NULL);
        }
        break;
    case N_LOOP:
    case N_SWITCH:
    case N_TANGLE: print_construct(w, node, scope); break;
    case N_CASE:
        PUT(node->value == DEFAULT_CASE ? "default:;" : "case %" PRIu64 ":;", node->value);
        break;
    case N_LABEL: PUT("label%u_%" PRIu64 ":;", node->id, node->value); break;
    case N_GOTO: PUT("goto label%u_%" PRIu64 ";", node->id, node->value); break;
    case N_BREAK:
    case N_CONTINUE: print_jump(w, node, scope); break;
    case N_RETURN: print_text(w, node, node->num_kids ? "return $0;" : "return;"); break;
    case N_BARRIER: PUT("barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"); break;
    default: print_effect(w, node);
    }
    PUT("\n");
}

static void print_declaration(Printer *w, const Var *var)
{
    bool is_buffer = var->is_param && var->space != SPACE_PRIVATE;
    bool is_const = var->space == SPACE_GLOBAL && var->is_read_only;
    PUT("%s%s",
        var->is_volatile ? "volatile "
        : is_const       ? "const "
                         : "",
        var->space == SPACE_PRIVATE ? "" : space_names[var->space]);
    print_type(w, var->type);
    PUT(" %sv%td", !is_buffer ? "" : var->pattern % 2 ? "*restrict " : "*", var - w->p->vars);
    if (var->is_param)
        return;
    print_bounds(w, var->type);
    if (var->init) {
        PUT(" = ");
        if (var->init->kind == N_CONST || var->init->kind == N_LIST)
            print_parts(w, var->init, true);
        else
            print_expr(w, var->init);
    }
    PUT(";\n");
}

static void print_vars(Printer *w, int func, bool are_params)
{
    unsigned count = 0;
    for (unsigned i = 0; i < w->p->num_vars; i++) {
        const Var *var = &w->p->vars[i];
        if (var->func != func || var->is_param != are_params || !w->uses_var[i])
            continue;
        PUT("%s", are_params && count++ ? ", " : "");
        indent(w);
        print_declaration(w, var);
    }
}

static void print_head(Printer *w, int func)
{
    const Program *p = w->p;
    if (func) {
        PUT("%s", p->funcs[func].is_noinline ? "__attribute__((noinline)) " : "");
        print_type(w, p->funcs[func].result);
    } else {
        if (p->requires_group_size)
            PUT("__attribute__((reqd_work_group_size(%zu, %zu, %zu)))\n", p->range.local[0],
                p->range.local[1], p->range.local[2]);
        PUT("kernel void");
    }
    PUT(" f%d(", func);
    print_vars(w, func, true);
    PUT(")");
}

static void print_struct(Printer *w, const Type *type)
{
    PUT("typedef struct {");
    for (unsigned i = 0; i < type->count; i++) {
        PUT(" ");
        print_type(w, type->fields[i]);
        PUT(" f%u", i);
        print_bounds(w, type->fields[i]);
        PUT(";");
    }
    PUT(" } S%td;\n", type - w->p->types);
}

void print_program(FILE *out, const Program *p)
{
    Printer *w = &(Printer){out, p};
    use_func(w, 0);
    PUT("#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n");
    PUT("#pragma OPENCL FP_CONTRACT %s\n", p->contracts ? "ON" : "OFF");
    for (unsigned i = 0; i < p->num_types; i++)
        if (w->uses_type[i] && p->types[i].kind == STRUCT)
            print_struct(w, &p->types[i]);
    print_vars(w, -1, false);
    for (int func = 1; func < MAX_FUNCS; func++) {
        if (w->uses_func[func]) {
            print_head(w, func);
            PUT(";\n");
        }
    }
    for (int func = 0; func < MAX_FUNCS; func++) {
        if (!w->uses_func[func])
            continue;
        print_head(w, func);
        PUT("\n{\n");
        w->depth++;
        print_vars(w, func, false);
        print_statement(w, p->funcs[func].body, (Scope){0});
        w->depth--;
        PUT("}\n");
    }
}
