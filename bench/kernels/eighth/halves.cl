/* Rounds activations to halves, and then scales each row of them by its root mean square. */
#ifndef HOST
kernel void narrow(global const float *in, global half *out)
{
    vstore_half4(vload4(get_global_id(0), in), get_global_id(0), out);
}

kernel void normalise(global const half *in, global float *out, int width)
{
    local float sums[64];
    int me = get_local_id(0), first = get_group_id(0) * width;
    float sum = 0;
    for (int i = me; i < width; i += 64)
        sum += pown(vload_half(first + i, in), 2);
    sums[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me == 0) {
        for (int i = 1; i < 64; i++)
            sum += sums[i];
        sums[0] = rsqrt(sum / width);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = me; i < width; i += 64)
        out[first + i] = vload_half(first + i, in) * sums[0];
}
#else
BENCHMARK
{
    int rows = side(2048), width = side(768);
    float *in = random_floats(rows * width, -2, 2), *out = zeros(float, rows * width);
    short *halves = zeros(short, rows * width);
    LAUNCH(narrow, GRID(rows * width / 4), ANY_GROUP, in, halves);
    LAUNCH(normalise, GRID(rows * 64), GROUP(64), halves, out, width);
    for (int first = 0; first < rows * width; first += width) {
        float sum = 0;
        for (int i = 0; i < width; i++)
            sum += in[first + i] * in[first + i];
        for (int i = 0; i < width; i++)
            out[first + i] = in[first + i] / sqrt(sum / width);
    }
    expect(out, 2e-3);
}
#endif
