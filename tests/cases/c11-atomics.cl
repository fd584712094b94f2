/*!
[config]
name: C11 atomics
build_options: -cl-std=CL3.0

[test]
name: in global and local memory
kernel_name: update
dimensions: 1
global_size: 96 0 0
local_size: 48 0 0
arg_in: 0 buffer int[5] 0 0 0 0 0
arg_out: 0 buffer int[5] 4560 -95 1 96 2
arg_in: 1 buffer float[1] 0
arg_out: 1 buffer float[1] 48
!*/

kernel void update(global atomic_int *out, global atomic_float *sum)
{
    local atomic_uint arrived;
    local atomic_flag taken;
    int id = get_global_id(0);
    if (!get_local_id(0)) {
        atomic_init(&arrived, 0);
        atomic_flag_clear_explicit(&taken, memory_order_relaxed, memory_scope_work_group);
    }
    work_group_barrier(CLK_LOCAL_MEM_FENCE);

    atomic_fetch_add(out, id);
    atomic_fetch_min_explicit(out + 1, -id, memory_order_relaxed);
    atomic_store(out + 2, 1);
    atomic_fetch_add_explicit(&arrived, 1, memory_order_acq_rel, memory_scope_work_group);
    if (!atomic_flag_test_and_set(&taken))
        atomic_fetch_add(out + 4, 1);
    float seen = atomic_load(sum);
    while (!atomic_compare_exchange_weak(sum, &seen, seen + 0.5f))
        ;

    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (!get_local_id(0))
        atomic_fetch_add(out + 3, atomic_load(&arrived));
}
