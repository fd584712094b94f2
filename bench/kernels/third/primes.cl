/* Fermat's test of odd numbers, with 64-bit products and remainders. */
static uint power_mod(uint base, uint exponent, uint modulus)
{
    ulong result = 1, square = base;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result = result * square % modulus;
        square = square * square % modulus;
    }
    return result;
}

kernel void test(uint first, global uchar *is_prime)
{
    uint id = get_global_id(0), n = first + 2 * id;
    is_prime[id] = n % 3 && n % 5 && power_mod(2, n - 1, n) == 1 && power_mod(7, n - 1, n) == 1;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 17);
    uchar *is_prime = zeros(uchar, n);
    RUN(test, GRID(n), GROUP(64), 3000000001u, is_prime);
    expect(is_prime, 0);
}
#endif
