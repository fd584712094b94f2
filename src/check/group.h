/* The state of a launch, and of the work-group that one thread is interpreting. A *lane* is a
 * work-item's linear local id. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "check/program.h"

enum { MAX_MASK_WORDS = 64, MAX_OPERANDS = 3, MAX_FAULTS = 128, NUM_LOCKS = 256 };

/* A number for each lane. One that all share is computed once. */
typedef struct Column {
    uint64_t *lanes;
    uint64_t common;
    enum { VARYING, COMMON, SPREAD /* common, and in `lanes` too */ } form;
} Column;

/* Where a value that was never written came from: an object, or else a declaration. */
typedef struct Origin {
    uint32_t object;
    SourceLine line;
} Origin;

typedef struct Register {
    Column bits, unset; /* the value, and which of its bits were never written */
    Origin origin;
    uint32_t owners; /* of a variable: how many lanes ran its declaration */
} Register;

typedef enum AccessKind {
    READS,
    WRITES,
    REWRITES, /* the value that is there already */
    READS_ATOMICALLY,
    WRITES_ATOMICALLY,
} AccessKind;

typedef struct Access {
    uint32_t item; /* counts the launch's work-items from 1, group by group; 0 for no access */
    SourceLine line;
    uint32_t time : 29, kind : 3;
} Access;

typedef enum FaultKind {
    FAULT_OUTSIDE,
    FAULT_NO_OBJECT,
    FAULT_MISALIGNED,
    FAULT_READ_ONLY,
    FAULT_WRITE_ONLY,
    FAULT_MAPPED,
    FAULT_PIXEL,
    FAULT_RACE,
    FAULT_BARRIER,
    FAULT_UNSET_BRANCH,
    FAULT_UNSET_ADDRESS,
    FAULT_UNSET_STORE,
} FaultKind;

typedef struct Fault {
    FaultKind kind;
    Access access, other; /* the other side of a race; a work-item that missed a barrier */
    uint32_t object;
    uint64_t offset, size;
    int32_t pixel[3];
    bool spans_barrier; /* of a race: one that is not for its memory */
    Origin origin;
    uint64_t count;
} Fault;

typedef struct Faults {
    Fault list[MAX_FAULTS];
    uint32_t len;
    uint64_t total; /* with the repeats */
} Faults;

typedef struct Cell Cell;
typedef struct Block Block;
typedef struct Group Group;

/* Memory whose accesses are recorded together, because its objects overlap. */
struct Region {
    const uint8_t *data;
    size_t size;
    _Atomic(Cell *) cells; /* one for each word and then one for each byte; NULL until used */
};

typedef struct Run {
    const CheckProgram *program;
    const Code *code;
    const Launch *launch;
    uint32_t group_size, sub_group_size;
    uint32_t num_lanes, num_items; /* tiny work-groups may share the lanes, as if they were one */
    size_t num_groups[3];
    bool reports_same_value;

    Object *objects;
    uint32_t num_objects;
    uint32_t first_flat, first_shared; /* from the first, they are found by flat address */
    uint64_t *arguments;
    uint64_t printf_buffer;
    _Atomic uint32_t *published; /* by group: its global accesses before this time are released */
    Group **groups;              /* by worker */

    atomic_bool is_stopped, is_out_of_memory;
    pthread_mutex_t lock; /* of the blocks */
    Block *blocks;
    /* Of global memory and its cells, by address. Each has a cache line of its own. */
    struct {
        atomic_flag flag;
        char rest[63];
    } * locks;
} Run;

/* The times of a work-group's last events, in one address space. */
typedef struct Clock {
    uint32_t barrier, fence, published;
    uint32_t *sub_group_barriers;
} Clock;

struct Group {
    Run *run;
    Object *objects;
    uint32_t index, first_item, size;

    /* The active lanes, as bits and in order. */
    uint64_t mask[MAX_MASK_WORDS];
    uint32_t mask_words, num_active;
    uint16_t *active;

    SourceLine line;
    const Code *builtin; /* the one that the program called, while it runs */
    /* The lanes in which it acted on a value that was never written. */
    uint64_t doubtful[MAX_MASK_WORDS];
    Origin doubt;
    bool has_doubt;

    Register sysvals[NUM_SYSVALS], literals[MAX_OPERANDS], loaded[IR_MAX_COMPONENTS];
    Register *tuple; /* for the EXTRACTs that follow */
    Register *registers;
    uint64_t *masks;
    uint8_t *slots;
    struct Spot *spots;

    uint32_t now, last_barrier;
    Clock clocks[2]; /* global, local */
    bool has_acquired;
    atomic_flag *held;

    /* A fault made it read or decide something arbitrary; and in how many iterations that was so.
     */
    bool has_strayed;
    uint32_t num_strays;
    Faults faults;
};

typedef struct Frame {
    const Code *code;
    Register *registers;
    uint64_t *masks; /* two for each depth */
    uint8_t *slots;
} Frame;

#define EACH_LANE(lane, g)                                 \
    for (uint32_t at_ = 0, count_ = (g)->num_active, lane; \
         at_ < count_ && (lane = (g)->active[at_], true); at_++)

static inline uint64_t column_at(const Column *column, uint32_t lane)
{
    return column->form == VARYING ? column->lanes[lane] : column->common;
}

static inline void column_fill(Column *column, uint64_t value)
{
    if (column->form == VARYING || column->common != value)
        *column = (Column){column->lanes, value, COMMON};
}

/* For a result: the lanes hold anything until they are written. */
static inline uint64_t *column_replace(Column *column)
{
    column->form = VARYING;
    return column->lanes;
}

static inline void register_fill(Register *reg, uint64_t value)
{
    column_fill(&reg->bits, value);
    column_fill(&reg->unset, 0);
}

static inline bool is_write(AccessKind kind)
{
    return kind != READS && kind != READS_ATOMICALLY;
}

static inline Access access_now(const Group *g, uint32_t lane, AccessKind kind)
{
    return (Access){g->first_item + lane, g->line, g->now & 0x1fffffff, kind & 7};
}

/* launch.c */

/* Zeroes that last until the launch ends. If there are none, stops the launch and returns NULL. */
void *run_allocate(Run *run, size_t size);
/* The ids of a work-item, and the size of its group. */
typedef struct Position {
    size_t group[3], size[3], local[3], global[3];
} Position;
Position item_position(const Run *run, uint32_t item);

/* flow.c */

/* Runs the kernel, with every lane active. */
void run_group(Group *g);
/* A builtin may be given components that nobody uses. So where it acts on a value that was never
 * written, that only spoils its results. */
void doubt_builtin(Group *g, const Register *reg);

/* values.c */

/* A constant's register is valid until the next call with the same `index % MAX_OPERANDS`. */
Register *operand(Group *g, const Frame *frame, const IrInst *inst, uint32_t index);
/* Makes `lanes` valid. The second also lets some of them be changed. */
const uint64_t *column_spread(const Group *g, Column *column);
uint64_t *column_edit(const Group *g, Column *column);
/* Copies the active lanes. The others are kept only on request. */
void register_copy(const Group *g, Register *to, const Register *from, bool keeps_others);
bool has_unset_lanes(const Group *g, const Register *reg);
/* Any operation that has one result and touches no memory. */
void compute(Group *g, const Frame *frame, const IrInst *inst, Register *result);

/* arithmetic.c */

typedef struct Batch {
    IrType type, from, second; /* of the result, and of the first two operands */
    const uint64_t *args[MAX_OPERANDS];
    uint64_t *results;
    size_t count;
} Batch;

void evaluate_batch(IrOp op, const Batch *batch);

/* memory.c */

/* Where one lane's access goes. */
typedef struct Spot {
    uint32_t lane;
    Object *object; /* NULL if it is refused */
    uint64_t offset;
} Spot;

/* NULL if the pointer is into none. */
Object *find_object(const Group *g, uint64_t pointer);
/* Between a pointer and the number that the device would have for it. */
uint64_t pointer_to_number(const Group *g, uint64_t pointer);
uint64_t number_to_pointer(const Group *g, uint64_t number);
void forget_object(const Object *object, uint32_t first_lane, uint32_t count);
void access_memory(Group *g, const Frame *frame, const IrInst *inst, Register *result);

/* images.c: looks at a call of the library, whose parameters have been passed. */
void check_coordinates(Group *g, const Code *callee, const Register *params);

/* races.c */

bool region_open(Run *run, Region *region);
/* Keeps other work-groups off up to 8 bytes, until the next call of either. */
void races_lock(Group *g, const Spot *spot);
void races_unlock(Group *g);
/* Records an access to those bytes, and returns whether it reported a race. */
bool races_record(Group *g, const Spot *spot, unsigned size, AccessKind kind);
void races_start_group(Group *g);
void races_barrier(Group *g, unsigned fences);
void races_fence(Group *g, unsigned fences);
/* Call before the operation is made. */
void races_atomic(Group *g);

/* report.c */

/* Counts it with an earlier one that is like it, if there is one. */
void faults_add(Faults *faults, const Fault *fault);
/* A use of the register in each active lane where it was never written. */
void fault_unset_use(Group *g, FaultKind kind, const Register *reg);
void faults_print(const Run *run, Faults *faults);
