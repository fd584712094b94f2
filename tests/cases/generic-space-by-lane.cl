/*!
[config]
name: Generic pointers whose space differs by lane
build_options: -cl-std=CL3.0
dimensions: 1
global_size: 12 0 0
local_size: 12 0 0

[test]
name: only the cast to the right space is not NULL, even at local offset 0
kernel_name: casts
arg_out: 0 buffer int[12] 9 10 12 9 10 12 9 10 12 9 10 12

[test]
name: NULL stays NULL in every space
kernel_name: null
arg_out: 0 buffer int[12] 0 10 0 10 0 10 0 10 0 10 0 10

[test]
name: loads and stores of every width reach the lane's own space
kernel_name: widths
arg_out: 0 buffer int[12] 8 24 40 56 72 88 104 120 136 152 168 184
arg_in: 1 buffer long16[12] repeat 0
!*/
int describe(int *p)
{
    return (to_local(p) != NULL) | (to_global(p) != NULL) << 1 | (to_private(p) != NULL) << 2 |
           (p != NULL) << 3;
}

kernel void casts(global int *out)
{
    local int first;
    int own, i = get_global_id(0);
    out[i] = describe(i % 3 == 0 ? (int *)&first : i % 3 == 1 ? (int *)out : (int *)&own);
}

kernel void null(global int *out)
{
    int i = get_global_id(0);
    local int *nowhere = NULL;
    out[i] = describe(i & 1 ? (int *)out : i & 2 ? (int *)nowhere : (int *)NULL);
}

/* Stores through the generic pointer, adds through the named one, and loads through the first. */
#define ROUND_TRIP(T, last)                                           \
    *(T *)p = (T)i;                                                   \
    if (i % 3 == 0)                                                   \
        *(local T *)&shared[i] += (T)(i + 1);                         \
    else if (i % 3 == 1)                                              \
        *(global T *)&room[i] += (T)(i + 1);                          \
    else                                                              \
        *(private T *)&own += (T)(i + 1);                             \
    sum += (*(T *)p) last;                                            \
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

kernel void widths(global int *out, global long16 *room)
{
    local long16 shared[12];
    long16 own;
    int i = get_global_id(0), sum = 0;
    void *p = i % 3 == 0 ? (void *)&shared[i] : i % 3 == 1 ? (void *)&room[i] : (void *)&own;
    ROUND_TRIP(char, )
    ROUND_TRIP(short, )
    ROUND_TRIP(int, )
    ROUND_TRIP(long, )
    ROUND_TRIP(char3, .z)
    ROUND_TRIP(short8, .s7)
    ROUND_TRIP(float4, .w)
    ROUND_TRIP(long16, .sf)
    out[i] = sum;
}
