#include "target/r600/func.h"

Vreg r600_new_vreg(Func *f, unsigned channel)
{
    Vreg vreg = mach_new_vreg(&f->mach, (VregInfo){4, 4, FILE_GPR, .per_lane = true,
                                                   .never_merged = channel != ANY_CHANNEL});
    while (f->homes.len <= vreg)
        VEC_PUSH(f->mach.arena, f->homes, {.fixed_channel = (uint8_t)channel});
    return vreg;
}

MachRef r600_insert(Func *f, MachRef before, Op op, const MachOperand *operands, unsigned count)
{
    bool is_pure = op.kind == OP_FETCH || (op.kind == OP_ALU && !alu_properties(&op) &&
                                           op.alu.src[0].kind != FROM_SPECIAL);
    VEC_PUSH(f->mach.arena, f->ops, op);
    return mach_insert(&f->mach, before,
                       (MachInst){.flags = is_pure ? MACH_PURE : 0,
                                  .data = f->ops.len - 1,
                                  .line = before ? f->mach.insts.data[before].line : f->line},
                       operands, count);
}

Op r600_scratch_op(const R600Chip *chip, bool reads, unsigned mask)
{
    if (reads && chip->generation != R600)
        return (Op){OP_FETCH, MEMORY_SCRATCH,
                    .fetch = {FETCH_READ_SCRATCH, .format = DATA_32_32_32_32,
                              .number_format = NUMBER_INTEGER, .element_size = 3,
                              .is_uncached = true}};
    return (Op){OP_WRITE, MEMORY_SCRATCH,
                .write = {CF_MEM_SCRATCH, .type = reads ? WRITE_ACKNOWLEDGED : 0, .element_size = 3,
                          .mask = (uint8_t)mask}};
}

unsigned r600_inline_constant(uint32_t bits)
{
    switch (bits) {
    case 0: return SRC_ZERO;
    case 1: return SRC_ONE_INT;
    case UINT32_MAX: return SRC_MINUS_ONE_INT;
    case 0x3f800000: return SRC_ONE;
    case 0x3f000000: return SRC_HALF;
    default: return SRC_LITERAL;
    }
}
