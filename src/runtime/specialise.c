/* Finds and rewrites specialisation constants in a SPIR-V module. */
#include "runtime/specialise.h"

#include <spirv/unified1/spirv.h>

enum { HEADER_WORDS = 5 };

typedef struct Module {
    uint32_t *first, *end;
} Module;

static uint32_t length_of(const uint32_t *inst)
{
    return *inst >> SpvWordCountShift;
}

static SpvOp opcode_of(const uint32_t *inst)
{
    return *inst & SpvOpCodeMask;
}

bool il_prepare(void *module, size_t module_size)
{
    uint32_t *words = module;
    size_t count = module_size / 4, at = HEADER_WORDS;
    if (module_size % 4 || count <= HEADER_WORDS)
        return false;
    if (words[0] != SpvMagicNumber)
        for (size_t i = 0; i < count; i++)
            words[i] = __builtin_bswap32(words[i]);
    while (at < count && length_of(words + at))
        at += length_of(words + at);
    return words[0] == SpvMagicNumber && at == count;
}

/* The first instruction with an opcode from `low` to `high` whose word at `position` is `id`. */
static uint32_t *find(Module module, SpvOp low, SpvOp high, uint32_t position, uint32_t id)
{
    for (uint32_t *inst = module.first; inst < module.end; inst += length_of(inst))
        if (opcode_of(inst) >= low && opcode_of(inst) <= high && length_of(inst) > position &&
            inst[position] == id)
            return inst;
    return NULL;
}

static cl_int set_constant(Module module, uint32_t result, const void *value, size_t size)
{
    uint32_t *constant = find(module, SpvOpSpecConstantTrue, SpvOpSpecConstant, 2, result);
    REQUIRE(constant, CL_INVALID_SPEC_ID);
    REQUIRE(value, CL_INVALID_VALUE);
    if (opcode_of(constant) != SpvOpSpecConstant) {
        REQUIRE(size == 1, CL_INVALID_VALUE);
        SpvOp opcode = *(const char *)value ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse;
        constant[0] = length_of(constant) << SpvWordCountShift | opcode;
        return CL_SUCCESS;
    }
    const uint32_t *type = find(module, SpvOpTypeInt, SpvOpTypeFloat, 1, constant[1]);
    size_t room = (length_of(constant) - 3) * sizeof *constant;
    REQUIRE(type && length_of(type) > 2 && size == type[2] / 8 && size <= room, CL_INVALID_VALUE);
    memcpy(memset(constant + 3, 0, room), value, size);
    return CL_SUCCESS;
}

cl_int il_specialise(void *words, size_t module_size, cl_uint id, const void *value, size_t size)
{
    Module module = {(uint32_t *)words + HEADER_WORDS, (uint32_t *)words + module_size / 4};
    cl_int error = CL_INVALID_SPEC_ID;
    for (Module rest = module; (rest.first = find(rest, SpvOpDecorate, SpvOpDecorate, 3, id));
         rest.first += length_of(rest.first))
        if (rest.first[2] == SpvDecorationSpecId)
            TRY(error = set_constant(module, rest.first[1], value, size));
    return error;
}
