/* MD5's rounds on one block for each work-item, in a loop with its tables in memory. */
constant uchar turns[16] = {7, 12, 17, 22, 5, 9, 14, 20, 4, 11, 16, 23, 6, 10, 15, 21};

kernel void md5(global const uint *blocks, constant uint *sines, global uint *digests)
{
    uint words[16], a = 0x67452301, b = 0xefcdab89, c = 0x98badcfe, d = 0x10325476;
    for (int i = 0; i < 16; i++)
        words[i] = blocks[get_global_id(0) * 16 + i];
    for (uint i = 0; i < 64; i++) {
        uint f, g;
        if (i < 16)
            f = (b & c) | (~b & d), g = i;
        else if (i < 32)
            f = (d & b) | (~d & c), g = (5 * i + 1) % 16;
        else if (i < 48)
            f = b ^ c ^ d, g = (3 * i + 5) % 16;
        else
            f = c ^ (b | ~d), g = 7 * i % 16;
        f += a + sines[i] + words[g];
        a = d, d = c, c = b;
        b += rotate(f, (uint)turns[i / 16 * 4 + i % 4]);
    }
    digests[get_global_id(0)] = a ^ b ^ c ^ d;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18);
    uint *blocks = random_ints(16 * n, 1UL << 32), *sines = random_ints(64, 1UL << 32), *digests = zeros(uint, n);
    RUN(md5, GRID(n), GROUP(64), blocks, sines, digests);
    expect(digests, 0);
}
#endif
