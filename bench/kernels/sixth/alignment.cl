/* Scores the alignment of pairs of sequences, a diagonal of a table in local memory at a time. */
#define LENGTH 32
#ifndef HOST
kernel void alignment(global const uchar *a, global const uchar *b, global int *scores, int gap)
{
    local int table[LENGTH + 1][LENGTH + 1];
    int me = get_local_id(0), first = get_group_id(0) * LENGTH;
    table[0][me + 1] = table[me + 1][0] = -gap * (me + 1);
    if (me == 0)
        table[0][0] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int diagonal = 0; diagonal < 2 * LENGTH - 1; diagonal++) {
        int x = me + 1, y = diagonal - me + 1;
        if (y >= 1 && y <= LENGTH) {
            int match = a[first + x - 1] == b[first + y - 1] ? 2 : -1;
            table[y][x] = max(table[y - 1][x - 1] + match, max(table[y - 1][x], table[y][x - 1]) - gap);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    scores[first + me] = table[LENGTH][me + 1];
}
#else
BENCHMARK
{
    int n = count(1 << 16), *scores = zeros(int, n);
    uchar *a = random_bytes(n), *b = random_bytes(n);
    for (int i = 0; i < n; i++)
        a[i] %= 4, b[i] %= 4;
    LAUNCH(alignment, GRID(n), GROUP(LENGTH), a, b, scores, 2);
    for (int first = 0; first < n; first += LENGTH) {
        int table[LENGTH + 1][LENGTH + 1];
        for (int y = 0; y <= LENGTH; y++)
            for (int x = 0; x <= LENGTH; x++) {
                table[y][x] = -2 * (x + y);
                if (x && y)
                    table[y][x] = max(table[y - 1][x - 1] + (a[first + x - 1] == b[first + y - 1] ? 2 : -1),
                                      max(table[y - 1][x], table[y][x - 1]) - 2);
            }
        memcpy(scores + first, &table[LENGTH][1], sizeof(int) * LENGTH);
    }
    expect(scores, 0);
}
#endif
