/*!
[config]
name: A private array of 20 KiB, and bytes beside it

[test]
name: indexed by the work-item
kernel_name: k
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_out: 0 buffer uint[8] 154688 125808 131928 138048 144168 150288 156408 162528
!*/

kernel void k(global uint *out)
{
    uint i = get_global_id(0), words[5000], sum = 0;
    uchar bytes[64];
    for (uint k = 0; k < 5000; k++)
        words[k] = k * 7 + i;
    for (uint k = 0; k < 64; k++)
        bytes[(k * 5 + i) % 64] = k;
    for (uint k = 0; k < 9; k++)
        sum += words[(k * 613 + i * 97) % 5000] + bytes[(k + i) % 64];
    out[i] = sum;
}
