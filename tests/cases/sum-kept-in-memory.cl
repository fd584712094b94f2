/*!
[config]
name: A sum kept in memory

[test]
name: the store leaves a loop by each of its exits
kernel_name: sum
dimensions: 1
global_size: 9 0 0
arg_in: 1 buffer int[6] 1 2 3 4 5 6
arg_in: 2 int 6
arg_out: 0 buffer int[9] 0 1 3 6 10 15 21 21 21

[test]
name: the store stays where the loop reads it back
kernel_name: sum_in_place
dimensions: 1
global_size: 1 0 0
arg_in: 0 buffer int[4] 1 2 3 4
arg_in: 1 int 4
arg_out: 0 buffer int[4] 1 2 16 4
!*/

kernel void sum(global int *restrict out, global const int *restrict in, int n)
{
    int id = get_global_id(0);
    out[id] = 0;
    if (id == 0)
        return;
    for (int k = 0; k < n; k++) {
        out[id] += in[k];
        if (k + 1 == id)
            return;
    }
}

kernel void sum_in_place(global int *data, int n)
{
    for (int k = 0; k < n; k++)
        data[2] += data[k];
}
