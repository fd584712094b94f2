#include "sim/gen/scoreboard.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "sim/gen/thread.h"

enum { MAX_CACHE_ENTRIES = 1 << 14 };

/* An instruction is finished once this many more have entered its pipe (IGC's SWSB_G4IR.h). */
static const uint8_t pipe_depths[NUM_ORDERED_PIPES] = {10, 10, 14, MAX_PIPE_DEPTH};

/* A hash table of runs, which starts again when it is half full. */
struct ScoreboardCache {
    uint32_t size, count;
    Scoreboard *results;
    struct {
        uint64_t key;
        const Scoreboard *result;
    } slots[];
};

static void clear_cache(ScoreboardCache *cache)
{
    cache->count = 0;
    memset(cache->slots, 0, cache->size * sizeof *cache->slots);
}

void scoreboard_return_cache(ScoreboardShelf *shelf, ScoreboardCache *cache)
{
    for (size_t i = 0; i < COUNT_OF(shelf->caches) && cache; i++)
        cache = atomic_exchange(&shelf->caches[i], cache);
    free(cache);
}

void scoreboard_clear_shelf(ScoreboardShelf *shelf)
{
    for (size_t i = 0; i < COUNT_OF(shelf->caches); i++)
        free(atomic_exchange(&shelf->caches[i], NULL));
}

ScoreboardCache *scoreboard_take_cache(ScoreboardShelf *shelf, const Code *code)
{
    for (size_t i = 0; i < COUNT_OF(shelf->caches); i++) {
        ScoreboardCache *kept = atomic_exchange(&shelf->caches[i], NULL);
        if (kept)
            return kept;
    }
    uint32_t size =
        (uint32_t)MIN(UINT64_C(128) << log2_u64(code->num_branches + 1), MAX_CACHE_ENTRIES);
    ScoreboardCache *cache =
        malloc(sizeof *cache + size * sizeof *cache->slots + size / 2 * sizeof(Scoreboard));
    if (cache) {
        *cache = (ScoreboardCache){size, .results = (Scoreboard *)(cache->slots + size)};
        clear_cache(cache);
    }
    return cache;
}

static uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint32_t indirect_key(const Code *code, const Inst *inst, bool is_source)
{
    return 2 * (uint32_t)(inst - code->insts.data + 1) + is_source;
}

/* The operands are the destination, then the sources. */
static Footprint footprint_now(const Thread *t, const Inst *inst, unsigned operand)
{
    const Code *code = t->group->code;
    if (!(operand ? inst->gen.src[operand - 1] : inst->gen.dst).indirect)
        return code->usages[inst - code->insts.data].operands[operand];
    uint32_t key = indirect_key(code, inst, operand);
    const IndirectUse *use = &t->scoreboard.indirect[key % NUM_INDIRECT_USES];
    return use->operand == key ? (Footprint){use->start, use->end, 1, 1} : (Footprint){0};
}

static void check_architecture_registers(Thread *t, const Inst *inst, const Usage *uses,
                                         const Inst *earlier)
{
    const Code *code = t->group->code;
    const Usage *before = &code->usages[earlier - code->insts.data];
    /* Nothing follows a branch until that has read its flag. */
    if (before->pipe == PIPE_UNORDERED || uses->pipe == PIPE_NONE || gen_may_jump(&earlier->gen))
        return;
    if (gen_sets_mode(&inst->gen) || gen_sets_mode(&earlier->gen))
        thread_fault(
            t, inst, WHOLE_THREAD,
            "has no SWSB wait for the instruction at offset 0x%x, and one of them writes cr0",
            earlier->address);
    unsigned pending =
        before->arf.reads | (before->arf.writes & t->scoreboard.unread[before->pipe]);
    /* Only IGC's practice stands behind this rule, and binaries of Cruller 0.1.0 break it. */
    if (before->pipe != uses->pipe && uses->arf.writes & pending)
        (code->is_pedantic ? thread_fault : thread_warn)(
            t, inst, WHOLE_THREAD,
            "writes a flag or an accumulator with no SWSB wait for the instruction at "
            "offset 0x%x, which uses it in another pipe",
            earlier->address);
}

static void check_pair(Thread *t, const Inst *inst, const Usage *uses, uint32_t earlier_number,
                       bool is_same_pipe, bool is_reading)
{
    const Code *code = t->group->code;
    const Inst *earlier = &code->insts.data[earlier_number - 1];
    for (unsigned i = 0; i < 4; i++) {
        Footprint own = footprint_now(t, inst, i);
        /* Within a pipe, writes keep their order with everything before them. */
        unsigned conflicts = i ? 1 : is_same_pipe ? 0 : is_reading ? 4 : 1;
        for (unsigned j = 0; j < conflicts; j++) {
            Footprint other = footprint_now(t, earlier, j);
            if (footprints_overlap(own, other))
                thread_fault(
                    t, inst, WHOLE_THREAD,
                    "%s r%u with no SWSB wait for the instruction at offset 0x%x, which %s it",
                    i ? "reads" : "writes", MAX(own.start, other.start) / code->caps->reg_bytes,
                    earlier->address, j ? "reads" : "writes");
        }
    }
    check_architecture_registers(t, inst, uses, earlier);
}

static void apply_waits(Scoreboard *board, Waits waits, unsigned distance)
{
    EACH_LANE (pipe, waits.pipes)
        for (unsigned i = distance - 1; i < MAX_PIPE_DEPTH; i++)
            board->in_pipes[pipe][i] = 0;
    EACH_LANE (token, waits.finishes & board->held)
        board->holders[token] = 0;
    board->held &= ~waits.finishes;
    uint32_t done = waits.reads;
    EACH_LANE (token, waits.reads & board->reading)
        done |= board->ahead[token];
    EACH_LANE (token, board->reading)
        board->ahead[token] &= done >> token & 1 ? 0 : ~done;
    board->reading &= ~done;
}

/* A unit reads its instructions' sources in order. That is relied on only between instructions
 * with the same lanes, since one with no lanes is dropped (IGC's WARDepRequired). */
static bool reads_in_order(const Inst *a, const Inst *b)
{
    const GenInst *x = &a->gen, *y = &b->gen;
    if (x->op != y->op || (x->op != GEN_MATH && (x->send.sfid != y->send.sfid ||
                                                 (a->message.surface == GEN_SURFACE_LOCAL) !=
                                                     (b->message.surface == GEN_SURFACE_LOCAL))))
        return false;
    return x->no_mask == y->no_mask && x->channel == y->channel && x->predicate == y->predicate &&
           (!x->predicate || (x->flag == y->flag && x->invert_predicate == y->invert_predicate));
}

static void issue(Thread *t, const Inst *inst)
{
    const Code *code = t->group->code;
    const GenInst *gen = &inst->gen;
    Scoreboard *board = &t->scoreboard;
    const Usage *uses = &code->usages[inst - code->insts.data];
    apply_waits(board, uses->waits, gen->swsb.distance);

    for (Pipe pipe = 0; pipe < NUM_ORDERED_PIPES; pipe++)
        board->unread[pipe] &= (uint16_t)~uses->arf.reads;

    Pipe own = uses->pipe;
    for (Pipe pipe = 0; pipe < NUM_ORDERED_PIPES; pipe++)
        for (unsigned i = 0; i < pipe_depths[pipe] && board->in_pipes[pipe][i]; i++)
            check_pair(t, inst, uses, board->in_pipes[pipe][i], pipe == own, true);
    uint32_t ahead = 0;
    EACH_LANE (token, own == PIPE_UNORDERED ? board->reading : 0)
        ahead |= (uint32_t)reads_in_order(&code->insts.data[board->holders[token] - 1], inst)
                 << token;
    EACH_LANE (token, board->held)
        check_pair(t, inst, uses, board->holders[token], false,
                   (board->reading & ~ahead) >> token & 1);

    uint32_t number = (uint32_t)(inst - code->insts.data) + 1, token = gen->swsb.token % NUM_TOKENS;
    if (own < NUM_ORDERED_PIPES) {
        memmove(board->in_pipes[own] + 1, board->in_pipes[own],
                (pipe_depths[own] - 1) * sizeof number);
        board->in_pipes[own][0] = number;
        board->unread[own] |= uses->arf.writes;
    } else if (own == PIPE_UNORDERED && gen->swsb.use == GEN_TOKEN_SET) {
        board->holders[token] = number;
        board->ahead[token] = ahead;
        board->held |= 1u << token;
        board->reading |= 1u << token;
    } else if (own == PIPE_UNORDERED && !(gen_has_trait(gen, GEN_TRAIT_SEND) && gen->send.eot)) {
        thread_fault(t, inst, WHOLE_THREAD,
                     "starts an out-of-order instruction with no SWSB token");
    }
}

void scoreboard_check(Thread *t, const Inst *first, const Inst *last, bool jumps)
{
    ScoreboardCache *cache = t->group->scoreboard_cache;
    Scoreboard *board = &t->scoreboard;
    uint64_t key = mix(board->hash, (uint64_t)first->address * 2 + jumps + 1);
    if (cache->count == cache->size / 2)
        clear_cache(cache);
    size_t slot = key & (cache->size - 1);
    for (; cache->slots[slot].result; slot = (slot + 1) & (cache->size - 1)) {
        if (LIKELY(cache->slots[slot].key == key)) {
            *board = *cache->slots[slot].result;
            return;
        }
    }
    for (const Inst *inst = first; inst <= last; inst++)
        issue(t, inst);
    /* A taken branch lasts longer than any pipe is deep. */
    if (jumps) {
        memset(board->in_pipes, 0, sizeof board->in_pipes);
        memset(board->indirect, 0, sizeof board->indirect);
        memset(board->unread, 0, sizeof board->unread);
    }
    board->hash = 0;
    for (size_t offset = 0; offset < offsetof(Scoreboard, hash); offset += 4)
        board->hash = mix(board->hash, load32((const uint8_t *)board + offset));
    cache->slots[slot].key = key;
    cache->slots[slot].result = memcpy(&cache->results[cache->count++], board, sizeof *board);
}

/* The run is cut here, so that the bytes are part of the state that the rest of it starts from. */
void scoreboard_note_indirect(Thread *t, const Inst *inst, bool is_source, unsigned start,
                              unsigned end)
{
    if (inst > t->run_start)
        thread_retire(t, inst - 1, false);
    t->run_start = inst;
    Scoreboard *board = &t->scoreboard;
    uint32_t key = indirect_key(t->group->code, inst, is_source);
    board->indirect[key % NUM_INDIRECT_USES] = (IndirectUse){key, (uint16_t)start, (uint16_t)end};
    board->hash = mix(board->hash, (uint64_t)key << 32 | start << 16 | end);
}
