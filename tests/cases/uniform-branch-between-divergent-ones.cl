/*!
[config]
name: A uniform branch that ends where the divergent ones inside and around it do

[test]
name: not taken
kernel_name: k
dimensions: 1
global_size: 4 0 0
local_size: 4 0 0
arg_out: 0 buffer int[4] 1 1 1 1
arg_in: 0 buffer int[4] 0 0 0 0
arg_in: 1 buffer int[1] 0
!*/

kernel void k(global int *out, constant int *flag)
{
    uint i = get_local_id(0);
    if (i != 0) {
        if (*flag) {
            if (i != 2)
                atomic_add(&out[i], 10);
        }
    }
    atomic_inc(&out[i]);
}
