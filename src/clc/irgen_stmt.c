/* Lowers statements to structured control flow. */
#include "clc/irgen.h"

/* `continue` exits a BLOCK round the body of its loop. */
struct JumpTargets {
    Value break_label, continue_label;
};

static void lower_range(IrGen *g, const Stmt *first, const Stmt *end);

static void lower_with_jumps(IrGen *g, JumpTargets jumps, const Stmt *first, const Stmt *end)
{
    const JumpTargets *outer = g->jumps;
    g->jumps = &jumps;
    lower_range(g, first, end);
    g->jumps = outer;
}

static void lower_effects(IrGen *g, const Expr *e)
{
    Value ignored[MAX_LANES];
    irgen_expr(g, e, ignored);
}

static bool is_lone_if(const Stmt *stmt)
{
    return stmt && stmt->kind == STMT_IF && !stmt->next;
}

/* The rest of a long chain is not nested: each arm leaves one block. */
static void lower_flat_chain(IrGen *g, const Stmt *stmt)
{
    Value block = ir_block(g->b);
    for (; is_lone_if(stmt); stmt = stmt->otherwise) {
        irgen_locate(g, stmt->loc);
        ir_if(g->b, irgen_condition(g, stmt->expr));
        irgen_statements(g, stmt->body);
        ir_exit(g->b, block, NULL, 0);
        ir_end(g->b, NULL);
    }
    irgen_statements(g, stmt);
    ir_end(g->b, NULL);
}

/* A chain of `else if` is followed by a loop. */
static void lower_if(IrGen *g, const Stmt *stmt)
{
    enum { MAX_NESTED_ARMS = 16 };
    unsigned open = 0;
    for (; !open || (is_lone_if(stmt) && open < MAX_NESTED_ARMS); stmt = stmt->otherwise) {
        irgen_locate(g, stmt->loc);
        Value holds = irgen_condition(g, stmt->expr);
        uint64_t known;
        if (!open && !g->function->has_goto && ir_get_const(g->b->fn, holds, &known) &&
            (known || !stmt->otherwise || stmt->otherwise->kind != STMT_IF)) {
            irgen_statements(g, known ? stmt->body : stmt->otherwise);
            return;
        }
        ir_if(g->b, holds);
        irgen_statements(g, stmt->body);
        ir_else(g->b);
        open++;
    }
    (is_lone_if(stmt) ? lower_flat_chain : irgen_statements)(g, stmt);
    while (open--)
        ir_end(g->b, NULL);
}

static void exit_unless(IrGen *g, const Expr *condition, Value loop)
{
    if (!condition)
        return;
    Value fails = ir_unary(g->b, IR_NOT, irgen_condition(g, condition));
    uint64_t known;
    if (ir_get_const(g->b->fn, fails, &known) && !known)
        return;
    ir_if(g->b, fails);
    ir_exit(g->b, loop, NULL, 0);
    ir_end(g->b, NULL);
}

static void lower_loop(IrGen *g, const Stmt *stmt)
{
    Builder *b = g->b;
    bool tests_last = stmt->kind == STMT_DO;
    if (tests_last && stmt->expr->kind == EXPR_CONST && !stmt->expr->bits) {
        Value block = ir_block(b);
        lower_with_jumps(g, (JumpTargets){block, block}, stmt->body, NULL);
        ir_end(b, NULL);
        return;
    }
    Value loop = ir_loop(b, stmt->unroll, NULL, 0, NULL);
    if (!tests_last)
        exit_unless(g, stmt->expr, loop);
    Value body = stmt->has_continue ? ir_block(b) : NO_VALUE;
    lower_with_jumps(g, (JumpTargets){loop, body}, stmt->body, NULL);
    if (body)
        ir_end(b, NULL);
    irgen_locate(g, stmt->loc);
    if (b->is_reachable && tests_last)
        exit_unless(g, stmt->expr, loop);
    else if (b->is_reachable && stmt->step)
        lower_effects(g, stmt->step);
    ir_continue(b, loop, NULL, 0);
    ir_end(b, NULL);
}

/* Switches. A tree of tests finds the arm: the statements from some labels up to the next. An arm
 * that only one leaf of the tree reaches, and that runs into no other, stands in that leaf. Each
 * of the others follows the end of its own BLOCK. Many of them would nest too deep, so then the
 * leaves give an arm's number to a second tree. In a function with gotos the leaves are gotos. */

/* A few cases are tested in turn, which lets the builder make selects of cheap arms. */
enum { MAX_NESTED_BLOCKS = 16, MAX_CHAINED_CASES = 4 };

typedef struct Arm {
    const Stmt *first, *end;
    uint32_t num_leaves;
    bool joins_another;
    Value block; /* whose end leads to it */
} Arm;

typedef struct Switch {
    const Type *type;
    Value value, block;
    JumpTargets jumps;
    Arm *arms; /* NULL in a function with gotos, where a target is a label */
    uint32_t num_arms;
    CaseRange *ranges; /* `index` is the target */
    uint32_t num_ranges, default_target;
    uint32_t first_label;
    Value numbering;  /* the one block of all arms, if there is a second tree */
    uint32_t arm_var; /* that it tests */
} Switch;

static void lower_leaf(IrGen *g, const Switch *s, uint32_t target)
{
    if (s->numbering)
        ir_set(g->b, s->arm_var, ir_const(g->b, IR_I32, target));
    if (target == s->num_arms)
        ir_exit(g->b, s->block, NULL, 0);
    else if (!s->arms)
        ir_goto(g->b, s->first_label + target);
    else if (s->arms[target].block)
        ir_exit(g->b, s->arms[target].block, NULL, 0);
    else
        lower_with_jumps(g, s->jumps, s->arms[target].first, s->arms[target].end);
    ir_exit(g->b, s->block, NULL, 0);
}

/* Chooses among `count` ranges, given that the value's key lies from `low` to `high`. */
static void lower_tree(IrGen *g, const Switch *s, const CaseRange *ranges, uint32_t count,
                       uint64_t low, uint64_t high)
{
    Builder *b = g->b;
    if (!count || (ranges->low == low && ranges->high == high)) {
        lower_leaf(g, s, count ? ranges->index : s->default_target);
        return;
    }
    if (count <= MAX_CHAINED_CASES) {
        uint64_t first = case_key(s->type, ranges->low), span = ranges->high - ranges->low;
        ir_if(b, span ? ir_binary_imm(b, IR_ULE, ir_binary_imm(b, IR_ISUB, s->value, first), span)
                      : ir_binary_imm(b, IR_IEQ, s->value, first));
        lower_leaf(g, s, ranges->index);
        ir_else(b);
        lower_tree(g, s, ranges + 1, count - 1, ranges->low == low ? ranges->high + 1 : low, high);
    } else {
        uint32_t half = count / 2;
        uint64_t pivot = ranges[half].low;
        ir_if(b, ir_binary_imm(b, kind_is_signed(s->type->kind) ? IR_SLT : IR_ULT, s->value,
                               case_key(s->type, pivot)));
        lower_tree(g, s, ranges, half, low, pivot - 1);
        ir_else(b);
        lower_tree(g, s, ranges + half, count - half, pivot, high);
    }
    ir_end(b, NULL);
}

/* Splits the body into arms, and retargets the ranges to them. */
static void find_arms(IrGen *g, const Stmt *stmt, Switch *s)
{
    Arena *arena = g->c->arena;
    const SwitchCases *cases = stmt->cases;
    uint32_t *arm_of_label = NEW_UNINIT(arena, uint32_t, cases->num_labels + 1);
    s->arms = NEW_ARRAY(arena, Arm, cases->num_labels + 1);
    s->num_arms = 0;
    for (const Stmt *each = stmt->body, *previous = NULL; each;
         previous = each, each = each->next) {
        if (each->kind != STMT_CASE)
            continue;
        if (!previous || previous->kind != STMT_CASE) {
            Arm *arm = &s->arms[s->num_arms++];
            if (arm > s->arms) {
                arm[-1].end = each;
                arm->joins_another = previous->kind < STMT_BREAK;
                arm[-1].joins_another |= arm->joins_another;
            }
        }
        s->arms[s->num_arms - 1].first = each->next;
        arm_of_label[each->index] = s->num_arms - 1;
    }
    arm_of_label[cases->num_labels] = s->num_arms;
    s->default_target = arm_of_label[cases->default_index];
    s->arms[s->default_target].joins_another = true;

    s->ranges = NEW_UNINIT(arena, CaseRange, cases->num_ranges);
    s->num_ranges = 0;
    for (uint32_t i = 0; i < cases->num_ranges; i++) {
        CaseRange range = cases->ranges[i],
                  *last = s->num_ranges ? &s->ranges[s->num_ranges - 1] : NULL;
        range.index = arm_of_label[range.index];
        if (last && last->index == range.index && last->high + 1 == range.low) {
            last->high = range.high;
        } else if (range.index != s->default_target) {
            s->ranges[s->num_ranges++] = range;
            s->arms[range.index].num_leaves++;
        }
    }
}

/* An arm that runs into the next keeps its lower number, and so passes every test on the way. */
static void lower_numbered(IrGen *g, const Switch *s, Value number, const uint32_t *arms,
                           uint32_t count)
{
    if (count == 1) {
        lower_with_jumps(g, s->jumps, s->arms[*arms].first, s->arms[*arms].end);
        return;
    }
    uint32_t half = count / 2;
    ir_if(g->b, ir_binary_imm(g->b, IR_ULT, number, arms[half]));
    lower_numbered(g, s, number, arms, half);
    ir_end(g->b, NULL);
    lower_numbered(g, s, number, arms + half, count - half);
}

static void lower_arms(IrGen *g, Switch *s)
{
    Builder *b = g->b;
    VEC(uint32_t) outside = {0}; /* the first tree */
    for (uint32_t i = 0; i < s->num_arms; i++)
        if (s->arms[i].joins_another || s->arms[i].num_leaves != 1)
            VEC_PUSH(g->c->arena, outside, i);
    if (outside.len > MAX_NESTED_BLOCKS) {
        s->arm_var = b->fn->num_vars++;
        ir_set(b, s->arm_var, ir_undef(b, IR_I32));
        s->numbering = ir_block(b);
    }
    for (uint32_t i = outside.len; i--;)
        s->arms[outside.data[i]].block = s->numbering ?: ir_block(b);
    lower_tree(g, s, s->ranges, s->num_ranges, 0, low_mask(s->type->size * 8));
    if (s->numbering) {
        ir_end(b, NULL);
        lower_numbered(g, s, ir_leaf(b, IR_GET, IR_I32, s->arm_var), outside.data, outside.len);
        return;
    }
    VEC_EACH (arm, outside) {
        ir_end(b, NULL);
        lower_with_jumps(g, s->jumps, s->arms[*arm].first, s->arms[*arm].end);
    }
}

static void lower_switch(IrGen *g, const Stmt *stmt)
{
    Builder *b = g->b;
    const SwitchCases *cases = stmt->cases;
    Switch s = {stmt->expr->type,
                irgen_scalar(g, stmt->expr),
                .num_arms = cases->num_labels,
                .ranges = cases->ranges,
                .num_ranges = cases->num_ranges,
                .default_target = cases->default_index};
    s.block = ir_block(b);
    s.jumps = (JumpTargets){s.block, g->jumps ? g->jumps->continue_label : NO_VALUE};
    if (g->function->has_goto) {
        uint32_t outer = g->case_labels;
        g->case_labels = s.first_label = b->fn->num_labels;
        b->fn->num_labels += cases->num_labels;
        lower_tree(g, &s, s.ranges, s.num_ranges, 0, low_mask(s.type->size * 8));
        lower_with_jumps(g, s.jumps, stmt->body, NULL);
        g->case_labels = outer;
    } else {
        find_arms(g, stmt, &s);
        lower_arms(g, &s);
    }
    ir_end(b, NULL);
}

/* Without a value, a function that has a result gives an undefined one. */
void irgen_return(IrGen *g, const Expr *result)
{
    Builder *b = g->b;
    Value values[MAX_LANES];
    if (result)
        irgen_expr(g, result, values);
    for (uint32_t i = 0; !result && i < b->fn->num_results; i++)
        values[i] = ir_undef(b, b->fn->result_types[i]);
    const Type *type = result ? result->type : NULL;
    if (type && type->kind == TYPE_RECORD)
        irgen_copy(g, g->result_address, values[0], type->size,
                   MIN(type->align, type->plain->align), 0);
    ir_return(b, values, b->fn->num_results);
}

static void lower_statement(IrGen *g, const Stmt *stmt)
{
    Builder *b = g->b;
    irgen_locate(g, stmt->loc);
    switch ((StmtKind)stmt->kind) {
    case STMT_EXPR: lower_effects(g, stmt->expr); break;
    case STMT_DECLARE: irgen_declare(g, stmt->variable); break;
    case STMT_IF: lower_if(g, stmt); break;
    case STMT_LOOP:
    case STMT_DO: lower_loop(g, stmt); break;
    case STMT_SWITCH: lower_switch(g, stmt); break;
    case STMT_CASE: ir_label(b, g->case_labels + stmt->index); break;
    case STMT_LABEL:
        if (g->function->has_goto)
            ir_label(b, stmt->index);
        break;
    case STMT_GOTO: ir_goto(b, stmt->index); break;
    case STMT_BREAK: ir_exit(b, g->jumps->break_label, NULL, 0); break;
    case STMT_CONTINUE: ir_exit(b, g->jumps->continue_label, NULL, 0); break;
    case STMT_RETURN: irgen_return(g, stmt->expr); break;
    }
}

static void lower_range(IrGen *g, const Stmt *first, const Stmt *end)
{
    for (const Stmt *stmt = first; stmt != end && (g->b->is_reachable || g->function->has_goto);
         stmt = stmt->next)
        lower_statement(g, stmt);
}

void irgen_statements(IrGen *g, const Stmt *list)
{
    lower_range(g, list, NULL);
}
