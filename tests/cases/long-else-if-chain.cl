/*!
[config]
name: A chain of else-if that is too long to be nested

[test]
name: each arm, one that returns, and none
kernel_name: k
dimensions: 1
global_size: 42 0 0
arg_in: 0 buffer int[42] repeat 7
arg_out: 0 buffer int[42] \
    1 4 7 10 13 16 19 22 25 28 31 34 37 40 \
    43 46 49 52 55 58 61 64 67 70 73 76 79 82 \
    85 88 7 94 97 100 103 106 109 112 115 118 -1 -1
!*/

/* The first test that holds wins, and each test has an effect. */
#define ARM(n) else if (tests++, x <= n) y = 2 * n + tests;
#define TEN(n) ARM(n##0) ARM(n##1) ARM(n##2) ARM(n##3) ARM(n##4) \
               ARM(n##5) ARM(n##6) ARM(n##7) ARM(n##8) ARM(n##9)

kernel void k(global int *out)
{
    int x = get_global_id(0), y, tests = 0;
    if (x < 0)
        y = 0;
    TEN() TEN(1) TEN(2)
    else if (x == 30)
        return;
    TEN(3)
    else
        y = -1;
    out[x] = y;
}
