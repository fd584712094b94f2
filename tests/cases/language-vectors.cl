/*!
[config]
name: Vector literals, swizzles, subscripts and operators

[test]
name: the line of the first check that fails, or 0
kernel_name: k
dimensions: 1
global_size: 8 0 0
arg_in: 1 int 1
arg_out: 0 buffer int[8] repeat 0
!*/

#define CHECK(condition) (failed = failed || (condition) ? failed : __LINE__)

typedef float Pair __attribute__((ext_vector_type(2)));
constant int4 base = (int4)((int2)(1, 2), 3, 4);
constant int4 derived[2] = { (int4)(8, 6, 4, 2), (int4)7 };
constant uchar4 bytes = { 1, 2, 3, 4 };

float3 swap_ends(float3 v) { return v.zyx; }
void set_middle(int4 *v, int2 to) { (*v).yz = to; }

kernel void k(global int *out, int one)
{
    int failed = 0;
    int4 v = base * one;
    CHECK(all(v == (int4)(1, 2, 3, 4)) && all(derived[one - 1] == (int4)(8, 6, 4, 2)));
    CHECK(derived[one].w == 7 && bytes.z == 3 && vec_step(float3) == 4 && sizeof(char3) == 4);
    CHECK(all(v.hi == (int2)(3, 4)) && all(v.odd == (int2)(2, 4)) && v.wzyx.lo.y == 3);
    CHECK(all(v.s3210 == v.wzyx) && all(v.xxy == (int3)(1, 1, 2)) && (int4)(5, 6, 7, 8).z == 7);
    int16 wide = (int16)(v, v + 4, (int8)(v + 8, v + 12));
    CHECK(wide.sF == 16 && wide.sa == 11 && wide.hi.even.y == 11 && wide[5 * one] == 6);

    v.wx = v.xw;
    CHECK(all(v == (int4)(4, 2, 3, 1)));
    v.hi.x += 10;
    v.lo = 0;
    v[one]++;
    v.zw[one] = 9;
    CHECK(all(v == (int4)(0, 1, 13, 9)));
    int4 stored[2] = { v, 5 };
    set_middle(&stored[one], (int2)(6, 7));
    stored[one][3 * one] -= 1;
    stored[one - 1].odd = stored[one].zx;
    CHECK(all(stored[1] == (int4)(5, 6, 7, 4)) && all(stored[0] == (int4)(0, 7, 13, 5)));

    float3 f = swap_ends((float3)(1, 2, 3) * one);
    f.hi = (float2)(8, 9);
    CHECK(f.x == 3 && f.z == 8 && f.even.y == 8);
    CHECK(all((f > 2.5f) == (int3)(-1, 0, -1)) && all(!v == (int4)(-1, 0, 0, 0)));
    CHECK(all((v && base) == (int4)(0, -1, -1, -1)) && all((v || 0) == (v != 0)));
    CHECK(all((v > 5 ? v : -v) == (int4)(0, -1, 13, 9)) && all((v ? 1 : 2) == 2));
    CHECK(all((one ? v : 3) == v) && all((int4)(bool)one == -1));
    uchar4 narrow = bytes * (uchar)(100 * one);
    CHECK(all(narrow == (uchar4)(100, 200, 44, 144)) && (narrow << 9 * one).x == 200);
    CHECK(sizeof(narrow == narrow) == 4 && all((-v >> (int4)(0, 1, 2, 33)) == (int4)(0, -1, -4, -5)));

    CHECK(as_uint(narrow) == 0x902cc864 && as_ushort2(narrow).y == 0x902c);
    CHECK(as_long(v.zw) == 0x90000000d && as_uchar8(0x0807060504030201 * one).s6 == 7);
    CHECK(as_int3(v).z == 13 && as_int4(v.xyz).y == 1 && as_float2(as_ulong(f.xy)).y == 2);
    Pair pair = { { one }, 2 };
    CHECK((pair * pair + 1).y == 5 && __builtin_shufflevector(v, base, 2, 7)[1] == 4);
    CHECK(__builtin_convertvector(v, float4).z == 13);
    out[get_global_id(0)] = failed;
}
