/*!
[config]
name: Arithmetic on uninitialised values that never runs

[test]
name: not taken
kernel_name: k
dimensions: 1
global_size: 1 0 0
arg_out: 0 buffer long[3] 7 0 0
arg_in: 0 buffer long[3] 0 0 0
arg_in: 1 int 0
!*/

kernel void k(global long *out, int never)
{
    long a, b;
    out[0] = 7;
    if (never) {
        out[1] = a * b;
        out[2] = a * out[0] + (a < 3) + (b >> a);
    }
}
