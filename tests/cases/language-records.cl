/*!
[config]
name: Structs, unions, their layout and their initialisers

[test]
name: the line of the first check that fails, or 0
kernel_name: k
dimensions: 1
global_size: 8 0 0
arg_in: 1 int 1
arg_out: 0 buffer int[8] repeat 0
!*/

#define CHECK(condition) (failed = failed || (condition) ? failed : __LINE__)

typedef struct { char tag; int value; } Tagged;
typedef struct __attribute__((packed)) { char tag; int values[2]; float2 pair; } Packed;
typedef struct { char tag; short wide __attribute__((aligned(16))); } Spaced;
typedef struct { int kind; union { float real; struct { short low, high; }; }; bool flag; } Variant;
#pragma pack(push, 2)
typedef struct { char tag; long value; } Halfway;
#pragma pack(pop)
typedef struct Node { int value; constant struct Node *next; } Node;

constant Node last = { 3 }, chain[2] = { { 1, chain + 1 }, { 2, &last } };
constant int *constant inner = &chain[1].value;
constant char *constant names[] = { "zero", "one" + 1 };
constant Tagged tagged = (Tagged){ .value = 8 };
constant uchar runs[] = { [2 ... 4] = 7, 9, [3] = 1 };

Tagged next(Tagged from) { from.value++; return from; }

kernel void k(global int *out, int one)
{
    int failed = 0;
    CHECK(sizeof(Tagged) == 8 && sizeof(Packed) == 17 && sizeof(Spaced) == 32);
    CHECK(sizeof(Halfway) == 10 && __builtin_offsetof(Variant, high) == 6);
    CHECK((size_t)&((Packed *)0)->values[1] == 5 && __alignof__(Spaced) == 16);
    CHECK(chain[one - 1].next->next->value == 3 && !chain[one].next->next && *inner == 2);
    CHECK(names[one][1] == 'e' && tagged.value == 8 && sizeof(runs) == 6);
    CHECK(runs[one] == 0 && runs[2 * one] == 7 && runs[3 * one] == 1 && runs[5 * one] == 9);

    Tagged a = { 'a', one }, b = next(a), c;
    CHECK(a.value == 1 && b.value == 2 && b.tag == 'a' && next(next(b)).value == 4);
    a = next(a);
    c = b = one ? next(a) : tagged;
    CHECK(a.value == 2 && c.value == 3 && (one > 1 ? a : tagged).value == 8);
    a = (Tagged){ a.value, a.tag };
    CHECK(a.tag == 2 && a.value == 'a' && ((int[]){ 4 * one, 5 })[one - 1] == 4);

    Packed packed[2] = { [1] = { 1, { 2, 3 }, (float2)(4, 5) } };
    packed[one].values[one] += 10;
    packed[one].pair.y *= 2;
    CHECK(packed[one].values[1] == 13 && packed[one].pair.y == 10 && !packed[one - 1].values[1]);
    Variant variant = { .high = 0x3f80 * one, true };
    CHECK(variant.real == 1 && variant.flag && !variant.kind);
    Tagged several[] = { a, { 1, 2 }, 3, 4, [1] = { 5 } };
    CHECK(sizeof(several) == 24 && several[one].tag == 5 && !several[one].value);
    CHECK(several[2 * one].value == 4 && several[one - 1].value == 'a');

    char text[8] = "abc";
    int many[100] = { [0 ... 79] = 6, 7 };
    many[one] = text[2 * one] + text[7 * one];
    CHECK(many[1] == 'c' && many[79 * one] == 6 && many[80 * one] == 7 && !many[99 * one]);
    __builtin_memset(text + one, 'x', 2 * one);
    __builtin_memcpy(text + 4, names[0], 3);
    CHECK(text[0] == 'a' && text[2 * one] == 'x' && !text[3 * one] && text[6 * one] == 'r');
    int grid[2][3] = { 1, 2, 3, 4 }, (*row)[3] = grid + one;
    CHECK((*row)[0] == 4 && row[-1][2] == 3 && sizeof(*row) == 12);
    for (int round = 0; round < 2 * one; round++) {
        int fresh[2] = { 1 };
        CHECK(fresh[one]++ == 0);
    }
    out[get_global_id(0)] = failed;
}
