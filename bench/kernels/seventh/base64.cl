/* Encodes three bytes as four letters, by a table, and counts the capitals. */
constant char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

kernel void base64(global const uchar *in, global char *out, global uchar *capitals)
{
    size_t i = get_global_id(0);
    uint bits = in[3 * i] << 16 | in[3 * i + 1] << 8 | in[3 * i + 2];
    uchar seen = 0;
    for (int k = 0; k < 4; k++) {
        char letter = alphabet[bits >> (18 - 6 * k) & 63];
        out[4 * i + k] = letter;
        if (letter >= 'A' && letter <= 'Z')
            seen++;
    }
    capitals[i] = seen;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 21);
    uchar *in = random_bytes(3 * n), *capitals = zeros(uchar, n);
    char *out = zeros(char, 4 * n);
    RUN(base64, GRID(n), ANY_GROUP, in, out, capitals);
    expect(out, 0);
    expect(capitals, 0);
}
#endif
