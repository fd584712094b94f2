/* Chooses the number of lanes, and gives the work-items' ids in terms of their chunk and lane. */
#include "ir/pressure.h"
#include "ir/uniformity.h"
#include "lower/lanes/lanes.h"
#include "opt/passes.h"
#include "target/x86/compiler.h"

enum { MIN_VECTOR_LANES = 8, MIN_FLATTENED_ITEMS = 4, MAX_DOUBLED_INSTS = 10000 };

typedef struct Wrapper {
    const Compiler *c;
    Value exit; /* the block that a RETURN leaves */
} Wrapper;

static uint32_t num_items(const Compiler *c)
{
    return (uint32_t)c->shape.size[0] * c->shape.size[1] * c->shape.size[2];
}

/* Lanes leave such a loop one by one, and it lasts as long as the slowest. With no memory or
 * division to wait for, a second vector is enough to keep the processor busy. */
static bool has_uneven_arithmetic_loop(const IrFunc *fn, const bool *varying)
{
    Value last_access = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        const IrInst *inst = &fn->insts[v];
        last_access = ir_has(inst, OP_READS | OP_WRITES | OP_COSTLY) ? v : last_access;
        if (inst->op == IR_END && fn->insts[inst->imm].op == IR_LOOP && last_access < inst->imm &&
            (varying[v] || varying[inst->imm]))
            return true;
    }
    return false;
}

/* More vectors in flight hide latency, which is worth some spilling. */
static unsigned wanted_lanes(Compiler *c)
{
    Arena *scratch = &c->job->scratch;
    ArenaMark mark = arena_mark(scratch);
    unsigned *pressures = NEW_ARRAY(scratch, unsigned, c->module->funcs.len), size = 0;
    const bool *varying = NULL; /* last of the kernel */
    EACH_FUNC (func, c) {
        const IrFunc *fn = c->module->funcs.data[*func];
        varying = ir_find_varying(scratch, fn);
        c->pressure = pressures[*func] = ir_estimate_pressure(scratch, fn, varying, pressures);
        size += fn->num_insts;
    }
    unsigned registers = num_vector_regs(&c->host);
    unsigned parts = c->pressure > 2 * registers || size > MAX_DOUBLED_INSTS ? 1
                     : 2 * c->pressure > registers || ir_has_op(c->fn, IR_BARRIER) ||
                             has_uneven_arithmetic_loop(c->fn, varying)
                         ? 2
                         : 4;
    arena_release(scratch, mark);
    return lanes_suggest_count(scratch, c->fn, parts * (c->host.has_avx512 ? 16 : 8),
                               c->shape.has_lone_items);
}

static void choose_lanes(Compiler *c)
{
    if (c->sub_group_size > 1) {
        c->lanes = c->wanted_lanes = c->sub_group_size;
        c->is_flattened = c->shape.size[0] % c->lanes && num_items(c) > c->shape.size[0];
        return;
    }
    unsigned forced = c->job->debug.simd, most = c->host.has_avx512 ? MAX_LANES : MAX_LANES / 2;
    unsigned lanes = c->wanted_lanes = is_pow2(forced) ? MIN(forced, most) : wanted_lanes(c);
    const uint16_t *size = c->shape.size;
    uint32_t width = size[0] ? size[0] : c->shape.widest, total = num_items(c);
    c->is_flattened = size[0] && width < MIN_VECTOR_LANES && total > width;
    if (c->is_flattened)
        width = total;
    while (!forced && lanes > MIN_VECTOR_LANES &&
           (width <= lanes / 2 || (size[0] && width % lanes && width % MIN_VECTOR_LANES == 0)))
        lanes /= 2;
    c->lanes = lanes < MIN_VECTOR_LANES || (!forced && width < MIN_FLATTENED_ITEMS) ? 1 : lanes;
}

static uint32_t chunks_per_row(const Compiler *c)
{
    const uint16_t *size = c->shape.size;
    return ((c->is_flattened ? num_items(c) : size[0]) + c->lanes - 1) / c->lanes;
}

/* The work-item's place in its row, or in its whole group if that is flattened. */
static Value column(const Compiler *c, Builder *b)
{
    Value chunk = ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_CHUNK);
    if (c->num_chunks > chunks_per_row(c))
        chunk = ir_binary_imm(b, IR_UREM, chunk, chunks_per_row(c));
    Value first =
        c->num_chunks == 1 ? ir_const(b, IR_I32, 0) : ir_binary_imm(b, IR_IMUL, chunk, c->lanes);
    return c->lanes == 1 ? first
                         : ir_binary(b, IR_IADD, first, ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_LANE));
}

static Value local_id(const Compiler *c, Builder *b, unsigned dimension)
{
    const uint16_t *size = c->shape.size;
    if (size[dimension] == 1 || (dimension && !size[0]))
        return ir_const(b, IR_I32, 0);
    if (!dimension)
        return c->is_flattened ? ir_binary_imm(b, IR_UREM, column(c, b), size[0]) : column(c, b);
    Value row = c->is_flattened
                    ? ir_binary_imm(b, IR_UDIV, column(c, b), size[0])
                    : ir_binary_imm(b, IR_UDIV, ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_CHUNK),
                                    chunks_per_row(c));
    return dimension == 1 && size[2] == 1
               ? row
               : ir_binary_imm(b, dimension == 1 ? IR_UREM : IR_UDIV, row, size[1]);
}

/* The workspace has the global ids of the first work-item. */
static Value id_in_chunk(Rewriter *r, Value old)
{
    const Compiler *c = ((const Wrapper *)r->context)->c;
    const IrInst *inst = &r->old->insts[old];
    Builder *b = r->b;
    if (inst->op != IR_SYSVAL)
        return NO_VALUE;
    if (inst->imm == SYSVAL_LANE && c->sub_group_size == 1)
        return ir_const(b, IR_I32, 0);
    if (inst->imm >= SYSVAL_LOCAL_ID && inst->imm < SYSVAL_LOCAL_SIZE)
        return local_id(c, b, inst->imm % 3);
    if (inst->imm >= SYSVAL_GLOBAL_SIZE)
        return NO_VALUE;
    Value first = ir_leaf(b, IR_SYSVAL, inst->type, inst->imm);
    return ir_binary(b, IR_IADD, first, ir_resize(b, inst->type, local_id(c, b, inst->imm), false));
}

static bool leave_body(Rewriter *r, Value old)
{
    const IrInst *inst = &r->old->insts[old];
    if (inst->op != IR_RETURN)
        return false;
    ir_exit(r->b, ((const Wrapper *)r->context)->exit, rewrite_args(r, old), inst->num_args);
    return true;
}

/* The first instruction after whatever at the top level holds the last barrier. */
static Value after_barriers(const IrFunc *fn)
{
    Value after = 1, top_end = 0;
    for (Value v = 1; v < fn->num_insts; v++) {
        if (v > top_end)
            top_end = ir_has(&fn->insts[v], OP_OPENS) ? ir_end_of(fn, v) : v;
        if (fn->insts[v].op == IR_BARRIER)
            after = top_end + 1;
    }
    while (fn->insts[after].op == IR_PHI)
        after++;
    return after;
}

/* Whether a lane has a work-item. */
static Value is_occupied(const Compiler *c, Builder *b)
{
    const uint16_t *size = c->shape.size;
    uint32_t width = c->is_flattened ? num_items(c) : size[0] ? size[0] : c->shape.divisor;
    if (width % c->lanes == 0)
        return ir_const(b, IR_I1, 1);
    return ir_binary(b, IR_SLT, column(c, b),
                     size[0] ? ir_const(b, IR_I32, width)
                             : ir_leaf(b, IR_SYSVAL, IR_I32, SYSVAL_RUN_LENGTH));
}

/* Also leaves one RETURN. Those after the last barrier leave a block of their own, so that no lane
 * seems to jump past a barrier. */
static void assign_lanes(const Compiler *c, IrFunc *fn)
{
    Rewrite w;
    Wrapper wrapper = {c};
    rewrite_start(&w, c->module, fn, &c->env);
    w.r.hook = leave_body;
    w.r.float_hook = id_in_chunk;
    w.r.context = &wrapper;
    Value *results = NEW_UNINIT(&c->job->scratch, Value, fn->num_results);
    Value tail = after_barriers(&w.old);
    if (fn->kernel)
        wrapper.exit = ir_if(&w.b, is_occupied(c, &w.b));
    rewrite_range(&w.r, 1, tail);
    wrapper.exit = ir_block(&w.b);
    rewrite_range(&w.r, tail, w.old.num_insts);
    ir_end(&w.b, results);
    if (fn->kernel)
        ir_end(&w.b, NULL);
    ir_return(&w.b, results, fn->num_results);
    rewrite_finish(&w);
    opt_clean_up(c->module, fn, "chunks");
}

void x86_form_chunks(Compiler *c)
{
    choose_lanes(c);
    c->num_chunks =
        chunks_per_row(c) * (c->is_flattened ? 1 : (uint32_t)c->shape.size[1] * c->shape.size[2]);
    EACH_FUNC (func, c)
        assign_lanes(c, c->module->funcs.data[*func]);
}
