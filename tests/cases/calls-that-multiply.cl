/*!
[config]
name: Calls that would multiply a program by a thousand if all were inlined

[test]
name: lanes take different paths
kernel_name: k
dimensions: 1
global_size: 21 0 0
arg_out: 0 buffer uint[21] \
    2217 27751 215085 3011 4116 4322 46913 \
    12531 14085 1682821 14442 14544 284167 26084 \
    81672 2800353 79020 479423 399000 29735 442845
!*/

uint f0(uint x, uint *a)
{
    for (int i = 0; i < 8; i++)
        a[i & 3] = a[i & 3] * 33 + (x >> i);
    return a[x & 3];
}

#define LEVEL(n, m) \
    uint f##n(uint x, uint *a) { return x & 1 ? f##m(x >> 1, a) + n : f##m((x * 5 + 2) >> 1, a) ^ n; }
LEVEL(1, 0) LEVEL(2, 1) LEVEL(3, 2) LEVEL(4, 3) LEVEL(5, 4)
LEVEL(6, 5) LEVEL(7, 6) LEVEL(8, 7) LEVEL(9, 8) LEVEL(10, 9)

kernel void k(global uint *out)
{
    uint i = get_global_id(0), a[4] = {1, 2, 3, i};
    uint y = f10(i * 37, a);
    out[i] = y + a[0];
}
