/* The words of iga64's syntax, which the printer and the parser share. */
#pragma once

#include "isa/gen/inst.h"

enum { THREAD_CONTROL = GEN_OPT_ATOMIC | GEN_OPT_SWITCH };

/* clang-format off */
static const char type_names[GEN_VF + 1][3] = {
    "ub", "uw", "ud", "uq", "b", "w", "d", "q", [GEN_HF] = "hf", "f", "df",
    [GEN_UV] = "uv", [GEN_V] = "v", [GEN_VF] = "vf",
};
static const char predicate_names[16][8] = {
    "", "", ".anyv", ".allv", ".any2h", ".all2h", ".any4h", ".all4h", ".any8h", ".all8h",
    ".any16h", ".all16h", ".any32h", ".all32h", ".any", ".all",
};
static const char condition_names[16][3] = {"", "eq", "ne", "gt", "ge", "lt", "le", "", "ov", "un"};
static const char math_names[16][6] = {
    "", "inv", "log", "exp", "sqt", "rsqt", "sin", "cos", "", "fdiv", "pow", "idiv", "iqot", "irem",
    "invm", "rsqtm",
};
static const char sync_names[16][6] = {"nop", "", "allrd", "allwr", [12] = "flush", "fence", "bar",
          "host"};
static const char unit_names[2][16][5] = {
    {"null", "", "smpl", "gtwy", "dc2", "rc", "urb", "ts", "vme", "dcro", "dc0", "pixi", "dc1",
     "cre"},
    {"null", "ugml", "smpl", "gtwy", "dc2", "rc", "urb", "btd", "rta", "dcro", "dc0", "pixi", "dc1",
     "tgm", "slm", "ugm"},
};
static const struct { char name[5]; bool has_number, has_subreg; } arf_kinds[16] = {
    {"null"}, {"a", true, true}, {"acc", true, true}, {"f", true, true}, {"ce"},
    {"msg", true, true}, {"sp", false, true}, {"sr", true, true}, {"cr", true, true},
    {"n", true, true}, {"ip"}, {"tdr", true, true}, {"tm", true, true}, {"fc", true, true},
    {"?", true, true}, {"dbg", true, true},
};
static const struct { char name[12]; uint16_t option; } option_names[] = {
    {"Atomic", GEN_OPT_ATOMIC}, {"Breakpoint", GEN_OPT_BREAKPOINT},
    {"Compacted", GEN_OPT_COMPACTED},
    {"EOT", 0}, {"NoDDChk", GEN_OPT_NO_DD_CHECK}, {"NoDDClr", GEN_OPT_NO_DD_CLEAR},
    {"NoPreempt", THREAD_CONTROL}, {"NoSrcDepSet", GEN_OPT_NO_SRC_DEP}, {"Switch", GEN_OPT_SWITCH},
    {"Serialize", GEN_OPT_SERIALIZE}, {"ExBSO", GEN_OPT_EX_BSO},
};
static const char pipe_names[][3] = {"@", "A@", "F@", "I@", "L@", "M@"};
static const char token_use_names[][5] = {"", "", ".dst", ".src"};
/* clang-format on */

/* The accumulator that is called mme0. */
static inline unsigned first_mme(const GenCaps *caps)
{
    return caps->has_swsb ? 8 : 2;
}

/* Of a NaN with so many bits. */
static inline unsigned quiet_bit(unsigned bits)
{
    return bits == 16 ? 9 : bits == 32 ? 22 : 51;
}

static inline bool shows_lanes(const GenInst *inst)
{
    return inst->op != GEN_JMPI &&
           (!gen_has_trait(inst, GEN_TRAIT_NO_DST) || gen_has_trait(inst, GEN_TRAIT_BRANCH));
}

static inline bool shows_uip(const GenCaps *caps, const GenInst *inst)
{
    return gen_has_trait(inst, GEN_TRAIT_UIP) && !(caps->core < GEN8 && inst->op == GEN_ELSE);
}
