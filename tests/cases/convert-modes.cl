/*!
[config]
name: conversions with saturation and rounding

[test]
name: from float
kernel_name: from_float
arg_in: 0 buffer float[4] 2.5 -2.5 3e9 nan
arg_out: 1 buffer int[20] \
  2 -2 2147483647 0   3 -2 2147483647 0   2 -3 2147483647 0   2 0 255 0   2 -2 32767 0
arg_out: 2 buffer long[8] 2 -2 3000000000 0   3 0 3000000000 0

[test]
name: to float
kernel_name: to_float
arg_in: 0 buffer int[4] 16777217 -16777217 2147483647 5
arg_out: 1 buffer float[12] \
  16777216 -16777216 2147483520 5   16777218 -16777216 2147483648 5 \
  16777216 -16777218 2147483520 5
arg_out: 2 buffer ushort[8] 0x7bff 0xfbff 0x7bff 0x4500   0x7c00 0xfbff 0x7c00 0x4500
!*/

kernel void from_float(global const float4 *in, global int4 *out, global long4 *wide)
{
    out[0] = convert_int4_sat_rte(*in);
    out[1] = convert_int4_sat_rtp(*in);
    out[2] = convert_int4_sat_rtn(*in);
    out[3] = convert_int4(convert_uchar4_sat(*in));
    out[4] = convert_int4(convert_short4_sat(*in));
    wide[0] = convert_long4_sat(*in);
    wide[1] = as_long4(convert_ulong4_sat_rtp(*in));
}

kernel void to_float(global const int4 *in, global float4 *out, global half *halves)
{
    out[0] = convert_float4_rtz(*in);
    out[1] = convert_float4_rtp(*in);
    out[2] = convert_float4_rtn(*in);
    vstore_half4_rtz(convert_float4(*in), 0, halves);
    vstore_half4_rtp(convert_float4(*in), 1, halves);
}
