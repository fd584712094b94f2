/* Puts finished functions and program-scope data into the zebin. */
#include "target/gen/compiler.h"

/* An immediate ends its instruction. From Xe on, one of 64 bits has its low dword last. */
static void add_relocation(Compiler *c, ZebinKernel *kernel, const CodeFixup *fixup,
                           uint32_t offset)
{
    Arena *arena = &c->job->arena;
    uint32_t last_dword = offset + GEN_INST_BYTES - 4;
    if (gen_type_bytes(fixup->inst.src[0].type) < 8) {
        VEC_PUSH(
            arena, kernel->code.relocations,
            {fixup->is_high ? ZEBIN_ADDRESS_HIGH : ZEBIN_ADDRESS_LOW, last_dword, fixup->detail});
    } else if (c->caps->has_swsb) {
        VEC_PUSH(arena, kernel->code.relocations, {ZEBIN_ADDRESS_LOW, last_dword, fixup->detail});
        VEC_PUSH(arena, kernel->code.relocations,
                 {ZEBIN_ADDRESS_HIGH, last_dword - 4, fixup->detail});
    } else {
        VEC_PUSH(arena, kernel->code.relocations,
                 {ZEBIN_ADDRESS_64, last_dword - 4, fixup->detail});
    }
}

/* The kernel comes first, and its callees follow inside its symbol. */
void gen_link_kernel(Compiler *c, const FuncList *funcs, ZebinKernel *kernel)
{
    Buffer bytes = c->code[VEC_LAST(*funcs)]->bytes;
    for (uint32_t i = funcs->len - 1; i--;) {
        FuncCode *code = c->code[funcs->data[i]];
        code->start = bytes.len;
        buffer_append(&bytes, code->bytes.data, code->bytes.len);
    }
    VEC_EACH (func, *funcs) {
        VEC_EACH (fixup, c->code[*func]->fixups) {
            uint32_t offset = c->code[*func]->start + fixup->offset;
            if (fixup->kind == TEMPLATE_CALL) {
                gen_aim(c->caps, &fixup->inst, (int32_t)(c->code[fixup->detail]->start - offset));
                gen_encode(c->caps, &fixup->inst, false, bytes.data + offset);
            } else {
                add_relocation(c, kernel, fixup, offset);
            }
        }
    }
    kernel->code.data = (const uint8_t *)bytes.data;
    kernel->code.size = bytes.len;
}

/* Symbol i is the start of segment i. */
void gen_add_segments(Compiler *c, const DataLayout *data)
{
    static const ZebinSymbol symbols[NUM_SEGMENTS] = {{"__constants", ZEBIN_CONSTANTS},
                                                      {"__globals", ZEBIN_GLOBALS}};
    for (unsigned i = 0; i < (data->segments[SEGMENT_GLOBAL].bytes.data     ? 2
                              : data->segments[SEGMENT_CONSTANT].bytes.data ? 1
                                                                            : 0);
         i++) {
        const Segment *segment = &data->segments[i];
        ZebinSection *section = &c->zebin.sections[symbols[i].section];
        section->data = (const uint8_t *)segment->bytes.data;
        section->size = MAX(segment->bytes.len, 1);
        VEC_EACH (relocation, segment->relocations) {
            int64_t addend = 0;
            memcpy(&addend, segment->bytes.data + relocation->offset, c->module->pointer_bytes);
            VEC_PUSH(&c->job->arena, section->relocations,
                     {c->module->pointer_bytes == 8 ? ZEBIN_ADDRESS_64 : ZEBIN_ADDRESS_LOW,
                      relocation->offset, relocation->target, addend});
        }
        VEC_PUSH(&c->job->arena, c->zebin.symbols,
                 {symbols[i].name, symbols[i].section, 0, section->size});
    }
}
