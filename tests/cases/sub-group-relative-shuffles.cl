/*!
[config]
name: Shuffles by a constant distance
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative

[test]
name: each lane counts the wrong values that it gets
kernel_name: k
dimensions: 1
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer uint[64] repeat 0
!*/

#define VALUE(lane) ((lane) * 0x01010101u + get_sub_group_id())
#define CHECK(function, n, lane) \
    wrong += function(VALUE(own), n) != VALUE(lane) & (lane) < get_sub_group_size();
#define CHECK_ALL(n)                            \
    CHECK(sub_group_shuffle_xor, n, own ^ n)    \
    CHECK(sub_group_shuffle_up, n, own - n)     \
    CHECK(sub_group_shuffle_down, n, own + n)

kernel void k(global uint *out)
{
    uint own = get_sub_group_local_id(), wrong = 0;
    CHECK_ALL(1) CHECK_ALL(2) CHECK_ALL(3) CHECK_ALL(4)
    CHECK_ALL(8) CHECK_ALL(13) CHECK_ALL(16) CHECK_ALL(21)
    out[get_global_id(0)] = wrong;
}
