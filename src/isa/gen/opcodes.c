/* The table of operations. */
#include "isa/gen/inst.h"

enum {
    NO_DST = GEN_TRAIT_NO_DST,
    WHOLE = GEN_TRAIT_WHOLE,
    INTEGER = GEN_TRAIT_INTEGER,
    FLOAT = GEN_TRAIT_FLOAT,
    LOGIC = GEN_TRAIT_LOGIC,
    NO_MODS = GEN_TRAIT_NO_MODS,
    READS_ACC = GEN_TRAIT_READS_ACC,
    JIP = GEN_TRAIT_JIP,
    UIP = GEN_TRAIT_UIP,
    SEND = GEN_TRAIT_SEND | WHOLE,
    BRANCH = GEN_TRAIT_BRANCH | WHOLE,
    JUMP = BRANCH | JIP | NO_DST,
};

const GenOpInfo gen_ops[GEN_NUM_OPCODES] = {
#define GEN_OP(name, mnemonic, num_srcs, traits, code, xe_code, first, last) \
    {mnemonic, traits, num_srcs, {code, xe_code}, first, last},
#include "isa/gen/opcodes.def"
#undef GEN_OP
};
