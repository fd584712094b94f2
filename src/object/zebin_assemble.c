/* Reads what zebin_list.c writes, after a person has edited it. */
#include "isa/gen/parse.h"
#include "object/data_text.h"
#include "object/zebin_format.h"
#include "object/zebin_text.h"

/* Sets of ZebinSectionKind. */
enum {
    DATA = 1 << ZEBIN_CONSTANTS | 1 << ZEBIN_GLOBALS | 1 << ZEBIN_STRINGS,
    ZEROES = 1 << ZEBIN_ZERO_CONSTANTS | 1 << ZEBIN_ZERO_GLOBALS,
    KERNEL = 1 << ZEBIN_KERNEL_CODE,
    CODE = KERNEL | 1 << ZEBIN_FUNCTIONS,
};

/* A kernel's code, or a section. */
typedef struct Part {
    ZebinSectionKind kind;
    ScannedName name;
    GenAssembly assembly; /* which holds data too */
    uint32_t zeroes;      /* all of a section that has no bytes */
    uint32_t entry;
    VEC(ZebinRelocation) relocations;
    ScannedNames targets; /* of each relocation */
} Part;

typedef struct Assembler {
    Scanner *s;
    Arena *arena;
    const GenCaps *caps;
    Zebin *zebin;
    VEC(Part) parts;
    ScannedNames symbols;
    uint32_t line_offset; /* in the part, of what this line assembles */
    Scanner directive;    /* the place of the latest */
    Buffer info;
    VEC(Scanner) info_lines; /* where each line of that YAML starts */
} Assembler;

static bool is_of(const Part *part, unsigned kinds)
{
    return kinds >> part->kind & 1;
}

static uint32_t size_of(const Part *part)
{
    return part->assembly.code.len + part->zeroes;
}

/* The part that the line is in, which must be of one of these kinds. */
static Part *current_part(Assembler *a, unsigned kinds, const char *where)
{
    if (!a->parts.len || !is_of(&VEC_LAST(a->parts), kinds))
        scan_fail(&a->directive, "this belongs in %s", where);
    return &VEC_LAST(a->parts);
}

static ScannedName read_name(Assembler *a, uint32_t value)
{
    Scanner place = scan_place(a->s);
    return (ScannedName){scan_token(a->s, "a name"), value, place};
}

static void start_part(Assembler *a, ZebinSectionKind kind, ScannedName name)
{
    VEC_PUSH(a->arena, a->parts, {kind, name, {a->caps, .code.arena = a->arena}});
}

static void read_kernel(Assembler *a)
{
    start_part(a, ZEBIN_KERNEL_CODE, read_name(a, a->parts.len));
}

static void read_section(Assembler *a)
{
    ScannedName name = read_name(a, a->parts.len);
    unsigned kind = 0;
    while (kind < ZEBIN_NUM_SECTIONS && strcmp(name.text, zebin_section_names[kind]) != 0)
        kind++;
    if (kind == ZEBIN_NUM_SECTIONS)
        scan_fail(&name.place, "a zebin has no section '%s'", name.text);
    start_part(a, kind, name);
}

static void read_entry(Assembler *a)
{
    Part *part = current_part(a, KERNEL, "a kernel");
    part->entry = size_of(part);
    if (part->entry % ZEBIN_ENTRY_ALIGNMENT)
        scan_fail(&a->directive, "an entry must be at a multiple of %d bytes, and this is at %u",
                  ZEBIN_ENTRY_ALIGNMENT, part->entry);
}

static ZebinSymbol *add_symbol(Assembler *a, ZebinSectionKind kind)
{
    VEC_PUSH(a->arena, a->symbols, read_name(a, a->symbols.len));
    VEC_PUSH(a->arena, a->zebin->symbols, {VEC_LAST(a->symbols).text, kind});
    return &VEC_LAST(a->zebin->symbols);
}

static void read_symbol(Assembler *a)
{
    Part *part = current_part(a, ~KERNEL, "a section");
    ZebinSymbol *symbol = add_symbol(a, part->kind);
    symbol->offset = size_of(part);
    symbol->size = scan_number(a->s, UINT32_MAX);
}

static void read_extern(Assembler *a)
{
    add_symbol(a, ZEBIN_UNDEFINED);
}

/* TYPE SYMBOL ADDEND, and in code "at" and a byte of the line's instruction. */
static void read_relocation(Assembler *a)
{
    Scanner *s = a->s;
    Part *part = current_part(a, CODE | DATA, "code or a .data section");
    if (is_of(part, CODE) && size_of(part) == a->line_offset)
        scan_fail(&a->directive, "this belongs on the line of an instruction");
    ZebinRelocation relocation = {SCAN_REQUIRE_CHOICE(s, zebin_relocation_names, "a relocation"),
                                  a->line_offset};
    VEC_PUSH(a->arena, part->targets, read_name(a, 0));
    scan_take(s, "+");
    relocation.addend = (int64_t)scan_integer(s, 64);
    if (is_of(part, CODE)) {
        scan_expect(s, "at");
        relocation.offset +=
            (uint32_t)scan_number(s, GEN_INST_BYTES - zebin_relocation_bytes(relocation.type));
    }
    VEC_PUSH(a->arena, part->relocations, relocation);
}

static void read_data(Assembler *a)
{
    bool is_zeroes = starts_with(a->directive.at, "//.zeroes");
    Part *part = current_part(a, is_zeroes ? DATA | ZEROES : DATA, "a .data section");
    if (is_of(part, ZEROES)) {
        part->zeroes += (uint32_t)scan_number(a->s, MAX_LISTED_DATA_BYTES - part->zeroes);
        return;
    }
    *a->s = a->directive;
    data_text_read(a->s, &part->assembly.code);
}

static void read_options(Assembler *a)
{
    a->zebin->build_options = scan_rest(a->s);
}

static void read_info(Assembler *a)
{
    const char *text = scan_rest(a->s);
    buffer_printf(&a->info, "%s\n", text);
    VEC_PUSH(a->arena, a->info_lines, *a->s);
    VEC_LAST(a->info_lines).at -= strlen(text);
}

static bool read_directive(Assembler *a)
{
    static const struct {
        char name[12];
        void (*read)(Assembler *a);
    } directives[] = {
        {"//.kernel", read_kernel},       {"//.section", read_section}, {"//.entry", read_entry},
        {"//.symbol", read_symbol},       {"//.extern", read_extern},   {"//.bytes", read_data},
        {"//.relocate", read_relocation}, {"//.dwords", read_data},     {"//.zeroes", read_data},
        {"//.options", read_options},     {"//.info", read_info},
    };
    a->directive = scan_place(a->s);
    int index = SCAN_CHOICE(a->s, directives);
    if (index >= 0)
        directives[index].read(a);
    return index >= 0;
}

static void read_line(Assembler *a)
{
    a->directive = scan_place(a->s);
    a->line_offset = a->parts.len ? size_of(&VEC_LAST(a->parts)) : 0;
    if (scan_peek(a->s) && scan_peek(a->s) != '/') {
        Part *part = current_part(a, CODE, "a kernel, after //.kernel NAME");
        gen_parse_line(&part->assembly, a->s);
    }
    while (read_directive(a))
        continue;
}

typedef struct InfoRequest {
    Assembler *a;
    ZeinfoPlace place;
} InfoRequest;

static void parse_info(Job *job, void *context)
{
    InfoRequest *request = context;
    const Assembler *a = request->a;
    zeinfo_read(job, a->zebin, (const uint8_t *)a->info.data, a->info.len, &request->place);
}

/* The reader's complaint is logged again, with its place in the file. */
static void read_descriptions(Assembler *a)
{
    Job *job = a->s->job;
    if (!a->info_lines.len)
        scan_fail(a->s, "the //.info lines that describe the kernels are missing");
    InfoRequest request = {a};
    uint32_t logged = job->log.len;
    Status status = job_run(job, parse_info, &request);
    if (status == STATUS_OK)
        return;
    if (status != STATUS_BAD_INPUT)
        job_fail(job, status);
    const char *complaint = job->log.data + logged + strlen("error: ");
    complaint = arena_strndup(a->arena, complaint, strlen(complaint) - 1);
    job->log.len = logged;
    Scanner place = a->info_lines.data[MIN(request.place.line, a->info_lines.len - 1)];
    place.at += MIN(request.place.column, (size_t)(place.line_end - place.at));
    scan_fail(&place, "%s", complaint);
}

static ZebinSection finish_part(Assembler *a, Part *part)
{
    gen_parse_finish(&part->assembly);
    ZebinSection section = {(const uint8_t *)part->assembly.code.data, size_of(part)};
    for (uint32_t i = 0; i < part->relocations.len; i++) {
        ZebinRelocation relocation = part->relocations.data[i];
        const ScannedName *target = &part->targets.data[i];
        relocation.symbol = scanned_names_find(&a->symbols, target, "symbol");
        if (relocation.offset + zebin_relocation_bytes(relocation.type) > section.size)
            scan_fail(&target->place, "the section ends before the bytes of this relocation do");
        VEC_PUSH(a->arena, section.relocations, relocation);
    }
    return section;
}

/* A kernel that is described and has no code is left out, so that one can be deleted with ease. */
static void finish(Assembler *a)
{
    Zebin *zebin = a->zebin;
    ScannedNames parts = {0}, described = {0};
    VEC_EACH (part, a->parts)
        VEC_PUSH(a->arena, parts, part->name);
    for (uint32_t i = 0; i < zebin->kernels.len; i++)
        VEC_PUSH(a->arena, described, {zebin->kernels.data[i].info.name, i, *a->info_lines.data});
    scanned_names_sort(&parts);
    scanned_names_sort(&described);
    scanned_names_sort(&a->symbols);
    const ZebinKernel *descriptions = zebin->kernels.data;
    memset(&zebin->kernels, 0, sizeof zebin->kernels);
    VEC_EACH (part, a->parts) {
        if (part->kind != ZEBIN_KERNEL_CODE) {
            zebin->sections[part->kind] = finish_part(a, part);
            continue;
        }
        ZebinKernel kernel =
            descriptions[scanned_names_find(&described, &part->name, "//.info for")];
        if (!size_of(part))
            scan_fail(&part->name.place, "this kernel has no instructions");
        kernel.code = finish_part(a, part);
        kernel.skip_per_thread_load = part->entry;
        kernel.info.needs_uniform_groups =
            !zebin->build_options || zebin_options_need_uniform_groups(zebin->build_options);
        VEC_PUSH(a->arena, zebin->kernels, kernel);
    }
}

Zebin *zebin_assemble(Scanner *s, const GenDevice *device)
{
    Arena *arena = &s->job->arena;
    Assembler a = {s, arena, &gen_caps[device->core], NEW(arena, Zebin), .info.arena = arena};
    a.zebin->product_family = device->product_family;
    while (scan_next_line(s))
        read_line(&a);
    read_descriptions(&a);
    finish(&a);
    return a.zebin;
}
