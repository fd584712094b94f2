/* Turns pointers into integers, for devices whose address spaces are separate memories.
 *
 * Local and private pointers become i32 offsets. So does a pointer that always comes from one
 * buffer argument, if the device binds buffers. A generic pointer carries its space in its top
 * bits.
 *
 * Afterwards an access has an integer address and names a Surface. It moves either 1-16 components
 * of 32 bits, aligned to 4 bytes, or one integer of at most 4 bytes; no COPY or FILL is left. A
 * kernel's pointer PARAM is the address or the local offset, and ARG_BYTES of a bound buffer is
 * where it starts in its surface. Other functions get the system values that they need as
 * parameters. */
#pragma once

#include "lower/data.h"
#include "lower/lower.h"

typedef enum Surface {
    SURFACE_FLAT, /* all of global memory */
    SURFACE_LOCAL,
    SURFACE_PRIVATE,
    SURFACE_SEGMENT,                                 /* plus the SegmentKind */
    SURFACE_BUFFER = SURFACE_SEGMENT + NUM_SEGMENTS, /* plus the index of the kernel argument */
} Surface;

enum { SURFACE_SHIFT = 16, MAX_BOUND_BUFFERS = 96 };

static inline unsigned access_surface(const IrInst *inst)
{
    return inst->imm >> SURFACE_SHIFT;
}

typedef struct FuncMemory {
    uint32_t frame_bytes, frame_align; /* from SYSVAL_FRAME on, with its callees' */
    uint32_t local_bytes;              /* of a kernel */
    uint64_t sysvals;                  /* a bit for each that it or a callee reads */
} FuncMemory;

/* Rewrites the functions of `order`, from lower_call_order. Returns an entry for each function of
 * the module, in the job's arena. */
FuncMemory *lower_pointers(IrModule *module, const uint32_t *order, const IrEnv *env,
                           const LowerCaps *caps, DataLayout *data);
