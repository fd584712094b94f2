/*!
[config]
name: A function that is not inlined sees the sizes of the launch

[test]
name: two groups
kernel_name: k
dimensions: 2
global_size: 4 3 0
local_size: 2 3 0
arg_out: 0 buffer uint[12] repeat 2342
!*/

__attribute__((noinline)) uint sizes(void)
{
    return get_local_size(0) * 1000 + get_local_size(1) * 100 + get_global_size(0) * 10 +
           get_num_groups(0);
}

kernel void k(global uint *out)
{
    out[get_global_id(1) * 4 + get_global_id(0)] = sizes();
}
