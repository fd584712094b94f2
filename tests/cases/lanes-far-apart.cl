/*!
[config]
name: Accesses whose lanes are not neighbours agree with volatile ones, element by element
dimensions: 1

[test]
name: narrow, 64 work-items
kernel_name: narrow
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[64] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: narrow, 37 work-items
kernel_name: narrow
global_size: 37 0 0
local_size: 37 0 0
arg_out: 0 buffer int[37] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: pairs, 64 work-items
kernel_name: pairs
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[64] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: pairs, 37 work-items
kernel_name: pairs
global_size: 37 0 0
local_size: 37 0 0
arg_out: 0 buffer int[37] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: walks, 64 work-items
kernel_name: walks
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[64] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: walks, 37 work-items
kernel_name: walks
global_size: 37 0 0
local_size: 37 0 0
arg_out: 0 buffer int[37] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: vectors, 64 work-items
kernel_name: vectors
global_size: 64 0 0
local_size: 64 0 0
arg_out: 0 buffer int[64] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11

[test]
name: vectors, 37 work-items
kernel_name: vectors
global_size: 37 0 0
local_size: 37 0 0
arg_out: 0 buffer int[37] repeat 0
arg_in: 1 buffer uchar[65536] repeat 7 250 33 129 5 98 201 64 17 180 3
arg_in: 2 buffer uchar[65536] repeat 9
arg_in: 3 int 11
!*/

/* Each part has a stretch of `out` to itself. */
#define KERNEL(name) \
    kernel void name(global int *wrong, global const uchar *restrict in, global uchar *out, int n)
#define BEGIN(T, part)                                                       \
    {                                                                        \
        global const T *from = (global const T *)in;                         \
        global T *to = (global T *)(out + 8192 * part);                      \
        volatile global const T *slow_from = from, *slow_to = to;
#define END }
#define WAIT barrier(CLK_GLOBAL_MEM_FENCE)

#define SPACED(T, step, part)                                                \
    BEGIN(T, part)                                                           \
    to[step * i + 1] = from[step * i + 1] / 2;                               \
    WAIT;                                                                    \
    for (int k = step * i; k < step * i + step * n / 11; k++)                \
        errors += slow_to[k] != (k % step == 1 ? slow_from[k] / 2 : (T)0x909); \
    END

KERNEL(narrow)
{
    int i = get_global_id(0), errors = 0;
    SPACED(uchar, 2, 0) SPACED(char, 3, 1) SPACED(uchar, 4, 2) SPACED(uchar, 5, 3)
    SPACED(uchar, 16, 4) SPACED(short, 2, 5) SPACED(ushort, 3, 6) SPACED(ushort, 15, 7)
    wrong[i] = errors;
}

#define SCATTERED(T, N, part)                                                \
    BEGIN(T, part)                                                           \
    int at = i * n % 64;                                                     \
    if (i % 3 || part % 2)                                                   \
        vstore##N(vload##N(at, from) + 1, at, to);                           \
    WAIT;                                                                    \
    for (int k = at * N; k < at * N + N * n / 11; k++)                       \
        errors += slow_to[k] != (i % 3 || part % 2 ? slow_from[k] + 1 : (T)0x909090909090909); \
    END

KERNEL(pairs)
{
    int i = get_global_id(0), errors = 0;
    SCATTERED(uint, 2, 0) SCATTERED(uint, 2, 1) SCATTERED(uint, 4, 2) SCATTERED(uint, 4, 3)
    SCATTERED(ulong, 2, 4) SCATTERED(ulong, 2, 5) SCATTERED(ulong, 4, 6) SCATTERED(ulong, 3, 7)
    wrong[i] = errors;
}

#define WALK(T, length, part)                                                \
    BEGIN(T, part)                                                           \
    T sum = 0;                                                               \
    for (int k = 0; k < length; k++)                                         \
        to[i * n + k] = sum += from[i * n + k];                              \
    WAIT;                                                                    \
    for (int k = n; k--; sum -= k < length ? slow_from[i * n + k] : 0)       \
        errors += slow_to[i * n + k] != (k < length ? sum : (T)0x909090909090909); \
    END

KERNEL(walks)
{
    int i = get_global_id(0), errors = 0;
    WALK(uint, n, 0) WALK(uint, n - 3, 1) WALK(uint, i % n, 2) WALK(ulong, n, 3) WALK(ulong, i % n, 4)
    wrong[i] = errors;
}

/* `fast` is of the vector x, and `slow` of its element k. */
#define WHOLE(T, N, part, fast, slow)                                        \
    BEGIN(T, part)                                                           \
    T##N x = ((global const T##N *)from)[i], y = 1;                          \
    for (int turn = 0; turn < n; turn++)                                     \
        y = y * 3 + x;                                                       \
    ((global T##N *)to)[i] = fast;                                           \
    WAIT;                                                                    \
    for (int k = i * N; k < i * N + N * n / 11; k++) {                       \
        T x = slow_from[k], y = 177147 + x * 88573;                          \
        errors += slow_to[k] != (slow);                                      \
    }                                                                        \
    END

KERNEL(vectors)
{
    int i = get_global_id(0), errors = 0;
    WHOLE(uint, 2, 0, y ^ x, y ^ x) WHOLE(uint, 16, 1, y + n, y + n)
    WHOLE(ulong, 4, 2, min(x, y), min(x, y))
    WHOLE(uint, 4, 3, y + i, y + i)
    WHOLE(uint, 4, 4, y + x.wzyx, y + slow_from[k ^ 3])
    WHOLE(uint, 4, 5, y + (uint4)(0, 1, 2, 3), y + k % 4)
    WHOLE(uint, 8, 6, y + x.s0, y + slow_from[k & ~7])
    WHOLE(uint, 4, 7, i % 2 ? y : x, i % 2 ? y : x)
    wrong[i] = errors;
}
