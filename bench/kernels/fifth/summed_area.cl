/* A summed-area table: running sums along each row, then down each column. */
kernel void sum_rows(global const uint *in, global uint *out, int width)
{
    int y = get_global_id(0);
    uint sum = 0;
    for (int x = 0; x < width; x++)
        out[y * width + x] = sum += in[y * width + x];
}

kernel void sum_columns(global uint *table, int width, int height)
{
    int x = get_global_id(0);
    for (int y = 1; y < height; y++)
        table[y * width + x] += table[(y - 1) * width + x];
}

#ifdef HOST
BENCHMARK
{
    int width = side(1920), height = side(1088);
    uint *in = random_ints(width * height, 256), *table = zeros(uint, width * height);
    RUN(sum_rows, GRID(height), GROUP(32), in, table, width);
    RUN(sum_columns, GRID(width), GROUP(32), table, width, height);
    expect(table, 0);
}
#endif
