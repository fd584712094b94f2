#include "target/gen/scoreboard.h"

#include "isa/gen/messages.h"
#include "isa/gen/region.h"
#include "isa/gen/swsb.h"

enum {
    NUM_PIPES = GEN_PIPE_MATH - GEN_PIPE_FLOAT + 1,
    NUM_TOKENS = 16,
    MAX_DISTANCE = 7,
    ADDRESS_SLOT = MACH_MAX_REGS, /* a0 is tracked as one more register */
    NUM_SLOTS = ADDRESS_SLOT + 8,
    NUM_ARF_BITS = 16, /* of a GenArfUse */
};

/* An instruction has finished once this many more have entered its pipe. */
static const uint8_t pipe_depths[NUM_PIPES] = {11, 11, 15, 18};

typedef uint16_t TokenSet;

/* The messages that may still be using each register. */
typedef struct Messages {
    TokenSet writing[NUM_SLOTS], reading[NUM_SLOTS];
    TokenSet held;
} Messages;

typedef struct Label {
    Messages *incoming; /* from forward jumps, or NULL */
    uint32_t time;      /* once it is placed */
} Label;

struct Scoreboard {
    const GenCaps *caps;
    Arena *arena;

    /* The instructions of each pipe are numbered from 1. */
    uint32_t issued[NUM_PIPES], finished[NUM_PIPES];
    uint32_t written_by[NUM_SLOTS][NUM_PIPES], read_by[NUM_SLOTS][NUM_PIPES];
    uint32_t arf_read_by[NUM_ARF_BITS][NUM_PIPES], arf_written_by[NUM_ARF_BITS][NUM_PIPES];
    bool must_drain; /* something that is not tracked is in a pipe */

    Messages messages;
    uint32_t time, taken_at[NUM_TOKENS];
    /* What the next instruction must wait for besides its operands. */
    TokenSet due_results, due_sources;
    Label *labels;
    Label *destination; /* of the forward branch that comes next */

    /* The last instruction, while it could still take a wait. */
    GenInst *last, last_storage;
    uint32_t last_offset;
};

typedef struct Span {
    unsigned first, end;
} Span;

typedef struct Needs {
    uint32_t latest[NUM_PIPES]; /* the instruction to wait for in each */
    TokenSet results, sources;
} Needs;

Scoreboard *scoreboard_new(const GenFunc *f, bool is_entered_clean)
{
    Scoreboard *board = NEW(f->mach.arena, Scoreboard);
    board->caps = f->caps;
    board->arena = f->mach.arena;
    board->must_drain = !is_entered_clean;
    board->time = 1;
    board->labels = NEW_ARRAY(board->arena, Label, f->mach.num_labels);
    return board;
}

static Span span_of(const Scoreboard *board, const GenInst *inst, const GenOperand *operand)
{
    if (operand->file != GEN_GRF) {
        bool is_address = operand->file == GEN_ARF && operand->reg == GEN_ARF_ADDRESS;
        return (Span){ADDRESS_SLOT, ADDRESS_SLOT + is_address};
    }
    if (operand->indirect)
        return (Span){0, ADDRESS_SLOT + 1};
    unsigned regs = 1;
    if (gen_has_trait(inst, GEN_TRAIT_SEND)) {
        regs = operand == &inst->dst  ? gen_send_dst_regs(&inst->send)
               : operand == inst->src ? gen_send_src0_regs(&inst->send)
                                      : inst->send.src1_regs;
    } else if (!gen_has_trait(inst, GEN_TRAIT_BRANCH)) {
        unsigned end =
            (operand == &inst->dst ? gen_dst_end : gen_src_end)(operand, inst->exec_size);
        regs += (end - 1) >> log2_u64(board->caps->reg_bytes);
    }
    return (Span){operand->reg, operand->reg + regs};
}

/* The destination, then the sources. */
static void find_spans(const Scoreboard *board, const GenInst *inst, Span spans[4])
{
    spans[0] = span_of(board, inst, &inst->dst);
    for (unsigned i = 0; i < 3; i++)
        spans[1 + i] = span_of(board, inst, &inst->src[i]);
    if (gen_has_trait(inst, GEN_TRAIT_SEND) && inst->send.ex_desc_in_a0)
        spans[3] = (Span){ADDRESS_SLOT, ADDRESS_SLOT + 1};
}

static Needs find_needs(const Scoreboard *board, const Span spans[4], unsigned own_pipe)
{
    Needs needs = {.results = board->due_results, .sources = board->due_sources};
    for (unsigned slot = spans[0].first; slot < spans[0].end; slot++) {
        for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++)
            needs.latest[pipe] = MAX(
                needs.latest[pipe], MAX(board->written_by[slot][pipe], board->read_by[slot][pipe]));
        needs.results |= board->messages.writing[slot];
        needs.sources |= board->messages.reading[slot];
    }
    /* A write keeps its order with everything before it in its own pipe. */
    if (own_pipe < NUM_PIPES)
        needs.latest[own_pipe] = 0;
    for (unsigned i = 1; i < 4; i++) {
        for (unsigned slot = spans[i].first; slot < spans[i].end; slot++) {
            for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++)
                needs.latest[pipe] = MAX(needs.latest[pipe], board->written_by[slot][pipe]);
            needs.results |= board->messages.writing[slot];
        }
    }
    return needs;
}

/* Adds what a write of a flag or an accumulator waits for, and records the instruction's uses. No
 * message has any. */
static void follow_arf_use(Scoreboard *board, GenArfUse use, unsigned own_pipe, Needs *needs)
{
    uint32_t number = board->issued[own_pipe] + 1;
    for (unsigned bits = use.reads | use.writes; bits; bits &= bits - 1) {
        unsigned bit = (unsigned)__builtin_ctz(bits);
        uint32_t *readers = board->arf_read_by[bit], *writers = board->arf_written_by[bit];
        if (use.reads >> bit & 1) {
            memset(writers, 0, sizeof board->arf_written_by[bit]);
            readers[own_pipe] = number;
        }
        if (!(use.writes >> bit & 1))
            continue;
        for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++)
            if (pipe != own_pipe)
                needs->latest[pipe] = MAX(needs->latest[pipe], MAX(readers[pipe], writers[pipe]));
        writers[own_pipe] = number;
    }
}

static void release(Messages *messages, TokenSet results, TokenSet sources)
{
    if (!(results | sources))
        return;
    TokenSet still_writing = (TokenSet)~results, still_reading = (TokenSet) ~(results | sources);
    for (unsigned slot = 0; slot < NUM_SLOTS; slot++) {
        messages->writing[slot] &= still_writing;
        messages->reading[slot] &= still_reading;
    }
    messages->held &= still_writing;
}

/* The one distance that covers the needs in all the pipes. */
static GenSwsb distance_for(const Scoreboard *board, const Needs *needs)
{
    GenSwsb swsb = {0};
    for (unsigned pipe = 0; pipe < NUM_PIPES; pipe++) {
        uint32_t distance = board->issued[pipe] - needs->latest[pipe] + 1;
        if (needs->latest[pipe] <= board->finished[pipe] || distance > pipe_depths[pipe])
            continue;
        swsb.pipe = (uint8_t)(swsb.distance ? GEN_PIPE_ALL : GEN_PIPE_FLOAT + pipe);
        swsb.distance = (uint8_t)MIN(distance, swsb.distance ? swsb.distance : MAX_DISTANCE);
    }
    if (board->must_drain)
        swsb = (GenSwsb){.distance = 1, .pipe = GEN_PIPE_ALL};
    return swsb;
}

static void note_finished(Scoreboard *board, GenSwsb swsb)
{
    for (unsigned pipe = 0; swsb.distance && pipe < NUM_PIPES; pipe++)
        if ((swsb.pipe == GEN_PIPE_ALL || swsb.pipe == GEN_PIPE_FLOAT + pipe) &&
            board->issued[pipe] >= swsb.distance)
            board->finished[pipe] =
                MAX(board->finished[pipe], board->issued[pipe] - swsb.distance + 1);
}

/* Gives the instruction this annotation, or one that waits for as much, if any has an encoding. */
static bool try_annotation(const GenCaps *caps, GenInst *inst, GenSwsb swsb)
{
    GenSwsb old = inst->swsb;
    const uint8_t pipes[] = {
        swsb.pipe, gen_bare_distance_covers(caps, inst, swsb.pipe) ? GEN_PIPE_OWN : GEN_PIPE_ALL,
        GEN_PIPE_ALL};
    for (unsigned i = 0; i < COUNT_OF(pipes); i++) {
        inst->swsb = swsb;
        inst->swsb.pipe = pipes[i];
        if (gen_encode_swsb(caps->core, inst) >= 0)
            return true;
    }
    inst->swsb = old;
    return false;
}

/* Moves one of the tokens into the annotation of an in-order instruction, if it has room. */
static bool take_token_wait(const GenCaps *caps, GenInst *inst, Needs *needs)
{
    TokenSet *tokens = needs->results ? &needs->results : &needs->sources;
    if (!*tokens || inst->swsb.use)
        return false;
    GenSwsb swsb = inst->swsb;
    swsb.use = needs->results ? GEN_TOKEN_DST : GEN_TOKEN_SRC;
    swsb.token = (uint8_t)__builtin_ctz(*tokens);
    if (!try_annotation(caps, inst, swsb))
        return false;
    *tokens &= (TokenSet)(*tokens - 1);
    return true;
}

static GenInst sync_for(TokenSet tokens, GenTokenUse use)
{
    GenInst sync = {.op = GEN_SYNC, .exec_size = 1, .no_mask = true};
    if (is_pow2(tokens)) {
        sync.swsb = (GenSwsb){.use = (uint8_t)use, .token = (uint8_t)log2_u64(tokens)};
    } else if (tokens) {
        sync.function = use == GEN_TOKEN_DST ? GEN_SYNC_ALLWR : GEN_SYNC_ALLRD;
        sync.src[0] = gen_imm(GEN_UD, tokens);
    }
    return sync;
}

/* A free token if there is one, and otherwise the oldest. */
static uint8_t choose_token(const Scoreboard *board, TokenSet awaited)
{
    TokenSet busy = board->messages.held & ~awaited;
    uint8_t best = 0;
    for (uint8_t token = 1; token < NUM_TOKENS; token++) {
        int order = (busy >> token & 1) - (busy >> best & 1);
        if (order < 0 || (!order && board->taken_at[token] < board->taken_at[best]))
            best = token;
    }
    return best;
}

static void record(Scoreboard *board, const GenInst *inst, const Span spans[4], unsigned pipe)
{
    bool takes_token = inst->swsb.use == GEN_TOKEN_SET;
    TokenSet token = (TokenSet)(1 << inst->swsb.token);
    if (takes_token) {
        board->messages.held |= token;
        board->taken_at[inst->swsb.token] = ++board->time;
    } else if (pipe < NUM_PIPES) {
        board->issued[pipe]++;
    } else {
        return;
    }
    for (unsigned i = 0; i < 4; i++) {
        for (unsigned slot = spans[i].first; slot < spans[i].end; slot++) {
            if (takes_token)
                (i ? board->messages.reading : board->messages.writing)[slot] |= token;
            else
                (i ? board->read_by : board->written_by)[slot][pipe] = board->issued[pipe];
        }
    }
}

static void merge(Messages *into, const Messages *from)
{
    for (unsigned slot = 0; slot < NUM_SLOTS; slot++) {
        into->writing[slot] |= from->writing[slot];
        into->reading[slot] |= from->reading[slot];
    }
    into->held |= from->held;
}

static void finish_branch(Scoreboard *board)
{
    Label *label = board->destination;
    board->destination = NULL;
    if (!label || !board->messages.held)
        return;
    if (label->incoming)
        merge(label->incoming, &board->messages);
    else
        label->incoming = arena_copy(board->arena, &board->messages, sizeof board->messages);
}

/* What a branch or a change of mode needs beyond its operands. */
static void add_control_needs(const Scoreboard *board, const GenInst *inst, Needs *needs)
{
    if (inst->op == GEN_CALL || inst->op == GEN_RET)
        needs->results |= board->messages.held;
    memcpy(needs->latest, board->issued, sizeof needs->latest);
}

unsigned scoreboard_annotate(Scoreboard *board, GenInst *inst, uint8_t *code,
                             GenInst syncs[MAX_SYNCS])
{
    const GenCaps *caps = board->caps;
    bool is_unordered = gen_is_unordered(caps, inst),
         is_branch = gen_has_trait(inst, GEN_TRAIT_BRANCH);
    bool sets_mode = gen_sets_mode(inst);
    unsigned pipe =
        is_unordered || inst->op <= GEN_WAIT ? NUM_PIPES : gen_pipe_of(caps, inst) - GEN_PIPE_FLOAT;
    Span spans[4];
    find_spans(board, inst, spans);
    Needs needs = find_needs(board, spans, pipe);
    if (pipe < NUM_PIPES)
        follow_arf_use(board, gen_arf_use(caps, inst), pipe, &needs);
    if (is_branch || sets_mode)
        add_control_needs(board, inst, &needs);

    GenSwsb distance = distance_for(board, &needs);
    TokenSet reused = 0;
    if (is_unordered) {
        inst->swsb = (GenSwsb){.use = GEN_TOKEN_SET, .token = choose_token(board, needs.results)};
        reused = board->messages.held & (TokenSet)(1 << inst->swsb.token);
    }
    release(&board->messages, needs.results | reused, needs.sources);
    needs.results &= (TokenSet)~reused;
    needs.sources &= (TokenSet) ~(needs.results | reused);
    note_finished(board, distance);
    bool has_distance =
        !distance.distance || try_annotation(caps, inst,
                                             (GenSwsb){distance.distance, distance.pipe,
                                                       inst->swsb.use, inst->swsb.token});
    /* The encoding may have made it wait for more pipes. */
    if (inst->swsb.pipe == GEN_PIPE_ALL)
        note_finished(board, inst->swsb);
    take_token_wait(caps, inst, &needs);
    if (board->last && take_token_wait(caps, board->last, &needs))
        gen_patch_swsb(caps, board->last, code + board->last_offset);

    unsigned count = 0;
    if (needs.results)
        syncs[count++] = sync_for(needs.results, GEN_TOKEN_DST);
    if (needs.sources)
        syncs[count++] = sync_for(needs.sources, GEN_TOKEN_SRC);
    if (!has_distance) {
        syncs[count] = sync_for(0, GEN_TOKEN_NONE);
        try_annotation(caps, &syncs[count++], distance);
    }

    record(board, inst, spans, pipe);
    if (is_branch) {
        memcpy(board->finished, board->issued, sizeof board->finished);
        finish_branch(board);
    }
    board->due_results = board->due_sources = 0;
    board->must_drain = sets_mode || inst->op == GEN_CALL;
    board->last =
        inst->swsb.use || is_branch ? NULL : memcpy(&board->last_storage, inst, sizeof *inst);
    return count;
}

void scoreboard_placed(Scoreboard *board, uint32_t offset)
{
    board->last_offset = offset;
}

void scoreboard_will_jump(Scoreboard *board, uint32_t label)
{
    Label *target = &board->labels[label];
    if (!target->time) {
        board->destination = target;
        return;
    }
    /* The loop's start knows nothing of the messages sent since, so they must be done with their
     * registers. A store may go on: taking its token again waits for it. */
    TokenSet newer = 0;
    for (unsigned token = 0; token < NUM_TOKENS; token++)
        if (board->taken_at[token] > target->time)
            newer |= (TokenSet)(1 << token);
    for (unsigned slot = 0; slot < NUM_SLOTS; slot++) {
        board->due_results |= board->messages.writing[slot] & newer;
        board->due_sources |= board->messages.reading[slot] & newer;
    }
}

void scoreboard_label(Scoreboard *board, uint32_t label)
{
    Label *here = &board->labels[label];
    here->time = board->time;
    if (here->incoming)
        merge(&board->messages, here->incoming);
    board->last = NULL;
}
