/* Conway's game on a torus, in a one-dimensional range. */
kernel void generation(global const uchar *now, global uchar *next, uint width, uint height)
{
    uint cell = get_global_id(0), x = cell % width, y = cell / width;
    uint left = x ? x - 1 : width - 1, right = x + 1 < width ? x + 1 : 0;
    uint up = (y ? y - 1 : height - 1) * width, down = (y + 1 < height ? y + 1 : 0) * width;
    int alive = now[up + left] + now[up + x] + now[up + right] + now[y * width + left] +
                now[y * width + right] + now[down + left] + now[down + x] + now[down + right];
    next[cell] = alive == 3 || (alive == 2 && now[cell]);
}

#ifdef HOST
BENCHMARK
{
    uint width = side(1120), height = side(960);
    uchar *now = random_bytes(width * height), *next = zeros(uchar, width * height);
    for (uint i = 0; i < width * height; i++)
        now[i] &= 1;
    for (int step = 0; step < 4; step++) {
        RUN(generation, GRID(width * height), GROUP(256), now, next, width, height);
        SWAP(now, next);
    }
    expect(now, 0);
}
#endif
