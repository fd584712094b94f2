/*!
[config]
name: sub-group functions, with a short last sub-group
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_subgroup_ballot cl_khr_subgroup_shuffle

[test]
name: every work-item passes every check
kernel_name: check
dimensions: 2
global_size: 18 5 0
local_size: 9 5 0
arg_in: 0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 90 0
!*/

/* Counts the work-items, and collects a bit for each check that fails. */
#define EXPECT(fact) failed |= !(fact) << checks++

int value_of(uint item) { return (int)(item * 37 % 23) - 9; }

kernel void check(global int *out)
{
    uint item = get_local_linear_id(), lanes = get_max_sub_group_size();
    uint lane = item % lanes, first = item - lane, size = min(lanes, 45 - first);
    int x = value_of(item), before = 0, total = 0, least = INT_MAX, most_before = INT_MIN;
    uint positive = 0, positive_before = 0;
    for (uint i = 0; i < size; i++) {
        int y = value_of(first + i);
        total += y;
        least = min(least, y);
        positive += y > 0;
        if (i < lane) {
            before += y;
            most_before = max(most_before, y);
            positive_before += y > 0;
        }
    }
    int failed = 0, checks = 0;
    EXPECT(get_sub_group_local_id() == lane && get_sub_group_id() == item / lanes);
    EXPECT(get_sub_group_size() == size && get_num_sub_groups() == (44 + lanes) / lanes);
    EXPECT(sub_group_reduce_add(x) == total);
    EXPECT(sub_group_reduce_min((char)x) == least);
    EXPECT(sub_group_scan_inclusive_add((float)x) == before + x);
    EXPECT(sub_group_scan_exclusive_add(x * 0x100000001) == before * 0x100000001);
    EXPECT(sub_group_scan_exclusive_max(x) == most_before);
    EXPECT(sub_group_broadcast(x, size - 1) == value_of(first + size - 1));
    EXPECT(sub_group_shuffle((short)x, lane / 2) == value_of(first + lane / 2));
    EXPECT(sub_group_any(x > 0) == (positive > 0));
    EXPECT(sub_group_all(x >= least));
    uint4 ballot = sub_group_ballot(x > 0);
    EXPECT(sub_group_ballot_bit_count(ballot) == positive);
    EXPECT(sub_group_ballot_exclusive_scan(ballot) == positive_before);
    EXPECT(sub_group_ballot_find_msb((uint4)UINT_MAX) == lanes - 1);
    if (x > 0) {
        EXPECT(sub_group_elect() == !positive_before);
        EXPECT(all(sub_group_ballot(1) == ballot));
        EXPECT(sub_group_broadcast_first(lane) == sub_group_ballot_find_lsb(ballot));
    }
    atomic_inc(out);
    atomic_or(out + 1, failed);
}
