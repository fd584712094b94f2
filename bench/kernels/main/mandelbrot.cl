/* Escape counts of the Mandelbrot set. */
kernel void mandelbrot(global int *counts, int width, int height, int limit)
{
    int px = get_global_id(0), py = get_global_id(1);
    float cx = -2.1f + 2.8f * px / width, cy = -1.2f + 2.4f * py / height, x = 0, y = 0;
    int i = 0;
    while (i < limit && x * x + y * y <= 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        i++;
    }
    counts[py * width + px] = i;
}

#ifdef HOST
BENCHMARK
{
    int width = side(1024), height = side(768), *counts = zeros(int, width * height);
    RUN(mandelbrot, GRID(width, height), ANY_GROUP, counts, width, height, 200);
    expect_mostly(counts, 0, 0.01);
}
#endif
