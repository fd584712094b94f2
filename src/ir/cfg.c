/* Loops are Havlak's ("Nesting of reducible and irreducible loops", 1997): a header and those of
 * its descendants in a depth-first search that lead back to it. */
#include "ir/cfg.h"

enum { MAX_LOOP_DEPTH = 1024 };

static bool ends_block(const IrInst *inst)
{
    return ir_has(inst, OP_TERMINATES) || inst->op == IR_IF || inst->op == IR_LOOP ||
           inst->op == IR_ELSE || inst->op == IR_END || inst->op == IR_LABEL;
}

static Cfg split_blocks(Arena *arena, const IrFunc *fn)
{
    VEC(BasicBlock) blocks = {0};
    uint32_t *block_after = NEW_UNINIT(arena, uint32_t, fn->num_insts);
    uint32_t *labelled = NEW_ARRAY(arena, uint32_t, fn->num_labels);
    for (Value v = 1, first = 1; v < fn->num_insts; v++) {
        if (!ends_block(&fn->insts[v]))
            continue;
        VEC_PUSH(arena, blocks, (BasicBlock){first, v, .loop = NO_BLOCK});
        first = v + 1;
        block_after[v] = blocks.len;
        if (fn->insts[v].op == IR_LABEL)
            labelled[fn->insts[v].imm] = blocks.len;
    }
    VEC_EACH (block, blocks) {
        const IrInst *last = &fn->insts[block->last];
        uint32_t *to = block->successors;
        block->num_successors = 1;
        switch (last->op) {
        case IR_RETURN:
        case IR_UNREACHABLE: block->num_successors = 0; break;
        case IR_GOTO: to[0] = labelled[last->imm]; break;
        case IR_EXIT:
        case IR_CONTINUE: to[0] = block_after[ir_jump_target(fn, last)]; break;
        case IR_ELSE: to[0] = block_after[last->imm]; break;
        case IR_IF: to[block->num_successors++] = block_after[last->imm]; /* fall through */
        default: to[0] = block_after[block->last];
        }
    }
    return (Cfg){blocks.data, blocks.len};
}

/* Moves each block to its position, dropping those that have none. */
static void reorder(Arena *arena, Cfg *cfg, const uint32_t *position, uint32_t count)
{
    BasicBlock *moved = NEW_UNINIT(arena, BasicBlock, count);
    for (uint32_t i = 0; i < cfg->num_blocks; i++) {
        if (position[i] == NO_BLOCK)
            continue;
        BasicBlock *block = &moved[position[i]];
        *block = cfg->blocks[i];
        block->num_predecessors = 0;
        block->loop = block->loop == NO_BLOCK ? NO_BLOCK : position[block->loop];
        for (uint32_t s = 0; s < block->num_successors; s++)
            block->successors[s] = position[block->successors[s]];
    }
    *cfg = (Cfg){moved, count};
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t s = 0; s < moved[i].num_successors; s++)
            moved[moved[i].successors[s]].num_predecessors++;
    for (uint32_t i = 0; i < count; i++) {
        moved[i].predecessors = NEW_UNINIT(arena, uint32_t, moved[i].num_predecessors);
        moved[i].num_predecessors = 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t s = 0; s < moved[i].num_successors; s++) {
            BasicBlock *successor = &moved[moved[i].successors[s]];
            successor->predecessors[successor->num_predecessors++] = i;
        }
    }
}

static void sort_in_reverse_postorder(Arena *arena, Cfg *cfg)
{
    uint32_t *position = NEW_UNINIT(arena, uint32_t, cfg->num_blocks);
    uint32_t *stack = NEW_ARRAY(arena, uint32_t, cfg->num_blocks), depth = 1, count = 0;
    uint8_t *visits = NEW_ARRAY(arena, uint8_t, cfg->num_blocks);
    while (depth) {
        uint32_t top = stack[depth - 1];
        const BasicBlock *block = &cfg->blocks[top];
        if (++visits[top] > block->num_successors) {
            position[top] = count++;
            depth--;
        } else if (!visits[block->successors[block->num_successors - visits[top]]]) {
            stack[depth++] = block->successors[block->num_successors - visits[top]];
        }
    }
    for (uint32_t i = 0; i < cfg->num_blocks; i++)
        position[i] = visits[i] ? count - 1 - position[i] : NO_BLOCK;
    reorder(arena, cfg, position, count);
}

static void find_loops(Job *job, const IrFunc *fn, Cfg *cfg)
{
    uint32_t *stack = NEW_UNINIT(&job->scratch, uint32_t, cfg->num_blocks);
    uint32_t *seen_from = NEW_ARRAY(&job->scratch, uint32_t, cfg->num_blocks);
    uint32_t *nesting = NEW_ARRAY(&job->scratch, uint32_t, cfg->num_blocks);
    for (uint32_t h = cfg->num_blocks; --h;) {
        BasicBlock *header = &cfg->blocks[h];
        if (header->predecessors[header->num_predecessors - 1] < h)
            continue;
        uint32_t depth = 0;
        for (stack[depth++] = seen_from[h] = h; depth; header->loop_size++) {
            uint32_t member = stack[--depth];
            BasicBlock *block = &cfg->blocks[member];
            if (++nesting[member] > MAX_LOOP_DEPTH)
                diag_fatal(job, fn->line, "loops in '%s' are nested more than %d deep", fn->name,
                           MAX_LOOP_DEPTH);
            if (member != h && block->loop == NO_BLOCK)
                block->loop = h;
            for (uint32_t i = 0; i < block->num_predecessors; i++) {
                uint32_t from = block->predecessors[i];
                header->is_irreducible |= from < h && member != h;
                if (from > h && seen_from[from] != h) {
                    seen_from[from] = h;
                    stack[depth++] = from;
                }
            }
        }
    }
}

static void gather_loops(Arena *arena, Cfg *cfg)
{
    uint32_t *position = NEW_UNINIT(arena, uint32_t, cfg->num_blocks);
    uint32_t *next_inside = NEW_UNINIT(arena, uint32_t, cfg->num_blocks), next_outside = 0;
    for (uint32_t i = 0; i < cfg->num_blocks; i++) {
        const BasicBlock *block = &cfg->blocks[i];
        uint32_t *next = block->loop == NO_BLOCK ? &next_outside : &next_inside[block->loop];
        position[i] = *next;
        next_inside[i] = *next + 1;
        *next += MAX(block->loop_size, 1);
    }
    reorder(arena, cfg, position, cfg->num_blocks);
}

Cfg cfg_build(Job *job, const IrFunc *fn)
{
    Cfg cfg = split_blocks(&job->scratch, fn);
    sort_in_reverse_postorder(&job->scratch, &cfg);
    find_loops(job, fn, &cfg);
    gather_loops(&job->scratch, &cfg);
    return cfg;
}
