/* Harris's measure of corners, from an image of floats, with a tile of gradients. */
#ifndef HOST
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

kernel void corners(read_only image2d_t in, global float *out)
{
    local float2 tile[18][18];
    int2 origin = (int2)(get_group_id(0), get_group_id(1)) * 16 - 1;
    int x = get_local_id(0), y = get_local_id(1);
    for (int i = y * 16 + x; i < 18 * 18; i += 256) {
        int2 at = origin + (int2)(i % 18, i / 18);
        float here = read_imagef(in, nearest, at).x;
        tile[i / 18][i % 18] = (float2)(read_imagef(in, nearest, at + (int2)(1, 0)).x,
                                        read_imagef(in, nearest, at + (int2)(0, 1)).x) - here;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float3 sum = 0;
    for (int v = 0; v < 3; v++)
        for (int u = 0; u < 3; u++)
            sum += tile[y + v][x + u].xxy * tile[y + v][x + u].xyy;
    out[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum.x * sum.z - sum.y * sum.y;
}
#else
#define PIXEL(x, y) in[clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1)]
BENCHMARK
{
    int n = side(1024);
    float *in = random_floats(n * n, 0, 1), *out = zeros(float, n * n);
    as_image(in, n, 1);
    LAUNCH(corners, GRID(n, n), GROUP(16, 16), in, out);
    for (int i = 0; i < n * n; i++) {
        float xx = 0, xy = 0, yy = 0;
        for (int tap = 0; tap < 9; tap++) {
            int x = i % n + tap % 3 - 1, y = i / n + tap / 3 - 1;
            float dx = PIXEL(x + 1, y) - PIXEL(x, y), dy = PIXEL(x, y + 1) - PIXEL(x, y);
            xx += dx * dx, xy += dx * dy, yy += dy * dy;
        }
        out[i] = xx * yy - xy * xy;
    }
    expect(out, 1e-4);
}
#endif
