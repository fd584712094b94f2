/* Writes and reads whole kernels: labels, clauses, bundles, and the fields that llc leaves out. */
#include <stdlib.h>

#include "isa/r600/fields.h"
#include "isa/r600/names.h"
#include "isa/r600/parse.h"

typedef union AnyInst {
    R600Cf cf;
    R600Fetch fetch;
    R600Alu alu;
} AnyInst;

static const R600Field *fields_of(R600LineKind kind)
{
    return kind == LINE_CF    ? r600_cf_fields
           : kind == LINE_ALU ? r600_alu_fields
                              : r600_fetch_fields;
}

/* The next field in which they differ, or NULL. The encoder supplies the opcodes. */
static const R600Field *find_difference(const R600Field *field, const void *a, const void *b)
{
    for (; field->formats; field++)
        if (r600_get_field(a, field) != r600_get_field(b, field) && !strstr(field->name, "opcode"))
            return field;
    return NULL;
}

static AnyInst parse_inst(Scanner *s, const R600Chip *chip, R600LineKind kind, ScannedName *label)
{
    return kind == LINE_CF    ? (AnyInst){.cf = r600_parse_cf(s, chip, label)}
           : kind == LINE_ALU ? (AnyInst){.alu = r600_parse_alu(s)}
                              : (AnyInst){.fetch = r600_parse_fetch(s, chip)};
}

static bool runs_clause(const R600Cf *cf)
{
    return r600_is_alu_clause(cf) || r600_is_fetch_clause(cf);
}

/* Writing */

/* Reads the text back, and says what that got wrong. */
static void write_settings(Job *job, const R600Chip *chip, const R600Line *line, const char *text,
                           Buffer *out)
{
    Scanner s = scanner_start(job, "listing", text, strlen(text));
    scan_next_line(&s);
    ScannedName label = {0};
    AnyInst parsed = parse_inst(&s, chip, line->kind, &label);
    if (label.text) {
        parsed.cf.address = line->cf->address;
        parsed.cf.count = runs_clause(line->cf) ? line->cf->count : 0;
    }
    const char *lead = " //.set";
    for (const R600Field *field = fields_of(line->kind);
         (field = find_difference(field, line->inst, &parsed)); lead = "") {
        buffer_printf(out, "%s %s=%u", lead, field->name, r600_get_field(line->inst, field));
        r600_set_field(&parsed, field, r600_get_field(line->inst, field));
    }
}

void r600_write_kernel(Job *job, const R600Code *code, Buffer *out)
{
    bool *is_target = NEW_ARRAY(&job->arena, bool, code->cf.len);
    VEC_EACH (cf, code->cf)
        if (shows_target(cf) && !runs_clause(cf) && cf->address < code->cf.len)
            is_target[cf->address] = true;
    R600Lines lines = r600_lines(&job->arena, code);
    VEC_EACH (line, lines) {
        buffer_puts(out, line->kind == LINE_ALU || line->kind == LINE_FETCH ? "\t  " : "\t");
        uint32_t start = out->len;
        r600_print_line(line, out);
        if (line->kind <= LINE_ALU)
            write_settings(job, code->chip, line, out->data + start, out);
        if (line->kind == LINE_CF && is_target[line->address])
            buffer_printf(out, " //.label %u", line->address);
        buffer_putc(out, '\n');
    }
}

/* Reading */

static void read_settings(Scanner *s, R600LineKind kind, AnyInst *inst)
{
    if (!scan_take_word(s, "//.set"))
        return;
    while (scan_peek(s) && scan_peek(s) != '/') {
        const R600Field *field = fields_of(kind);
        while (field->formats && !scan_take_word(s, field->name))
            field++;
        if (!field->formats)
            scan_fail(s, "the instruction has no such field");
        scan_expect(s, "=");
        r600_set_field(inst, field, scan_number(s, field->greatest));
    }
}

/* The encoder drops what a word cannot hold, so the word is read back and compared. */
static AnyInst read_inst(R600Assembly *a, Scanner *s, R600LineKind kind, ScannedName *label)
{
    const R600Chip *chip = a->code.chip;
    Scanner place = scan_place(s);
    AnyInst inst = parse_inst(s, chip, kind, label), again;
    read_settings(s, kind, &inst);
    uint64_t words[FETCH_SLOTS];
    if (kind == LINE_FETCH)
        r600_encode_fetch(chip, inst.fetch, words);
    bool decodes = kind == LINE_CF ? r600_decode_cf(chip, r600_encode_cf(chip, inst.cf), &again.cf)
                   : kind == LINE_ALU
                       ? r600_decode_alu(chip, r600_encode_alu(chip, inst.alu), &again.alu)
                       : r600_decode_fetch(chip, words, &again.fetch);
    if (!decodes || again.cf.op != inst.cf.op)
        scan_fail(&place, "%s has no such instruction", chip->name);
    const R600Field *lost = find_difference(fields_of(kind), &inst, &again);
    if (lost)
        scan_fail(&place, "on %s, this instruction's %s cannot be %u", chip->name, lost->name,
                  r600_get_field(&inst, lost));
    return inst;
}

static ScannedName read_name(Scanner *s, uint32_t value)
{
    Scanner place = scan_place(s);
    return (ScannedName){scan_word(s, "a label"), value, place};
}

static void read_cf(R600Assembly *a, Scanner *s)
{
    Arena *arena = &s->job->arena;
    ScannedName target = {0};
    R600Cf cf = read_inst(a, s, LINE_CF, &target).cf;
    target.value = a->code.cf.len;
    if (target.text)
        VEC_PUSH(arena, a->targets, target);
    while (scan_take_word(s, "//.label"))
        VEC_PUSH(arena, a->labels, read_name(s, a->code.cf.len));
    VEC_PUSH(arena, a->code.cf, cf);
}

/* literal = (INTEGER | FLOAT) ["(" COMMENT ")"] */
static uint32_t read_literal(Scanner *s)
{
    scan_peek(s);
    char *end = NULL;
    bool is_float = s->at[strspn(s->at, "-0123456789")] == '.';
    uint32_t bits = is_float ? float_bits(strtof(s->at, &end)) : (uint32_t)scan_integer(s, 32);
    s->at = is_float ? end : s->at;
    if (scan_take(s, "(")) {
        s->at += strcspn(s->at, ")\n");
        scan_expect(s, ")");
    }
    return bits;
}

/* Literals come in pairs, and a bundle that reads none may have them all the same. */
static void read_literals(R600Assembly *a, Scanner *s)
{
    R600Bundle *bundle = &VEC_LAST(a->code.bundles);
    do {
        if (a->num_literals == MAX_LITERALS)
            scan_fail(s, "a bundle has at most %d literals", MAX_LITERALS);
        bundle->literals[a->num_literals++] = read_literal(s);
    } while (scan_take(s, ","));
}

static void end_bundle(const R600Assembly *a, const Scanner *s)
{
    if (a->is_in_bundle)
        scan_fail(s, "the bundle before this has no last operation, marked '*'");
    if (a->code.bundles.len &&
        align_up32(a->num_literals, 2) < VEC_LAST(a->code.bundles).num_literals)
        scan_fail(s, "the bundle before this lacks its literals");
}

static void read_alu(R600Assembly *a, Scanner *s)
{
    Scanner place = scan_place(s);
    if (!a->is_in_bundle) {
        end_bundle(a, s);
        VEC_PUSH(&s->job->arena, a->code.bundles, {0});
        VEC_LAST(a->bodies).length++;
        a->num_literals = 0;
    }
    R600Alu alu = read_inst(a, s, LINE_ALU, &(ScannedName){0}).alu;
    if (!r600_add_to_bundle(a->code.chip, &VEC_LAST(a->code.bundles), alu))
        scan_fail(&place, "the operation's slot is taken, or out of order");
    a->is_in_bundle = !alu.is_last;
}

void r600_read_line(R600Assembly *a, Scanner *s)
{
    Arena *arena = &s->job->arena;
    Scanner place = scan_place(s);
    bool is_alu = scan_take(s, "ALU clause starting at");
    if (is_alu || scan_take(s, "Fetch clause starting at")) {
        end_bundle(a, &place);
        VEC_PUSH(arena, a->clauses, read_name(s, a->bodies.len));
        VEC_PUSH(arena, a->bodies,
                 {is_alu ? CF_ALU : CF_TEX,
                  .first = is_alu ? a->code.bundles.len : a->code.fetches.len});
        scan_expect(s, ":");
    } else if (!a->bodies.len) {
        if (!scan_take_word(s, "PAD"))
            read_cf(a, s);
    } else if (VEC_LAST(a->bodies).op == CF_TEX) {
        VEC_PUSH(arena, a->code.fetches, read_inst(a, s, LINE_FETCH, &(ScannedName){0}).fetch);
        VEC_LAST(a->bodies).length++;
    } else if (VEC_LAST(a->bodies).length && !a->is_in_bundle && strchr("-0123456789", *s->at)) {
        read_literals(a, s);
    } else {
        read_alu(a, s);
    }
}

static void bind_clause(R600Assembly *a, const ScannedName *target, R600Cf *cf)
{
    R600Cf *body = &a->bodies.data[scanned_names_find(&a->clauses, target, "clause")];
    bool is_alu = r600_is_alu_clause(cf);
    if (is_alu != r600_is_alu_clause(body))
        scan_fail(&target->place, "this clause is of the other kind");
    uint32_t size = is_alu ? 0 : body->length,
             most = is_alu ? R600_MAX_CLAUSE_SLOTS : r600_max_clause_fetches(a->code.chip);
    for (uint32_t i = 0; is_alu && i < body->length && size <= most; i++)
        size += r600_bundle_slots(&a->code.bundles.data[body->first + i]);
    if (!size || size > most)
        scan_fail(&target->place, "this clause must have from 1 to %u %s", most,
                  is_alu ? "slots" : "fetches");
    cf->first = body->first;
    cf->length = body->length;
}

void r600_finish_kernel(R600Assembly *a, const Scanner *end, Buffer *out)
{
    end_bundle(a, end);
    scanned_names_sort(&a->labels);
    scanned_names_sort(&a->clauses);
    VEC_EACH (target, a->targets) {
        R600Cf *cf = &a->code.cf.data[target->value];
        if (runs_clause(cf))
            bind_clause(a, target, cf);
        else
            cf->address = scanned_names_find(&a->labels, target, "//.label");
    }
    r600_encode(&a->code, out);
}
