/*!
[config]
name: native_ reciprocals, roots and logarithms

[test]
name: each is near the true value, and right at 0 and infinity
kernel_name: check
dimensions: 1
global_size: 2048 0 0
arg_out: 0 buffer int[2048] repeat 0
!*/

/* Collects a bit for each check that fails. */
#define EXPECT(fact) failed |= !(fact) << checks++
#define NEAR(x, y) (fabs((x) - (y)) <= 0x1p-21f * fabs(y))

kernel void check(global int *out)
{
    uint id = get_global_id(0);
    float x = as_float(as_uint(0x1p-100f) + id * 819199);
    float zero = as_float(id / (uint)get_global_size(0)), infinity = INFINITY + zero;
    int failed = 0, checks = 0;
    EXPECT(NEAR(native_recip(x), 1 / x));
    EXPECT(NEAR(native_divide(3.0f, -x), -3 / x));
    EXPECT(NEAR(native_rsqrt(x), rsqrt(x)));
    EXPECT(NEAR(native_sqrt(x), sqrt(x)));
    EXPECT(NEAR(native_log2(x), log2(x)) || fabs(native_log2(x) - log2(x)) <= 0x1p-21f);
    EXPECT(native_recip(zero) == INFINITY && native_recip(-zero) == -INFINITY);
    EXPECT(native_recip(infinity) == 0 && native_rsqrt(infinity) == 0);
    EXPECT(native_rsqrt(zero) == INFINITY && isnan(native_rsqrt(-x)));
    EXPECT(native_sqrt(zero) == 0 && native_sqrt(infinity) == INFINITY && isnan(native_sqrt(-x)));
    EXPECT(native_log(zero) == -INFINITY && native_log(-zero) == -INFINITY);
    EXPECT(native_log(infinity) == INFINITY && isnan(native_log(-x)));
    EXPECT(native_log(1 + zero) == 0 && native_powr(zero, 0.4f) == 0);
    out[id] = failed;
}
