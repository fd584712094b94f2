/*!
[config]
name: Work-items meet at a barrier after uneven turns of a loop that a goto comes back to
dimensions: 1
global_size: 40 0 0
local_size: 40 0 0

[test]
name: into_a_loop
kernel_name: into_a_loop
arg_in: 1 int 2
arg_out: 0 buffer int[40] \
  54 55 56 60 61 62 25 26 30 31 32 36 37 38 42 43 44 48 49 50 54 55 56 19 20 24 25 26 30 31 32 \
  36 37 38 42 43 44 48 49 50

[test]
name: to_one_label
kernel_name: to_one_label
arg_in: 1 int 2
arg_out: 0 buffer int[40] \
  54 55 56 60 61 62 25 26 30 31 32 36 37 38 42 43 44 48 49 50 54 55 56 19 20 24 25 26 30 31 32 \
  36 37 38 42 43 44 48 49 50
!*/

kernel void into_a_loop(global int *out, int rounds)
{
    local int shared[40];
    int id = get_local_id(0), left = id % 3, sum = 0;
    while (left > 0) {
        left--;
        sum++;
    again:;
    }
    shared[id] = sum + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = shared[(id + 17) % 40];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (--rounds) {
        left = id % 3;
        goto again;
    }
    out[id] = sum;
}

kernel void to_one_label(global int *out, int rounds)
{
    local int shared[40];
    int id = get_local_id(0), left = id % 3, sum = 0;
again:
    if (left > 0) {
        left--;
        sum++;
        goto again;
    }
    shared[id] = sum + id;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = shared[(id + 17) % 40];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (--rounds) {
        left = id % 3;
        goto again;
    }
    out[id] = sum;
}
