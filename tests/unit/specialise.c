/* Setting the specialisation constants of a SPIR-V module. */
#include "runtime/specialise.h"

#include <spirv/unified1/spirv.h>

#include "unit.h"

#define INST(op, ...) (1 + sizeof((uint32_t[]){__VA_ARGS__}) / 4) << 16 | SpvOp##op, __VA_ARGS__
#define MODULE(short_value, long_low, long_high, Truth)                                           \
    {                                                                                             \
        SpvMagicNumber, 0x10000, 0, 9, 0, INST(Decorate, 4, SpvDecorationAlignment, 8),           \
            INST(Decorate, 4, SpvDecorationSpecId, 7), INST(Decorate, 5, SpvDecorationSpecId, 8), \
            INST(Decorate, 6, SpvDecorationSpecId, 9), INST(TypeInt, 1, 16, 0),                   \
            INST(TypeInt, 2, 64, 0), INST(TypeBool, 3), INST(SpecConstant, 1, 4, short_value),    \
            INST(SpecConstant, 2, 5, long_low, long_high), INST(SpecConstant##Truth, 3, 6)        \
    }

static void constants_take_values_of_their_own_size(void **state)
{
    (void)state;
    uint32_t module[] = MODULE(1, 2, 3, False), expected[] = MODULE(0xffff, 5, 6, True);
    uint64_t wide = 6ull << 32 | 5;
    assert_true(il_prepare(module, sizeof module));
    assert_false(il_prepare(module, sizeof module - 4));
    assert_int_equal(il_specialise(module, sizeof module, 1, &wide, 8), CL_INVALID_SPEC_ID);
    assert_int_equal(il_specialise(module, sizeof module, 7, &wide, 4), CL_INVALID_VALUE);
    assert_int_equal(il_specialise(module, sizeof module, 7, &(int16_t){-1}, 2), CL_SUCCESS);
    assert_int_equal(il_specialise(module, sizeof module, 8, &wide, 8), CL_SUCCESS);
    assert_int_equal(il_specialise(module, sizeof module, 9, &(char){1}, 1), CL_SUCCESS);
    assert_memory_equal(module, expected, sizeof module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(constants_take_values_of_their_own_size)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
