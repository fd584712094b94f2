/* Adds a residual and normalises each row, four floats at a time, with a group for the row. */
#ifndef HOST
kernel void layer_norm(global const float4 *in, global const float4 *residual,
                       global const float4 *gain, global const float4 *bias, global float4 *out,
                       int quads, local float2 *partial)
{
    int lid = get_local_id(0), size = get_local_size(0), row = get_group_id(0) * quads;
    float4 sum = 0, squares = 0;
    for (int i = lid; i < quads; i += size) {
        float4 x = in[row + i] + residual[row + i];
        sum += x;
        squares = mad(x, x, squares);
    }
    partial[lid] = (float2)(dot(sum, (float4)1), dot(squares, (float4)1));
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = size >> 1; s > 0; s >>= 1) {
        if (lid < s)
            partial[lid] += partial[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    float2 means = partial[0] / (4 * quads);
    float scale = rsqrt(means.y - means.x * means.x + 1e-5f);
    for (int i = lid; i < quads; i += size)
        out[row + i] = (in[row + i] + residual[row + i] - means.x) * scale * gain[i] + bias[i];
}
#else
BENCHMARK
{
    int rows = count(1 << 21) / 512, width = 768;
    float *in = random_floats(rows * width, -1, 2), *residual = random_floats(rows * width, -1, 1);
    float *gain = random_floats(width, 0.5, 2), *bias = random_floats(width, -1, 1);
    float *out = zeros(float, rows * width);
    LAUNCH(layer_norm, GRID(rows * 64), GROUP(64), in, residual, gain, bias, out, width / 4,
           LOCAL_BYTES(64 * 8));
    for (int row = 0; row < rows * width; row += width) {
        double mean = 0, square = 0;
        for (int i = row; i < row + width; i++) {
            out[i] = in[i] + residual[i];
            mean += out[i] / width;
            square += out[i] * out[i] / width;
        }
        for (int i = 0; i < width; i++)
            out[row + i] =
                (out[row + i] - mean) / sqrt(square - mean * mean + 1e-5) * gain[i] + bias[i];
    }
    expect(out, 1e-3);
}
#endif
