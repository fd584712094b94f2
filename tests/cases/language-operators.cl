/*!
[config]
name: Scalar operators, conversions and constants

[test]
name: the line of the first check that fails, or 0
kernel_name: k
dimensions: 1
global_size: 8 0 0
arg_in: 1 int 1
arg_out: 0 buffer int[8] repeat 0
!*/

#define CHECK(condition) (failed = failed || (condition) ? failed : __LINE__)

enum Colour { RED, GREEN = 5, BLUE, LAST = BLUE * 2, NEGATIVE = -3 };
constant int table_size = 3;
constant float scaled[table_size + 1] = { 1 / 2.0f, -table_size, 'a', 0x1.8p1f };

int bump(int *counter) { return ++*counter; }
bool is_odd(int x) { return x & 1; }

kernel void k(global int *out, int one)
{
    int failed = 0, zero = one - 1, calls = 0;
    CHECK(sizeof(2147483647) == 4 && sizeof(2147483648) == 8 && sizeof(0x80000000) == 4);
    CHECK(010 == 8 && 0b101 == 5 && '\377' == -1 && '\x41' == 'A' && sizeof("a\0b" "c") == 5);
    CHECK((-one < 1u) == 0 && -one < 1L && (uchar)(200 * one) + (uchar)100 == 300);
    CHECK(-7 * one / 2 == -3 && -7 * one % 2 == -1 && 7u * one / 2 == 3);
    CHECK(one << 33 == 2 && (long)one << 33 == 0x200000000 && (char)one << 9 == 512);
    CHECK(-8 * one >> 1 == -4 && 0x80000000u * one >> 31 == 1 && (1 << 33L) == 2);
    CHECK((int)(-2.75f * one) == -2 && (float)(0xffffffffu * one) == 4294967296.0f);
    CHECK((bool)(0.25f * one) == 1 && (bool)(256 * one) == 1 && is_odd(3 * one) + true == 2);
    CHECK(LAST == 12 && NEGATIVE < 0 && scaled[one] == -3 && scaled[3 * one] == 3);

    CHECK((zero && bump(&calls)) == 0 && (one || bump(&calls)) == 1 && calls == 0);
    CHECK((one && bump(&calls)) == 1 && (zero || bump(&calls)) == 1 && calls == 2);
    CHECK((bump(&calls) ?: 9) == 3 && calls == 3 && (zero ?: 9) == 9);
    CHECK((zero ? bump(&calls) : one ? 7 : bump(&calls)) == 7 && calls == 3);
    CHECK((bump(&calls), bump(&calls)) == 5 && sizeof(bump(&calls)) == 4 && calls == 5);
    CHECK(!!(5 * one) == 1 && !(one < 2) == 0 && ~one == -2 && !(0.0f * one) == 1);

    uchar small = 250 * one;
    small += 10;
    CHECK(small == 4 && small-- == 4 && --small == 2 && (small <<= 7) == 0);
    int whole = 7 * one;
    whole *= 1.5f;
    CHECK(whole == 10 && (whole /= 4u) == 2 && (whole ^= whole + 1) == 1);
    bool flag = zero;
    flag += 2;
    CHECK(flag == 1 && flag-- && !flag);
    int pair[2] = { 0, 0 }, at = zero;
    pair[at++] += 5;
    CHECK(at == 1 && pair[0] == 5 && one[pair] == 0 && &pair[1] - pair == 1 && pair < pair + one);

    float x = 3 * one, y = 4;
    CHECK(x * y + 1 == 13 && 1 - x * y == -11 && x * y - 1 == 11 && x * x - y * y == -7);
    CHECK(as_uint(-(0.0f * one)) == 0x80000000 && as_float(0x3f800000 * one) == 1);
    CHECK(!(NAN * one < 1) && !(NAN * one >= 1) && NAN * one != NAN && INFINITY > FLT_MAX * one);
    CHECK(({ __typeof__(x) twice = x + x; twice + 1; }) == 7);
    CHECK(_Generic(x, int: 1, float: 2, default: 3) == 2 && _Generic(&at, int: 1, default: 3) == 3);
    CHECK(__builtin_expect(one, 0) == 1 && __builtin_bswap32(0x01020304 * one) == 0x04030201);
    out[get_global_id(0)] = failed;
}
