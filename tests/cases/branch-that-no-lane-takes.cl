/*!
[config]
name: A branch touches no memory when only its masks show that no lane takes it

[test]
kernel_name: untaken
dimensions: 1
global_size: 8 0 0
local_size: 8 0 0
arg_in: 0 buffer int[8] 7 7 7 7 7 7 7 7
arg_out: 0 buffer int[8] 7 1 7 1 7 1 1 1
!*/

kernel void untaken(global int *out)
{
    int id = get_local_id(0), first = 0, second = 0;
    if (id % 2 == 0 && id) {
        if (id < 5)
            return;
        first = second = 1;
    } else if (!id) {
        return;
    }
    if (((first - second) & 7) == 3)
        out[0] = 3;
    out[id] = 1;
}
