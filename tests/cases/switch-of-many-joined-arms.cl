/*!
[config]
name: A switch with too many arms that join to give each a block

[test]
name: two labels an arm, falling through, a default among them, and an arm that stands alone
kernel_name: k
dimensions: 1
global_size: 102 0 0
arg_out: 0 buffer int[102] \
    4031 27 -5 4043 43 4051 4055 35 4063 4067 23 4075 4079 279 4087 4091 167 \
    4099 4103 95 4111 4115 51 4123 4127 4531 4135 4139 4291 4147 4151 155 4159 4163 \
    79 4171 4175 783 4183 4187 415 4195 4199 215 4207 4211 107 4219 4223 1035 4231 \
    4235 539 4243 4247 275 4255 4259 135 4267 4271 4275 4279 4283 4287 4291 4295 4299 \
    4303 4307 4311 4315 4319 4323 4327 4331 4335 4339 4343 4347 4351 181 383 787 1595 \
    185 387 791 1599 189 391 4795 5603 193 395 799 1607 197 399 803 1611 4435
!*/

#define ARM(n) case 3 * n + 1: case 100 - n: y = y * 2 + n; if (n % 4 == 3) break;
#define TEN(n) ARM(n##0) ARM(n##1) ARM(n##2) ARM(n##3) ARM(n##4) \
               ARM(n##5) ARM(n##6) ARM(n##7) ARM(n##8) ARM(n##9)

kernel void k(global int *out)
{
    int x = get_global_id(0), y = x;
    switch (x) {
    case 2:
        y = -5;
        break;
    TEN()
    default:
        y += 1000;
    TEN(1)
    }
    out[x] = y;
}
