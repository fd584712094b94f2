/*!
[config]
name: Loops, switches and gotos that part the work-items

[test]
name: the line of the first check that fails, or 0
kernel_name: k
dimensions: 1
global_size: 8 0 0
arg_in: 1 int 1
arg_out: 0 buffer int[8] repeat 0
!*/

#define CHECK(condition) (failed = failed || (condition) ? failed : __LINE__)

int classify(long x)
{
    int sum = 0;
    switch (x) {
        int declared;
    case -5 ... -2: return 100;
    case 0:
    case 4: declared = 1; sum += declared;
    default: sum += 10;
    case 1: { sum += 20; break; }
    case 2: if (sum == 0) break; sum = 99; break;
    case 1L << 40: sum = 7;
    }
    return sum;
}

int copy_count(int count)
{
    int copied = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { copied++;
    case 3:      copied++;
    case 2:      copied++;
    case 1:      copied++;
            } while (--rounds > 0);
    }
    return copied;
}

int into_loop(int n)
{
    int steps = 0, i = n;
    if (n & 1)
        goto middle;
    for (i = 0; i < 8; i++) {
        steps++;
    middle:
        steps += 10;
    }
    return steps;
}

int __attribute__((overloadable)) which(int x) { return 1; }
int __attribute__((overloadable)) which(float x) { return 2; }
int __attribute__((overloadable)) which(global int *x) { return 3; }
inline int __attribute__((overloadable)) least(int a, int b, int c) { return min(min(a, b), c); }

kernel void store(global int *to, int value) { to[get_global_id(0)] = value; }

kernel void k(global int *out, int one)
{
    int failed = 0, id = get_global_id(0);
    const int classes[8] = { 100, 100, 30, 31, 20, 0, 30, 31 };
    CHECK(classify(id - 3) == classes[id] && classify((long)one << 40) == 7);
    CHECK(copy_count(id + 1) == id + 1);
    CHECK(into_loop(id) == (id & 1 ? 10 + 11 * (7 - id) : 88));
    CHECK(which((char)id) == 1 && which(1.0f) == 2 && which(out) == 3 && least(5, id, 9) == min(5, id));

    int sum = 0, i = 0;
#pragma unroll 2
    for (int j = 0; j < 10; j++) {
        switch (j & 3u) {
        case 1: continue;
        case 3: if (j > id) break; sum += 100;
        }
        sum++;
    }
    CHECK(sum == 7 + 100 * (id >= 3) + 100 * (id >= 7));
    do {
        if (i < id)
            continue;
        break;
    } while (++i < 5);
    CHECK(i == min(id, 5));
    do {
        if (id & 1)
            continue;
        i = -1;
    } while (0);
    CHECK((i < 0) == !(id & 1));
    if (id == 0) i = 10; else if (id == 1) i = 11; else if (id < 4) i = 12; else i = 13;
    CHECK(i == 10 + min(id, 2) + (id >= 4));
    while (one)
        if (++i > 20)
            break;
    CHECK(i == 21);
    store(out, failed);
}
