/* Reads a TeraScale ELF object, Cruller's or LLVM's, with libelf. */
#include <stdlib.h>

#include "object/elf_reader.h"
#include "object/r600_format.h"

typedef struct Section {
    size_t index, link;
    Elf_Data *data; /* NULL if the file has no such section */
} Section;

typedef struct Reader {
    Job *job;
    Elf *elf;
    R600Object *object;
    Section text, symbols;
} Reader;

bool r600_elf_matches(const void *data, size_t size)
{
    Elf32_Ehdr header;
    if (size < sizeof header)
        return false;
    memcpy(&header, data, sizeof header);
    return !memcmp(header.e_ident, ELFMAG, SELFMAG) && header.e_ident[EI_CLASS] == ELFCLASS32 &&
           header.e_machine == EM_AMDGPU;
}

static Section find_section(Reader *r, const char *name)
{
    size_t names;
    if (elf_getshdrstrndx(r->elf, &names))
        MALFORMED(r->job, "%s", elf_errmsg(-1));
    for (Elf_Scn *section = NULL; (section = elf_nextscn(r->elf, section));) {
        GElf_Shdr header;
        const char *its_name =
            gelf_getshdr(section, &header) ? elf_strptr(r->elf, names, header.sh_name) : NULL;
        if (!its_name || strcmp(its_name, name) != 0)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (!data || (data->d_size && !data->d_buf) || data->d_size > INT32_MAX)
            MALFORMED(r->job, "section '%s' cannot be read", name);
        return (Section){elf_ndxscn(section), header.sh_link, data};
    }
    return (Section){0};
}

/* libelf must not be asked for one past the end: it keeps its error in thread-local storage, and
 * the dynamic linker ends the process if it cannot allocate that. */
static bool has_entry(const Elf_Data *data, int index, size_t size)
{
    return data && (size_t)index < data->d_size / size;
}

static int compare_starts(const void *left, const void *right)
{
    const R600Kernel *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static void read_kernels(Reader *r)
{
    R600Object *object = r->object;
    GElf_Sym symbol;
    for (int i = 0; has_entry(r->symbols.data, i, sizeof(Elf32_Sym)) &&
                    gelf_getsym(r->symbols.data, i, &symbol);
         i++) {
        if (symbol.st_info != ELF32_ST_INFO(STB_GLOBAL, STT_FUNC) ||
            symbol.st_shndx != r->text.index)
            continue;
        const char *name = elf_strptr(r->elf, r->symbols.link, symbol.st_name);
        if (!name || symbol.st_value + symbol.st_size > object->text.len)
            MALFORMED(r->job, "a kernel has no name, or lies outside the text");
        KernelInfo info = {arena_strdup(&r->job->arena, name), "", .needs_uniform_groups = true,
                           .lanes = object->chip->lanes, .max_group_size = R600_MAX_GROUP_SIZE};
        VEC_PUSH(&r->job->arena, object->kernels,
                 {info, (uint32_t)symbol.st_value, (uint32_t)symbol.st_size});
    }
    if (object->kernels.len)
        qsort(object->kernels.data, object->kernels.len, sizeof(R600Kernel), compare_starts);
}

/* Each kernel's pairs begin with its resources. */
static void read_config(Reader *r)
{
    Elf_Data *data = find_section(r, CONFIG_SECTION).data;
    uint32_t count = 0, pair[2];
    for (size_t at = 0; data && at + sizeof pair <= data->d_size; at += sizeof pair) {
        memcpy(pair, (const char *)data->d_buf + at, sizeof pair);
        bool is_resources = pair[0] != REGISTER_SHADER_CONTROL && pair[0] != REGISTER_LDS_ALLOC;
        count += is_resources;
        if (!count || count > r->object->kernels.len)
            break;
        R600Kernel *kernel = &r->object->kernels.data[count - 1];
        if (is_resources)
            kernel->limits = (R600Limits){pair[1] & 0xff, pair[1] >> 8 & 0xff};
        else if (pair[0] == REGISTER_LDS_ALLOC)
            kernel->info.local_bytes = MIN(pair[1], UINT16_MAX) * 4;
    }
    if (count != r->object->kernels.len)
        MALFORMED(r->job, "its " CONFIG_SECTION " section does not match its kernels");
}

static void relocate(Reader *r)
{
    Elf_Data *data = find_section(r, ".rel.text").data;
    Buffer *text = &r->object->text;
    GElf_Rel relocation;
    for (int i = 0; has_entry(data, i, sizeof(Elf32_Rel)) && gelf_getrel(data, i, &relocation);
         i++) {
        GElf_Sym symbol;
        uint32_t word;
        if (GELF_R_TYPE(relocation.r_info) != RELOCATION_ABS32 ||
            relocation.r_offset + sizeof word > text->len ||
            !gelf_getsym(r->symbols.data, (int)GELF_R_SYM(relocation.r_info), &symbol) ||
            symbol.st_shndx != r->text.index)
            diag_fatal(r->job, 0,
                       "the binary refers to something outside its text, which is all that a "
                       "driver loads");
        memcpy(&word, text->data + relocation.r_offset, sizeof word);
        word += (uint32_t)symbol.st_value;
        memcpy(text->data + relocation.r_offset, &word, sizeof word);
    }
}

static void read_note(Reader *r)
{
    Elf_Data *data = find_section(r, NOTE_SECTION).data;
    GElf_Nhdr note;
    size_t owner, value;
    r->object->is_foreign = !data;
    if (!data)
        return;
    if (!gelf_getnote(data, 0, &note, &owner, &value) || note.n_type != NOTE_VERSION)
        MALFORMED(r->job, "its note is of another version of Cruller");
    r600_note_read(r->job, r->object, (const uint8_t *)data->d_buf + value, note.n_descsz);
}

static void read_sections(Job *job, void *context)
{
    Reader *r = context;
    GElf_Ehdr header;
    if (!gelf_getehdr(r->elf, &header))
        MALFORMED(job, "%s", elf_errmsg(-1));
    if (!(r->object->chip = r600_chip_of_machine(header.e_flags)))
        diag_fatal(job, 0, "the binary is for AMD's chip %u, which is no TeraScale",
                   header.e_flags);
    r->text = find_section(r, ".text");
    r->symbols = find_section(r, ".symtab");
    if (!r->text.data || !r->symbols.data)
        MALFORMED(job, "it has no text, or no symbols");
    if (r->text.data->d_size)
        buffer_append(&r->object->text, r->text.data->d_buf, r->text.data->d_size);
    read_kernels(r);
    read_config(r);
    relocate(r);
    read_note(r);
}

R600Object *r600_elf_read(Job *job, const void *data, size_t size)
{
    Reader r = {job, .object = NEW(&job->arena, R600Object)};
    r.object->text.arena = &job->arena;
    with_elf(job, arena_copy(&job->arena, data, size), size, &r.elf, read_sections, &r);
    return r.object;
}

R600Code r600_kernel_code(Job *job, const R600Object *object, const R600Kernel *kernel)
{
    return r600_decode(job, object->chip, kernel->info.name,
                       buffer_text(&object->text) + kernel->start, kernel->size);
}
