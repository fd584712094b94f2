/* The CRC-32 of each record, by a table. */
kernel void checksum(global const uchar *records, constant uint *table, global uint *out, int length)
{
    int i = get_global_id(0);
    global const uchar *record = records + i * length;
    uint crc = ~0u;
    for (int k = 0; k < length; k++)
        crc = table[(crc ^ record[k]) & 255] ^ crc >> 8;
    out[i] = ~crc;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 15), length = 120;
    uchar *records = random_bytes(n * length);
    uint *table = zeros(uint, 256), *out = zeros(uint, n);
    for (uint i = 0; i < 256; i++) {
        table[i] = i;
        for (int bit = 0; bit < 8; bit++)
            table[i] = table[i] >> 1 ^ (table[i] & 1 ? 0xedb88320 : 0);
    }
    RUN(checksum, GRID(n), GROUP(64), records, table, out, length);
    expect(out, 0);
}
#endif
