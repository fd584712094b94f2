/* Small trees of additions, or of logic, as one add3, mad or bfn. What the tree's inner values have
 * already emitted is left without a reader, and goes with the other dead code. */
#include "target/gen/select.h"

enum { NUM_SOURCES = 3, MAX_DEPTH = 2, NO_TABLE = -1 };

typedef struct Tree {
    Arg sources[NUM_SOURCES];
    unsigned num_inner;
} Tree;

static bool is_logic(IrOp op)
{
    return op == IR_AND || op == IR_OR || op == IR_XOR;
}

static uint32_t current_scope(const Selector *s)
{
    return mach_current_scope(&s->f->mach).opener;
}

static bool can_absorb(const Selector *s, Value v)
{
    return s->values[v].absorbed_in == current_scope(s) && s->uses[v].count == 1;
}

/* A whole dword of each lane, a scalar, or an immediate that a word of this signedness holds. */
static bool read_source(Selector *s, Value v, bool is_signed, Arg *arg)
{
    *arg = gen_view(s, v);
    if (arg->file == ARG_IMMEDIATE) {
        uint64_t bits = arg->imm;
        *arg = imm_arg(is_signed ? GEN_W : GEN_UW, bits & UINT16_MAX);
        return is_signed ? sign_extend(bits, 16) == sign_extend(bits, 32) : bits <= UINT16_MAX;
    }
    bool fits = arg->file == ARG_VIRTUAL && gen_type_bytes(arg->type) == 4 &&
                !gen_type_is_float(arg->type) && !arg->abs &&
                (!arg->stride || (arg->stride == 4 && !arg->offset));
    *arg = retype(*arg, is_signed ? GEN_D : GEN_UD);
    return fits;
}

/* Returns the slot, or NUM_SOURCES. An immediate can only be last. */
static unsigned place_source(Tree *tree, Arg arg, bool may_share)
{
    for (unsigned i = arg.file == ARG_IMMEDIATE ? NUM_SOURCES - 1 : 0; i < NUM_SOURCES; i++) {
        Arg *slot = &tree->sources[i];
        if (!slot->file || (may_share && slot->file == arg.file && slot->imm == arg.imm &&
                            slot->stride == arg.stride)) {
            *slot = arg;
            return i;
        }
    }
    return NUM_SOURCES;
}

static int operand_table(Selector *s, Tree *tree, Value v, unsigned depth);

/* The truth table of the logic operation v, in terms of the tree's sources. */
static int truth_table(Selector *s, Tree *tree, Value v, unsigned depth)
{
    const IrInst *inst = inst_of(s, v);
    int x = operand_table(s, tree, inst->args[0], depth);
    int y = x == NO_TABLE ? NO_TABLE : operand_table(s, tree, inst->args[1], depth);
    return y == NO_TABLE        ? NO_TABLE
           : inst->op == IR_AND ? x & y
           : inst->op == IR_OR  ? x | y
                                : x ^ y;
}

static int operand_table(Selector *s, Tree *tree, Value v, unsigned depth)
{
    static const int source_tables[NUM_SOURCES] = {0xaa, 0xcc, 0xf0};
    if (depth && is_logic(inst_of(s, v)->op) && can_absorb(s, v)) {
        Tree larger = *tree;
        int table = truth_table(s, &larger, v, depth - 1);
        if (table != NO_TABLE) {
            *tree = larger;
            tree->num_inner++;
            return table;
        }
    }
    Arg arg;
    if (!read_source(s, v, false, &arg) || arg.negate)
        return NO_TABLE;
    int inversion = arg.invert ? UINT8_MAX : 0;
    arg.invert = false;
    unsigned slot = place_source(tree, arg, true);
    return slot < NUM_SOURCES ? source_tables[slot] ^ inversion : NO_TABLE;
}

static void emit_tree(Selector *s, Value v, const Tree *tree, Op op, GenType type)
{
    for (unsigned i = 0; i < NUM_SOURCES; i++)
        op.src[i] = tree->sources[tree->sources[i].file ? i : 0];
    op.dst = gen_result(s, v, type);
    gen_emit(s, op);
}

static bool select_logic(Selector *s, Value v)
{
    for (unsigned depth = MAX_DEPTH; depth; depth--) {
        Tree tree = {0};
        int table = truth_table(s, &tree, v, depth);
        if (table != NO_TABLE && tree.num_inner) {
            emit_tree(s, v, &tree, (Op){.op = GEN_BFN, .function = (unsigned)table}, GEN_UD);
            return true;
        }
    }
    return false;
}

static bool add_term(Selector *s, Tree *tree, Value v)
{
    Arg arg;
    return read_source(s, v, true, &arg) && !arg.invert &&
           place_source(tree, arg, false) < NUM_SOURCES;
}

static bool select_sum(Selector *s, Value v)
{
    const Value *args = inst_of(s, v)->args;
    for (unsigned i = 0; i < 2; i++) {
        const IrInst *inner = inst_of(s, args[i]);
        Tree tree = {0};
        if (inner->op == IR_IADD && can_absorb(s, args[i]) && add_term(s, &tree, inner->args[0]) &&
            add_term(s, &tree, inner->args[1]) && add_term(s, &tree, args[!i])) {
            emit_tree(s, v, &tree, (Op){.op = GEN_ADD3}, GEN_D);
            return true;
        }
        tree = (Tree){0};
        if (inner->op == IR_IMUL && ir_has_one_near_use(s->fn, s->uses, args[i]) &&
            inst_of(s, inner->args[1])->op == IR_CONST && add_term(s, &tree, inner->args[1]) &&
            add_term(s, &tree, args[!i]) && add_term(s, &tree, inner->args[0])) {
            emit_tree(s, v, &tree, (Op){.op = GEN_MAD}, GEN_D);
            return true;
        }
    }
    return false;
}

bool gen_select_ternary(Selector *s, Value v)
{
    const IrInst *inst = inst_of(s, v);
    if (inst->type != IR_I32 || !gen_has_op(s->f->caps, GEN_BFN))
        return false;
    bool is_sum = inst->op == IR_IADD;
    bool is_done = is_sum ? select_sum(s, v)
                          : (can_absorb(s, inst->args[0]) || can_absorb(s, inst->args[1])) &&
                                select_logic(s, v);
    if (!is_done || !is_sum)
        s->values[v].absorbed_in = current_scope(s);
    return is_done;
}
