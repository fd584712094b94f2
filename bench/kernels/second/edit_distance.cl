/* The Levenshtein distance of each word from one query, with a private row of the table. */
kernel void distances(global const uchar *words, global const int *lengths, constant uchar *query,
                      int query_length, global int *result)
{
    int id = get_global_id(0), row[33];
    for (int j = 0; j <= query_length; j++)
        row[j] = j;
    for (int i = 0; i < lengths[id]; i++) {
        int diagonal = row[0]++;
        uchar letter = words[id * 32 + i] & 3;
        for (int j = 1; j <= query_length; j++) {
            int replaced = diagonal + (letter != (query[j - 1] & 3));
            diagonal = row[j];
            row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
        }
    }
    result[id] = row[query_length];
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 16), *lengths = zeros(int, n), *result = zeros(int, n);
    uchar *words = random_bytes(n * 32), *query = random_bytes(32);
    for (int i = 0; i < n; i++)
        lengths[i] = 16 + random_below(17);
    RUN(distances, GRID(n), GROUP(64), words, lengths, query, 28, result);
    expect(result, 0);
}
#endif
