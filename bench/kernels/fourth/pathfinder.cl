/* The cheapest way down a wall. A launch takes several rows, in groups that overlap by a halo. */
#define BLOCK 256
#define STEPS 16

#ifndef HOST
#define IN_RANGE(x, low, high) ((x) >= (low) && (x) <= (high))

kernel void descend(global const int *wall, global const int *from, global int *to, int cols,
                    int first_row, int steps, local int *previous, local int *result)
{
    int tx = get_local_id(0);
    int left = (BLOCK - 2 * steps) * get_group_id(0) - steps, x = left + tx;
    int lowest = left < 0 ? -left : 0, highest = min(BLOCK - 1, cols - 1 - left);
    int west = max(tx - 1, lowest), east = min(tx + 1, highest);
    bool is_valid = IN_RANGE(tx, lowest, highest), computed = false;
    if (is_valid)
        previous[tx] = from[x];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < steps; i++) {
        computed = false;
        if (IN_RANGE(tx, i + 1, BLOCK - i - 2) && is_valid) {
            computed = true;
            int shortest = min(min(previous[west], previous[tx]), previous[east]);
            result[tx] = shortest + wall[cols * (first_row + i) + x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i == steps - 1)
            break;
        if (computed)
            previous[tx] = result[tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (computed)
        to[x] = result[tx];
}
#else
BENCHMARK
{
    int cols = count(100000), rows = 4 * STEPS, groups = cols / (BLOCK - 2 * STEPS) + 1;
    int *wall = random_ints(rows * cols, 10), *from = zeros(int, cols), *to = zeros(int, cols);
    for (int row = 0; row < rows; row += STEPS) {
        LAUNCH(descend, GRID(groups * BLOCK), GROUP(BLOCK), wall, from, to, cols, row, STEPS,
               LOCAL_BYTES(BLOCK * 4), LOCAL_BYTES(BLOCK * 4));
        SWAP(from, to);
    }
    for (int row = 0; row < rows; row++) {
        for (int x = 0; x < cols; x++)
            to[x] = wall[row * cols + x] +
                    min(min(from[max(x - 1, 0)], from[x]), from[min(x + 1, cols - 1)]);
        SWAP(from, to);
    }
    expect(from, 0);
}
#endif
