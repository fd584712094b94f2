/* Two passes of a radix sort. Each work-item counts, and then scatters, a run of the keys. */
#define RADIX 16
#define ITEMS 64

#ifndef HOST
kernel void count_digits(global const uint *keys, global uint *counts, int shift, int run)
{
    local uint mine[RADIX * ITEMS];
    int lid = get_local_id(0), id = get_global_id(0);
    for (int digit = 0; digit < RADIX; digit++)
        mine[digit * ITEMS + lid] = 0;
    for (int i = 0; i < run; i++)
        mine[(keys[id * run + i] >> shift & (RADIX - 1)) * ITEMS + lid]++;
    for (int digit = 0; digit < RADIX; digit++)
        counts[digit * get_global_size(0) + id] = mine[digit * ITEMS + lid];
}

kernel void scan_counts(global uint *counts, int n)
{
    local uint sums[2 * ITEMS];
    int lid = get_local_id(0);
    uint carry = 0;
    sums[lid] = 0;
    for (int i = lid; i < n; i += ITEMS) {
        uint own = sums[ITEMS + lid] = counts[i];
        for (int step = 1; step < ITEMS; step *= 2) {
            barrier(CLK_LOCAL_MEM_FENCE);
            uint before = sums[ITEMS + lid - step];
            barrier(CLK_LOCAL_MEM_FENCE);
            sums[ITEMS + lid] += before;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        counts[i] = carry + sums[ITEMS + lid] - own;
        carry += sums[2 * ITEMS - 1];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

kernel void reorder(global const uint *keys, global uint *sorted, global const uint *starts,
                    int shift, int run)
{
    uint next[RADIX];
    int id = get_global_id(0);
    for (int digit = 0; digit < RADIX; digit++)
        next[digit] = starts[digit * get_global_size(0) + id];
    for (int i = 0; i < run; i++) {
        uint key = keys[id * run + i];
        sorted[next[key >> shift & (RADIX - 1)]++] = key;
    }
}
#else
BENCHMARK
{
    int items = count(1 << 11), run = count(1 << 20) / items, n = items * run;
    uint *keys = random_ints(n, 1ul << 32), *sorted = zeros(uint, n);
    uint *counts = zeros(uint, items * RADIX);
    for (int shift = 0; shift < 8; shift += 4) {
        LAUNCH(count_digits, GRID(items), GROUP(ITEMS), keys, counts, shift, run);
        LAUNCH(scan_counts, GRID(ITEMS), GROUP(ITEMS), counts, items * RADIX);
        LAUNCH(reorder, GRID(items), GROUP(ITEMS), keys, sorted, counts, shift, run);
        uint *next = sorted;
        for (uint digit = 0; digit < RADIX; digit++)
            for (int i = 0; i < n; i++)
                if ((keys[i] >> shift) % RADIX == digit)
                    *next++ = keys[i];
        SWAP(keys, sorted);
    }
    expect(keys, 0);
}
#endif
