/* Looks keys up in an open-addressed table, with a 64-bit hash. */
static uint slot_of(ulong key, uint mask)
{
    key = (key ^ key >> 33) * 0xff51afd7ed558ccdul;
    key = (key ^ key >> 33) * 0xc4ceb9fe1a85ec53ul;
    return (key ^ key >> 33) & mask;
}

kernel void probe(global const uint *table, uint mask, global const uint *keys, global int *found)
{
    size_t i = get_global_id(0);
    uint key = keys[i], slot = slot_of(key, mask);
    while (table[slot] != 0 && table[slot] != key)
        slot = (slot + 1) & mask;
    found[i] = table[slot] ? (int)slot : -1;
}

#ifdef HOST
BENCHMARK
{
    uint size = count(1 << 18), n = count(1 << 21), *table = zeros(uint, size);
    for (uint key = 1; key < size; key += 2) {
        uint slot = slot_of(key, size - 1);
        while (table[slot])
            slot = (slot + 1) & (size - 1);
        table[slot] = key;
    }
    uint *keys = random_ints(n, size);
    int *found = zeros(int, n);
    RUN(probe, GRID(n), ANY_GROUP, table, size - 1, keys, found);
    expect(found, 0);
}
#endif
