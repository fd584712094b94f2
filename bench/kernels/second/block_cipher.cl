/* Ten rounds in the manner of AES, from four tables of words. */
#define COLUMN(a, b, c, d)                                                            \
    (tables[a >> 24] ^ tables[256 + (b >> 16 & 255)] ^ tables[512 + (c >> 8 & 255)] ^ \
     tables[768 + (d & 255)])

kernel void encrypt(global uint *blocks, constant uint *tables, constant uint *keys, int rounds)
{
    global uint *block = blocks + 4 * get_global_id(0);
    uint s0 = block[0] ^ keys[0], s1 = block[1] ^ keys[1];
    uint s2 = block[2] ^ keys[2], s3 = block[3] ^ keys[3];
    for (int round = 0; round < rounds; round++) {
        keys += 4;
        uint t0 = COLUMN(s0, s1, s2, s3) ^ keys[0], t1 = COLUMN(s1, s2, s3, s0) ^ keys[1];
        uint t2 = COLUMN(s2, s3, s0, s1) ^ keys[2], t3 = COLUMN(s3, s0, s1, s2) ^ keys[3];
        s0 = t0, s1 = t1, s2 = t2, s3 = t3;
    }
    block[0] = s0, block[1] = s1, block[2] = s2, block[3] = s3;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18);
    uint *blocks = random_ints(4 * n, 1ul << 32), *tables = random_ints(1024, 1ul << 32);
    uint *keys = random_ints(44, 1ul << 32);
    RUN(encrypt, GRID(n), GROUP(256), blocks, tables, keys, 10);
    expect(blocks, 0);
}
#endif
