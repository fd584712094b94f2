#include "isa/r600/rules.h"

bool r600_claim_gprs(GprPorts *ports, const R600Read reads[3], bool is_trans, unsigned swizzle)
{
    static const uint8_t cycles[2][NUM_VECTOR_SWIZZLES][3] = {
        {{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}},
        {{2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}},
    };
    /* The t slot spends its first cycles on constants. */
    unsigned first_cycle = 0;
    for (unsigned i = 0; is_trans && i < 3; i++)
        first_cycle += reads[i].kind == READ_CONSTANT || reads[i].kind == READ_IMMEDIATE;
    for (unsigned i = 0; i < 3; i++) {
        R600Read read = reads[i];
        unsigned cycle = cycles[is_trans][swizzle][i];
        if ((read.kind == READ_GPR || read.kind == READ_FORWARDED) && cycle < first_cycle)
            return false;
        bool repeats = i == 1 && !is_trans && reads[0].kind == READ_GPR && reads[0].id == read.id &&
                       reads[0].channel == read.channel;
        if (read.kind != READ_GPR || repeats)
            continue;
        uint32_t *port = &ports->ids[cycle][read.channel];
        if (*port && *port != read.id)
            return false;
        *port = read.id;
    }
    return first_cycle < 3;
}

bool r600_claim_constants(const R600Chip *chip, ConstantPorts *ports, const R600Read reads[3])
{
    unsigned width = chip->generation == R600 ? 1 : 2, num_ports = COUNT_OF(ports->ids) / width;
    for (unsigned i = 0; i < 3; i++) {
        if (reads[i].kind != READ_CONSTANT)
            continue;
        uint32_t id = reads[i].id * NUM_CHANNELS + reads[i].channel / width;
        unsigned port = 0;
        while (port < num_ports && ports->ids[port] && ports->ids[port] != id)
            port++;
        if (port == num_ports)
            return false;
        ports->ids[port] = id;
    }
    return true;
}

static unsigned loop_elements(const R600Chip *chip)
{
    return chip->lanes <= 32 ? 8 : 4;
}

static unsigned stack_elements(const R600Chip *chip, StackDepth depth)
{
    unsigned elements = depth.loops * loop_elements(chip) + depth.pushes;
    if (depth.pushes)
        elements += chip->generation < EVERGREEN ? 2 : 1;
    return elements + (elements && chip->generation == CAYMAN ? 2 : 0);
}

unsigned r600_stack_entries(const R600Chip *chip, StackDepth depth)
{
    return (stack_elements(chip, depth) + 3) / 4;
}

bool r600_may_push_before(const R600Chip *chip, StackDepth depth)
{
    if (chip->generation == CAYMAN)
        return depth.loops <= 1;
    return !chip->has_push_erratum || stack_elements(chip, depth) % loop_elements(chip) > 1;
}
