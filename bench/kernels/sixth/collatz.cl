/* The length of each number's Collatz sequence. */
kernel void collatz(global uint *lengths, ulong first)
{
    ulong n = first + get_global_id(0);
    uint length = 0;
    while (n != 1) {
        if (n % 2 == 0)
            n /= 2;
        else
            n = 3 * n + 1;
        length++;
    }
    lengths[get_global_id(0)] = length;
}

#ifdef HOST
BENCHMARK
{
    int n = count(1 << 17);
    uint *lengths = zeros(uint, n);
    RUN(collatz, GRID(n), ANY_GROUP, lengths, 1000001UL);
    expect(lengths, 0);
}
#endif
