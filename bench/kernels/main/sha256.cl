/* SHA-256's compression function, on one block for each work-item. */
#define ROTR(x, n) rotate(x, 32u - n)

kernel void compress(global const uint *blocks, constant uint *k, global uint *states)
{
    int id = get_global_id(0);
    uint w[64];
    for (int i = 0; i < 16; i++)
        w[i] = blocks[id * 16 + i];
    for (int i = 16; i < 64; i++) {
        uint s0 = ROTR(w[i - 15], 7) ^ ROTR(w[i - 15], 18) ^ w[i - 15] >> 3;
        uint s1 = ROTR(w[i - 2], 17) ^ ROTR(w[i - 2], 19) ^ w[i - 2] >> 10;
        w[i] = w[i - 16] + s0 + w[i - 7] + s1;
    }
    global uint *s = states + id * 8;
    uint a = s[0], b = s[1], c = s[2], d = s[3], e = s[4], f = s[5], g = s[6], h = s[7];
    for (int i = 0; i < 64; i++) {
        uint t1 = h + (ROTR(e, 6) ^ ROTR(e, 11) ^ ROTR(e, 25)) + ((e & f) ^ (~e & g)) + k[i] + w[i];
        uint t2 = (ROTR(a, 2) ^ ROTR(a, 13) ^ ROTR(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        h = g, g = f, f = e, e = d + t1;
        d = c, c = b, b = a, a = t1 + t2;
    }
    s[0] += a, s[1] += b, s[2] += c, s[3] += d;
    s[4] += e, s[5] += f, s[6] += g, s[7] += h;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18);
    uint *blocks = random_ints(n * 16, 1ul << 32), *states = random_ints(n * 8, 1ul << 32);
    uint *k = random_ints(64, 1ul << 32);
    RUN(compress, GRID(n), GROUP(64), blocks, k, states);
    expect(states, 0);
}
#endif
