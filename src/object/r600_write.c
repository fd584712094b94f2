/* Writes a TeraScale ELF object in one pass. Kernels are its only symbols, since Mesa takes every
 * global symbol for a kernel. */
#include "object/r600_format.h"

enum { STRINGS = 1, TEXT, CONFIG, NOTE, SYMBOLS, NUM_SECTIONS };

typedef struct Writer {
    Buffer *out;
    Buffer strings;
    Elf32_Shdr sections[NUM_SECTIONS];
} Writer;

static uint32_t add_string(Writer *w, const char *text)
{
    uint32_t offset = w->strings.len;
    buffer_append(&w->strings, text, strlen(text) + 1);
    return offset;
}

/* The name is added first, as the contents may be the strings themselves. */
static void put_section(Writer *w, unsigned index, const char *name, Elf32_Shdr header,
                        const Buffer *contents)
{
    header.sh_name = add_string(w, name);
    buffer_align(w->out, header.sh_addralign);
    header.sh_offset = w->out->len;
    header.sh_size = contents->len;
    buffer_append(w->out, buffer_text(contents), contents->len);
    w->sections[index] = header;
}

static void add_config(Buffer *config, const R600Chip *chip, const R600Kernel *kernel)
{
    uint32_t pairs[] = {
        chip->generation == R600   ? REGISTER_OLD_PIXEL_RESOURCES
        : chip->generation == R700 ? REGISTER_OLD_VERTEX_RESOURCES
                                   : REGISTER_COMPUTE_RESOURCES,
        kernel->limits.num_gprs | kernel->limits.stack_entries << 8,
        REGISTER_SHADER_CONTROL,
        chip->generation == R600 ? KILL_ENABLE : 0,
        REGISTER_LDS_ALLOC,
        (kernel->info.local_bytes + 3) / 4,
    };
    buffer_append(config, pairs, sizeof pairs);
}

static Buffer make_note(Arena *arena, R600Object *object)
{
    Buffer note = {arena};
    buffer_extend(&note, sizeof(Elf32_Nhdr));
    buffer_append(&note, NOTE_OWNER, sizeof NOTE_OWNER);
    uint32_t start = note.len;
    r600_note_write(&note, object);
    memcpy(note.data, &(Elf32_Nhdr){sizeof NOTE_OWNER, note.len - start, NOTE_VERSION},
           sizeof(Elf32_Nhdr));
    buffer_align(&note, 4);
    return note;
}

void r600_elf_write(Buffer *out, R600Object *object)
{
    Writer w = {out, {out->arena}};
    Buffer config = {out->arena}, symbols = {out->arena}, note = make_note(out->arena, object);
    add_string(&w, "");
    buffer_extend(&symbols, sizeof(Elf32_Sym));
    VEC_EACH (kernel, object->kernels) {
        Elf32_Sym symbol = {add_string(&w, kernel->info.name), kernel->start, kernel->size,
                            ELF32_ST_INFO(STB_GLOBAL, STT_FUNC), .st_shndx = TEXT};
        buffer_append(&symbols, &symbol, sizeof symbol);
        add_config(&config, object->chip, kernel);
    }
    buffer_extend(out, sizeof(Elf32_Ehdr));
    put_section(&w, TEXT, ".text",
                (Elf32_Shdr){0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                             .sh_addralign = R600_KERNEL_ALIGNMENT},
                &object->text);
    put_section(&w, CONFIG, CONFIG_SECTION, (Elf32_Shdr){0, SHT_PROGBITS, .sh_addralign = 1},
                &config);
    if (!object->is_foreign)
        put_section(&w, NOTE, NOTE_SECTION, (Elf32_Shdr){0, SHT_NOTE, .sh_addralign = 4}, &note);
    put_section(&w, SYMBOLS, ".symtab",
                (Elf32_Shdr){0, SHT_SYMTAB, .sh_link = STRINGS, .sh_info = 1, .sh_addralign = 4,
                             .sh_entsize = sizeof(Elf32_Sym)},
                &symbols);
    put_section(&w, STRINGS, ".strtab", (Elf32_Shdr){0, SHT_STRTAB, .sh_addralign = 1}, &w.strings);
    buffer_align(out, 4);
    Elf32_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_AMDGPU,
        .e_version = EV_CURRENT,
        .e_shoff = out->len,
        .e_flags = object->chip->elf_machine,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf32_Shdr),
        .e_shnum = NUM_SECTIONS,
        .e_shstrndx = STRINGS,
    };
    buffer_append(out, w.sections, sizeof w.sections);
    memcpy(out->data, &header, sizeof header);
}
