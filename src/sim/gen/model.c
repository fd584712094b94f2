#include "sim/gen/model.h"

Model model_of(GenCore core)
{
    return (Model){
        .negate_inverts = core >= GEN8,
        .plain_mach_is_low = core >= GEN11 && core < XE_HPC,
        .has_denormal_modes = core >= GEN8,
        .goto_jumps_on_true = core >= GEN11,
        .jmpi_counts_from_next = core < XE_HPC,
        .jump_unit = core == GEN7 ? 8 : 1,
        .load_has_lod_second = core < GEN9,
        .barrier_counts_peers = core >= XE_HPG,
        .bindless_shift = core < XE2 ? 6 : 0,
        .has_many_pipes = core >= XE_HPG,
        .has_ordered_math = core >= XE_HPC,
        .long_pipe_is_for_doubles = core >= XE_HPC,
    };
}
