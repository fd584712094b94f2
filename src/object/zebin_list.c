/* Writes a zebin as assembly. Symbols, relocations and entry points stand at what they belong to,
 * not at offsets, so that they follow an edit. */
#include <stdlib.h>
#include <yaml.h>

#include "isa/gen/inst.h"
#include "object/data_text.h"
#include "object/zebin_format.h"
#include "object/zebin_text.h"

typedef struct Directive {
    uint32_t offset, order;
    const char *text;
} Directive;

typedef struct Lister {
    Job *job;
    const Zebin *zebin;
    const GenDevice *device;
    Buffer *out;
    VEC(Directive) pending; /* of the section in hand, the last first */
} Lister;

static void add_directive(Lister *l, uint32_t offset, const char *text)
{
    VEC_PUSH(&l->job->arena, l->pending, {offset, l->pending.len, text});
}

static int compare_directives(const void *a, const void *b)
{
    const Directive *x = a, *y = b;
    return x->offset != y->offset ? (x->offset < y->offset ? 1 : -1) : x->order < y->order ? 1 : -1;
}

static void add_relocations(Lister *l, const ZebinSection *section)
{
    VEC_EACH (relocation, section->relocations)
        add_directive(l, relocation->offset,
                      arena_printf(&l->job->arena, "//.relocate %s %s %+lld",
                                   zebin_relocation_names[relocation->type],
                                   l->zebin->symbols.data[relocation->symbol].name,
                                   (long long)relocation->addend));
    if (l->pending.len)
        qsort(l->pending.data, l->pending.len, sizeof(Directive), compare_directives);
}

static uint32_t next_directive(const Lister *l)
{
    return l->pending.len ? VEC_LAST(l->pending).offset : UINT32_MAX;
}

static void put_directives(Lister *l, uint32_t offset)
{
    while (l->pending.len && next_directive(l) <= offset)
        buffer_printf(l->out, "%s\n", VEC_POP(l->pending).text);
}

/* What lies inside an instruction goes on its line. */
static void list_code(Lister *l, const char *name, const ZebinSection *code)
{
    CodeRows rows = {0};
    if (!gen_list(&l->job->arena, &gen_caps[l->device->core], code->data, code->size, &rows))
        diag_fatal(l->job, 0, "'%s' has bytes that are not instructions of %s", name,
                   l->device->name);
    add_relocations(l, code);
    for (uint32_t i = 0; i < rows.len; i++) {
        const CodeRow *row = &rows.data[i];
        put_directives(l, row->offset);
        buffer_puts(l->out, row->text);
        while (next_directive(l) < (i + 1 < rows.len ? row[1].offset : code->size)) {
            Directive inside = VEC_POP(l->pending);
            buffer_printf(l->out, " %s at %u", inside.text, inside.offset - row->offset);
        }
        buffer_putc(l->out, '\n');
    }
}

static void list_data(Lister *l, const ZebinSection *section)
{
    add_relocations(l, section);
    for (uint32_t offset = 0, length; offset < section->size; offset += length) {
        put_directives(l, offset);
        length = MIN(next_directive(l), section->size) - offset;
        data_text_write(l->out, section->data ? section->data + offset : NULL, length);
    }
}

static void list_section(Lister *l, ZebinSectionKind kind)
{
    const ZebinSection *section = &l->zebin->sections[kind];
    VEC_EACH (symbol, l->zebin->symbols)
        if (symbol->section == kind && *symbol->name)
            add_directive(l, (uint32_t)symbol->offset,
                          arena_printf(&l->job->arena, "//.symbol %s %llu", symbol->name,
                                       (unsigned long long)symbol->size));
    if (!section->size && !l->pending.len)
        return;
    buffer_printf(l->out, "//.section %s\n", zebin_section_names[kind]);
    kind == ZEBIN_FUNCTIONS ? list_code(l, "functions", section) : list_data(l, section);
    put_directives(l, UINT32_MAX);
}

/* Gives one line to each mapping that holds no other. */
static void flatten(yaml_document_t *document)
{
    for (yaml_node_t *node = document->nodes.start + 1; node < document->nodes.top; node++) {
        if (node->type != YAML_MAPPING_NODE)
            continue;
        node->data.mapping.style = YAML_FLOW_MAPPING_STYLE;
        for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
             pair < node->data.mapping.pairs.top; pair++) {
            const yaml_node_t *value = yaml_document_get_node(document, pair->value);
            if (value->type == YAML_MAPPING_NODE ||
                (value->type == YAML_SEQUENCE_NODE &&
                 value->data.sequence.style != YAML_FLOW_SEQUENCE_STYLE))
                node->data.mapping.style = YAML_BLOCK_MAPPING_STYLE;
        }
    }
    document->start_implicit = document->end_implicit = true;
}

static void list_info(Lister *l, const Zebin *described)
{
    Buffer info = {.arena = &l->job->arena};
    zeinfo_write(&info, described);
    size_t room = 4 * (size_t)info.len, size = 0;
    char *text = arena_zalloc(&l->job->arena, room + 1);
    yaml_parser_t parser = {0};
    yaml_emitter_t emitter = {0};
    yaml_document_t document;
    bool is_done = yaml_parser_initialize(&parser) && yaml_emitter_initialize(&emitter);
    if (is_done) {
        yaml_parser_set_input_string(&parser, (const uint8_t *)info.data, info.len);
        yaml_emitter_set_output_string(&emitter, (uint8_t *)text, room, &size);
        yaml_emitter_set_width(&emitter, -1);
        is_done = yaml_parser_load(&parser, &document);
    }
    if (is_done) {
        flatten(&document);
        is_done = yaml_emitter_dump(&emitter, &document);
    }
    yaml_parser_delete(&parser);
    yaml_emitter_delete(&emitter);
    if (!is_done)
        diag_fatal(l->job, 0, "cannot list the binary's .ze_info");
    for (const char *line; (line = strsep(&text, "\n")) && *line;)
        buffer_printf(l->out, "//.info %s\n", line);
}

static void list_options(Lister *l)
{
    if (!l->zebin->build_options)
        return;
    buffer_puts(l->out, "//.options ");
    for (const char *c = l->zebin->build_options; *c; c++)
        buffer_putc(l->out, *c == '\n' || *c == '\r' ? ' ' : *c);
    buffer_putc(l->out, '\n');
}

void zebin_list(Job *job, const Zebin *zebin, const GenDevice *device, const char *kernel,
                Buffer *out)
{
    Zebin described = {0};
    VEC_EACH (each, zebin->kernels)
        if (!kernel || !strcmp(kernel, each->info.name))
            VEC_PUSH(&job->arena, described.kernels, *each);
    if (kernel && !described.kernels.len)
        return;
    Lister lister = {job, zebin, device, out}, *l = &lister;
    buffer_printf(out, "%s//.device %s\n", out->len ? "\n" : "", device->name);
    VEC_EACH (k, described.kernels) {
        buffer_printf(out, "%s// kernel %s: %s, SIMD%u\n//.kernel %s\n",
                      k == described.kernels.data ? "" : "\n", k->info.name, device->name,
                      k->info.lanes, k->info.name);
        if (k->skip_per_thread_load)
            add_directive(l, k->skip_per_thread_load, "//.entry");
        k->skip_per_thread_load = 0;
        list_code(l, k->info.name, &k->code);
        put_directives(l, UINT32_MAX);
    }
    for (unsigned kind = 0; kind < ZEBIN_NUM_SECTIONS; kind++)
        list_section(l, kind);
    VEC_EACH (symbol, zebin->symbols)
        if (symbol->section == ZEBIN_UNDEFINED && *symbol->name)
            buffer_printf(out, "//.extern %s\n", symbol->name);
    list_options(l);
    list_info(l, &described);
}
