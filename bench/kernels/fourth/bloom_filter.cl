/* Hashes keys of uneven length to 64 bits, and looks each up in a Bloom filter. */
static ulong stir(ulong h)
{
    h = (h ^ h >> 30) * 0xbf58476d1ce4e5b9ul;
    h = (h ^ h >> 27) * 0x94d049bb133111ebul;
    return h ^ h >> 31;
}

kernel void look_up(global const uchar *text, global const uint *starts, global const ulong *filter,
                    ulong num_bits, global ulong *hashes, global uchar *is_member)
{
    size_t id = get_global_id(0);
    global const uchar *key = text + starts[id];
    uint length = starts[id + 1] - starts[id], i = 0;
    ulong h = length;
    for (; i + 8 <= length; i += 8) {
        ulong word = 0;
        for (int b = 0; b < 8; b++)
            word |= (ulong)key[i + b] << 8 * b;
        h = rotate(h ^ stir(word), 27ul) * 5 + 0x52dce729;
    }
    for (; i < length; i++)
        h = (h ^ key[i]) * 0x100000001b3ul;
    hashes[id] = h = stir(h);

    ulong step = stir(h) | 1;
    uchar found = 1;
    for (int probe = 0; probe < 4 && found; probe++) {
        ulong bit = (h + probe * step) % num_bits;
        found = filter[bit / 64] >> bit % 64 & 1;
    }
    is_member[id] = found;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 18), words = 20011;
    uint *starts = zeros(uint, n + 1);
    for (int i = 0; i < n; i++)
        starts[i + 1] = starts[i] + 4 + random_below(60);
    uchar *text = random_bytes(starts[n]), *is_member = zeros(uchar, n);
    ulong *filter = (ulong *)random_bytes(words * 8), *hashes = zeros(ulong, n);
    RUN(look_up, GRID(n), GROUP(128), text, starts, filter, words * 64ul, hashes, is_member);
    expect(hashes, 0);
    expect(is_member, 0);
}
#endif
