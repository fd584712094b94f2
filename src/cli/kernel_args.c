/*     value:  source [':' shape] [':' type] [':raw']
 *     source: number (',' number)* | generator | path
 *
 * A mistake in the text is bad usage, and one in a file is bad input. */
#include "cli/kernel_args.h"

#include <CL/cl.h>
#include <ctype.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum SourceKind {
    SOURCE_ZEROS,
    SOURCE_ONES,
    SOURCE_IOTA,
    SOURCE_RANDOM,
    SOURCE_NUMBERS,
    SOURCE_FILE,
} SourceKind;

static const char *const generators[SOURCE_NUMBERS] = {"zeros", "ones", "iota", "random"};

/* One argument's text, taken apart. */
typedef struct Spec {
    Cli *cli;
    const KernelArg *arg;
    uint32_t index;
    const char *label, *text, *source;
    SourceKind kind;
    VEC(Number) numbers;
    Shape shape;
    bool is_raw;
    ElementType type; /* as written, or else as declared; an image declares none */
} Spec;

static _Noreturn void PRINTF_LIKE(2) spec_error(const Spec *spec, const char *format, ...)
{
    Buffer reason = {.arena = spec->cli->arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&reason, format, args);
    va_end(args);
    usage_error(spec->cli, "%s=%s: %s", spec->label, spec->text, buffer_text(&reason));
}

static const char *arg_label(Arena *arena, const KernelInfo *kernel, uint32_t index)
{
    const char *name = kernel->args[index].name;
    return *name ? name : arena_printf(arena, "%u", index);
}

const char *kernel_signature(Arena *arena, const KernelInfo *kernel)
{
    static const char *const spaces[] = {"", "global ", "constant ", "local ", ""};
    Buffer text = {.arena = arena};
    buffer_printf(&text, "  %s(", kernel->name);
    for (uint32_t i = 0; i < kernel->num_args; i++) {
        const KernelArg *arg = &kernel->args[i];
        buffer_printf(&text, "%s%s%s %s", i ? ", " : "",
                      arg->kind == ARG_POINTER ? spaces[arg->space] : "", arg->type_name,
                      arg_label(arena, kernel, i));
    }
    buffer_putc(&text, ')');
    return text.data;
}

KernelArgs kernel_args_new(Cli *cli, const KernelInfo *kernel)
{
    return (KernelArgs){cli, kernel, NEW_ARRAY(cli->arena, const char *, kernel->num_args),
                        NEW_ARRAY(cli->arena, Array, kernel->num_args),
                        NEW_ARRAY(cli->arena, LaunchArg, kernel->num_args)};
}

uint32_t kernel_args_find(const KernelArgs *args, const char *name)
{
    Shape position = shape_parse(name);
    if (position.dimensions == 1 && position.size[0] < args->kernel->num_args)
        return (uint32_t)position.size[0];
    Suggestion suggestion = {name};
    for (uint32_t i = 0; i < args->kernel->num_args; i++) {
        if (*name && !strcmp(name, args->kernel->args[i].name))
            return i;
        suggestion_consider(&suggestion, args->kernel->args[i].name);
    }
    Arena *arena = args->cli->arena;
    usage_error(args->cli, "the kernel has no argument '%s'%s\n%s", name,
                suggestion_text(arena, &suggestion), kernel_signature(arena, args->kernel));
}

static SourceKind classify_source(Spec *spec)
{
    for (SourceKind kind = 0; kind < COUNT_OF(generators); kind++)
        if (!strcmp(spec->source, generators[kind]))
            return kind;
    Words words = split_words(spec->cli->arena, spec->source, ",");
    VEC_EACH (word, words) {
        char *end;
        VEC_PUSH(spec->cli->arena, spec->numbers, strtold(*word, &end));
        if (end == *word || (*end && strcmp(end, "f") != 0))
            return SOURCE_FILE;
    }
    return SOURCE_NUMBERS;
}

static Spec parse_spec(const KernelArgs *args, uint32_t index)
{
    Arena *arena = args->cli->arena;
    const KernelArg *arg = &args->kernel->args[index];
    char *source = arena_strdup(arena, args->texts[index]);
    Spec spec = {args->cli,          arg,   index, arg_label(arena, args->kernel, index),
                 args->texts[index], source};
    ElementType declared = spec.type = element_type_parse(arg->type_name);
    for (char *colon; (colon = strrchr(source, ':')) && access(source, F_OK) != 0; *colon = 0) {
        ElementType type = element_type_parse(colon + 1);
        Shape shape = shape_parse(colon + 1);
        if (type.scalar)
            spec.type = type;
        else if (!strcmp(colon, ":raw"))
            spec.is_raw = true;
        else if (shape.dimensions && shape_count(shape))
            spec.shape = shape;
        else if (access(arena_strndup(arena, source, (size_t)(colon - source)), F_OK) == 0 ||
                 !strchr(source, '.'))
            spec_error(&spec, "'%s' is neither a size such as 64x64 nor a type such as float4",
                       colon + 1);
        else
            break;
    }
    if (spec.type.scalar == declared.scalar && declared.components == 1)
        spec.type.stride = spec.type.components; /* packed, as vload3 reads them */
    spec.kind = classify_source(&spec);
    return spec;
}

/* SplitMix64's finaliser. */
static uint64_t scramble(uint64_t x)
{
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

static Number generate_scalar(const Spec *spec, size_t index)
{
    switch (spec->kind) {
    case SOURCE_ONES: return 1;
    case SOURCE_IOTA: return index;
    case SOURCE_NUMBERS: return spec->numbers.data[index % spec->numbers.len];
    default: break;
    }
    uint64_t bits = scramble((index + 1) * UINT64_C(0x9e3779b97f4a7c15) + scramble(spec->index));
    const Scalar *scalar = spec->type.scalar;
    unsigned precision = scalar->bytes == 2 ? 11 : scalar->bytes == 4 ? 24 : 53;
    return scalar->kind == NUMBER_FLOAT ? (bits & ~low_mask(64 - precision)) * 0x1p-64L : bits;
}

static ElementType known_type(const Spec *spec)
{
    if (!spec->type.scalar)
        spec_error(spec, "say what the %s holds, as in %s=%s:int or %s=%s:float",
                   spec->arg->type_name, spec->label, spec->text, spec->label, spec->text);
    return spec->type;
}

static Array generate(const Spec *spec, Shape shape)
{
    Array array = array_new(spec->cli->job, known_type(spec), shape);
    size_t count = array_scalars(&array);
    if (spec->kind == SOURCE_NUMBERS && count % spec->numbers.len)
        spec_error(spec, "%u numbers cannot be repeated to make %zu", spec->numbers.len, count);
    VEC_EACH (number, spec->numbers)
        if (!scalar_holds(spec->type.scalar, *number))
            spec_error(spec, "%.20Lg is not a value of %s", *number, spec->type.scalar->name);
    for (size_t i = 0; i < count && spec->kind != SOURCE_ZEROS; i++)
        array_set(&array, i, generate_scalar(spec, i));
    return array;
}

static unsigned image_dimensions(ImageShape shape)
{
    return shape <= IMAGE_1D_BUFFER ? 1 : shape <= IMAGE_2D ? 2 : 3;
}

static Array load_npy(const Spec *spec, Bytes file)
{
    Job *job = spec->cli->job;
    Array stored = npy_decode(job, file, spec->source);
    ElementType type = spec->type.scalar ? spec->type : stored.type;
    if (!spec->type.scalar && spec->arg->kind == ARG_IMAGE &&
        stored.shape.dimensions > image_dimensions(spec->arg->shape))
        type.components = type.stride = (unsigned)MAX(MIN(stored.shape.size[0], 16), 1);
    if (type.scalar != stored.type.scalar)
        buffer_printf(&job->log, "note: '%s' is converted from %s to %s\n", spec->source,
                      stored.type.scalar->name, type.scalar->name);
    return array_convert(job, &stored, type, spec->source);
}

static Array load_raw(const Spec *spec, Bytes file)
{
    Job *job = spec->cli->job;
    ElementType type = spec->type.scalar ? spec->type : element_type_parse("uchar");
    size_t element_bytes = (size_t)type.stride * type.scalar->bytes;
    if (file.size % element_bytes)
        diag_fatal(job, 0, "'%s' has %zu bytes, which is not a whole number of %s", spec->source,
                   file.size, element_type_name(&job->arena, type));
    Array array = array_new(job, type, (Shape){1, {file.size / element_bytes}});
    memcpy(array.data, file.data, file.size);
    return array;
}

static Array decode(const Spec *spec, Bytes file)
{
    Job *job = spec->cli->job;
    ElementType pixel = spec->type.scalar ? spec->type : element_type_parse("uchar4");
    FileFormat format = file_format(spec->source);
    switch (spec->is_raw ? FORMAT_RAW : format == FORMAT_RAW ? content_format(file) : format) {
    case FORMAT_NUMPY: return load_npy(spec, file);
    case FORMAT_PNG: return picture_decode(job, file, pixel, spec->source);
    case FORMAT_TEXT:
    case FORMAT_CSV: return table_decode(job, file, known_type(spec), spec->source);
    case FORMAT_FOREIGN:
        diag_fatal(job, 0,
                   "cannot decode '%s': make it " FORMAT_NAMES ", or for its bytes, give %s:raw",
                   spec->source, spec->source);
    default: return load_raw(spec, file);
    }
}

static Array load(const Spec *spec)
{
    Job *job = spec->cli->job;
    if (!strpbrk(spec->source, "./-") && access(spec->source, F_OK) != 0) {
        Suggestion suggestion = {spec->source};
        for (size_t i = 0; i < COUNT_OF(generators); i++)
            suggestion_consider(&suggestion, generators[i]);
        spec_error(spec, "expected numbers, a file, zeros, ones, iota or random%s",
                   suggestion_text(&job->arena, &suggestion));
    }
    Array array = decode(spec, read_file(job, spec->source));
    if (!shape_count(array.shape))
        diag_fatal(job, 0, "'%s' holds no data", spec->source);
    if (spec->shape.dimensions && shape_count(spec->shape) != shape_count(array.shape))
        diag_fatal(job, 0, "'%s' holds %zu of %s, not %s", spec->source, shape_count(array.shape),
                   element_type_name(&job->arena, array.type),
                   shape_text(&job->arena, spec->shape));
    array.shape = spec->shape.dimensions ? spec->shape : array.shape;
    return array;
}

/* A list is as long as it is written, a lone number or a generator has an element for each
 * work-item, and an argument passed by value is one element. */
static Shape generated_shape(const Spec *spec, Shape global)
{
    if (spec->shape.dimensions)
        return spec->shape;
    size_t width = MAX(spec->type.components, 1), listed = (spec->numbers.len + width - 1) / width;
    if (spec->arg->kind == ARG_VALUE && element_type_parse(spec->arg->type_name).scalar)
        return (Shape){1, {1}};
    if (spec->arg->kind == ARG_VALUE || (spec->arg->kind == ARG_POINTER && spec->numbers.len > 1))
        return (Shape){1, {MAX(listed, 1)}};
    return global;
}

static ImageView image_view(const Spec *spec, const Array *array)
{
    static const struct {
        const char *scalar;
        uint32_t channel_type;
    } channel_types[] = {
        {"uchar", CL_UNORM_INT8},  {"ushort", CL_UNORM_INT16}, {"char", CL_SNORM_INT8},
        {"short", CL_SNORM_INT16}, {"int", CL_SIGNED_INT32},   {"uint", CL_UNSIGNED_INT32},
        {"half", CL_HALF_FLOAT},   {"float", CL_FLOAT},
    };
    static const uint32_t orders[16 + 1] = {[1] = CL_R, [2] = CL_RG, [4] = CL_RGBA};
    Arena *arena = spec->cli->arena;
    ImageShape shape = spec->arg->shape;
    ImageView view = {array->data, shape, .channel_order = orders[array->type.components]};
    for (size_t i = 0; i < COUNT_OF(channel_types); i++)
        if (!strcmp(channel_types[i].scalar, array->type.scalar->name))
            view.channel_type = channel_types[i].channel_type;
    if (!view.channel_order || !view.channel_type)
        spec_error(spec, "an image cannot hold %s; add a type such as :float or :uchar4",
                   element_type_name(arena, array->type));
    if (array->shape.dimensions != image_dimensions(shape) || shape_count(array->shape) > INT32_MAX)
        spec_error(spec, "%s is not a size for an %s", shape_text(arena, array->shape),
                   spec->arg->type_name);
    const size_t *size = array->shape.size;
    view.width = (uint32_t)size[0];
    view.height = shape >= IMAGE_2D ? (uint32_t)size[1] : 1;
    view.depth = shape == IMAGE_3D ? (uint32_t)size[2] : 1;
    view.layers = (uint32_t)(shape_count(array->shape) / view.width / view.height / view.depth);
    view.row_pitch = size[0] * array->type.stride * array->type.scalar->bytes;
    view.slice_pitch = view.row_pitch * view.height;
    return view;
}

static uint32_t parse_sampler(const Spec *spec)
{
    enum { FILTER_MASK = SAMPLER_FILTER_NEAREST | SAMPLER_FILTER_LINEAR };
    static const struct {
        const char *name;
        uint32_t mask, bits;
    } settings[] = {
        {"nearest", FILTER_MASK, SAMPLER_FILTER_NEAREST},
        {"linear", FILTER_MASK, SAMPLER_FILTER_LINEAR},
        {"none", SAMPLER_ADDRESS_MASK, SAMPLER_ADDRESS_NONE},
        {"clamp", SAMPLER_ADDRESS_MASK, SAMPLER_ADDRESS_CLAMP},
        {"clamp-to-edge", SAMPLER_ADDRESS_MASK, SAMPLER_ADDRESS_CLAMP_TO_EDGE},
        {"repeat", SAMPLER_ADDRESS_MASK, SAMPLER_ADDRESS_REPEAT | SAMPLER_NORMALIZED},
        {"mirrored-repeat", SAMPLER_ADDRESS_MASK,
         SAMPLER_ADDRESS_MIRRORED_REPEAT | SAMPLER_NORMALIZED},
        {"normalized", SAMPLER_NORMALIZED, SAMPLER_NORMALIZED},
    };
    uint32_t sampler = SAMPLER_FILTER_NEAREST | SAMPLER_ADDRESS_CLAMP_TO_EDGE;
    Words words = split_words(spec->cli->arena, spec->text, ",");
    VEC_EACH (word, words) {
        Buffer names = {.arena = spec->cli->arena};
        size_t i = 0;
        for (; i < COUNT_OF(settings) && strcmp(*word, settings[i].name) != 0; i++)
            buffer_printf(&names, i ? ", %s" : "%s", settings[i].name);
        if (i == COUNT_OF(settings))
            spec_error(spec, "a sampler is a comma list of: %s", names.data);
        sampler = (sampler & ~settings[i].mask) | settings[i].bits;
    }
    return sampler;
}

/* Elements of a type that we do not know are bytes. */
static size_t parse_local_bytes(const Spec *spec)
{
    Shape shape = strcmp(spec->source, "local") != 0 ? shape_parse(spec->source) : spec->shape;
    if (!shape.dimensions || !shape_count(shape) || shape_count(shape) > UINT32_MAX)
        spec_error(spec, "local memory takes its number of elements, as in %s=256", spec->label);
    return shape_count(shape) *
           (spec->type.scalar ? spec->type.stride * spec->type.scalar->bytes : 1);
}

static LaunchArg bind(KernelArgs *args, Spec *spec)
{
    const KernelArg *arg = spec->arg;
    Array *array = &args->arrays[spec->index];
    if (arg->kind == ARG_SAMPLER)
        return (LaunchArg){.sampler = parse_sampler(spec)};
    if (arg->kind == ARG_POINTER && arg->space == SPACE_LOCAL) {
        size_t bytes = parse_local_bytes(spec);
        args->local_bytes += bytes;
        return (LaunchArg){.local_bytes = bytes};
    }
    if (arg->kind == ARG_POINTER && !strcmp(spec->text, "null"))
        return (LaunchArg){.buffer = {{NULL, 0}, 0}};
    if (spec->kind != SOURCE_FILE) {
        if (arg->kind == ARG_IMAGE && !spec->type.scalar)
            spec->type = element_type_parse("float4");
        *array = generate(spec, generated_shape(spec, args->global));
    } else if (!array->data) {
        *array = load(spec);
    }
    if (arg->kind == ARG_IMAGE)
        return (LaunchArg){.image = image_view(spec, array)};
    if (arg->kind == ARG_POINTER)
        return (LaunchArg){.buffer = {{array->data, array_bytes(array)}, 0}};
    if (array_bytes(array) != arg->size)
        spec_error(spec, "that is %zu bytes, and %s has %u", array_bytes(array), arg->type_name,
                   arg->size);
    return (LaunchArg){.value = array->data};
}

void kernel_args_bind(KernelArgs *args)
{
    Arena *arena = args->cli->arena;
    uint32_t count = args->kernel->num_args;
    Buffer missing = {.arena = arena};
    for (uint32_t i = 0; i < count; i++)
        if (!args->texts[i])
            buffer_printf(&missing, " %s=...", arg_label(arena, args->kernel, i));
    if (missing.len)
        usage_error(args->cli, "the kernel also needs%s\n%s", missing.data,
                    kernel_signature(arena, args->kernel));

    Spec *specs = NEW_ARRAY(arena, Spec, count);
    for (uint32_t i = 0; i < count; i++) {
        specs[i] = parse_spec(args, i);
        if (!args->global.dimensions && kernel_arg_has_array(specs[i].arg) &&
            specs[i].kind == SOURCE_FILE && strcmp(specs[i].text, "null") != 0) {
            args->arrays[i] = load(&specs[i]);
            args->global = args->arrays[i].shape;
        }
    }
    if (!args->global.dimensions || args->global.dimensions > 3)
        usage_error(args->cli,
                    "give the number of work-items, as in --global 1024 or --global 64x64");
    for (uint32_t i = 0; i < count; i++)
        args->values[i] = bind(args, &specs[i]);
}
