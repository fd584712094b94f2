/*!
[config]
name: Bytes and words are saturated, taken out and packed

[test]
kernel_name: pack
dimensions: 1
global_size: 4 0 0
arg_in: 1 buffer float[4] -3.5 127.9 70000 nan
arg_in: 2 buffer int[4] -40000 -100 300 305419896
arg_out: 0 buffer uint[16] \
  4284710912 32768 3227779071 4294567293 \
  4294941823 8388508 2634022911 4294966423 \
  4278288383 4294902060 738263040 73000 \
  4283858688 32767 2018915346 3054198960
!*/

kernel void pack(global uint4 *out, global const float *reals, global const int *ints)
{
    size_t id = get_global_id(0);
    float real = reals[id];
    int whole = ints[id];
    out[id] = (uint4)(as_uint((uchar4)(convert_uchar_sat(real), convert_char_sat(whole),
                                       whole >> 8, 255)),
                      as_uint((ushort2)(convert_short_sat(whole), convert_ushort_sat(real))),
                      as_uint((uchar4)(whole >> 24, whole >> 16, whole >> 8, whole)),
                      (uint)whole * 10 + (uint)convert_int_sat(real));
}
