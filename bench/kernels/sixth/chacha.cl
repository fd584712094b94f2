/* Encrypts with ChaCha20, a block of 16 words for each work-item. */
void quarter_round(uint *x, int a, int b, int c, int d)
{
    x[a] += x[b], x[d] ^= x[a], x[d] = rotate(x[d], 16u);
    x[c] += x[d], x[b] ^= x[c], x[b] = rotate(x[b], 12u);
    x[a] += x[b], x[d] ^= x[a], x[d] = rotate(x[d], 8u);
    x[c] += x[d], x[b] ^= x[c], x[b] = rotate(x[b], 7u);
}

kernel void chacha(global const uint *in, global uint *out, constant uint *key)
{
    uint block = get_global_id(0), start[16], x[16];
    for (int i = 0; i < 16; i++)
        start[i] = key[i];
    start[12] = block;
    for (int i = 0; i < 16; i++)
        x[i] = start[i];
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 4; i++)
            quarter_round(x, i, 4 + i, 8 + i, 12 + i);
        for (int i = 0; i < 4; i++)
            quarter_round(x, i, 4 + (i + 1) % 4, 8 + (i + 2) % 4, 12 + (i + 3) % 4);
    }
    for (int i = 0; i < 16; i++)
        out[block * 16 + i] = in[block * 16 + i] ^ (x[i] + start[i]);
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 17);
    uint *in = random_ints(n * 16, 1UL << 32), *key = random_ints(16, 1UL << 32);
    uint *out = zeros(uint, n * 16);
    RUN(chacha, GRID(n), GROUP(64), in, out, key);
    expect(out, 0);
}
#endif
