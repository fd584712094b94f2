/* One function on its way from IR to bytes: what selection, allocation and assembly share. */
#pragma once

#include "isa/gen/messages.h"
#include "lower/pointers.h"
#include "object/zebin.h"
#include "regalloc/regalloc.h"

enum { FILE_GRF = 1, FILE_FLAG };

/* Which field of the template a MachOperand's place is added to. */
typedef enum Role {
    ROLE_DST,
    ROLE_SRC0,
    ROLE_SRC1,
    ROLE_SRC2,
    ROLE_FLAG,
    ROLE_TEMPORARY,
    ROLE_NONE
} Role;

/* r0 keeps the thread's header. The last few registers are the assembler's, and end the thread. */
enum { HEADER_REG = 0, USUAL_REGS = 128 };

/* Where r0 has the thread's number in its group, if a prologue loads the payload. */
enum { THREAD_INDEX_BYTE = 16 };

/* Without goto, the assembler keeps the lanes that run in f1.1. */
enum { RUNNING_FLAG = 3 };

/* Where r0 has the scratch space. With LSC that is a surface, whose state a0 keeps in a dword that
 * shuffles leave alone. */
enum { SCRATCH_BASE_DWORD = 5, SCRATCH_BASE_MASK = ~1023, SCRATCH_STATE_DWORD = 7 };
enum { MAX_SCRATCH_BYTES = 2 << 20 };

typedef enum TemplateKind {
    TEMPLATE_PLAIN,
    TEMPLATE_NOTHING,         /* only defines or uses its operands */
    TEMPLATE_CALL,            /* of function `detail` */
    TEMPLATE_SEGMENT_ADDRESS, /* the immediate is relocated to the SegmentKind `detail` */
    TEMPLATE_SPILL_END,       /* src[1] becomes the offset of the scratch space after the spills */
    TEMPLATE_SHUFFLE,         /* src[0] is a whole value, and src[1] has byte offsets into it */
    TEMPLATE_MULTIPLY_HIGH,   /* a mach, which needs a mul before it */
} TemplateKind;

/* An instruction whose operands count from their virtual registers. A kernel that is wider than a
 * message runs in parts, which share a template: MachInst.data is its index, then the part. */
typedef struct Template {
    GenInst inst;
    TemplateKind kind;
    uint32_t detail;
} Template;

enum { PART_BITS = 1 };

typedef struct CodeFixup {
    uint32_t offset; /* of the instruction */
    TemplateKind kind;
    uint32_t detail;
    bool is_high; /* the second dword of an address that is moved in two */
    GenInst inst;
} CodeFixup;

/* A finished function. It lives in the job's arena. */
typedef struct FuncCode {
    unsigned lanes, num_regs; /* what it was compiled for */
    bool fits, has_global_atomics;
    Buffer bytes;
    uint32_t start; /* in the kernel that is being linked */
    VEC(CodeFixup) fixups;
    CodeMarks marks; /* if the job takes notes */
    MachClobbers clobbers;
    /* By value, then by part. The return address follows the parameters. */
    uint32_t *param_places, *result_places;
    uint32_t spill_end; /* its own spills lie above its callees' */
    uint32_t num_spilled, spill_percent;
} FuncCode;

typedef struct GenFunc {
    Job *job;
    const GenCaps *caps;
    const IrModule *module;
    const IrFunc *fn;
    const bool *varying;
    const FuncMemory *memory;
    FuncCode *const *callees; /* by function */
    ZebinKernel *kernel;      /* NULL unless it is one */
    unsigned float_mode;      /* the bits that it sets in cr0 */
    bool has_global_atomics;
    unsigned lanes, part_lanes, num_parts;
    unsigned num_regs;                              /* of the thread */
    unsigned cross_thread_bytes, cross_thread_regs; /* all of it, and as far as it is read */

    MachFunc mach;
    VEC(Template) templates;
    MachRef entry, exit; /* define the parameters, and use the results */
} GenFunc;

/* Fills f->mach, and the payload and bindings of f->kernel. */
void gen_select(GenFunc *f);

/* Starts messages early, as far as `num_regs` registers allow. */
void gen_schedule(GenFunc *f, unsigned num_regs);

/* Encodes an allocated function into `code`. */
void gen_assemble(GenFunc *f, FuncCode *code);

/* Sets a branch's JIP, in an instruction of the same size. Fails if a predicated jmpi is too far.
 */
bool gen_aim(const GenCaps *caps, GenInst *branch, int32_t distance);

/* A spill needs an address or a header beside its data, and its data may need a register too.
 * Without goto, the last register says where each lane waits. */
static inline unsigned gen_first_spare(const GenFunc *f)
{
    unsigned for_spills = f->caps->has_lsc ? 2 : f->caps->has_split_send ? 1 : 3;
    return f->num_regs - for_spills - !gen_has_op(f->caps, GEN_GOTO);
}

/* Completes an encoded message that is for the scratch surface. */
static inline void gen_address_scratch(const GenCaps *caps, const GenMessage *message,
                                       GenInst *send)
{
    if (message->surface != GEN_SURFACE_STATE)
        return;
    send->send.ex_desc_in_a0 = true;
    send->send.ex_desc_dword = SCRATCH_STATE_DWORD;
    send->options |= caps->has_lsc_offsets ? 0 : GEN_OPT_EX_BSO;
}

/* Where the lanes' frames start in a thread's scratch space. Never 0, which would make one NULL. */
static inline uint32_t gen_frames_start(const FuncCode *kernel, const FuncMemory *memory)
{
    return align_up32(MAX(kernel->spill_end, 1), MAX(memory->frame_align, 64));
}

static inline uint64_t gen_scratch_bytes(const FuncCode *kernel, const FuncMemory *memory)
{
    return memory->frame_bytes
               ? gen_frames_start(kernel, memory) + (uint64_t)memory->frame_bytes * kernel->lanes
               : kernel->spill_end;
}
