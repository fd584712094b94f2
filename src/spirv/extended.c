/* The extended instruction set OpenCL.std, which is the builtin functions of OpenCL C. */
#include <spirv/unified1/OpenCL.std.h>

#include "spirv/reader.h"

enum { FIRST_ARG = 2 }; /* after the set and the instruction's number */

/* Each run follows the numbering of the set. A prefix s_ or u_ gives the sign of the integers. */
/* clang-format off */
static const char names[][15] = {
    [OpenCLstd_Acos] = "acos", "acosh", "acospi", "asin", "asinh", "asinpi", "atan", "atan2",
    "atanh", "atanpi", "atan2pi", "cbrt", "ceil", "copysign", "cos", "cosh", "cospi", "erfc", "erf",
    "exp", "exp2", "exp10", "expm1", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod",
    "fract", "frexp", "hypot", "ilogb", "ldexp", "lgamma", "lgamma_r", "log", "log2", "log10",
    "log1p", "logb", "mad", "maxmag", "minmag", "modf", "nan", "nextafter", "pow", "pown", "powr",
    "remainder", "remquo", "rint", "rootn", "round", "rsqrt", "sin", "sincos", "sinh", "sinpi",
    "sqrt", "tan", "tanh", "tanpi", "tgamma", "trunc",
    [OpenCLstd_Half_cos] = "half_cos", "half_divide", "half_exp", "half_exp2", "half_exp10",
    "half_log", "half_log2", "half_log10", "half_powr", "half_recip", "half_rsqrt", "half_sin",
    "half_sqrt", "half_tan",
    [OpenCLstd_Native_cos] = "native_cos", "native_divide", "native_exp", "native_exp2",
    "native_exp10", "native_log", "native_log2", "native_log10", "native_powr", "native_recip",
    "native_rsqrt", "native_sin", "native_sqrt", "native_tan",
    [OpenCLstd_FClamp] = "clamp", "degrees", "max", "min", "mix", "radians", "step", "smoothstep",
    "sign",
    [OpenCLstd_Cross] = "cross", "distance", "length", "normalize", "fast_distance", "fast_length",
    "fast_normalize",
    [OpenCLstd_SAbs] = "s_abs", "s_abs_diff", "s_add_sat", "u_add_sat", "s_hadd", "u_hadd",
    "s_rhadd", "u_rhadd", "s_clamp", "u_clamp", "clz", "ctz", "s_mad_hi", "u_mad_sat", "s_mad_sat",
    "s_max", "u_max", "s_min", "u_min", "s_mul_hi", "rotate", "s_sub_sat", "u_sub_sat",
    "u_upsample", "s_upsample", "popcount", "s_mad24", "u_mad24", "s_mul24", "u_mul24",
    [OpenCLstd_Bitselect] = "bitselect", "select",
    [OpenCLstd_UAbs] = "u_abs", "u_abs_diff", "u_mul_hi", "u_mad_hi",
};
/* clang-format on */

/* The vector loads and stores. Their names take the number of components, and a rounding mode. */
static const struct {
    char stem[13];
    bool is_store, has_rounding;
} transfers[] = {
#define ROW(name) [OpenCLstd_##name - OpenCLstd_Vloadn]
    ROW(Vloadn) = {"vload"},
    ROW(Vload_half) = {"vload_half"},
    ROW(Vload_halfn) = {"vload_half"},
    ROW(Vloada_halfn) = {"vloada_half"},
    ROW(Vstoren) = {"vstore", true},
    ROW(Vstore_half) = {"vstore_half", true},
    ROW(Vstore_halfn) = {"vstore_half", true},
    ROW(Vstorea_halfn) = {"vstorea_half", true},
    ROW(Vstore_half_r) = {"vstore_half", true, true},
    ROW(Vstore_halfn_r) = {"vstore_half", true, true},
    ROW(Vstorea_halfn_r) = {"vstorea_half", true, true},
#undef ROW
};

static void translate_transfer(Reader *r, const Inst *inst, uint32_t row, Value *out)
{
    static const char roundings[][5] = {"_rte", "_rtz", "_rtp", "_rtn"};
    bool is_store = transfers[row].is_store;
    uint32_t lanes = (is_store ? spirv_operand(r, inst, FIRST_ARG).type : inst->type)->lanes;
    Buffer name = {.arena = &r->job->arena};
    buffer_puts(&name, transfers[row].stem);
    if (lanes > 1)
        buffer_printf(&name, "%u", lanes);
    if (transfers[row].has_rounding)
        buffer_puts(&name, roundings[spirv_word(r, inst, FIRST_ARG + 3) % 4]);
    spirv_call_with(r, inst, name.data, false, FIRST_ARG, 2 + is_store, out);
}

static void translate_shuffle(Reader *r, const Inst *inst, unsigned inputs, Value *out)
{
    const Type *from = spirv_operand(r, inst, FIRST_ARG).type;
    Operand mask = spirv_operand(r, inst, FIRST_ARG + inputs);
    spirv_require(r, inst,
                  from->kind == SpvOpTypeVector && is_pow2(from->lanes) &&
                      mask.type->kind == SpvOpTypeVector &&
                      mask.type->element->kind == SpvOpTypeInt,
                  "vectors to shuffle, and a mask");
    Value choices[2 * MAX_LIB_LANES];
    for (unsigned i = 0; i < inputs; i++)
        memcpy(choices + i * from->lanes, spirv_operand_like(r, inst, FIRST_ARG + i, from),
               from->lanes * sizeof *choices);
    for (uint32_t i = 0; i < mask.type->lanes; i++)
        out[i] = library_pick(r->b, choices, inputs * from->lanes, mask.lanes[i]);
}

static Value translate_printf(Reader *r, const Inst *inst)
{
    const char *format = spirv_constant_text(r, spirv_pointer(r, inst, FIRST_ARG));
    uint32_t count = inst->count - FIRST_ARG;
    PrintfArg *args = NEW_ARRAY(&r->job->scratch, PrintfArg, count);
    for (uint32_t i = 0; i < count; i++) {
        Operand arg = spirv_operand(r, inst, FIRST_ARG + i);
        spirv_require(r, inst, arg.type->ir > IR_I1, "numbers and pointers to print");
        args[i].num_lanes = arg.type->lanes;
        memcpy(args[i].lanes, arg.lanes, arg.type->lanes * sizeof *arg.lanes);
    }
    return library_printf(r->b, format, args, count);
}

static void translate_opencl(Reader *r, const Inst *inst, Value *out)
{
    uint32_t number = spirv_word(r, inst, 1);
    const char *name = number < COUNT_OF(names) ? names[number] : "";
    bool is_signed = starts_with(name, "s_"), has_prefix = is_signed || starts_with(name, "u_");
    if (number == OpenCLstd_Prefetch)
        return;
    if (*name)
        spirv_call_with(r, inst, name + 2 * has_prefix, is_signed || !has_prefix, FIRST_ARG,
                        inst->count - FIRST_ARG, out);
    else if (number - OpenCLstd_Vloadn < COUNT_OF(transfers))
        translate_transfer(r, inst, number - OpenCLstd_Vloadn, out);
    else if (number == OpenCLstd_Shuffle || number == OpenCLstd_Shuffle2)
        translate_shuffle(r, inst, number == OpenCLstd_Shuffle ? 1 : 2, out);
    else if (number == OpenCLstd_Printf)
        *out = translate_printf(r, inst);
    else
        spirv_fail(r, inst, "OpenCL.std has no instruction %u", number);
}

bool spirv_extended(Reader *r, const Inst *inst, Value *out)
{
    if (inst->op != SpvOpExtInst)
        return false;
    const Id *id = spirv_id_at(r, inst, 0);
    spirv_require(r, inst, id->op == SpvOpExtInstImport, "an instruction set");
    Inst import = spirv_decode(r, id->at);
    const char *set = spirv_string(r, &import, 0);
    if (!strcmp(set, "OpenCL.std"))
        translate_opencl(r, inst, out);
    else if (!strcasestr(set, "debug") && !starts_with(set, "NonSemantic."))
        spirv_fail(r, inst, "the instruction set '%s' is not supported", set);
    return true;
}
