/* Work-group functions. Each sub-group scans its own lanes, and the sub-groups' totals meet in
 * local memory, a fixed number at a time. */
#include "builtins/collective.h"

enum { SLOTS = 64 };
static local ulong slots[SLOTS];
#define SHARED(T) ((local T *)slots)

/* Gives the total of the earlier sub-groups in x, and that of all of them in y. */
#define TOTALS(T, op, identity)                                                   \
    BUILTIN T##2 __work_group_totals_##op(T inclusive)                            \
    {                                                                             \
        uint id = get_sub_group_id(), count = get_num_sub_groups();               \
        bool is_last_lane = get_sub_group_local_id() == get_sub_group_size() - 1; \
        T earlier = identity, total = identity;                                   \
        for (uint first = 0; first < count; first += SLOTS) {                     \
            if (is_last_lane & (id - first < SLOTS))                              \
                SHARED(T)[id - first] = inclusive;                                \
            barrier(CLK_LOCAL_MEM_FENCE);                                         \
            for (uint i = first; i < min(count, first + SLOTS); i++) {            \
                earlier = i == id ? total : earlier;                              \
                total = COMBINE_##op(total, SHARED(T)[i - first]);                \
            }                                                                     \
            barrier(CLK_LOCAL_MEM_FENCE);                                         \
        }                                                                         \
        return (T##2)(earlier, total);                                            \
    }

#define SCANS(T, op, identity)                                                                     \
    TOTALS(T, op, identity)                                                                        \
    BUILTIN T work_group_reduce_##op(T x)                                                          \
    {                                                                                              \
        return __work_group_totals_##op(sub_group_scan_inclusive_##op(x)).y;                       \
    }                                                                                              \
    BUILTIN T work_group_scan_inclusive_##op(T x)                                                  \
    {                                                                                              \
        T inclusive = sub_group_scan_inclusive_##op(x);                                            \
        return COMBINE_##op(__work_group_totals_##op(inclusive).x, inclusive);                     \
    }                                                                                              \
    BUILTIN T work_group_scan_exclusive_##op(T x)                                                  \
    {                                                                                              \
        T exclusive = sub_group_scan_exclusive_##op(x);                                            \
        return COMBINE_##op(__work_group_totals_##op((T)COMBINE_##op(exclusive, x)).x, exclusive); \
    }

#define BROADCASTS(T)                                                                 \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z)             \
    {                                                                                 \
        if ((x == get_local_id(0)) & (y == get_local_id(1)) & (z == get_local_id(2))) \
            *SHARED(T) = value;                                                       \
        barrier(CLK_LOCAL_MEM_FENCE);                                                 \
        value = *SHARED(T);                                                           \
        barrier(CLK_LOCAL_MEM_FENCE);                                                 \
        return value;                                                                 \
    }                                                                                 \
    BUILTIN T work_group_broadcast(T value, size_t x, size_t y)                       \
    {                                                                                 \
        return work_group_broadcast(value, x, y, 0ul);                                \
    }                                                                                 \
    BUILTIN T work_group_broadcast(T value, size_t x)                                 \
    {                                                                                 \
        return work_group_broadcast(value, x, 0ul, 0ul);                              \
    }

#define OF_INTEGER(T) EACH_INTEGER_OPERATION(SCANS, T) BROADCASTS(T)
#define OF_FLOAT(T, U, bits) EACH_FLOAT_OPERATION(SCANS, T) BROADCASTS(T)
OF_INTEGER(int)
OF_INTEGER(uint)
OF_INTEGER(long)
OF_INTEGER(ulong)
EACH_FLOAT(OF_FLOAT)

BUILTIN int work_group_any(int predicate)
{
    return __work_group_totals_max((uint)sub_group_any(predicate)).y;
}

BUILTIN int work_group_all(int predicate)
{
    return !work_group_any(!predicate);
}
