/* Instruction selection, which walks the IR once.
 *
 * A varying value has a dword for each lane, or a qword, whatever its type; the bits above a narrow
 * integer are undefined. A uniform value is a scalar, written whichever lanes are active. What a
 * register region or a source modifier can express (extensions, halves, bytes, negation) emits
 * nothing: the value is a view of another, and gets a register only where a reader needs one. */
#pragma once

#include "ir/uses.h"
#include "isa/gen/messages.h"
#include "target/gen/func.h"

typedef enum ArgFile {
    ARG_UNSET,
    ARG_VIRTUAL,
    ARG_IMMEDIATE,
    ARG_PHYSICAL, /* a general register that the allocator leaves alone */
    ARG_ARF,
    ARG_FLAG,     /* virtual too; `negate` inverts it */
    ARG_DEFERRED, /* the comparison `vreg` of the IR, to be made where it is needed */
} ArgFile;

typedef struct Arg {
    union {
        uint64_t imm;
        struct {
            Vreg vreg; /* or the number of a register that is not virtual */
            uint32_t offset;
        };
    };
    uint8_t file;   /* ArgFile */
    uint8_t type;   /* GenType; if narrower than the value, it is extended as its sign says */
    uint8_t stride; /* bytes from lane to lane; 0 for a scalar */
    bool negate, abs, invert;
} Arg;

/* One instruction for each part, or one alone if it is scalar or has its own `lanes`. */
typedef struct Op {
    GenOpcode op;
    Arg dst, src[3];
    Arg predicate;
    Arg flag; /* receives the condition */
    GenCondition condition;
    unsigned function;
    bool saturate;
    bool no_mask; /* implied for a scalar */
    bool updates; /* dst or flag keeps some of what it held */
    bool has_effect;
    unsigned lanes, channel;
    unsigned options;
    TemplateKind kind;
    uint32_t detail;
} Op;

/* What a reader can do with a view. */
enum {
    TAKES_IMMEDIATE = 1,
    TAKES_MODIFIERS = 2,
    TAKES_INVERTED = 4,
    TAKES_STRIDE = 8,
    TAKES_ZERO_EXTENDED = 16,
    TAKES_SIGN_EXTENDED = 32,
    TAKES_EXTENDED = TAKES_ZERO_EXTENDED | TAKES_SIGN_EXTENDED,
};

/* A result that can be used again while the scope that made it is open. */
typedef struct Cached {
    Arg arg;
    MachScope scope;
} Cached;

typedef struct ValueState {
    Arg arg;
    uint32_t cached;      /* its other form: a register for a view, a flag or a number for an i1 */
    uint32_t spread;      /* like `cached`, a uniform value's copy in every lane */
    MachRef spread_at;    /* when that was last asked for */
    uint32_t made_by;     /* the template that wrote it, plus 1, if that could saturate */
    uint32_t absorbed_in; /* the scope, plus 1, in which its reader could take its place */
    bool feeds_message;   /* a uniform value whose only reader is a one-lane message */
    uint8_t row_offset;   /* where in a register that message wants it */
    bool feeds_lanes;     /* a uniform i1 that varying code reads, so that every flag bit counts */
} ValueState;

typedef struct Payload Payload;

enum { NUM_CHANNEL_MASKS = 16 };

typedef struct Selector {
    GenFunc *f;
    const IrFunc *fn;
    Arena *arena;
    ValueState *values;
    const IrUses *uses;
    SourceLine line;
    MachRef before;       /* where instructions go; 0 is the end */
    MachRef prologue_end; /* what goes before this is visible everywhere */
    MachRef outer_loop;   /* the outermost that is open, or 0 */
    uint32_t outer_loop_depth;
    VEC(Cached) cache;
    uint32_t barrier_header, typed_header, sampler_headers[NUM_CHANNEL_MASKS];
    Arg *params;
    Arg lane_ids;
    Payload *payload;
} Selector;

/* emit.c: building instructions */
Arg gen_new_reg(Selector *s, GenType type, bool varying);
Arg gen_new_block(Selector *s, GenType type,
                  unsigned size);                  /* whole registers, all lanes at once */
Arg gen_new_scalar_row(Selector *s, GenType type); /* as long as a narrowest message's row */
Arg gen_new_flag(Selector *s);
uint32_t gen_add_template(Selector *s, Template t);
GenOperand gen_operand(Arg arg, bool is_dst);
MachRef gen_emit(Selector *s, Op op);
Arg gen_emit_new(Selector *s, GenOpcode op, GenType type, Arg a, Arg b); /* varying if a or b is */
void gen_move(Selector *s, Arg to, Arg from);
Arg gen_pack(Selector *s, Arg to, Arg low, Arg high); /* two dwords into a qword */
MachRef gen_mark(Selector *s, MachKind kind, uint32_t label);
void gen_open_scope(Selector *s, MachKind kind, uint32_t label);
void gen_close_scope(Selector *s);
bool gen_recall(const Selector *s, uint32_t cached, Arg *arg);
uint32_t gen_remember(Selector *s, Arg arg);
uint32_t gen_remember_at(Selector *s, Arg arg, uint32_t depth);

/* What is emitted between these goes ahead of all open loops. */
MachRef gen_begin_invariant(Selector *s);
uint32_t gen_end_invariant(Selector *s, MachRef resume, Arg arg);

/* values.c: reading IR values */
Arg gen_immediate(GenType type, uint64_t bits);
Arg gen_view(Selector *s, Value v);
Arg gen_read(Selector *s, Value v, GenType type, unsigned takes);
Arg gen_read_packed(Selector *s, Value v); /* a whole per-lane register, as a message needs */
Arg gen_scalar_constant(Selector *s, GenType type, uint64_t bits);
Arg gen_result(Selector *s, Value v, GenType type); /* makes the register that holds v */
void gen_find_components(const Selector *s, Value tuple, Value components[16]); /* its EXTRACTs */

/* select_flags.c: values of type i1 */
Arg gen_read_flag(Selector *s, Value v);
Arg gen_read_mask(Selector *s, Value v); /* a dword of 0 or -1 */
void gen_select_boolean(Selector *s, Value v);

/* select_fields.c. Each defines v and returns true, or emits nothing. */
bool gen_view_field(Selector *s, Value v, Value x, unsigned offset, unsigned bytes, bool is_signed);
bool gen_view_shifted(Selector *s, Value v, Value x, unsigned bytes); /* x's low bytes, unsigned */
bool gen_view_masked(Selector *s, Value v);                           /* an AND */
bool gen_join_fields(Selector *s, Value v, unsigned least); /* an OR, as that many moves */
bool gen_saturate_to_field(Selector *s, Value v);           /* an SMIN or SMAX */

void gen_select_alu(Selector *s, Value v);
Arg gen_multiply(Selector *s, GenType type, Arg x, Arg y); /* of sources of up to 32 bits */
bool gen_select_ternary(Selector *s, Value v); /* IADD, AND, OR or XOR; false if it emits nothing */
void gen_select_lanes(Selector *s, Value v);
unsigned gen_address_offset(const Selector *s, const IrInst *inst); /* in a one-lane message */
void gen_select_memory(Selector *s, Value v);
void gen_select_image(Selector *s, Value v);
void gen_select_sync(Selector *s, Value v);

/* send.c. Rows are whole per-lane registers; a result that is ARG_UNSET is read and dropped. */
enum { MAX_ROWS = 8 };
typedef struct Send {
    GenMessage message;
    Arg header;
    Arg address[MAX_ROWS], data[MAX_ROWS], results[MAX_ROWS];
    unsigned num_address, num_data, num_results;
    bool is_scalar; /* one lane, whichever are active */
    bool is_volatile;
} Send;
void gen_send(Selector *s, Send *send);

/* payload.c: what the driver hands to a kernel */
void payload_begin(Selector *s);
void payload_finish(Selector *s);
Arg payload_leaf(Selector *s, Value v); /* PARAM, ARG_BYTES or SYSVAL */
Arg payload_of_arg(Selector *s, ZebinArgType type, uint32_t arg);
Arg payload_address(Selector *s, ZebinArgType type, uint32_t arg);
unsigned payload_surface(Selector *s, uint32_t arg);
unsigned payload_sampler(Selector *s, Value sampler);
Arg payload_lane_ids(Selector *s);

static inline const IrInst *inst_of(const Selector *s, Value v)
{
    return &s->fn->insts[v];
}

static inline bool is_varying(const Selector *s, Value v)
{
    return s->f->varying[v];
}

static inline GenType unsigned_type(unsigned bytes)
{
    return (GenType)log2_u64(bytes);
}

static inline GenType int_type(IrType type, bool is_signed)
{
    return (GenType)(unsigned_type(type == IR_I1 ? 4 : ir_type_bits(type) / 8) |
                     (is_signed ? GEN_TYPE_SIGNED : 0));
}

static inline GenType natural_type(IrType type)
{
    return ir_is_float(type) ? (GenType)(int_type(type, false) | GEN_TYPE_FLOAT)
                             : int_type(type, true);
}

/* The type in which an integer is written: never less than a dword. */
static inline GenType lane_type(GenType type)
{
    return gen_type_is_float(type) || gen_type_bytes(type) == 8
               ? type
               : (GenType)(GEN_UD | (type & GEN_TYPE_SIGNED));
}

static inline Arg retype(Arg arg, GenType type)
{
    arg.type = (uint8_t)type;
    return arg;
}

static inline Arg field_of(Arg arg, GenType type, unsigned offset)
{
    arg.offset += offset;
    return retype(arg, type);
}

static inline Arg negated(Arg arg)
{
    arg.negate = !arg.negate;
    return arg;
}

static inline Arg as_scalar(Arg arg)
{
    arg.stride = 0;
    return arg;
}

static inline Arg imm_arg(GenType type, uint64_t bits)
{
    return (Arg){.file = ARG_IMMEDIATE, .type = (uint8_t)type, .imm = bits};
}

static inline Arg arf_arg(unsigned reg, GenType type, unsigned stride)
{
    return (Arg){.file = ARG_ARF, .vreg = reg, .type = (uint8_t)type, .stride = (uint8_t)stride};
}

static inline Arg header_dword(unsigned index)
{
    return (Arg){.file = ARG_PHYSICAL, .vreg = HEADER_REG, .offset = 4 * index, .type = GEN_UD};
}

static inline Arg whole_header(void)
{
    return (Arg){.file = ARG_PHYSICAL, .vreg = HEADER_REG, .type = GEN_UD, .stride = 4};
}

static inline bool has_modifiers(Arg arg)
{
    return arg.negate || arg.abs || arg.invert;
}
