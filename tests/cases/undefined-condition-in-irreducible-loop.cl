/*!
[config]
name: A condition that has no value yet when an irreducible loop starts

[test]
name: one work-item
kernel_name: k
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_out: 0 buffer int[1] 6
!*/

int f(int result)
{
    float x = 8;
    int two = 2;
    if (0)
        goto convert;
again:
    x = -x;
    x = x < 0 || two != convert_uchar_sat(0.0f) ? -x : 0.0f;
    x = 0 >= x ? 0.0f : 6.0f;
convert:
    result = convert_int_sat(x);
    if (0)
        goto again;
    return result;
}

kernel void k(global int *out)
{
    /* This leaves an address in the register that the condition gets. */
    local double array[9];
    for (int i = get_local_id(0); i < 9; i += get_local_size(0))
        array[0] = 0;
    *out = f(0);
}
