/* Counts the matches of each of several patterns in a text. */
kernel void search(global const char *text, int length, constant char *patterns,
                   constant int *sizes, int n, global int *matches)
{
    int start = get_global_id(0);
    for (int p = 0; p < n; p++) {
        int i = 0;
        while (i < sizes[p] && start + i < length && text[start + i] == patterns[p * 16 + i])
            i++;
        if (i == sizes[p])
            (void)atomic_inc(&matches[p]);
    }
}

#ifdef HOST
BENCHMARK
{
    int length = count(1 << 20), *sizes = zeros(int, 8), *matches = zeros(int, 8);
    char *text = zeros(char, length), *patterns = zeros(char, 8 * 16);
    for (int i = 0; i < length; i++)
        text[i] = 'a' + random_below(16);
    memcpy(patterns, text, 8 * 16);
    for (int p = 0; p < 8; p++)
        sizes[p] = 3 + p;
    RUN(search, GRID(length), GROUP(128), text, length, patterns, sizes, 8, matches);
    expect(matches, 0);
}
#endif
