/* Work-item functions, barriers and fences. */
#include "builtins/library.h"

#define BY_DIMENSION(name, sysval, otherwise)             \
    EXPORT(RULE_RETURNS_SIZE) size_t name(uint dimension) \
    {                                                     \
        return dimension == 0   ? __ir_sysval(sysval)     \
               : dimension == 1 ? __ir_sysval(sysval + 1) \
               : dimension == 2 ? __ir_sysval(sysval + 2) \
                                : otherwise;              \
    }

BY_DIMENSION(get_global_id, SYSVAL_GLOBAL_ID, 0)
BY_DIMENSION(get_global_size, SYSVAL_GLOBAL_SIZE, 1)
BY_DIMENSION(get_global_offset, SYSVAL_GLOBAL_OFFSET, 0)
BY_DIMENSION(get_group_id, SYSVAL_GROUP_ID, 0)
BY_DIMENSION(get_num_groups, SYSVAL_NUM_GROUPS, 1)
BY_DIMENSION(get_local_id, SYSVAL_LOCAL_ID, 0)
BY_DIMENSION(get_local_size, SYSVAL_LOCAL_SIZE, 1)
BY_DIMENSION(get_enqueued_local_size, SYSVAL_ENQUEUED_LOCAL_SIZE, 1)

BUILTIN uint get_work_dim(void)
{
    return __ir_sysval(SYSVAL_WORK_DIM);
}

EXPORT(RULE_RETURNS_SIZE) size_t get_global_linear_id(void)
{
    size_t x = get_global_id(0) - get_global_offset(0);
    size_t y = get_global_id(1) - get_global_offset(1);
    size_t z = get_global_id(2) - get_global_offset(2);
    return (z * get_global_size(1) + y) * get_global_size(0) + x;
}

EXPORT(RULE_RETURNS_SIZE) size_t get_local_linear_id(void)
{
    uint row = __ir_sysval(SYSVAL_LOCAL_ID + 2) * __ir_sysval(SYSVAL_LOCAL_SIZE + 1) +
               __ir_sysval(SYSVAL_LOCAL_ID + 1);
    return row * __ir_sysval(SYSVAL_LOCAL_SIZE) + __ir_sysval(SYSVAL_LOCAL_ID);
}

ROUTINE uint __work_group_size(void)
{
    return __ir_sysval(SYSVAL_LOCAL_SIZE) * __ir_sysval(SYSVAL_LOCAL_SIZE + 1) *
           __ir_sysval(SYSVAL_LOCAL_SIZE + 2);
}

/* The operations take their flags as a constant, which the argument nearly always is. */
#define WITH_FENCE_FLAGS(operation, flags)                          \
    if (flags == CLK_LOCAL_MEM_FENCE)                               \
        operation(IR_FENCE_LOCAL);                                  \
    else if (flags == CLK_GLOBAL_MEM_FENCE)                         \
        operation(IR_FENCE_GLOBAL);                                 \
    else if (flags == (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)) \
        operation(IR_FENCE_LOCAL | IR_FENCE_GLOBAL);                \
    else                                                            \
        operation(IR_FENCE_LOCAL | IR_FENCE_GLOBAL | IR_FENCE_IMAGE)

BUILTIN void barrier(cl_mem_fence_flags flags)
{
    if (!flags)
        __ir_barrier(0);
    else
        WITH_FENCE_FLAGS(__ir_barrier, flags);
}

BUILTIN void mem_fence(cl_mem_fence_flags flags)
{
    if (flags) {
        WITH_FENCE_FLAGS(__ir_fence, flags);
    }
}

HELPER void weak_fence(cl_mem_fence_flags flags)
{
#define WEAK_FENCE(bits) __ir_fence(bits | IR_FENCE_WEAK)
    if (flags) {
        WITH_FENCE_FLAGS(WEAK_FENCE, flags);
    }
}

#define SYNONYM(name, meaning, ...) \
    BUILTIN void name(__VA_ARGS__)  \
    {                               \
        meaning(flags);             \
    }

SYNONYM(work_group_barrier, barrier, cl_mem_fence_flags flags)
SYNONYM(work_group_barrier, barrier, cl_mem_fence_flags flags, memory_scope scope)
SYNONYM(read_mem_fence, weak_fence, cl_mem_fence_flags flags)
SYNONYM(write_mem_fence, mem_fence, cl_mem_fence_flags flags)
/* The lanes of a sub-group already run in step. */
SYNONYM(sub_group_barrier, weak_fence, cl_mem_fence_flags flags)
SYNONYM(sub_group_barrier, weak_fence, cl_mem_fence_flags flags, memory_scope scope)

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order,
                                    memory_scope scope)
{
    if (order == memory_order_seq_cst)
        mem_fence(flags);
    else if (order != memory_order_relaxed)
        weak_fence(flags);
}

BUILTIN cl_mem_fence_flags get_fence(const void *pointer)
{
    return (const local void *)pointer ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
