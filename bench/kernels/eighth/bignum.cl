/* Squares a 256-bit number again and again, keeping the middle limbs. */
kernel void middle_squares(global uint *numbers, int rounds)
{
    uint x[8], product[16];
    for (int i = 0; i < 8; i++)
        x[i] = numbers[i * get_global_size(0) + get_global_id(0)];
    while (rounds-- > 0) {
        for (int i = 0; i < 16; i++)
            product[i] = 0;
        for (int i = 0; i < 8; i++) {
            ulong carry = 0;
            for (int j = 0; j < 8; j++) {
                carry += (ulong)x[i] * x[j] + product[i + j];
                product[i + j] = (uint)carry;
                carry >>= 32;
            }
            product[i + 8] = (uint)carry;
        }
        for (int i = 0; i < 8; i++)
            x[i] = product[i + 4];
    }
    for (int i = 0; i < 8; i++)
        numbers[i * get_global_size(0) + get_global_id(0)] = x[i];
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 14);
    uint *numbers = random_ints(8 * n, 1UL << 32);
    RUN(middle_squares, GRID(n), GROUP(64), numbers, 20);
    expect(numbers, 0);
}
#endif
