/* The place of each key in a sorted array. */
kernel void lower_bound(global const float *sorted, uint n, global const float *keys,
                        global uint *places)
{
    size_t id = get_global_id(0);
    float key = keys[id];
    uint low = 0, high = n;
    while (low < high) {
        uint middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    places[id] = low;
}

#ifdef HOST
BENCHMARK
{
    uint n = count(100000), queries = count(1 << 19), *places = zeros(uint, queries);
    float *sorted = random_floats(n, 0, 2), *keys = random_floats(queries, 0, n);
    for (uint i = 1; i < n; i++)
        sorted[i] += sorted[i - 1];
    RUN(lower_bound, GRID(queries), ANY_GROUP, sorted, n, keys, places);
    expect(places, 0);
}
#endif
