/* Sub-group functions, from BALLOT and SHUFFLE. A sub-group is a run of linear local ids, so only
 * the last of a work-group can be short. */
#include "builtins/collective.h"

#define LANES __ir_sysval(SYSVAL_LANES)
#define LANE __ir_sysval(SYSVAL_LANE)

HELPER uint in_sub_groups(uint items) { return (items + LANES - 1) >> ctz(LANES); }

BUILTIN uint get_max_sub_group_size(void) { return LANES; }
BUILTIN uint get_sub_group_local_id(void) { return LANE; }
BUILTIN uint get_sub_group_id(void) { return (uint)get_local_linear_id() >> ctz(LANES); }
BUILTIN uint get_num_sub_groups(void) { return in_sub_groups(__work_group_size()); }

BUILTIN uint get_enqueued_num_sub_groups(void)
{
    return in_sub_groups((uint)get_enqueued_local_size(0) * (uint)get_enqueued_local_size(1) *
                         (uint)get_enqueued_local_size(2));
}

BUILTIN uint get_sub_group_size(void)
{
    return min(LANES, __work_group_size() - ((uint)get_local_linear_id() & -LANES));
}

/* Votes and ballots. A ballot's public form is a uint4, of which the first two are ever used. */

HELPER uint4 as_ballot(ulong lanes) { return (uint4)(as_uint2(lanes), 0, 0); }
HELPER ulong all_lanes(void) { return ~0ul >> (64 - LANES); }
HELPER ulong lanes_in(uint4 ballot) { return as_ulong(ballot.xy) & all_lanes(); }
HELPER ulong lower_lanes(void) { return (1ul << LANE) - 1; }
HELPER ulong lanes_up_to_this(void) { return (2ul << LANE) - 1; }
HELPER uint first_active_lane(void) { return ctz(__ir_ballot(true)); }

BUILTIN int sub_group_any(int predicate) { return __ir_ballot((bool)predicate) != 0; }
BUILTIN int sub_group_all(int predicate) { return !sub_group_any(!predicate); }
BUILTIN int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
BUILTIN int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
BUILTIN int sub_group_elect(void) { return LANE == first_active_lane(); }
BUILTIN uint4 sub_group_ballot(int predicate) { return as_ballot(__ir_ballot((bool)predicate)); }
BUILTIN int sub_group_inverse_ballot(uint4 ballot) { return as_ulong(ballot.xy) >> LANE & 1; }
BUILTIN uint sub_group_ballot_bit_count(uint4 ballot) { return popcount(lanes_in(ballot)); }
BUILTIN uint sub_group_ballot_find_lsb(uint4 ballot) { return ctz(lanes_in(ballot)); }
BUILTIN uint sub_group_ballot_find_msb(uint4 ballot) { return 63 - clz(lanes_in(ballot)); }

BUILTIN int sub_group_ballot_bit_extract(uint4 ballot, uint index)
{
    return as_ulong(ballot.xy) >> index & 1;
}

BUILTIN uint sub_group_ballot_inclusive_scan(uint4 ballot)
{
    return popcount(as_ulong(ballot.xy) & lanes_up_to_this());
}

BUILTIN uint sub_group_ballot_exclusive_scan(uint4 ballot)
{
    return popcount(as_ulong(ballot.xy) & lower_lanes());
}

BUILTIN uint4 get_sub_group_eq_mask(void) { return as_ballot(1ul << LANE); }
BUILTIN uint4 get_sub_group_lt_mask(void) { return as_ballot(lower_lanes()); }
BUILTIN uint4 get_sub_group_le_mask(void) { return as_ballot(lanes_up_to_this()); }
BUILTIN uint4 get_sub_group_ge_mask(void) { return as_ballot(all_lanes() & ~lower_lanes()); }
BUILTIN uint4 get_sub_group_gt_mask(void) { return as_ballot(all_lanes() & ~lanes_up_to_this()); }

/* Shuffles. The index wraps, so that a bad one reads some lane's value. */

HELPER uint from_lane(uint x, uint lane) { return __ir_shuffle(x, lane & (LANES - 1)); }
HELPER uchar from_lane(uchar x, uint lane) { return from_lane((uint)x, lane); }
HELPER ushort from_lane(ushort x, uint lane) { return from_lane((uint)x, lane); }

HELPER ulong from_lane(ulong x, uint lane)
{
    return upsample(from_lane(__ir_high(x), lane), from_lane((uint)x, lane));
}

#define SHUFFLE(T, U, name, lane) \
    BROADCAST(ARG(1)) T name(T x, uint n) { return AS(T, from_lane(AS(U, x), lane)); }

/* Intel's relative shuffles see two values as one sub-group of twice the size. */
#define SHUFFLE_OF_TWO(T, name, near, far, lane)                                              \
    BROADCAST(ARG(2)) T name(T first, T second, uint n)                                       \
    {                                                                                         \
        T from_near = sub_group_shuffle(near, lane), from_far = sub_group_shuffle(far, lane); \
        return lane < LANES ? from_near : from_far;                                           \
    }

#define SHUFFLES(T, U, bits)                                                                       \
    SHUFFLE(T, U, sub_group_broadcast, n)                                                          \
    SHUFFLE(T, U, sub_group_non_uniform_broadcast, n)                                              \
    SHUFFLE(T, U, sub_group_shuffle, n)                                                            \
    SHUFFLE(T, U, sub_group_shuffle_xor, LANE ^ n)                                                 \
    SHUFFLE(T, U, sub_group_shuffle_up, LANE - n)                                                  \
    SHUFFLE(T, U, sub_group_shuffle_down, LANE + n)                                                \
    SHUFFLE(T, U, intel_sub_group_shuffle, n)                                                      \
    SHUFFLE(T, U, intel_sub_group_shuffle_xor, LANE ^ n)                                           \
    SHUFFLE_OF_TWO(T, intel_sub_group_shuffle_down, first, second, LANE + n)                       \
    SHUFFLE_OF_TWO(T, intel_sub_group_shuffle_up, second, first, LANE - n)                         \
    BUILTIN T sub_group_broadcast_first(T x) { return sub_group_shuffle(x, first_active_lane()); } \
    BUILTIN int sub_group_non_uniform_all_equal(T x)                                               \
    {                                                                                              \
        return sub_group_all(x == sub_group_broadcast_first(x));                                   \
    }
EACH_SCALAR(SHUFFLES)

/* Hillis and Steele's scan, written out so that it folds once the number of lanes is chosen. */
#define SCAN_STEP(T, op, distance)                           \
    if (distance < LANES) {                                  \
        T earlier = sub_group_shuffle_up(x, distance);       \
        x = LANE >= distance ? COMBINE_##op(earlier, x) : x; \
    }

#define SCANS(T, op, identity)                                                                \
    BUILTIN T sub_group_scan_inclusive_##op(T x)                                              \
    {                                                                                         \
        SCAN_STEP(T, op, 1) SCAN_STEP(T, op, 2) SCAN_STEP(T, op, 4)                           \
        SCAN_STEP(T, op, 8) SCAN_STEP(T, op, 16) SCAN_STEP(T, op, 32)                         \
        return x;                                                                             \
    }                                                                                         \
    BUILTIN T sub_group_scan_exclusive_##op(T x)                                              \
    {                                                                                         \
        T earlier = sub_group_shuffle_up(sub_group_scan_inclusive_##op(x), 1u);               \
        return LANE ? earlier : identity;                                                     \
    }                                                                                         \
    BUILTIN T sub_group_reduce_##op(T x)                                                      \
    {                                                                                         \
        return sub_group_shuffle(sub_group_scan_inclusive_##op(x), get_sub_group_size() - 1); \
    }
#define INTEGER_SCANS(T, U, bits) EACH_INTEGER_OPERATION(SCANS, T)
#define FLOAT_SCANS(T, U, bits) EACH_FLOAT_OPERATION(SCANS, T)
EACH_INTEGER(INTEGER_SCANS)
EACH_FLOAT(FLOAT_SCANS)
