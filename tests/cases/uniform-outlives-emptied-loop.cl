/*!
[config]
name: Lanes that skip a loop keep a uniform value which the loop changes

[test]
kernel_name: skip
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 1 buffer ushort[1] 12
arg_in: 2 int 3
arg_out: 0 buffer ushort[2] 63 7
!*/

kernel void skip(global ushort *restrict out, global const ushort *restrict in, int factor)
{
    size_t id = get_global_id(0);
    int skips = get_local_id(0), repeats = 5;
    ushort value = in[0] - 5;
    for (int turn = 3; turn; turn--) {
        out[id] = value;
        if (out[id])
            repeats = 0;
    again:
        if (skips)
            continue;
        value *= (ushort)factor;
        if (repeats)
            goto again;
    }
}
