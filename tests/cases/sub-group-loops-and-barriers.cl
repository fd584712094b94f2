/*!
[config]
name: sub-group functions in loops that differ by sub-group and by work-item, between barriers
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_subgroup_ballot cl_khr_subgroup_shuffle

[test]
name: every work-item passes every check, with a smaller last group
kernel_name: check
dimensions: 1
global_size: 150 0 0
local_size: 64 0 0
arg_in: 0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 150 0
!*/

/* Counts the work-items, and collects a bit for each check that fails. */
#define EXPECT(fact) failed |= !(fact) << checks++

kernel void check(global int *out)
{
    local int tile[64];
    uint item = get_local_id(0), lane = get_sub_group_local_id(), size = get_sub_group_size();
    uint first = item - lane, mirror = size - 1 - lane;
    int failed = 0, checks = 0;

    tile[item] = 3 * item;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(tile[first + mirror] == 3 * (first + mirror));

    uint sum = 0;
    for (uint round = 0; round <= get_sub_group_id(); round++)
        sum += sub_group_reduce_add(1u) + sub_group_shuffle(lane, round % size);
    uint wanted = 0;
    for (uint round = 0; round <= get_sub_group_id(); round++)
        wanted += size + round % size;

    /* One more work-item leaves in each round. */
    uint company = 0;
    for (uint round = 0; round <= lane; round++)
        company += sub_group_ballot_bit_count(sub_group_ballot(1));
    uint leader = sub_group_broadcast_first(item);
    barrier(CLK_LOCAL_MEM_FENCE);
    EXPECT(sum == wanted);
    EXPECT(company == (lane + 1) * size - lane * (lane + 1) / 2);
    EXPECT(leader == first);
    EXPECT(sub_group_shuffle(company, mirror) == (mirror + 1) * size - mirror * (mirror + 1) / 2);
    EXPECT(sub_group_shuffle(sum, mirror) == sum);
    EXPECT(work_group_reduce_add(lane ? 0 : size) == get_local_size(0));
    atomic_inc(out);
    atomic_or(out + 1, failed);
}
