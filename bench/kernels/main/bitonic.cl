/* Bitonic sort, with a launch for each pass. */
kernel void bitonic(global uint *keys, uint stage, uint pass)
{
    uint id = get_global_id(0), distance = 1 << (stage - pass);
    uint left = (id & (distance - 1)) + (id >> (stage - pass)) * 2 * distance;
    uint a = keys[left], b = keys[left + distance];
    bool ascending = (id >> stage & 1) == 0;
    if ((a > b) == ascending) {
        keys[left] = b;
        keys[left + distance] = a;
    }
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 17);
    uint *keys = random_ints(n, 1ul << 32);
    for (uint stage = 0; 2 << stage <= n; stage++)
        for (uint pass = 0; pass <= stage; pass++)
            RUN(bitonic, GRID(n / 2), GROUP(256), keys, stage, pass);
    expect(keys, 0);
}
#endif
