/* cruller run examples/sum.cl --global 1024 --local 256 x=iota partial=256 total=0:1 -p total */
kernel void sum(global const int *x, local int *partial, global int *total)
{
    size_t self = get_local_id(0);
    partial[self] = x[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (self < step)
            partial[self] += partial[self + step];
    }
    if (self == 0)
        atomic_add(total, partial[0]);
}
