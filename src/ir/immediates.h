/* The constants that IR operations carry. The builtin library includes this too, so it is both C
 * and OpenCL C. */
#pragma once

enum {
    IR_FENCE_LOCAL = 1,
    IR_FENCE_GLOBAL = 2,
    IR_FENCE_IMAGE = 4,
    /* A later load may still pass an earlier plain store, as other work-groups see them. */
    IR_FENCE_WEAK = 8,
    IR_FENCE_BESIDE_ATOMIC = IR_FENCE_LOCAL | IR_FENCE_GLOBAL | IR_FENCE_WEAK,
};

typedef enum IrAtomic {
    ATOMIC_ADD,
    ATOMIC_SUB,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_SMIN,
    ATOMIC_SMAX,
    ATOMIC_UMIN,
    ATOMIC_UMAX,
    ATOMIC_XCHG,
    ATOMIC_CMPXCHG,
} IrAtomic;

/* Add the dimension, 0-2, to those that have one. */
typedef enum IrSysval {
    /* i64. Under IrEnv.ids_fit_32_bits the builder makes them zext of the same sysval as i32. */
    SYSVAL_GLOBAL_ID = 0,
    SYSVAL_GLOBAL_SIZE = 3,
    SYSVAL_GLOBAL_OFFSET = 6,
    SYSVAL_GROUP_ID = 9,
    SYSVAL_NUM_GROUPS = 12,
    /* i32 */
    SYSVAL_LOCAL_ID = 15,
    SYSVAL_LOCAL_SIZE = 18,
    SYSVAL_ENQUEUED_LOCAL_SIZE = 21,
    SYSVAL_WORK_DIM = 24,
    SYSVAL_LANES, /* the greatest size of a sub-group, a power of two */
    SYSVAL_LANE,  /* sub-groups are runs of the linear local id */
    /* ptr.global */
    SYSVAL_PRINTF_BUFFER,
    /* Only after lower_pointers: the addresses of the data segments, and of the work-item's slots.
     */
    SYSVAL_CONSTANT_DATA,
    SYSVAL_GLOBAL_DATA,
    SYSVAL_FRAME,
    /* Only in code for SIMD lanes: two i64 addresses and three i32. */
    SYSVAL_WORKSPACE,
    SYSVAL_LOCAL_MEMORY,
    SYSVAL_CHUNK,
    SYSVAL_NUM_CHUNKS,
    SYSVAL_RUN_LENGTH, /* the work-items in those chunks */
    NUM_SYSVALS
} IrSysval;

typedef enum IrImageField {
    /* i32, as in ImageView */
    IMAGE_FIELD_WIDTH,
    IMAGE_FIELD_HEIGHT,
    IMAGE_FIELD_DEPTH,
    IMAGE_FIELD_LAYERS,
    IMAGE_FIELD_CHANNEL_ORDER,
    IMAGE_FIELD_CHANNEL_TYPE,
    /* Only without QUERY_HAS_SAMPLER: two i64 and a ptr.global. */
    IMAGE_FIELD_ROW_PITCH,
    IMAGE_FIELD_SLICE_PITCH,
    IMAGE_FIELD_DATA,
} IrImageField;

/* Facts that the builtin library may branch on at no cost. */
typedef enum IrQuery {
    /* Of the device. */
    QUERY_HAS_SAMPLER,     /* IMAGE_SAMPLE, IMAGE_READ and IMAGE_WRITE */
    QUERY_HAS_NATIVE_MATH, /* FEXP2, FLOG2, FSIN and FCOS */
    QUERY_HAS_FAST_FMA,
    QUERY_HAS_FAST_DIVIDE, /* FDIV and FSQRT are cheap even when correctly rounded */
    QUERY_HAS_FAST_DOUBLES,
    QUERY_F2I_SATURATES,
    /* Of the build options. */
    QUERY_FINITE_MATH,
    QUERY_UNSAFE_MATH,
    QUERY_CORRECTLY_ROUNDED_DIVIDE_SQRT,
    QUERY_DENORMALS_ARE_ZERO,
    NUM_QUERIES
} IrQuery;

/* An argument of the library's conversions. */
typedef enum IrRounding { ROUND_RTE, ROUND_RTZ, ROUND_RTP, ROUND_RTN } IrRounding;

/* How a library function is exported; see builtins/library.h. */
enum {
    RULE_BROADCAST_MASK = 0xff, /* the parameters that may all stay scalar in a vector overload */
    RULE_SCALAR_AND_VECTORS = 0x100,
    RULE_ONLY_VECTORS = 0x200,
    RULE_RELATIONAL = 0x400,
    RULE_RETURNS_SIZE = 0x800,       /* a size_t, whatever the size of a pointer */
    RULE_INLINE_IF_CONSTANT = 0x1000 /* a real call, unless the first argument is a constant */
};
