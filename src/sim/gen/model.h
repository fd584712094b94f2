/* How the cores differ as they run, beyond what a compiler asks of GenCaps. */
#pragma once

#include "isa/gen/caps.h"

/* Bits of cr0.0. A denormal bit that is set keeps denormals. */
enum {
    CONTROL_ROUNDING_SHIFT = 4,
    CONTROL_DOUBLE_DENORMALS = 1 << 6,
    CONTROL_FLOAT_DENORMALS = 1 << 7,
    CONTROL_HALF_DENORMALS = 1 << 10,
};

typedef struct Model {
    bool negate_inverts;     /* on a source of a logic operation */
    bool plain_mach_is_low;  /* without AccWrEn, mach gives the product's low dword */
    bool has_denormal_modes; /* otherwise floats always flush and halves never do */

    bool goto_jumps_on_true;    /* otherwise a forward goto parks the lanes that are false */
    bool jmpi_counts_from_next; /* where a register holds the distance */
    uint8_t jump_unit;          /* the bytes that such a distance counts */

    bool load_has_lod_second;  /* the sampler's ld takes u, lod, v, r */
    bool barrier_counts_peers; /* its header holds thread counts, not a barrier's number */
    uint8_t bindless_shift;    /* of a surface state's offset in an extended descriptor */

    bool has_many_pipes; /* SWSB distances count in the float, integer and long pipes apart */
    bool has_ordered_math;
    bool long_pipe_is_for_doubles;
} Model;

Model model_of(GenCore core);
