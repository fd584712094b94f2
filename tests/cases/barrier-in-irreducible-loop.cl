/*!
[config]
name: Lanes that enter a loop at different places meet at its barriers

[test]
kernel_name: pass_on
dimensions: 1
global_size: 12 0 0
local_size: 12 0 0
arg_in: 1 int 2
arg_out: 0 buffer int[12] 103 4 5 106 7 8 109 10 11 100 1 2
!*/

static void meet(void)
{
    barrier(CLK_LOCAL_MEM_FENCE);
}

kernel void pass_on(global int *out, int repeats)
{
    local int values[12];
    int id = get_local_id(0), value = id;
    if (id % 3 == 0) {
        value += 100;
    again:;
    }
    values[id] = value;
    meet();
    value = values[(id + 1) % 12];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (repeats--)
        goto again;
    out[id] = value;
}
