/* Reads the ELF container of a zebin with libelf. Every offset and index is checked, so that users
 * of the result need not. */
#include <stdlib.h>

#include "object/elf_reader.h"
#include "object/zebin_format.h"

/* What an ELF section is to us. */
typedef struct Role {
    ZebinSection *contents; /* NULL if nothing */
    ZebinSectionKind kind;
    ZebinKernel *kernel;
} Role;

typedef struct Reader {
    Job *job;
    uint8_t *file;
    size_t size;
    Elf *elf;
    size_t names, num_sections;
    Role *roles;
    Zebin *zebin;
} Reader;

typedef struct Section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name;
    const uint8_t *data;
} Section;

bool zebin_matches(const void *data, size_t size)
{
    Elf32_Ehdr header; /* the fields tested are the same in both classes */
    if (size < sizeof header)
        return false;
    memcpy(&header, data, sizeof header);
    return !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_machine == ZEBIN_MACHINE;
}

const char *zebin_arg_type_name(ZebinArgType type)
{
    return zebin_arg_types[type];
}

static Section section_at(Reader *r, size_t index)
{
    Section s = {.handle = elf_getscn(r->elf, index)};
    if (!gelf_getshdr(s.handle, &s.header) ||
        !(s.name = elf_strptr(r->elf, r->names, s.header.sh_name)))
        MALFORMED(r->job, "section %zu has no header or no name", index);
    bool is_stored = s.header.sh_type != SHT_NOBITS;
    if (s.header.sh_size > INT32_MAX ||
        (is_stored &&
         (s.header.sh_offset > r->size || s.header.sh_size > r->size - s.header.sh_offset)))
        MALFORMED(r->job, "section '%s' runs past the end of the file", s.name);
    s.data = is_stored ? r->file + s.header.sh_offset : NULL;
    return s;
}

static Elf_Data *table_of(Reader *r, const Section *s)
{
    Elf_Data *data = elf_getdata(s->handle, NULL);
    if (!data)
        MALFORMED(r->job, "section '%s': %s", s->name, elf_errmsg(-1));
    return data;
}

/* Loops stop before libelf has to refuse: it keeps its errors in thread-local storage, and the C
 * library ends the process if it cannot allocate that. */
static int count_entries(const Reader *r, const Elf_Data *data)
{
    return (int)(data->d_size / MAX(gelf_fsize(r->elf, data->d_type, 1, EV_CURRENT), 1));
}

static void read_notes(Reader *r, const Section *s)
{
    Elf_Data *data = table_of(r, s);
    GElf_Nhdr note;
    size_t name, value;
    for (size_t at = 0; at < data->d_size && (at = gelf_getnote(data, at, &note, &name, &value));)
        if (note.n_type == NOTE_PRODUCT_FAMILY && note.n_descsz == 4)
            memcpy(&r->zebin->product_family, (char *)data->d_buf + value, 4);
}

static void read_descriptions(Reader *r)
{
    bool has_info = false;
    for (size_t i = 1; i < r->num_sections; i++) {
        Section s = section_at(r, i);
        if (s.header.sh_type == SHT_ZEBIN_INFO && !has_info) {
            zeinfo_read(r->job, r->zebin, s.data, s.header.sh_size, &(ZeinfoPlace){0});
            has_info = true;
        } else if (s.header.sh_type == SHT_NOTE && !strcmp(s.name, ".note.intelgt.compat")) {
            read_notes(r, &s);
        } else if (s.header.sh_type == SHT_ZEBIN_MISC && !strcmp(s.name, ZEBIN_OPTIONS_SECTION)) {
            r->zebin->build_options =
                arena_strndup(&r->job->arena, (const char *)s.data, s.header.sh_size);
        }
    }
    if (!has_info)
        MALFORMED(r->job, "there is no .ze_info section");

    Zebin *zebin = r->zebin;
    uint32_t count = 0;
    VEC_EACH (kernel, zebin->kernels) {
        kernel->info.needs_uniform_groups =
            !zebin->build_options || zebin_options_need_uniform_groups(zebin->build_options);
        if (strcmp(kernel->info.name, ZEBIN_FUNCTIONS_KERNEL))
            zebin->kernels.data[count++] = *kernel;
    }
    zebin->kernels.len = count;
}

static int compare_kernels(const void *a, const void *b)
{
    return strcmp((*(ZebinKernel *const *)a)->info.name, (*(ZebinKernel *const *)b)->info.name);
}

static Role role_of(Reader *r, const char *name, ZebinKernel **sorted)
{
    if (!strcmp(name, ZEBIN_TEXT_PREFIX ZEBIN_FUNCTIONS_KERNEL))
        name = zebin_section_names[ZEBIN_FUNCTIONS];
    for (unsigned kind = 0; kind < ZEBIN_NUM_SECTIONS; kind++)
        if (!strcmp(name, zebin_section_names[kind]))
            return (Role){&r->zebin->sections[kind], kind};
    if (starts_with(name, ZEBIN_TEXT_PREFIX)) {
        ZebinKernel key = {.info.name = name + strlen(ZEBIN_TEXT_PREFIX)}, *wanted = &key;
        ZebinKernel **found =
            bsearch(&wanted, sorted, r->zebin->kernels.len, sizeof *sorted, compare_kernels);
        if (found)
            return (Role){&(*found)->code, ZEBIN_KERNEL_CODE, *found};
    }
    return (Role){.kind = ZEBIN_UNDEFINED};
}

static void read_contents(Reader *r)
{
    Zebin *zebin = r->zebin;
    ZebinKernel **sorted = NEW_ARRAY(&r->job->arena, ZebinKernel *, zebin->kernels.len);
    for (uint32_t i = 0; i < zebin->kernels.len; i++)
        sorted[i] = &zebin->kernels.data[i];
    qsort(sorted, zebin->kernels.len, sizeof *sorted, compare_kernels);

    r->roles = NEW_ARRAY(&r->job->arena, Role, r->num_sections);
    r->roles[SHN_UNDEF].kind = ZEBIN_UNDEFINED;
    for (size_t i = 1; i < r->num_sections; i++) {
        Section s = section_at(r, i);
        Role role = r->roles[i] = role_of(r, s.name, sorted);
        if (role.contents && role.contents->size)
            MALFORMED(r->job, "there are two sections named '%s'", s.name);
        if (role.contents)
            *role.contents = (ZebinSection){s.data, (uint32_t)s.header.sh_size};
    }
    VEC_EACH (kernel, zebin->kernels)
        if (!kernel->code.data || !kernel->code.size)
            MALFORMED(r->job, "kernel '%s' has no code", kernel->info.name);
}

static void read_symbols(Reader *r, const Section *s)
{
    Elf_Data *data = table_of(r, s);
    GElf_Sym entry;
    uint64_t *code_ends = NEW_ARRAY(&r->job->arena, uint64_t, r->num_sections);
    for (int i = 0; i < count_entries(r, data) && gelf_getsym(data, i, &entry); i++) {
        const char *name = elf_strptr(r->elf, s->header.sh_link, entry.st_name);
        if (!name)
            MALFORMED(r->job, "symbol %d has no name", i);
        Role role = r->roles[entry.st_shndx < r->num_sections ? entry.st_shndx : SHN_UNDEF];
        if ((role.kernel || role.kind == ZEBIN_FUNCTIONS) &&
            GELF_ST_TYPE(entry.st_info) == STT_FUNC)
            code_ends[entry.st_shndx] =
                MAX(code_ends[entry.st_shndx], entry.st_value + entry.st_size);
        /* IGC counts the zeroes that follow a data section as part of it. */
        if (role.kind <= ZEBIN_GLOBALS && entry.st_size && entry.st_value >= role.contents->size) {
            entry.st_value -= role.contents->size;
            role.kind += ZEBIN_ZERO_CONSTANTS - ZEBIN_CONSTANTS;
            role.contents = &r->zebin->sections[role.kind];
        }
        if (role.contents && !role.kernel && entry.st_value > role.contents->size)
            MALFORMED(r->job, "symbol '%s' lies outside its section", name);
        VEC_PUSH(&r->job->arena, r->zebin->symbols,
                 {arena_strdup(&r->job->arena, name), role.kind, entry.st_value, entry.st_size});
    }
    /* The padding starts after a section's last function. */
    for (size_t i = 0; i < r->num_sections; i++)
        if (code_ends[i])
            r->roles[i].contents->size = (uint32_t)MIN(r->roles[i].contents->size, code_ends[i]);
}

static bool relocation_at(const Section *s, Elf_Data *data, int index, GElf_Rela *entry)
{
    GElf_Rel plain;
    if (s->header.sh_type == SHT_RELA)
        return gelf_getrela(data, index, entry);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *entry = (GElf_Rela){plain.r_offset, plain.r_info};
    return true;
}

static void read_relocations(Reader *r, const Section *s)
{
    Role role = r->roles[s->header.sh_info < r->num_sections ? s->header.sh_info : SHN_UNDEF];
    if (!role.contents)
        return;
    Elf_Data *data = table_of(r, s);
    GElf_Rela entry;
    for (int i = 0; i < count_entries(r, data) && relocation_at(s, data, i, &entry); i++) {
        uint64_t type = GELF_R_TYPE(entry.r_info), symbol = GELF_R_SYM(entry.r_info);
        if (type < ZEBIN_ADDRESS_64 || type > ZEBIN_PER_THREAD_OFFSET)
            diag_fatal(r->job, 0, "the binary's relocation type %u is not supported",
                       (unsigned)type);
        unsigned bytes = zebin_relocation_bytes((ZebinRelocationType)type);
        if (!role.contents->data || entry.r_offset > INT32_MAX ||
            entry.r_offset + bytes > role.contents->size || symbol >= r->zebin->symbols.len)
            MALFORMED(r->job, "relocation %d of '%s' is out of range", i, s->name);
        uint64_t stored = 0;
        if (role.kind < ZEBIN_FUNCTIONS)
            memcpy(&stored, role.contents->data + entry.r_offset, bytes);
        VEC_PUSH(&r->job->arena, role.contents->relocations,
                 {(ZebinRelocationType)type, (uint32_t)entry.r_offset, (uint32_t)symbol,
                  (int64_t)(stored + (uint64_t)entry.r_addend)});
    }
}

static void read_elf(Job *job, void *context)
{
    Reader *r = context;
    if (elf_getshdrnum(r->elf, &r->num_sections) || elf_getshdrstrndx(r->elf, &r->names) ||
        !r->num_sections)
        MALFORMED(job, "the section headers are cut short");
    read_descriptions(r);
    read_contents(r);
    for (size_t i = 1; i < r->num_sections && !r->zebin->symbols.len; i++) {
        Section s = section_at(r, i);
        if (s.header.sh_type == SHT_SYMTAB)
            read_symbols(r, &s);
    }
    for (size_t i = 1; i < r->num_sections; i++) {
        Section s = section_at(r, i);
        if (s.header.sh_type == SHT_REL || s.header.sh_type == SHT_RELA)
            read_relocations(r, &s);
    }
}

Zebin *zebin_read(Job *job, const void *data, size_t size)
{
    if (!zebin_matches(data, size))
        diag_fatal(job, 0, "not a zebin file");
    Reader reader = {job, arena_copy(&job->arena, data, size), size,
                     .zebin = NEW(&job->arena, Zebin)};
    with_elf(job, (void *)reader.file, size, &reader.elf, read_elf, &reader);
    return reader.zebin;
}
