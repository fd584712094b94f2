/*!
[config]
name: 64-bit work that is shorter on halves

[test]
kernel_name: stir
dimensions: 1
global_size: 4 0 0
arg_in: 1 buffer ulong[4] 1 11400714819323198486 4354685564936845355 15755400384260043840
arg_out: 0 buffer ulong[4] 15125874382126864351 7491335864404551055 7316686191792529401 7424538412444094573
!*/

kernel void stir(global ulong *out, global const ulong *table)
{
    ulong x = table[get_global_id(0)];
    for (int round = 0; round < 6; round++) {
        x = table[x & 3] ^ table[x >> 40 & 3] ^ rotate(x, 13ul);
        x += x >> 33;
    }
    out[get_global_id(0)] = x;
}
