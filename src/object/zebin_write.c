/* Writes the ELF container of a zebin in one pass: the header, each section's bytes, and last the
 * table of sections. */
#include "object/zebin_format.h"

/* The hardware fetches instructions ahead of the last one. */
enum { CODE_PADDING = 128, CODE_ALIGNMENT = 64 };

typedef struct Writer {
    Buffer *out;
    const Zebin *zebin;
    Buffer strings;
    VEC(Elf64_Shdr) sections;
    uint16_t index_of[ZEBIN_NUM_SECTIONS + 1];
    uint32_t symbol_table;
} Writer;

static uint32_t add_string(Writer *w, const char *prefix, const char *text)
{
    uint32_t offset = w->strings.len;
    buffer_puts(&w->strings, prefix);
    buffer_append(&w->strings, text, strlen(text) + 1);
    return offset;
}

/* Starts a section at the end of the file, and returns its index. */
static uint16_t begin_section(Writer *w, Elf64_Shdr header)
{
    header.sh_addralign = MAX(header.sh_addralign, 1);
    buffer_align(w->out, (uint32_t)header.sh_addralign);
    header.sh_offset = w->out->len;
    if (w->sections.len >= SHN_LORESERVE)
        diag_fatal(w->out->arena->job, 0, "a zebin cannot hold %u kernels", w->zebin->kernels.len);
    VEC_PUSH(w->out->arena, w->sections, header);
    return (uint16_t)(w->sections.len - 1);
}

static void end_section(Writer *w)
{
    VEC_LAST(w->sections).sh_size = w->out->len - VEC_LAST(w->sections).sh_offset;
}

static uint16_t put_code(Writer *w, uint32_t name, const ZebinSection *code)
{
    uint16_t index = begin_section(w, (Elf64_Shdr){name, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                                                   .sh_addralign = CODE_ALIGNMENT});
    buffer_append(w->out, code->data, code->size);
    buffer_extend(w->out, CODE_PADDING);
    buffer_align(w->out, CODE_ALIGNMENT);
    end_section(w);
    return index;
}

/* The driver adds a symbol's address to what the data holds, so the addends go there. */
static uint16_t put_data(Writer *w, ZebinSectionKind kind)
{
    const ZebinSection *section = &w->zebin->sections[kind];
    bool is_zeroes = kind == ZEBIN_ZERO_CONSTANTS || kind == ZEBIN_ZERO_GLOBALS;
    bool is_writable = kind == ZEBIN_GLOBALS || kind == ZEBIN_ZERO_GLOBALS;
    uint16_t index = begin_section(w, (Elf64_Shdr){add_string(w, "", zebin_section_names[kind]),
                                                   is_zeroes ? SHT_NOBITS : SHT_PROGBITS,
                                                   SHF_ALLOC | (is_writable ? SHF_WRITE : 0),
                                                   .sh_size = section->size, .sh_addralign = 8});
    if (is_zeroes)
        return index;
    uint8_t *bytes = buffer_extend(w->out, section->size);
    if (section->data)
        memcpy(bytes, section->data, section->size);
    VEC_EACH (relocation, section->relocations)
        memcpy(bytes + relocation->offset, &relocation->addend,
               zebin_relocation_bytes(relocation->type));
    return index;
}

static void put_symbol(Writer *w, const char *name, unsigned info, uint16_t section,
                       uint64_t offset, uint64_t size)
{
    Elf64_Sym symbol = {add_string(w, "", name), (uint8_t)info, 0, section, offset, size};
    buffer_append(w->out, &symbol, sizeof symbol);
}

/* The null symbol, then one for each kernel, then Zebin.symbols. */
static uint32_t first_global_symbol(const Writer *w)
{
    return 1 + w->zebin->kernels.len;
}

static void put_symbols(Writer *w)
{
    w->symbol_table = begin_section(
        w, (Elf64_Shdr){add_string(w, "", ".symtab"), SHT_SYMTAB, .sh_info = first_global_symbol(w),
                        .sh_addralign = 8, .sh_entsize = sizeof(Elf64_Sym)});
    buffer_extend(w->out, sizeof(Elf64_Sym));
    uint16_t section = 1;
    VEC_EACH (kernel, w->zebin->kernels)
        put_symbol(w, kernel->info.name, ELF64_ST_INFO(STB_LOCAL, STT_FUNC), section++, 0,
                   kernel->code.size);
    VEC_EACH (symbol, w->zebin->symbols) {
        ZebinSectionKind kind = MIN(symbol->section, ZEBIN_UNDEFINED);
        unsigned type = kind == ZEBIN_UNDEFINED   ? STT_NOTYPE
                        : kind == ZEBIN_FUNCTIONS ? STT_FUNC
                                                  : STT_OBJECT;
        put_symbol(w, symbol->name, ELF64_ST_INFO(STB_GLOBAL, type), w->index_of[kind],
                   symbol->offset, symbol->size);
    }
    end_section(w);
}

static void put_relocations(Writer *w, const ZebinSection *section, uint32_t target)
{
    if (!section->relocations.len)
        return;
    bool is_code = w->sections.data[target].sh_flags & SHF_EXECINSTR, has_addends = false;
    VEC_EACH (relocation, section->relocations)
        has_addends |= is_code && relocation->addend;
    size_t entry_size = has_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);
    const char *target_name =
        arena_strdup(w->out->arena, w->strings.data + w->sections.data[target].sh_name);
    begin_section(w, (Elf64_Shdr){add_string(w, has_addends ? ".rela" : ".rel", target_name),
                                  has_addends ? SHT_RELA : SHT_REL, .sh_link = w->symbol_table,
                                  .sh_info = target, .sh_addralign = 8, .sh_entsize = entry_size});
    VEC_EACH (relocation, section->relocations) {
        uint32_t symbol = first_global_symbol(w) + relocation->symbol;
        Elf64_Rela entry = {relocation->offset, ELF64_R_INFO(symbol, relocation->type),
                            relocation->addend};
        buffer_append(w->out, &entry, entry_size);
    }
    end_section(w);
}

static void put_note(Writer *w, uint32_t type, const void *value, uint32_t size)
{
    Elf64_Nhdr note = {sizeof ZEBIN_NOTE_OWNER, size, type};
    buffer_append(w->out, &note, sizeof note);
    buffer_append(w->out, ZEBIN_NOTE_OWNER, sizeof ZEBIN_NOTE_OWNER);
    buffer_append(w->out, value, size);
    buffer_align(w->out, 4);
}

static void put_build_options(Writer *w)
{
    const Zebin *zebin = w->zebin;
    const char *options = zebin->build_options ? zebin->build_options : "";
    bool needs_uniform_groups = !zebin->kernels.len;
    VEC_EACH (kernel, zebin->kernels)
        needs_uniform_groups |= kernel->info.needs_uniform_groups;
    bool is_implied = needs_uniform_groups == zebin_options_need_uniform_groups(options);
    if (!*options && is_implied)
        return;
    begin_section(w, (Elf64_Shdr){add_string(w, "", ZEBIN_OPTIONS_SECTION), SHT_ZEBIN_MISC});
    buffer_puts(w->out, options);
    if (!is_implied)
        buffer_puts(w->out,
                    needs_uniform_groups ? " -cl-uniform-work-group-size" : " -cl-std=CL3.0");
    end_section(w);
}

static void put_descriptions(Writer *w)
{
    put_build_options(w);
    begin_section(w, (Elf64_Shdr){add_string(w, "", ".ze_info"), SHT_ZEBIN_INFO});
    zeinfo_write(w->out, w->zebin);
    end_section(w);
    begin_section(
        w, (Elf64_Shdr){add_string(w, "", ".note.intelgt.compat"), SHT_NOTE, .sh_addralign = 4});
    put_note(w, NOTE_PRODUCT_FAMILY, &w->zebin->product_family, 4);
    put_note(w, NOTE_VERSION, ZEBIN_VERSION, sizeof ZEBIN_VERSION);
    end_section(w);
}

static void finish(Writer *w)
{
    uint16_t strings = begin_section(w, (Elf64_Shdr){add_string(w, "", ".strtab"), SHT_STRTAB});
    buffer_append(w->out, w->strings.data, w->strings.len);
    end_section(w);
    w->sections.data[w->symbol_table].sh_link = strings;
    buffer_align(w->out, 8);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                    EV_CURRENT, [EI_ABIVERSION] = 1},
        .e_type = ET_REL,
        .e_machine = ZEBIN_MACHINE,
        .e_version = EV_CURRENT,
        .e_shoff = w->out->len,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)w->sections.len,
        .e_shstrndx = strings,
    };
    buffer_append(w->out, w->sections.data, w->sections.len * sizeof(Elf64_Shdr));
    memcpy(w->out->data, &header, sizeof header);
}

void zebin_write(Buffer *out, const Zebin *zebin)
{
    Writer writer = {out, zebin, .strings.arena = out->arena}, *w = &writer;
    buffer_extend(out, sizeof(Elf64_Ehdr));
    add_string(w, "", "");
    VEC_PUSH(out->arena, w->sections, {0});

    VEC_EACH (kernel, zebin->kernels)
        put_code(w, add_string(w, ZEBIN_TEXT_PREFIX, kernel->info.name), &kernel->code);
    for (unsigned kind = 0; kind < ZEBIN_FUNCTIONS; kind++)
        if (zebin->sections[kind].size)
            w->index_of[kind] = put_data(w, kind);
    if (zebin->sections[ZEBIN_FUNCTIONS].size)
        w->index_of[ZEBIN_FUNCTIONS] =
            put_code(w, add_string(w, ZEBIN_TEXT_PREFIX, ZEBIN_FUNCTIONS_KERNEL),
                     &zebin->sections[ZEBIN_FUNCTIONS]);
    put_symbols(w);
    for (uint32_t i = 0; i < zebin->kernels.len; i++)
        put_relocations(w, &zebin->kernels.data[i].code, 1 + i);
    for (unsigned kind = 0; kind < ZEBIN_NUM_SECTIONS; kind++)
        put_relocations(w, &zebin->sections[kind], w->index_of[kind]);
    put_descriptions(w);
    finish(w);
}
