/* Encodes random instructions of every row of isa/x86/ops.def. Zydis must take all of the bytes as
 * one instruction, and print what our printer does. */
#include <Zydis/Zydis.h>
#include <stdlib.h>

#include "base/job.h"
#include "isa/x86/inst.h"
#include "support/in_job.h"

enum { TRIALS = 1500, ADDRESS = 0x40000000 };

#define IS_ONE_OF(op, ...) is_listed(op, (const X86Op[]){__VA_ARGS__, X86_NUM_OPS})

static bool is_listed(X86Op op, const X86Op *list)
{
    while (*list != X86_NUM_OPS && *list != op)
        list++;
    return *list == op;
}

static unsigned below(unsigned limit)
{
    return (unsigned)lrand48() % limit;
}

static bool has_letter(X86Op op, const char *letters)
{
    return strpbrk(x86_ops[op].operands, letters);
}

static bool needs_memory(X86Op op)
{
    return has_letter(op, "MH") ||
           IS_ONE_OF(op, X86_STORE8, X86_LEA, X86_PREFETCH, X86_XADD, X86_CMPXCHG, X86_KSTOREW,
                     X86_VMASKLOADPS, X86_VMASKLOADPD, X86_VMASKSTOREPS, X86_VMASKSTOREPD);
}

static bool allows_memory(const X86Inst *inst)
{
    bool is_mask_operation = x86_ops[inst->op].mnemonic[0] == 'k';
    bool is_vex_shift = !inst->evex && x86_ops[inst->op].operands[0] == 'v';
    return inst->op == X86_KMOVW ||
           (!is_mask_operation && !is_vex_shift &&
            !IS_ONE_OF(inst->op, X86_VMOVMSKPS, X86_VSPREADD, X86_VSPREADQ));
}

static uint8_t random_size(const X86Inst *inst)
{
    X86Op op = inst->op;
    if (op == X86_STORE8)
        return 1;
    if (op == X86_MOVSXD)
        return 8;
    if (x86_ops[op].w == X86_SIZED)
        return op == X86_STORE ? (uint8_t)(2 << below(3)) : (uint8_t)(4 << below(2));
    if (IS_ONE_OF(op, X86_VEXTRACTF64X4, X86_VINSERTF64X4))
        return 64;
    unsigned crosses_halves = IS_ONE_OF(op, X86_VEXTRACTF128, X86_VEXTRACTF32X4, X86_VINSERTF128,
                                        X86_VINSERTF32X4, X86_VPERMD, X86_VPERMQ);
    return (uint8_t)(16 << (crosses_halves + below(2 + inst->evex - crosses_halves)));
}

/* Often at the edge of a byte, plain or scaled as EVEX does it. */
static int32_t random_number(void)
{
    switch (below(4)) {
    case 0: return 0;
    case 1: return ((int32_t)below(260) - 130) * (1 << below(7));
    case 2:
        return (below(2) ? 127 + (int32_t)below(2) : -128 - (int32_t)below(2)) * (1 << below(7));
    default: return (int32_t)mrand48() / 4;
    }
}

static void choose_address(X86Inst *inst, unsigned vector_index)
{
    bool is_gather = has_letter(inst->op, "MH");
    inst->displacement = random_number();
    inst->scale_log2 = (uint8_t)below(4);
    inst->index = (uint8_t)(is_gather ? vector_index : below(16));
    if (!is_gather && (inst->index == X86_RSP || below(2)))
        inst->index = X86_NO_REG;
    inst->base = (uint8_t)below(16);
    if (!below(8))
        inst->base = inst->index == X86_NO_REG ? X86_RIP : X86_NO_REG;
}

static void choose_operands(X86Inst *inst)
{
    X86Op op = inst->op;
    unsigned vectors = inst->evex ? 32 : 16, first = below(vectors), step = 1 + below(7);
    const char *letters = x86_ops[op].operands;
    for (unsigned i = 0; letters[i]; i++) {
        /* A gather's registers must all differ. */
        unsigned vector = has_letter(op, "MH") ? (first + i * step) % vectors : below(vectors);
        inst->regs[i] = (uint8_t)(strchr("gwebsdo", letters[i]) ? below(16)
                                  : strchr("kln", letters[i])   ? below(8)
                                                                : vector);
        if (strchr("ebsdmhqnMH", letters[i]) &&
            (needs_memory(op) || (allows_memory(inst) && below(2)))) {
            inst->regs[i] = X86_IN_MEMORY;
            choose_address(inst, vector);
        }
    }
}

static X86Inst random_inst(X86Op op)
{
    static const uint8_t conditions[] = {2, 3, 4, 5, 6, 7, 12, 13, 14, 15};
    unsigned encodings = x86_ops[op].encodings;
    X86Inst inst = {.op = (uint16_t)op,
                    .evex = encodings == X86_EVEX || (encodings == X86_BOTH && below(2)),
                    .imm = has_letter(op, "i") ? (int32_t)below(256) : random_number()};
    inst.size = random_size(&inst);
    if (op == X86_MOV_IMM && inst.size == 8 && below(2))
        inst.imm = (int64_t)((uint64_t)mrand48() << 32 ^ (uint64_t)mrand48());
    if (IS_ONE_OF(op, X86_CMOV, X86_SET, X86_JCC))
        inst.condition = conditions[below(COUNT_OF(conditions))];
    choose_operands(&inst);
    if (inst.evex && has_letter(op, "MH")) {
        inst.mask = (uint8_t)(1 + below(7));
    } else if (inst.evex && !has_letter(op, "z")) {
        inst.mask = (uint8_t)below(8);
        inst.zeroes =
            inst.mask && inst.regs[0] != X86_IN_MEMORY && !has_letter(op, "k") && below(2);
    }
    return inst;
}

static ZyanStatus print_nothing(const ZydisFormatter *formatter, ZydisFormatterBuffer *buffer,
                                ZydisFormatterContext *context)
{
    (void)formatter, (void)buffer, (void)context;
    return ZYAN_STATUS_SUCCESS;
}

static void start_formatter(ZydisFormatter *formatter)
{
    static const ZydisFormatterProperty off[] = {
        ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE,
        ZYDIS_FORMATTER_PROP_DISP_PADDING, ZYDIS_FORMATTER_PROP_IMM_PADDING};
    ZydisFormatterInit(formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    for (size_t i = 0; i < COUNT_OF(off); i++)
        ZydisFormatterSetProperty(formatter, off[i], 0);
    const void *hook = print_nothing;
    ZydisFormatterSetHook(formatter, ZYDIS_FORMATTER_FUNC_PRINT_TYPECAST, &hook);
}

static bool zydis_agrees(Job *job, const ZydisFormatter *formatter, const X86Inst *inst)
{
    uint8_t bytes[X86_MAX_INST_BYTES];
    unsigned size = x86_encode(inst, bytes);
    Buffer ours = {.arena = &job->arena};
    x86_print(&ours, inst, ADDRESS + size);

    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    char theirs[128] = "no instruction";
    if (ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)) &&
        decoded.length == size &&
        (x86_ops[inst->op].w != X86_SIZED || decoded.operand_width == 8 * inst->size))
        ZydisFormatterFormatInstruction(formatter, &decoded, operands,
                                        decoded.operand_count_visible, theirs, sizeof theirs,
                                        ADDRESS, NULL);
    if (!strcmp(ours.data, theirs))
        return true;
    print_error("row %u: we print '%s', and Zydis reads '%s'\n", inst->op, ours.data, theirs);
    return false;
}

static void check_rows(Job *job, void *context)
{
    ZydisFormatter formatter;
    start_formatter(&formatter);
    for (X86Op op = 0; op < X86_NUM_OPS; op++) {
        bool agrees = true;
        for (int i = 0; i < TRIALS && agrees; i++) {
            X86Inst inst = random_inst(op);
            agrees = zydis_agrees(job, &formatter, &inst);
        }
        *(unsigned *)context += agrees;
    }
}

static void zydis_reads_every_row_as_we_do(void **state)
{
    (void)state;
    srand48(1);
    unsigned agreed = 0;
    in_job(check_rows, &agreed);
    assert_int_equal(agreed, X86_NUM_OPS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(zydis_reads_every_row_as_we_do)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
