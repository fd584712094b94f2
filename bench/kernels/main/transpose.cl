/* Matrix transpose through a padded tile. */
#ifndef HOST
kernel void transpose(global const float *in, global float *out, int width, int height)
{
    local float tile[16][17];
    int tx = get_local_id(0), ty = get_local_id(1);
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height)
        tile[ty][tx] = in[y * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    x = get_group_id(1) * 16 + tx;
    y = get_group_id(0) * 16 + ty;
    if (x < height && y < width)
        out[y * height + x] = tile[tx][ty];
}
#else
BENCHMARK
{
    int width = side(2400), height = side(1600);
    float *in = random_floats(width * height, 0, 1), *out = zeros(float, width * height);
    LAUNCH(transpose, GRID(width, height), GROUP(16, 16), in, out, width, height);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            out[x * height + y] = in[y * width + x];
    expect(out, 0);
}
#endif
