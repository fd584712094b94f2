/* Writes .ze_info. Intel's driver has a small YAML parser of its own, so this keeps to the shapes
 * that IGC writes. */
#include <strings.h>

#include "object/zebin_format.h"

typedef struct Yaml {
    Buffer *out;
    unsigned indent;
    bool starts_item;
} Yaml;

static void put_key(Yaml *y, const char *key)
{
    size_t length = strlen(key);
    char *text = buffer_extend(y->out, y->indent + length + 1);
    memset(text, ' ', y->indent);
    if (y->starts_item)
        text[y->indent - 2] = '-';
    y->starts_item = false;
    *(char *)mempcpy(text + y->indent, key, length) = ':';
}

static void put_decimal(Buffer *out, uint32_t value)
{
    char digits[10], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    buffer_append(out, first, (size_t)(digits + sizeof digits - first));
}

static void put_number(Yaml *y, const char *key, uint32_t value)
{
    put_key(y, key);
    buffer_putc(y->out, ' ');
    put_decimal(y->out, value);
    buffer_putc(y->out, '\n');
}

/* For the format's own words. */
static void put_word(Yaml *y, const char *key, const char *word)
{
    put_key(y, key);
    buffer_putc(y->out, ' ');
    buffer_puts(y->out, word);
    buffer_putc(y->out, '\n');
}

static void put_triple(Yaml *y, const char *key, const uint32_t values[3])
{
    if (!(values[0] | values[1] | values[2]))
        return;
    put_key(y, key);
    buffer_printf(y->out, " [ %u, %u, %u ]\n", values[0], values[1], values[2]);
}

/* Whether every YAML reader takes the text for that same string. */
static bool is_plain(const char *text)
{
    static const char keywords[][6] = {"y", "n", "yes", "no", "on", "off", "true", "false", "null"};
    for (const char *c = text; *c; c++) {
        bool is_letter = (unsigned)(*c | 32) - 'a' < 26 || *c == '_';
        if (!is_letter && (c == text || *c < '0' || *c > '9'))
            return false;
    }
    for (unsigned i = 0; i < COUNT_OF(keywords); i++)
        if ((*text | 32) == keywords[i][0] && !strcasecmp(text, keywords[i]))
            return false;
    return *text;
}

/* For users' text. Intel's parser knows no escapes, so they are kept for what needs them. */
static void put_text(Yaml *y, const char *key, const char *text)
{
    if (is_plain(text)) {
        put_word(y, key, text);
        return;
    }
    bool needs_escapes = false;
    for (const char *c = text; *c; c++)
        needs_escapes |= (uint8_t)*c < ' ' || *c == '\'' || *c == 0x7f;
    put_key(y, key);
    buffer_puts(y->out, needs_escapes ? " \"" : " '");
    for (const char *c = text; *c; c++) {
        if (needs_escapes && ((uint8_t)*c < ' ' || strchr("\"\\\x7f", *c)))
            buffer_printf(y->out, "\\x%02x", *c);
        else
            buffer_putc(y->out, *c);
    }
    buffer_puts(y->out, needs_escapes ? "\"\n" : "'\n");
}

/* Opens a mapping or, with a deeper indent, a list of mappings. */
static Yaml open_block(Yaml *y, const char *key, unsigned indent)
{
    put_key(y, key);
    buffer_putc(y->out, '\n');
    return (Yaml){y->out, y->indent + indent};
}

static Yaml open_list(Yaml *y, const char *key, size_t count)
{
    return count ? open_block(y, key, 4) : *y;
}

/* KernelInfo.attributes holds calls such as "vec_type_hint(float4) reqd_work_group_size(8,1,1)". */
static void put_attributes(Yaml *kernel, const char *attributes)
{
    Yaml y = {0};
    for (const char *call = attributes; *call; call += strspn(call, ") ")) {
        size_t name_length = strcspn(call, "(");
        const char *value = call + name_length + (call[name_length] == '(');
        size_t length = strcspn(value, ")");
        for (unsigned i = 0; i < COUNT_OF(zebin_attributes); i++) {
            const char *name = zebin_attributes[i];
            if (strlen(name) != name_length || memcmp(call, name, name_length))
                continue;
            if (!y.out)
                y = open_block(kernel, "user_attributes", 2);
            put_key(&y, name);
            buffer_printf(y.out, memchr(value, ',', length) ? " [ %.*s ]\n" : " %.*s\n",
                          (int)length, value);
        }
        call = value + length;
    }
}

static void put_environment(Yaml *kernel, const ZebinKernel *k)
{
    Yaml y = open_block(kernel, "execution_env", 2);
#define NUMBER(key, member) \
    if (k->member)          \
        put_number(&y, key, k->member);
#define FLAG(key, member) \
    if (k->member)        \
        put_word(&y, key, "true");
    ZEBIN_ENVIRONMENT(NUMBER, FLAG)
    put_triple(&y, "required_work_group_size", k->info.required_group_size);
    put_triple(&y, "work_group_walk_order_dimensions", k->walk_order);
}

static void put_pointer(Yaml *y, const ZebinArg *entry, const KernelArg *arg)
{
    put_word(y, "addrmode", zebin_modes[entry->mode]);
    if (arg->kind == ARG_IMAGE) {
        put_word(y, "addrspace", "image");
        put_word(y, "access_type", zebin_accesses[arg->access ? arg->access : ACCESS_READ]);
        put_word(y, "image_type", zebin_shapes[arg->shape]);
    } else if (arg->kind == ARG_SAMPLER) {
        put_word(y, "addrspace", "sampler");
        put_word(y, "access_type", "readwrite");
        put_number(y, "sampler_index", entry->sampler_index);
        put_word(y, "sampler_type", "texture");
    } else {
        put_word(y, "addrspace", zebin_spaces[arg->space]);
        put_word(y, "access_type", arg->space == SPACE_CONSTANT ? "readonly" : "readwrite");
        if (entry->mode == ZEBIN_MODE_LOCAL)
            put_number(y, "slm_alignment", MAX(arg->align, 1));
    }
}

static void put_payload(Yaml *kernel, const char *key, const ZebinKernel *k,
                        const ZebinArg *entries, uint32_t count)
{
    Yaml y = open_list(kernel, key, count);
    for (uint32_t i = 0; i < count; i++) {
        const ZebinArg *entry = &entries[i];
        y.starts_item = true;
        put_word(&y, "arg_type", zebin_arg_types[entry->type]);
        put_number(&y, "offset", entry->offset);
        put_number(&y, "size", entry->size);
        if (zebin_belongs_to_argument(entry->type))
            put_number(&y, "arg_index", entry->arg_index);
        if (entry->type == ZEBIN_ARG_BY_POINTER)
            put_pointer(&y, entry, &k->info.args[entry->arg_index]);
        if (entry->type == ZEBIN_ARG_BY_VALUE && entry->size != k->info.args[entry->arg_index].size)
            put_number(&y, "source_offset", entry->source_offset);
        if (entry->has_surface)
            put_number(&y, "bti_value", entry->surface);
    }
}

static void put_buffer(Yaml *y, const char *type, const char *usage, uint32_t size)
{
    y->starts_item = true;
    put_word(y, "type", type);
    put_word(y, "usage", usage);
    put_number(y, "size", size);
}

static void put_resources(Yaml *kernel, const ZebinKernel *k)
{
    Yaml y = open_list(kernel, "binding_table_indices", k->bindings.len);
    VEC_EACH (binding, k->bindings) {
        y.starts_item = true;
        put_number(&y, "bti_value", binding->surface);
        put_number(&y, "arg_index", binding->arg_index);
    }
    y = open_list(kernel, "per_thread_memory_buffers",
                  k->scratch_bytes[0] | k->scratch_bytes[1] | k->private_bytes);
    if (k->private_bytes)
        put_buffer(&y, "global", "private_space", k->private_bytes);
    if (k->scratch_bytes[0])
        put_buffer(&y, "scratch", "single_space", k->scratch_bytes[0]);
    if (k->scratch_bytes[1]) {
        put_buffer(&y, "scratch", "private_space", k->scratch_bytes[1]);
        put_number(&y, "slot", 1);
    }
    y = open_list(kernel, "inline_samplers", k->samplers.len);
    VEC_EACH (sampler, k->samplers) {
        unsigned mode = (sampler->bits & SAMPLER_ADDRESS_MASK) / 2;
        y.starts_item = true;
        put_number(&y, "sampler_index", sampler->index);
        put_word(&y, "addrmode",
                 zebin_sampler_modes[mode < COUNT_OF(zebin_sampler_modes) ? mode : 0]);
        put_word(&y, "filtermode", sampler->bits & SAMPLER_FILTER_LINEAR ? "linear" : "nearest");
        if (sampler->bits & SAMPLER_NORMALIZED)
            put_word(&y, "normalized", "true");
    }
}

static void put_argument(Yaml *y, const KernelArg *arg, Buffer *text)
{
    put_text(y, "name", arg->name);
    put_word(y, "address_qualifier",
             zebin_space_qualifiers[arg->kind == ARG_IMAGE ? SPACE_GLOBAL : arg->space]);
    put_word(y, "access_qualifier", zebin_access_qualifiers[arg->access]);
    text->len = 0;
    buffer_puts(text, arg->type_name);
    buffer_putc(text, ';');
    put_decimal(text, arg->kind == ARG_VALUE ? arg->size : 8);
    put_text(y, "type_name", text->data);
    text->len = 0;
    for (unsigned bit = 0; bit < COUNT_OF(zebin_qualifiers); bit++) {
        if (arg->qualifiers >> bit & 1) {
            buffer_puts(text, text->len ? " " : "");
            buffer_puts(text, zebin_qualifiers[bit]);
        }
    }
    put_text(y, "type_qualifiers", text->len ? text->data : "NONE");
}

void zeinfo_write(Buffer *out, const Zebin *zebin)
{
    Yaml top = {out};
    buffer_puts(out, "---\nversion: '" ZEBIN_VERSION "'\n");
    bool has_functions = zebin->sections[ZEBIN_FUNCTIONS].size;
    Yaml y = open_list(&top, "kernels", zebin->kernels.len + has_functions);
    VEC_EACH (k, zebin->kernels) {
        y.starts_item = true;
        put_text(&y, "name", k->info.name);
        put_attributes(&y, k->info.attributes ? k->info.attributes : "");
        put_environment(&y, k);
        put_payload(&y, "payload_arguments", k, k->payload.data, k->payload.len);
        put_payload(&y, "per_thread_payload_arguments", k, k->per_thread.data, k->per_thread.len);
        put_resources(&y, k);
    }
    if (has_functions) {
        y.starts_item = true;
        put_word(&y, "name", ZEBIN_FUNCTIONS_KERNEL);
        put_environment(&y, &(ZebinKernel){.info.lanes = 32, .num_regs = 128});
    }
    Buffer text = {.arena = out->arena};
    y = open_list(&top, "kernels_misc_info", zebin->kernels.len);
    VEC_EACH (k, zebin->kernels) {
        y.starts_item = true;
        put_text(&y, "name", k->info.name);
        Yaml args = open_list(&y, "args_info", k->info.num_args);
        for (uint32_t i = 0; i < k->info.num_args; i++) {
            args.starts_item = true;
            put_number(&args, "index", i);
            put_argument(&args, &k->info.args[i], &text);
        }
    }
    buffer_puts(out, "...\n");
}
