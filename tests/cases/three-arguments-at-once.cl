/*!
[config]
name: An operation whose three sources are arguments that lie far apart

[test]
name: mad, select and bitselect
kernel_name: k
dimensions: 1
global_size: 2 0 0
arg_out: 0 buffer int4[2] repeat 23 7 46 0
arg_in: 1 float4 -4 0 0 0
arg_in: 2 float4 -5 0 0 0
arg_in: 3 float4 -3 0 0 0
arg_in: 4 int4 15 1 0 0
arg_in: 5 int4 40 7 0 0
arg_in: 6 int4 33 9 0 0
!*/

kernel void k(global int4 *out, float4 a, float4 b, float4 c, int4 x, int4 y, int4 z)
{
    out[get_global_id(0)] = (int4)(mad(a.x, b.x, -c.x), x.y ? y.y : z.y, bitselect(x.x, y.x, z.x), 0);
}
