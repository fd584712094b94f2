/* Reads .ze_info with libyaml. Keys that Cruller has no use for are skipped; a payload argument
 * that it does not know is an error, since the kernel would run without it. */
#include <stdlib.h>
#include <yaml.h>

#include "object/zebin_format.h"

enum { MAX_KERNEL_ARGS = 2048 };

typedef struct Reader {
    Job *job;
    Zebin *zebin;
    ZeinfoPlace *place; /* of the latest node */
    yaml_document_t document;
    size_t items_left; /* aliases could make a small file expand without bound */
} Reader;

typedef const yaml_node_t *Node;

static void visit(Reader *r, Node node)
{
    if (node)
        *r->place = (ZeinfoPlace){node->start_mark.line, node->start_mark.column};
}

static const char *text_of(Reader *r, Node node, const char *key)
{
    visit(r, node);
    if (!node || node->type != YAML_SCALAR_NODE)
        MALFORMED(r->job, "'%s' is missing or is not a single value", key);
    return (const char *)node->data.scalar.value;
}

/* NULL if the mapping is NULL or lacks the key. */
static Node find(Reader *r, Node mapping, const char *key)
{
    if (!mapping)
        return NULL;
    visit(r, mapping);
    if (mapping->type != YAML_MAPPING_NODE)
        MALFORMED(r->job, "expected a mapping with '%s'", key);
    for (yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++)
        if (!strcmp(text_of(r, yaml_document_get_node(&r->document, pair->key), "key"), key))
            return yaml_document_get_node(&r->document, pair->value);
    return NULL;
}

/* NULL past the end, or if the list is NULL. */
static Node item_at(Reader *r, Node list, size_t index)
{
    if (!list)
        return NULL;
    visit(r, list);
    if (list->type != YAML_SEQUENCE_NODE)
        MALFORMED(r->job, "expected a list on line %zu of .ze_info", list->start_mark.line + 1);
    yaml_node_item_t *item = list->data.sequence.items.start + index;
    if (item >= list->data.sequence.items.top)
        return NULL;
    if (!r->items_left--)
        MALFORMED(r->job, "the lists of .ze_info repeat each other");
    return yaml_document_get_node(&r->document, *item);
}

#define EACH_ITEM(item, r, mapping, key)   \
    for (struct {                          \
             Node list, node;              \
             size_t index;                 \
         } item = {find(r, mapping, key)}; \
         (item.node = item_at(r, item.list, item.index)); item.index++)

static const char *get_text(Reader *r, Node mapping, const char *key, const char *fallback)
{
    Node node = find(r, mapping, key);
    return node || !fallback ? text_of(r, node, key) : fallback;
}

static uint32_t to_number(Reader *r, const char *text, const char *key)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < 0 || value > INT32_MAX)
        MALFORMED(r->job, "'%s' has the value '%.40s'", key, text);
    return (uint32_t)value;
}

static uint32_t get_number(Reader *r, Node mapping, const char *key)
{
    return to_number(r, get_text(r, mapping, key, "0"), key);
}

static bool get_flag(Reader *r, Node mapping, const char *key)
{
    return !strcmp(get_text(r, mapping, key, ""), "true");
}

static void get_triple(Reader *r, Node mapping, const char *key, uint32_t values[3])
{
    EACH_ITEM (item, r, mapping, key)
        if (item.index < 3)
            values[item.index] = to_number(r, text_of(r, item.node, key), key);
}

/* An absent key gives 0. */
static unsigned get_choice(Reader *r, Node mapping, const char *key, const ZebinName *names,
                           size_t count)
{
    const char *text = get_text(r, mapping, key, names[0]);
    for (unsigned i = 0; i < count; i++)
        if (!strcmp(text, names[i]))
            return i;
    diag_fatal(r->job, 0, "the binary's %s '%.40s' is not supported", key, text);
}

#define GET_CHOICE(r, mapping, key, names) get_choice(r, mapping, key, names, COUNT_OF(names))

static KernelArg *argument_at(Reader *r, KernelInfo *info, uint32_t index)
{
    if (index >= MAX_KERNEL_ARGS)
        MALFORMED(r->job, "kernel '%s' has more than %d arguments", info->name, MAX_KERNEL_ARGS);
    for (; info->num_args <= index; info->num_args++) {
        if (!info->num_args || is_pow2(info->num_args)) {
            KernelArg *args = NEW_UNINIT(&r->job->arena, KernelArg, MAX(2 * info->num_args, 1));
            if (info->num_args)
                memcpy(args, info->args, info->num_args * sizeof *args);
            info->args = args;
        }
        info->args[info->num_args] = (KernelArg){.name = "", .type_name = ""};
    }
    return &info->args[index];
}

static void read_pointer(Reader *r, Node node, KernelArg *arg)
{
    const char *space = get_text(r, node, "addrspace", "global");
    if (!strcmp(space, "image")) {
        arg->kind = ARG_IMAGE;
        arg->space = SPACE_GLOBAL;
        arg->access = GET_CHOICE(r, node, "access_type", zebin_accesses);
        arg->shape = GET_CHOICE(r, node, "image_type", zebin_shapes);
    } else if (!strcmp(space, "sampler")) {
        arg->kind = ARG_SAMPLER;
    } else {
        arg->kind = ARG_POINTER;
        arg->space = GET_CHOICE(r, node, "addrspace", zebin_spaces);
        arg->align = MAX(arg->align, get_number(r, node, "slm_alignment"));
    }
}

static ZebinArg read_payload_entry(Reader *r, Node node, KernelInfo *info)
{
    ZebinArg entry = {
        .type = GET_CHOICE(r, node, "arg_type", zebin_arg_types),
        .offset = get_number(r, node, "offset"),
        .size = get_number(r, node, "size"),
        .source_offset = get_number(r, node, "source_offset"),
        .sampler_index = get_number(r, node, "sampler_index"),
        .surface = get_number(r, node, "bti_value"),
        .has_surface = find(r, node, "bti_value"),
    };
    info->uses_printf |= entry.type == ZEBIN_ARG_PRINTF_BUFFER;
    if (!zebin_belongs_to_argument(entry.type))
        return entry;
    entry.arg_index = get_number(r, node, "arg_index");
    KernelArg *arg = argument_at(r, info, entry.arg_index);
    if (entry.type == ZEBIN_ARG_BY_POINTER) {
        entry.mode = GET_CHOICE(r, node, "addrmode", zebin_modes);
        read_pointer(r, node, arg);
    } else if (entry.type == ZEBIN_ARG_BY_VALUE) {
        arg->size = MAX(arg->size, entry.source_offset + entry.size);
    }
    return entry;
}

static const char *read_attributes(Reader *r, Node mapping)
{
    Buffer text = {.arena = &r->job->arena};
    for (unsigned i = 0; i < COUNT_OF(zebin_attributes); i++) {
        const char *name = zebin_attributes[i];
        Node value = find(r, mapping, name);
        if (!value)
            continue;
        buffer_printf(&text, "%s%s(", text.len ? " " : "", name);
        if (value->type == YAML_SCALAR_NODE)
            buffer_puts(&text, text_of(r, value, name));
        else
            EACH_ITEM (item, r, mapping, name)
                buffer_printf(&text, "%s%s", item.index ? "," : "", text_of(r, item.node, name));
        buffer_putc(&text, ')');
    }
    return buffer_text(&text);
}

static void read_resources(Reader *r, Node node, ZebinKernel *k)
{
    Arena *arena = &r->job->arena;
    EACH_ITEM (item, r, node, "binding_table_indices") {
        ZebinBinding binding = {get_number(r, item.node, "bti_value"),
                                get_number(r, item.node, "arg_index")};
        if (binding.surface > UINT8_MAX || binding.arg_index >= k->info.num_args)
            MALFORMED(r->job, "kernel '%s' has a binding that is out of range", k->info.name);
        VEC_PUSH(arena, k->bindings, binding);
    }
    EACH_ITEM (item, r, node, "inline_samplers") {
        bool is_linear = !strcmp(get_text(r, item.node, "filtermode", ""), "linear");
        uint32_t bits = 2 * GET_CHOICE(r, item.node, "addrmode", zebin_sampler_modes) |
                        (is_linear ? SAMPLER_FILTER_LINEAR : SAMPLER_FILTER_NEAREST) |
                        (get_flag(r, item.node, "normalized") ? SAMPLER_NORMALIZED : 0);
        VEC_PUSH(arena, k->samplers, {get_number(r, item.node, "sampler_index"), bits});
    }
    EACH_ITEM (item, r, node, "per_thread_memory_buffers") {
        uint64_t size = get_number(r, item.node, "size");
        uint32_t slot = get_number(r, item.node, "slot");
        if (get_flag(r, item.node, "is_simt_thread"))
            size *= k->info.lanes;
        if (size > INT32_MAX || slot >= COUNT_OF(k->scratch_bytes))
            MALFORMED(r->job, "kernel '%s' has a per-thread buffer that is out of range",
                      k->info.name);
        bool is_scratch = !strcmp(get_text(r, item.node, "type", NULL), "scratch");
        *(is_scratch ? &k->scratch_bytes[slot] : &k->private_bytes) = (uint32_t)size;
        k->info.private_bytes += (uint32_t)(size / k->info.lanes);
    }
}

static ZebinKernel read_kernel(Reader *r, Node node)
{
    Arena *arena = &r->job->arena;
    ZebinKernel kernel = {.info.name = arena_strdup(arena, get_text(r, node, "name", NULL))},
                *k = &kernel;
    k->info.attributes = read_attributes(r, find(r, node, "user_attributes"));
    Node environment = find(r, node, "execution_env");
#define NUMBER(key, member) k->member = get_number(r, environment, key);
#define FLAG(key, member) k->member = get_flag(r, environment, key);
    ZEBIN_ENVIRONMENT(NUMBER, FLAG)
    get_triple(r, environment, "required_work_group_size", k->info.required_group_size);
    get_triple(r, environment, "work_group_walk_order_dimensions", k->walk_order);
    if (!is_pow2(k->info.lanes) || k->info.lanes > 32 || (k->info.lanes > 1 && k->info.lanes < 8))
        MALFORMED(r->job, "kernel '%s' has a SIMD size of %u", k->info.name, k->info.lanes);
    EACH_ITEM (item, r, node, "payload_arguments")
        VEC_PUSH(arena, k->payload, read_payload_entry(r, item.node, &k->info));
    EACH_ITEM (item, r, node, "per_thread_payload_arguments")
        VEC_PUSH(arena, k->per_thread, read_payload_entry(r, item.node, &k->info));
    read_resources(r, node, k);
    return kernel;
}

static void read_argument(Reader *r, Node node, KernelInfo *info)
{
    KernelArg *arg = argument_at(r, info, get_number(r, node, "index"));
    arg->name = arena_strdup(&r->job->arena, get_text(r, node, "name", ""));
    for (unsigned bit = 0; bit < COUNT_OF(zebin_qualifiers); bit++)
        if (strstr(get_text(r, node, "type_qualifiers", ""), zebin_qualifiers[bit]))
            arg->qualifiers |= 1u << bit;
    /* An argument that the kernel never uses may have no payload. */
    AddressSpace space = GET_CHOICE(r, node, "address_qualifier", zebin_space_qualifiers);
    if (arg->kind == ARG_VALUE && !arg->size && space != SPACE_PRIVATE) {
        arg->access = GET_CHOICE(r, node, "access_qualifier", zebin_access_qualifiers);
        arg->kind = arg->access ? ARG_IMAGE : ARG_POINTER;
        arg->space = space;
    }

    /* The type's name ends in ";SIZE". */
    const char *type = get_text(r, node, "type_name", ""), *end = strrchr(type, ';');
    arg->type_name = arena_strndup(&r->job->arena, type, end ? (size_t)(end - type) : strlen(type));
    if (end && arg->kind == ARG_VALUE) {
        arg->size = to_number(r, end + 1, "type_name");
        arg->align = MIN(arg->size & -arg->size, 128);
    }
}

static void read_document(Job *job, void *context)
{
    Reader *r = context;
    Zebin *zebin = r->zebin;
    Node root = yaml_document_get_root_node(&r->document);
    const char *version = get_text(r, root, "version", NULL);
    if (strncmp(version, "1.", 2))
        diag_fatal(job, 0, "zebin version %.20s is not supported", version);
    EACH_ITEM (item, r, root, "kernels")
        VEC_PUSH(&job->arena, zebin->kernels, read_kernel(r, item.node));

    /* The two lists are in the same order in practice, so the search starts where the last ended.
     */
    uint32_t index = 0;
    EACH_ITEM (item, r, root, "kernels_misc_info") {
        const char *name = get_text(r, item.node, "name", NULL);
        uint32_t tries = zebin->kernels.len;
        for (; tries && strcmp(zebin->kernels.data[index].info.name, name); tries--)
            index = (index + 1) % zebin->kernels.len;
        if (!tries)
            MALFORMED(job, "there are arguments for '%s', which is not a kernel", name);
        EACH_ITEM (arg, r, item.node, "args_info")
            read_argument(r, arg.node, &zebin->kernels.data[index].info);
    }
}

void zeinfo_read(Job *job, Zebin *zebin, const uint8_t *text, size_t size, ZeinfoPlace *place)
{
    Reader reader = {.job = job, .zebin = zebin, .place = place, .items_left = size};
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser))
        job_out_of_memory(job);
    yaml_parser_set_input_string(&parser, text, strnlen((const char *)text, size));
    bool is_loaded = yaml_parser_load(&parser, &reader.document);
    const char *problem = parser.problem;
    *place = (ZeinfoPlace){parser.problem_mark.line, parser.problem_mark.column};
    yaml_parser_delete(&parser);
    if (!is_loaded && !problem)
        job_out_of_memory(job);
    if (!is_loaded)
        MALFORMED(job, "line %zu of .ze_info: %s", place->line + 1, problem);

    Status status = job_run(job, read_document, &reader);
    yaml_document_delete(&reader.document);
    if (status)
        job_fail(job, status);
}
