/* A profile's counts for each instruction. A launch counts only CF words, since a clause runs
 * whole, for the lanes that were active at its start. */
#include "base/code_notes.h"
#include "sim/r600/wave.h"

static unsigned bytes_of_lane(const R600Line *line)
{
    const R600Fetch *fetch = line->inst;
    const R600Alu *alu = line->inst;
    switch (line->kind) {
    case LINE_ALU: return r600_alu_ops[alu->op].properties & ALU_LDS ? 4 : 0;
    case LINE_FETCH: return r600_format_bytes(fetch->format) ?: ELEMENT_BYTES;
    default:
        return r600_cf_ops[line->cf->op].format == FORMAT_EXPORT
                   ? ELEMENT_BYTES
                   : 4 * (unsigned)__builtin_popcount(line->cf->mask);
    }
}

void r600_tally_lines(Arena *arena, const Dispatch *d, const CfTally *tallies, SimCounts *counts)
{
    counts->code_id =
        code_identity(d->program->object->text.data + d->kernel->start, d->kernel->size);
    R600Lines lines = r600_lines(arena, d->code);
    VEC_EACH (line, lines) {
        if (line->kind > LINE_ALU)
            continue;
        const CfTally *tally = &tallies[line->cf - d->code->cf.data];
        VEC_PUSH(arena, counts->tallies,
                 {line->address * SLOT_BYTES, line->kind == LINE_CF ? tally->visits : tally->runs,
                  tally->lanes, tally->lanes * bytes_of_lane(line)});
    }
}
