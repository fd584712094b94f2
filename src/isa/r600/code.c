/* Encodes and decodes whole kernels. */
#include <inttypes.h>

#include "base/job.h"
#include "isa/r600/inst.h"

typedef struct Decoder {
    Job *job;
    R600Code code;
    const char *name;
    const uint8_t *bytes;
    size_t num_slots, slots_read;
} Decoder;

static _Noreturn void refuse(const Decoder *d, size_t address, const char *problem)
{
    diag_fatal(d->job, 0, "%s, at %zu: %s", d->name, address, problem);
}

static uint64_t word_at(Decoder *d, size_t address)
{
    uint64_t word;
    if (address >= d->num_slots)
        refuse(d, address, "the code runs past its end");
    if (++d->slots_read > d->num_slots)
        refuse(d, address, "clauses overlap");
    memcpy(&word, d->bytes + address * SLOT_BYTES, sizeof word);
    return word;
}

static _Noreturn void refuse_word(const Decoder *d, size_t address, uint64_t word)
{
    refuse(d, address,
           arena_printf(&d->job->arena, "%016" PRIx64 " is no instruction of %s that Cruller knows",
                        word, d->code.chip->name));
}

bool r600_add_to_bundle(const R600Chip *chip, R600Bundle *bundle, R600Alu alu)
{
    bool is_trans = r600_slots(chip, alu.op) == SLOTS_T || bundle->used >> alu.channel & 1;
    unsigned slot = is_trans ? SLOT_T : alu.channel;
    if (bundle->used >> slot || (is_trans && !r600_has_trans_slot(chip)))
        return false;
    bundle->used |= (uint8_t)(1 << slot);
    bundle->slots[slot] = alu;
    for (unsigned i = 0; i < r600_alu_ops[alu.op].num_srcs; i++)
        if (alu.src[i].select == SRC_LITERAL && alu.src[i].channel >= bundle->num_literals)
            bundle->num_literals = (alu.src[i].channel | 1) + 1;
    return true;
}

/* Returns the address after it. */
static size_t decode_bundle(Decoder *d, size_t address, R600Bundle *bundle)
{
    const R600Chip *chip = d->code.chip;
    R600Alu alu;
    do {
        uint64_t word = word_at(d, address);
        if (!r600_decode_alu(chip, word, &alu))
            refuse_word(d, address, word);
        if (!r600_add_to_bundle(chip, bundle, alu))
            refuse(d, address, "the operation's slot is taken, or out of order");
        address++;
    } while (!alu.is_last);
    for (unsigned i = 0; i < bundle->num_literals; i += 2) {
        uint64_t pair = word_at(d, address++);
        memcpy(bundle->literals + i, &pair, sizeof pair);
    }
    return address;
}

static void decode_alu_clause(Decoder *d, R600Cf *cf)
{
    size_t address = cf->address, end = address + cf->count + 1;
    for (cf->first = d->code.bundles.len; address < end; cf->length++) {
        R600Bundle bundle = {0};
        address = decode_bundle(d, address, &bundle);
        VEC_PUSH(&d->job->arena, d->code.bundles, bundle);
    }
    if (address != end)
        refuse(d, end, "the clause ends inside a bundle");
}

static void decode_fetch_clause(Decoder *d, R600Cf *cf)
{
    if (cf->address % FETCH_SLOTS)
        refuse(d, cf->address, "a fetch clause is not aligned to 16 bytes");
    for (cf->first = d->code.fetches.len; cf->length <= cf->count; cf->length++) {
        size_t address = cf->address + (size_t)cf->length * FETCH_SLOTS;
        uint64_t words[] = {word_at(d, address), word_at(d, address + 1)};
        R600Fetch fetch;
        if (!r600_decode_fetch(d->code.chip, words, &fetch))
            refuse_word(d, address, words[0]);
        VEC_PUSH(&d->job->arena, d->code.fetches, fetch);
    }
}

/* LLVM adds an end even after an instruction that ends the program. */
static bool has_spare_end(const Decoder *d, size_t address)
{
    uint64_t end = r600_encode_cf(d->code.chip, (R600Cf){.ends_program = true, .barrier = true});
    return address < d->num_slots && !memcmp(d->bytes + address * SLOT_BYTES, &end, sizeof end);
}

R600Code r600_decode(Job *job, const R600Chip *chip, const char *name, const void *bytes,
                     size_t size)
{
    Decoder d = {job, {chip}, name, bytes, size / SLOT_BYTES};
    R600Cf cf;
    size_t reach = 0; /* of the jumps so far */
    do {
        size_t address = d.code.cf.len;
        uint64_t word = word_at(&d, address);
        if (!r600_decode_cf(chip, word, &cf))
            refuse_word(&d, address, word);
        if (r600_is_alu_clause(&cf))
            decode_alu_clause(&d, &cf);
        else if (r600_is_fetch_clause(&cf))
            decode_fetch_clause(&d, &cf);
        else
            reach = MAX(reach, cf.address);
        VEC_PUSH(&job->arena, d.code.cf, cf);
    } while (!(cf.ends_program || cf.op == CF_CF_END) || reach >= d.code.cf.len ||
             (cf.op != CF_NOP && cf.op != CF_CF_END && has_spare_end(&d, d.code.cf.len)));
    return d.code;
}

static void encode_bundle(const R600Chip *chip, const R600Bundle *bundle, Buffer *out)
{
    uint64_t words[NUM_SLOTS + MAX_LITERALS / 2];
    unsigned count = 0;
    EACH_BIT (slot, bundle->used) {
        R600Alu alu = bundle->slots[slot];
        alu.is_last = bundle->used >> slot == 1;
        words[count++] = r600_encode_alu(chip, alu);
    }
    memcpy(words + count, bundle->literals, sizeof bundle->literals);
    buffer_append(out, words, r600_bundle_slots(bundle) * SLOT_BYTES);
}

void r600_encode(R600Code *code, Buffer *out)
{
    uint32_t start = out->len;
    buffer_extend(out, align_up(code->cf.len, FETCH_SLOTS) * SLOT_BYTES);
    VEC_EACH (cf, code->cf) {
        if (!r600_is_fetch_clause(cf))
            continue;
        cf->address = (out->len - start) / SLOT_BYTES;
        cf->count = (uint8_t)(cf->length - 1);
        for (uint32_t i = cf->first; i < cf->first + cf->length; i++) {
            uint64_t words[FETCH_SLOTS];
            r600_encode_fetch(code->chip, code->fetches.data[i], words);
            buffer_append(out, words, sizeof words);
        }
    }
    for (uint32_t at = 0; at < code->cf.len; at++) {
        R600Cf *cf = &code->cf.data[at];
        if (r600_is_alu_clause(cf)) {
            cf->address = (out->len - start) / SLOT_BYTES;
            for (uint32_t i = cf->first; i < cf->first + cf->length; i++)
                encode_bundle(code->chip, &code->bundles.data[i], out);
            cf->count = (uint8_t)((out->len - start) / SLOT_BYTES - cf->address - 1);
        }
        uint64_t word = r600_encode_cf(code->chip, *cf);
        memcpy(out->data + start + at * SLOT_BYTES, &word, sizeof word);
    }
}

static void add_bundle_lines(Arena *arena, R600Lines *lines, R600Line *line,
                             const R600Bundle *bundle)
{
    EACH_BIT (slot, bundle->used)
        VEC_PUSH(arena, *lines, {LINE_ALU, line->address++, line->cf, &bundle->slots[slot]});
    for (unsigned i = 0; i < bundle->num_literals; i += 2)
        VEC_PUSH(arena, *lines, {LINE_LITERALS, line->address++, line->cf, &bundle->literals[i]});
}

R600Lines r600_lines(Arena *arena, const R600Code *code)
{
    R600Lines lines = {0};
    VEC_EACH (cf, code->cf)
        VEC_PUSH(arena, lines, {LINE_CF, lines.len, cf, cf});
    if (code->cf.len % FETCH_SLOTS)
        VEC_PUSH(arena, lines, {LINE_PAD, lines.len});
    for (int is_alu = 0; is_alu < 2; is_alu++) {
        VEC_EACH (cf, code->cf) {
            if (!(is_alu ? r600_is_alu_clause : r600_is_fetch_clause)(cf))
                continue;
            R600Line line = {LINE_HEADING, cf->address, cf};
            VEC_PUSH(arena, lines, line);
            for (uint32_t i = 0; i < cf->length; i++) {
                if (is_alu)
                    add_bundle_lines(arena, &lines, &line, &code->bundles.data[cf->first + i]);
                else
                    VEC_PUSH(arena, lines,
                             {LINE_FETCH, cf->address + i * FETCH_SLOTS, cf,
                              &code->fetches.data[cf->first + i]});
            }
        }
    }
    return lines;
}
