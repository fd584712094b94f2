/* A matrix of 4-bit weights, in blocks of 32 with a scale each, times a vector. */
typedef struct {
    float scale;
    uchar pairs[16];
} Block;

kernel void quantised(global const Block *weights, global const float *x, global float *y, int blocks)
{
    int row = get_global_id(0);
    float sum = 0;
    for (int b = 0; b < blocks; b++) {
        global const Block *block = &weights[row * blocks + b];
        float part = 0;
        for (int k = 0; k < 16; k++) {
            int pair = block->pairs[k];
            part += ((pair & 15) - 8) * x[b * 32 + k] + ((pair >> 4) - 8) * x[b * 32 + k + 16];
        }
        sum += part * block->scale;
    }
    y[row] = sum;
}

#ifdef HOST
BENCHMARK
{
    int rows = side(4096), blocks = side(4096) / 32;
    Block *weights = (Block *)random_bytes(rows * blocks * sizeof(Block));
    float *x = random_floats(blocks * 32, -1, 1), *y = zeros(float, rows);
    for (int i = 0; i < rows * blocks; i++)
        weights[i].scale = random_below(100) / 99.0f;
    RUN(quantised, GRID(rows), GROUP(32), weights, x, y, blocks);
    expect(y, 1e-3);
}
#endif
