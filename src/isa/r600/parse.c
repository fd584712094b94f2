/* Reads single instructions: the inverse of print.c. */
#include "isa/r600/parse.h"

#include <ctype.h>

#include "isa/r600/names.h"

static uint8_t parse_byte(Scanner *s)
{
    return (uint8_t)scan_number(s, UINT8_MAX);
}

static uint16_t parse_short(Scanner *s)
{
    return (uint16_t)scan_number(s, UINT16_MAX);
}

/* Takes ", " and the text, or neither. */
static bool take_item(Scanner *s, const char *text)
{
    Scanner ahead = *s;
    return scan_take(&ahead, ",") && scan_take(&ahead, text) && (*s = ahead, true);
}

/* Takes the name if the word is just that, or that and the suffix. */
static bool take_name(Scanner *s, const char *name, const char *suffix, bool *has_suffix)
{
    Scanner ahead = *s;
    if (scan_take_word(s, name))
        return true;
    *has_suffix = scan_take(&ahead, name) && *ahead.at == '_' && scan_take_word(&ahead, suffix);
    *s = *has_suffix ? ahead : *s;
    return *has_suffix;
}

/* -1 if no component is next. */
static int take_component(Scanner *s, unsigned count)
{
    const char *found = memchr(components, toupper((uint8_t)*s->at), count);
    s->at += found != NULL;
    return found ? (int)(found - components) : -1;
}

static uint8_t parse_channel(Scanner *s)
{
    scan_expect(s, ".");
    int channel = take_component(s, NUM_CHANNELS);
    if (channel < 0)
        scan_fail(s, "expected X, Y, Z or W");
    return (uint8_t)channel;
}

static uint8_t parse_gpr(Scanner *s)
{
    scan_expect(s, "T");
    return (uint8_t)scan_number(s, R600_NUM_GPRS - 1);
}

/* swizzle = "." {COMPONENT}; those left out are masked. */
static uint16_t parse_swizzle(Scanner *s)
{
    unsigned swizzle = 0;
    scan_expect(s, ".");
    for (unsigned i = 0; i < NUM_CHANNELS; i++)
        swizzle |= ((unsigned)take_component(s, SWIZZLE_MASKED + 1) & SWIZZLE_MASKED) << 3 * i;
    return (uint16_t)swizzle;
}

/* Control flow */

static ScannedName parse_target(Scanner *s)
{
    scan_expect(s, "@");
    Scanner place = scan_place(s);
    return (ScannedName){scan_word(s, "a label"), .place = place};
}

/* lock = ", KC" NUMBER "[" ["CB" NUMBER ":" NUMBER "-" NUMBER] "]" */
static R600Lock parse_lock(Scanner *s, const char *name)
{
    R600Lock lock = {0};
    if (!take_item(s, name))
        return lock;
    if (scan_take(s, "CB")) {
        lock.bank = parse_byte(s);
        scan_expect(s, ":");
        Scanner place = scan_place(s);
        uint64_t first = scan_number(s, (uint64_t)UINT8_MAX * LOCK_LINE);
        scan_expect(s, "-");
        uint64_t end = scan_number(s, first + UINT64_C(3) * LOCK_LINE);
        if (end <= first || (first | end) % LOCK_LINE)
            scan_fail(&place, "constants are locked in lines of %d", LOCK_LINE);
        lock.first_line = (uint8_t)(first / LOCK_LINE);
        lock.lines = (uint8_t)((end - first) / LOCK_LINE);
    }
    scan_expect(s, "]");
    return lock;
}

static uint8_t parse_rat_op(Scanner *s)
{
    bool returns = false;
    for (unsigned op = 0; op < RAT_RETURNS; op++)
        if (r600_rat_name(op) && take_name(s, r600_rat_name(op), "_RTN", &returns))
            return (uint8_t)(op | (returns ? RAT_RETURNS : 0));
    if (!scan_take(s, "?"))
        scan_fail(s, "expected an operation of a RAT");
    return 0;
}

/* write = [RAT_OP] GPR "." {CHANNEL} [", " GPR ".X"] [", " BASE ", ES:" N]
 *         [", RAT:" N] [", TYPE:" N] */
static void parse_write(Scanner *s, R600Cf *cf)
{
    if (r600_cf_ops[cf->op].format == FORMAT_RAT)
        cf->rat_op = parse_rat_op(s);
    cf->data = parse_gpr(s);
    scan_expect(s, ".");
    for (int channel; (channel = take_component(s, NUM_CHANNELS)) >= 0;)
        cf->mask |= (uint8_t)(1 << channel);
    Scanner ahead = *s;
    if (!take_item(&ahead, "TYPE") && take_item(s, "T")) {
        cf->type = WRITE_INDEXED;
        cf->index = parse_byte(s);
        scan_expect(s, ".X");
    }
    if (r600_cf_ops[cf->op].format == FORMAT_MEMORY) {
        scan_expect(s, ",");
        cf->array_base = parse_short(s);
        cf->element_size = take_item(s, "ES:") ? parse_byte(s) : 0;
    }
    cf->rat = take_item(s, "RAT:") ? parse_byte(s) : 0;
    if (take_item(s, "TYPE:"))
        cf->type = parse_byte(s);
}

/* A clause's count is skipped, since its text decides it. */
R600Cf r600_parse_cf(Scanner *s, const R600Chip *chip, ScannedName *label)
{
    R600Cf cf = {(uint8_t)SCAN_REQUIRE_CHOICE(s, r600_cf_ops, "a control-flow instruction"),
                 .barrier = true};
    if (cf.op == CF_CF_END && chip->generation != CAYMAN)
        cf = (R600Cf){CF_NOP, .barrier = true, .ends_program = true};
    if (r600_is_alu_clause(&cf) || r600_is_fetch_clause(&cf)) {
        parse_byte(s);
        scan_take(s, ",");
    }
    if (r600_is_alu_clause(&cf) || shows_target(&cf))
        *label = parse_target(s);
    switch (r600_cf_ops[cf.op].format) {
    case FORMAT_CLAUSE:
        cf.locks[0] = parse_lock(s, "KC0[");
        cf.locks[1] = parse_lock(s, "KC1[");
        break;
    case FORMAT_EXPORT:
        cf.data = parse_gpr(s);
        cf.swizzle = parse_swizzle(s);
        cf.element_size = 3;
        cf.array_base = scan_peek(s) == ',' && !starts_with(s->at, ", EOP") && scan_take(s, ",")
                            ? parse_short(s)
                            : 0;
        break;
    case FORMAT_FLOW: cf.pop_count = scan_take(s, "POP:") ? parse_byte(s) : 0; break;
    default: parse_write(s, &cf); break;
    }
    cf.mark = cf.type & WRITE_ACKNOWLEDGED && r600_has_compute(chip);
    cf.ends_program |= take_item(s, "EOP");
    return cf;
}

/* Fetches */

static void parse_texture_fetch(Scanner *s, R600Fetch *fetch)
{
    scan_expect(s, ",");
    fetch->src = parse_gpr(s);
    fetch->src_swizzle = parse_swizzle(s);
    scan_expect(s, "RID:");
    fetch->resource = parse_byte(s);
    scan_expect(s, "SID:");
    fetch->sampler = parse_byte(s);
    scan_expect(s, "CT:");
    for (unsigned i = 0; i < NUM_CHANNELS; i++) {
        if (scan_take(s, "N"))
            fetch->normalised |= (uint8_t)(1 << i);
        else
            scan_expect(s, "U");
    }
}

/* VTX_READ_32 and its kin have their size in their name. */
static R600Fetch parse_fetch_name(Scanner *s, const R600Chip *chip)
{
    R600Fetch fetch = {FETCH_VTX_READ, .number_format = NUMBER_INTEGER};
    unsigned bytes = ELEMENT_BYTES;
    if (scan_take(s, "VTX_READ_")) {
        Scanner place = *s;
        bytes = parse_byte(s) / 8u;
        while (r600_format_bytes(fetch.format) != bytes)
            if (!++fetch.format)
                scan_fail(&place, "a fetch reads 8, 16, 32, 64, 96 or 128 bits");
    } else {
        fetch.op = (uint8_t)SCAN_REQUIRE_CHOICE(s, r600_fetch_ops, "a fetch");
        fetch.uses_resource_format = fetch.op == FETCH_VTX_READ;
        fetch.format = DATA_32_32_32_32;
    }
    if (fetch.op == FETCH_READ_SCRATCH) {
        fetch.element_size = 3;
        fetch.is_uncached = true;
    } else if (fetch.op == FETCH_VTX_READ) {
        fetch.fetch_type = FETCH_NO_INDEX_OFFSET;
        fetch.no_zero = true;
        fetch.is_mega = chip->generation != CAYMAN;
        fetch.mega_count = (uint8_t)(fetch.is_mega && bytes ? bytes - 1 : 0);
    } else {
        fetch = (R600Fetch){fetch.op};
    }
    return fetch;
}

R600Fetch r600_parse_fetch(Scanner *s, const R600Chip *chip)
{
    R600Fetch fetch = parse_fetch_name(s, chip);
    fetch.dst = parse_gpr(s);
    fetch.dst_swizzle = parse_swizzle(s);
    if (r600_fetch_ops[fetch.op].format == FORMAT_TEXTURE) {
        parse_texture_fetch(s, &fetch);
        return fetch;
    }
    if (take_item(s, "T")) {
        fetch.is_indexed = fetch.op != FETCH_VTX_READ;
        fetch.src = parse_byte(s);
        fetch.src_swizzle = parse_channel(s);
    }
    scan_expect(s, ",");
    fetch.offset = parse_short(s);
    fetch.resource = take_item(s, "#") ? parse_byte(s) : 0;
    fetch.is_signed = take_item(s, "SIGNED");
    return fetch;
}

/* ALU */

/* register = "T" NUMBER channel | "T(" NUMBER "+ AR.x)" channel "+" */
static R600Src parse_register(Scanner *s)
{
    R600Src src = {.is_relative = scan_take(s, "T(")};
    src.select = src.is_relative ? (uint16_t)scan_number(s, R600_NUM_GPRS - 1) : parse_gpr(s);
    if (src.is_relative) {
        scan_expect(s, "+");
        scan_expect(s, "AR.x)");
    }
    src.channel = parse_channel(s);
    if (src.is_relative)
        scan_expect(s, "+");
    return src;
}

static R600Src parse_plain_src(Scanner *s)
{
    R600Src src = {0};
    int index;
    if (scan_peek(s) == 'T')
        return parse_register(s);
    if ((index = SCAN_CHOICE(s, inline_names)) >= 0)
        return (R600Src){(uint16_t)(SRC_ZERO + index)};
    if ((index = SCAN_CHOICE(s, special_sources)) >= 0)
        return (R600Src){special_sources[index].select};
    if (scan_take(s, "SRC"))
        return (R600Src){parse_short(s)};
    if (scan_take(s, "KC")) {
        src.select = (uint16_t)(SRC_CONSTANTS + LOCK_WINDOW * scan_number(s, NUM_LOCKS - 1));
        scan_expect(s, "[");
        src.select = (uint16_t)(src.select + scan_number(s, LOCK_WINDOW - 1));
        scan_expect(s, "]");
    } else if (!(src.select =
                     scan_take(s, "PV") ? SRC_PV : scan_take(s, "literal") * SRC_LITERAL)) {
        scan_fail(s, "expected a register, a constant or a literal");
    }
    src.channel = parse_channel(s);
    return src;
}

/* src = ["-"] (plain | "|" plain "|"), where "-1" is a plain one. */
static R600Src parse_src(Scanner *s)
{
    scan_peek(s);
    bool is_minus_one = starts_with(s->at, "-1") && s->at[2] != '.';
    bool negate = !is_minus_one && scan_take(s, "-"), absolute = scan_take(s, "|");
    R600Src src = parse_plain_src(s);
    if (absolute)
        scan_expect(s, "|");
    src.negate = negate;
    src.absolute = absolute;
    return src;
}

/* dst = ["ExecMask,"] ["Pred,"] ("AR.x" | "PredicateBit" | register) ["(MASKED)"] [SCALE] */
static void parse_dst(Scanner *s, R600Alu *alu)
{
    alu->updates_mask = scan_take(s, "ExecMask,");
    alu->updates_predicate = scan_take(s, "Pred,");
    if (!scan_take(s, "AR.x") && !scan_take(s, "PredicateBit")) {
        R600Src dst = parse_register(s);
        alu->gpr = (uint8_t)dst.select;
        alu->channel = dst.channel;
        alu->is_relative = dst.is_relative;
    }
    Scanner place = scan_place(s);
    bool is_masked = scan_take(s, "(MASKED)"), is_ternary = r600_alu_ops[alu->op].num_srcs == 3;
    if (is_masked && is_ternary)
        scan_fail(&place, "an operation with three sources always writes");
    alu->writes = !is_masked && !is_ternary;
    int scale = SCAN_CHOICE(s, scale_names);
    alu->scale = (uint8_t)MAX(scale, 0);
}

/* alu = NAME ["_SAT"] ["*"] [dst] {"," src} ["," PREDICATE] [", BS:" SWIZZLE] */
R600Alu r600_parse_alu(Scanner *s)
{
    R600Alu alu = {0};
    while (alu.op < NUM_ALU_OPS && !take_name(s, r600_alu_ops[alu.op].name, "_SAT", &alu.clamp))
        alu.op++;
    if (alu.op == NUM_ALU_OPS)
        SCAN_REQUIRE_CHOICE(s, r600_alu_ops, "an ALU operation");
    const R600AluInfo *info = &r600_alu_ops[alu.op];
    alu.is_last = scan_take(s, "*") || !info->num_srcs;
    if (info->properties & ALU_QUEUES)
        scan_expect(s, "OQAP");
    else if (info->num_srcs && !(info->properties & ALU_LDS))
        parse_dst(s, &alu);
    for (unsigned i = 0; i < info->num_srcs; i++) {
        if (i || info->properties != ALU_LDS)
            scan_expect(s, ",");
        alu.src[i] = parse_src(s);
    }
    while (scan_take(s, ",")) {
        if (scan_take(s, "BS:"))
            alu.bank_swizzle =
                (uint8_t)SCAN_REQUIRE_CHOICE(s, bank_swizzle_names, "a bank swizzle");
        else
            alu.predicate = (uint8_t)SCAN_REQUIRE_CHOICE(s, predicate_names, "an option");
    }
    return alu;
}
