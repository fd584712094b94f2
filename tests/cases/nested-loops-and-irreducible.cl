/*!
[config]
name: Nested loops with breaks, and irreducible flow, with one store that any chip can make

[test]
name: nested
kernel_name: k_nested
dimensions: 1
global_size: 80 0 0
local_size: 80 0 0
arg_out: 0 buffer uint[80] \
  0 7468 22809 89360 12696 0 93675 98124 58082 28818 0 89386 17455 45641 \
  21547 19421 40247 58857 24199 0 53604 62768 46149 77720 0 52594 94857 22088 \
  74441 78391 57921 30860 37298 1581 77810 48784 52488 55085 0 31398 52638 4297 \
  84870 0 57867 94915 80278 74328 7535 47750 77755 32569 21652 37324 78694 59603 \
  98435 0 87994 21898 71541 0 0 5107 57954 19214 83479 43344 49835 14227 \
  97166 0 62981 70083 70352 3236 0 75776 31059 70771

[test]
name: irreducible
kernel_name: k_irreducible
dimensions: 1
global_size: 80 0 0
local_size: 80 0 0
arg_out: 0 buffer uint[80] \
  1 43858 74739 1445 82645 10493 85149 6601 89780 38728 78058 20221 90351 98796 \
  23780 4980 13398 1865 89771 32361 61296 72504 67959 55091 13201 57734 47640 27895 \
  64416 26638 56526 90411 10104 92518 85300 90860 46416 89020 94253 37479 70476 90744 \
  44435 88826 30864 30773 77064 89573 58289 95067 15471 22463 9216 35250 43165 65424 \
  14349 18675 31296 29707 58384 19775 80823 8311 49633 72186 85125 23572 6857 9443 \
  70932 28614 65638 89766 88652 49259 43767 69827 35487 39988
!*/

static uint nested(uint v)
{
    uint sum = 0;
    for (uint i = 0; i < (v & 7); i++) {
        if ((v >> i & 3) == 3)
            continue;
        for (uint j = 0; j < 9; j++) {
            uint k = v % 5;
            do {
                sum = sum * 3 + j;
                if (sum % 29 == 7)
                    return sum + 1000;
                if (sum % 13 == 1)
                    goto next_i;
                if (sum % 11 == 2)
                    break;
            } while (k--);
            if (sum % 7 == 3)
                break;
            if (sum & 4)
                continue;
            sum ^= v;
        }
        sum += 17;
    next_i:;
    }
    return sum;
}

/* The loop has two entries. */
static uint irreducible(uint v)
{
    uint rounds = v % 6;
    if (v & 8)
        goto odd;
even:
    v = v * 5 + 1;
odd:
    v ^= v >> 3;
    if (rounds--) {
        if (v & 1)
            goto odd;
        goto even;
    }
    return v;
}

kernel void k_nested(global uint *out)
{
    uint i = get_global_id(0);
    out[i] = nested(i * 2654435761u >> 8) % 100000;
}

kernel void k_irreducible(global uint *out)
{
    uint i = get_global_id(0);
    out[i] = irreducible(i * 2654435761u >> 8) % 100000;
}
