/*!
[config]
name: work-group functions and copies
build_options: -cl-std=CL3.0

[test]
name: reductions, scans, votes and broadcasts
kernel_name: collectives
dimensions: 3
global_size: 14 5 3
local_size: 7 5 3
arg_in: 0 buffer int[2] 0 0
arg_out: 0 buffer int[2] 210 0

[test]
name: gather to local memory and scatter back
kernel_name: copies
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer short[20] 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20
arg_in: 1 buffer short[12] 0 0 0 0 0 0 0 0 0 0 0 0
arg_out: 1 buffer short[12] 17 18 13 14 9 10 5 6 1 2 0 0
!*/

/* Counts the work-items, and collects a bit for each check that fails. */
#define EXPECT(fact) failed |= !(fact) << checks++

kernel void collectives(global int *out)
{
    int item = get_local_linear_id(), failed = 0, checks = 0;
    EXPECT(work_group_reduce_add(item) == 104 * 105 / 2);
    EXPECT(work_group_reduce_max((long)item << 33) == 104l << 33);
    EXPECT(work_group_scan_inclusive_add((float)item) == item * (item + 1) / 2);
    EXPECT(work_group_scan_exclusive_add(3u) == 3 * item);
    EXPECT(work_group_scan_exclusive_min(-item) == (item ? 1 - item : INT_MAX));
    EXPECT(work_group_broadcast(item, 6, 1, 2) == 6 + 7 * (1 + 5 * 2));
    EXPECT(work_group_any(item == 99));
    EXPECT(!work_group_all(item != 99));
    atomic_inc(out);
    atomic_or(out + 1, failed);
}

kernel void copies(global const short2 *in, global short2 *out)
{
    local short2 staged[5], reversed[5];
    event_t done = async_work_group_strided_copy(staged, in, 5, 2, 0);
    wait_group_events(1, &done);
    for (int i = get_local_id(0); i < 5; i += 2)
        reversed[4 - i] = staged[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    done = async_work_group_copy(out, reversed, 5, 0);
    wait_group_events(1, &done);
}
