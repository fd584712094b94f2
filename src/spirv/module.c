/* Scans a SPIR-V module, then translates its kernels and what they reach. */
#include "spirv/reader.h"

enum { HEADER_WORDS = 5, MAX_BOUND = 1 << 22, MAX_MODULE_BYTES = 1 << 30 };

static void read_header(Reader *r)
{
    size_t size = r->input->size;
    spirv_require(r, NULL, size % 4 == 0 && size >= 4 * HEADER_WORDS && size <= MAX_MODULE_BYTES,
                  "a header and whole words, 1 GiB at most");
    uint32_t *words = arena_copy(&r->job->arena, r->input->data, size);
    r->words = words;
    r->num_words = (uint32_t)(size / 4);
    if (words[0] != SpvMagicNumber)
        for (uint32_t i = 0; i < r->num_words; i++)
            words[i] = __builtin_bswap32(words[i]);
    spirv_require(r, NULL, words[0] == SpvMagicNumber, "the magic number");
    unsigned major = words[1] >> 16, minor = words[1] >> 8 & 0xff;
    if (major != 1 || minor > 4)
        spirv_fail(r, NULL, "version %u.%u is not supported; 1.0 to 1.4 are", major, minor);
    r->bound = words[3];
    spirv_require(r, NULL, r->bound <= MAX_BOUND, "fewer than 4194304 ids");
    r->ids = NEW_ARRAY(&r->job->arena, Id *, r->bound);
}

static void check_memory_model(Reader *r, const Inst *inst)
{
    if (spirv_word(r, inst, 1) != SpvMemoryModelOpenCL)
        spirv_fail(r, NULL, "it holds shaders, not OpenCL kernels");
    unsigned bytes = r->module->pointer_bytes;
    if (inst->words[0] !=
        (bytes == 8 ? SpvAddressingModelPhysical64 : SpvAddressingModelPhysical32))
        spirv_fail(r, NULL, "this device needs the addressing model Physical%u", bytes * 8);
}

static uint16_t parameter_flags(SpvFunctionParameterAttribute attribute)
{
    switch (attribute) {
    case SpvFunctionParameterAttributeByVal: return IS_BY_VALUE;
    case SpvFunctionParameterAttributeNoAlias: return IS_RESTRICT;
    case SpvFunctionParameterAttributeNoWrite: return IS_READ_ONLY;
    default: return 0;
    }
}

static uint16_t fast_math_flags(uint32_t mode)
{
    uint32_t finite = SpvFPFastMathModeNotNaNMask | SpvFPFastMathModeNotInfMask;
    if (mode & SpvFPFastMathModeFastMask)
        return IR_CONTRACT | IR_NO_SIGNED_ZEROS | IR_FINITE | IR_APPROXIMATE;
    return ((mode & finite) == finite ? IR_FINITE : 0) |
           (mode & SpvFPFastMathModeNSZMask ? IR_NO_SIGNED_ZEROS : 0);
}

static void decorate(Reader *r, const Inst *inst)
{
    Decorations *d = &spirv_id_at(r, inst, 0)->decorations;
    SpvLinkageType linkage = inst->words[inst->count - 1];
    switch (spirv_word(r, inst, 1)) {
    case SpvDecorationAlignment:
        d->align = spirv_word(r, inst, 2);
        spirv_require(r, inst, is_pow2(d->align) && d->align <= MAX_OBJECT_BYTES, "an alignment");
        break;
    case SpvDecorationBuiltIn:
        d->flags |= IS_BUILTIN;
        d->builtin = spirv_word(r, inst, 2);
        break;
    case SpvDecorationFPRoundingMode:
        d->flags |= HAS_ROUNDING;
        d->rounding = spirv_word(r, inst, 2) % 4; /* both number them alike */
        break;
    case SpvDecorationLinkageAttributes:
        d->name = spirv_string(r, inst, 2);
        d->flags |= linkage == SpvLinkageTypeExport   ? IS_EXPORTED
                    : linkage == SpvLinkageTypeImport ? IS_IMPORTED
                                                      : 0;
        break;
    case SpvDecorationFPFastMathMode:
        d->float_flags = fast_math_flags(spirv_word(r, inst, 2));
        break;
    case SpvDecorationFuncParamAttr: d->flags |= parameter_flags(spirv_word(r, inst, 2)); break;
    case SpvDecorationCPacked: d->flags |= IS_PACKED; break;
    case SpvDecorationNoSignedWrap: d->flags |= HAS_NO_SIGNED_WRAP; break;
    case SpvDecorationRestrict: d->flags |= IS_RESTRICT; break;
    case SpvDecorationSaturatedConversion: d->flags |= IS_SATURATED; break;
    case SpvDecorationVolatile: d->flags |= IS_VOLATILE; break;
    default: break;
    }
}

static void apply_group(Reader *r, const Inst *inst)
{
    Decorations group = spirv_id_at(r, inst, 0)->decorations;
    for (uint32_t i = 1; i < inst->count; i++) {
        Decorations *d = &spirv_id_at(r, inst, i)->decorations;
        d->flags |= group.flags;
        d->float_flags |= group.float_flags;
        d->align = MAX(d->align, group.align);
        d->rounding = group.flags & HAS_ROUNDING ? group.rounding : d->rounding;
        d->builtin = group.flags & IS_BUILTIN ? group.builtin : d->builtin;
        d->name = group.flags & (IS_EXPORTED | IS_IMPORTED) ? group.name : d->name;
    }
}

static void add_entry_point(Reader *r, const Inst *inst)
{
    spirv_require(r, inst, spirv_word(r, inst, 0) == SpvExecutionModelKernel, "a kernel");
    KernelInfo *info = NEW(&r->job->arena, KernelInfo);
    info->name = spirv_string(r, inst, 2);
    info->needs_uniform_groups = r->input->options->uniform_groups;
    Id *function = spirv_id_at(r, inst, 1);
    VEC_PUSH(&r->job->arena, r->entry_points,
             (EntryPoint){inst->words[1], function->entry_point, info, {.arena = &r->job->arena}});
    function->entry_point = r->entry_points.len;
}

static void record_definition(Reader *r, const Inst *inst, bool is_global)
{
    Id *id = r->ids[inst->id];
    if (id->at)
        spirv_fail(r, inst, "%%%u is defined twice", inst->id);
    id->op = inst->op;
    id->at = inst->at;
    id->is_global = is_global;
    id->type = id->type ? id->type : inst->type;
}

static void scan_global(Reader *r, const Inst *inst)
{
    Decorations *d;
    switch (inst->op) {
    case SpvOpMemoryModel: check_memory_model(r, inst); break;
    case SpvOpEntryPoint: add_entry_point(r, inst); break;
    case SpvOpDecorate: decorate(r, inst); break;
    case SpvOpGroupDecorate: apply_group(r, inst); break;
    case SpvOpName:
        d = &spirv_id_at(r, inst, 0)->decorations;
        d->name = d->name ? d->name : spirv_string(r, inst, 1);
        break;
    default: spirv_declare_type(r, inst);
    }
}

static void scan(Reader *r)
{
    bool is_in_function = false, has_memory_model = false;
    for (uint32_t at = HEADER_WORDS; at < r->num_words || is_in_function;) {
        Inst inst = spirv_decode(r, at);
        if (inst.id)
            record_definition(r, &inst, !is_in_function);
        if (inst.op == SpvOpFunction || inst.op == SpvOpFunctionEnd) {
            spirv_require(r, &inst, is_in_function == (inst.op == SpvOpFunctionEnd),
                          "one end for each function");
            is_in_function = !is_in_function;
        } else if (!is_in_function) {
            scan_global(r, &inst);
        }
        has_memory_model |= inst.op == SpvOpMemoryModel;
        at = spirv_next(r, &inst);
    }
    spirv_require(r, NULL, has_memory_model, "a memory model");
}

/* They may name constants, so they wait until the scan is over. */
static void read_execution_modes(Reader *r)
{
    for (uint32_t at = HEADER_WORDS; at < r->num_words;) {
        Inst inst = spirv_decode(r, at);
        if (inst.op == SpvOpFunction)
            return;
        if (inst.op == SpvOpExecutionMode || inst.op == SpvOpExecutionModeId)
            spirv_set_execution_mode(r, &inst);
        at = spirv_next(r, &inst);
    }
}

static void reach_exports(Reader *r)
{
    for (uint32_t i = 1; i < r->bound; i++) {
        const Id *id = r->ids[i];
        if (!id || !id->is_global || !(id->decorations.flags & IS_EXPORTED))
            continue;
        if (id->op == SpvOpFunction)
            spirv_function(r, i);
        else if (id->op == SpvOpVariable)
            spirv_global(r, i);
    }
}

/* Constants that stand outside functions are folded in one that is thrown away. */
static void outside_functions(Reader *r, void (*work)(Reader *))
{
    ArenaMark mark = arena_mark(&r->job->scratch);
    IrFunc *unused = NEW(&r->job->arena, IrFunc);
    ir_begin_raw(r->b, r->module, unused);
    r->function_epoch = ++r->block_epoch;
    work(r);
    ir_finish(r->b);
    arena_release(&r->job->scratch, mark);
}

IrModule *spirv_compile(Job *job, const SpirvInput *input)
{
    Reader *r = NEW(&job->arena, Reader);
    r->job = job;
    r->input = input;
    r->module = ir_new_module(job, input->library, input->target->pointer_bytes);
    r->b = &r->builder;
    r->void_type = spirv_basic_type(r, SpvOpTypeVoid, IR_VOID);
    r->int_type = spirv_basic_type(r, SpvOpTypeInt, IR_I32);
    r->float_flags = IR_CONTRACT | ir_float_flags(input->options);
    read_header(r);
    outside_functions(r, scan);
    outside_functions(r, read_execution_modes);
    VEC_EACH (entry, r->entry_points)
        spirv_translate_kernel(r, entry);
    if (input->keep_exported)
        reach_exports(r);
    while (r->pending_functions.len) {
        uint32_t id = VEC_POP(r->pending_functions);
        spirv_translate_function(r, id, r->module->funcs.data[r->ids[id]->index - 1]);
    }
    outside_functions(r, spirv_write_initialisers);
    return r->module;
}
