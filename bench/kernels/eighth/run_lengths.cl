/* Encodes each line of a mask as runs. */
kernel void run_lengths(global const uchar *mask, global ushort *runs, global int *num_runs, int width)
{
    int line = get_global_id(0), used = 0, length = 1;
    for (int x = 1; x < width; x++) {
        if (mask[line * width + x] == mask[line * width + x - 1]) {
            length++;
        } else {
            runs[line * width + used++] = length;
            length = 1;
        }
    }
    num_runs[line] = used;
}

#ifdef HOST
BENCHMARK
{
    int lines = side(4096), width = side(512), *num_runs = zeros(int, lines);
    uchar *mask = zeros(uchar, lines * width);
    ushort *runs = zeros(ushort, lines * width);
    for (int i = 1; i < lines * width; i++)
        mask[i] = mask[i - 1] ^ !random_below(20);
    RUN(run_lengths, GRID(lines), GROUP(32), mask, runs, num_runs, width);
    expect(runs, 0);
    expect(num_runs, 0);
}
#endif
