/*!
[config]
name: 64-bit atomics through pointers whose space differs by lane
build_options: -cl-std=CL3.0
require_device_extensions: cl_khr_int64_base_atomics

[test]
name: odd work-items add in local memory, even ones in global
kernel_name: add
dimensions: 1
global_size: 320 0 0
local_size: 80 0 0
arg_in: 0 buffer ulong[2] 0 0
arg_out: 0 buffer ulong[2] 687194767200 687194767200
!*/
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

kernel void add(global atomic_ulong *out)
{
    local atomic_ulong shared;
    if (!get_local_id(0))
        atomic_init(&shared, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_ulong *total = get_local_id(0) & 1 ? (atomic_ulong *)&shared : (atomic_ulong *)out;
    atomic_fetch_add_explicit(total, 0xfffffffful, memory_order_relaxed);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!get_local_id(0))
        atomic_fetch_add(out + 1, atomic_load(&shared));
}
