/*!
[config]
name: maths functions where neighbouring work-items take different paths
dimensions: 1
global_size: 8 0 0

[test]
name: moderate and huge angles
kernel_name: sines
arg_in: 1 buffer float[8] 0.5 0x1.f37c8ap+95 -3 1e10 inf -65537 0 3e38
arg_out: 0 buffer float[8] \
    0.479425539 1 -0.141120008 -0.487506025 nan 0.233478438 0 0.874904888 \
    tolerance 4 ulp

[test]
name: short and long divisions
kernel_name: remainders
arg_in: 1 buffer float[8] 1 1e30 -7.5 3e38 0.25 -1e10 inf 16777216
arg_out: 0 buffer float[8] 1 1 -0.5 1 0.25 -4 nan 1

[test]
name: constant exponents agree with variable ones
kernel_name: powers
arg_in: 1 buffer float[8] 0 -0 4 -4 inf -inf nan 0.25
arg_in: 2 buffer float[6] 0 0.5 2 3 -1 -2
arg_out: 0 buffer int[8] 0 0 0 0 0 0 0 0
!*/

kernel void sines(global float *out, global const float *in)
{
    out[get_global_id(0)] = sin(in[get_global_id(0)]);
}

kernel void remainders(global float *out, global const float *in)
{
    out[get_global_id(0)] = fmod(in[get_global_id(0)], 7.0f);
}

static int differs(float a, float b)
{
    if (isnan(a) || isnan(b))
        return isnan(a) != isnan(b);
    return abs_diff(as_int(a), as_int(b)) > (isinf(a) || a == 0 ? 0 : 16);
}

kernel void powers(global int *out, global const float *in, global const float *y)
{
    float x = in[get_global_id(0)];
    out[get_global_id(0)] =
        differs(pow(x, 0.0f), pow(x, y[0])) | differs(pow(x, 0.5f), pow(x, y[1])) << 1 |
        differs(pow(x, 2.0f), pow(x, y[2])) << 2 | differs(pow(x, 3.0f), pow(x, y[3])) << 3 |
        differs(pow(x, -1.0f), pow(x, y[4])) << 4 | differs(pow(x, -2.0f), pow(x, y[5])) << 5;
}
