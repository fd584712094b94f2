/*!
[config]
name: Loops that may run several turns at a time

[test]
name: every count of turns, rising and falling, and beside the ends of the counter's range
kernel_name: sums
dimensions: 1
global_size: 1 0 0
arg_in: 1 buffer int[12] 1 2 4 8 16 32 64 128 256 512 1024 2048
arg_in: 2 int 11
arg_in: 3 int 2147483647
arg_out: 0 buffer int[55] \
    0 1 3 7 15 31 63 127 255 511 1023 \
    1 3 7 15 31 63 127 255 511 1023 2047 \
    1 2 5 10 21 42 85 170 341 682 1365 \
    0 1 3 7 15 31 63 127 255 511 1023 \
    0 2 6 14 30 62 126 254 510 1022 2046
!*/

kernel void sums(global int *out, global const int *in, int limit, int largest)
{
    for (int n = 0; n < limit; n++) {
        int below = 0, up_to = 0, falling = 0, at_top = 0, at_bottom = 0;
        for (int i = 0; i < n; i++)
            below += in[i];
        for (long i = 0; i <= n; i++)
            up_to += in[i];
        for (int i = n; i >= 0; i -= 2)
            falling += in[i];
        for (int i = largest - n; i < largest; i++)
            at_top += in[largest - 1 - i];
        for (int i = n - largest - 1; i > -largest - 1; i--)
            at_bottom += in[i + largest + 1];
        out[n] = below;
        out[limit + n] = up_to;
        out[2 * limit + n] = falling;
        out[3 * limit + n] = at_top;
        out[4 * limit + n] = at_bottom;
    }
}
