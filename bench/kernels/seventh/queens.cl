/* Counts the ways to finish a board of queens whose first four rows the id gives. */
kernel void queens(global uint *counts, int n)
{
    uint id = get_global_id(0), all = (1u << n) - 1, columns[16], left[16], right[16], open[16];
    uint c = 0, l = 0, r = 0, found = 0;
    for (int row = 0; row < 4; row++, id /= n) {
        uint bit = 1u << id % n;
        if ((c | l | r) & bit)
            return;
        c |= bit, l = (l | bit) << 1, r = (r | bit) >> 1;
    }
    int depth = 0;
    columns[0] = c, left[0] = l, right[0] = r, open[0] = all & ~(c | l | r);
    while (depth >= 0) {
        if (!open[depth]) {
            depth--;
            continue;
        }
        uint bit = open[depth] & -open[depth];
        open[depth] ^= bit;
        c = columns[depth] | bit, l = (left[depth] | bit) << 1, r = (right[depth] | bit) >> 1;
        found += c == all;
        depth++;
        columns[depth] = c, left[depth] = l, right[depth] = r, open[depth] = all & ~(c | l | r);
    }
    counts[get_global_id(0)] = found;
}

#ifdef HOST
BENCHMARK
{
    int n = side(512) > 64 ? 12 : 8;
    uint *counts = zeros(uint, n * n * n * n);
    RUN(queens, GRID(n * n * n * n), GROUP(64), counts, n);
    expect(counts, 0);
}
#endif
