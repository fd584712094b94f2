/* The layout of arguments, and the note that describes them. One walk both writes and reads the
 * note, which is dwords, and byte strings after their lengths; or in a listing, NAME=VALUE. */
#include "object/r600_format.h"

R600ArgPlace *r600_place_args(Arena *arena, const KernelArg *args, uint32_t count)
{
    R600ArgPlace *places = NEW_ARRAY(arena, R600ArgPlace, count + 1);
    uint32_t resource = RESOURCE_FIRST_IMAGE, rat = 1;
    uint64_t end = 0; /* alignment counts from the first argument */
    for (uint32_t i = 0; i < count; i++) {
        const KernelArg *arg = &args[i];
        end = align_up(end, arg->kind == ARG_VALUE ? MAX(arg->align, 1) : 4);
        places[i].offset = (uint32_t)end + 4 * HEAD_DWORDS;
        end += arg->kind == ARG_VALUE   ? arg->size
               : arg->kind == ARG_IMAGE ? 4 * R600_IMAGE_DWORDS
                                        : 4;
        if (arg->kind == ARG_IMAGE && arg->access != ACCESS_WRITE)
            places[i].resource = resource++;
        if (arg->kind == ARG_IMAGE && arg->access != ACCESS_READ)
            places[i].rat = rat++;
    }
    if (end > R600_MAX_ARGUMENT_BYTES - 4 * (HEAD_DWORDS + TAIL_DWORDS))
        diag_fatal(arena->job, 0, "a kernel's arguments pass the device's limit of 64 KiB");
    if (resource > RESOURCE_RETURNS || rat > R600_NUM_RATS)
        diag_fatal(arena->job, 0, "a kernel of this device may read %d images and write %d",
                   RESOURCE_RETURNS - RESOURCE_FIRST_IMAGE, R600_NUM_RATS - 1);
    places[count].offset = (uint32_t)align_up(end, 4) + 4 * HEAD_DWORDS;
    return places;
}

typedef struct Note {
    Job *job;
    Buffer *out; /* NULL when reading */
    const uint8_t *next;
    size_t left;
    bool is_text;
    Scanner *scanner; /* when reading text */
} Note;

#define DESCRIBE "//.describe"

static _Noreturn void refuse(const Note *n, const char *problem)
{
    if (n->scanner)
        scan_fail(n->scanner, "%s", problem);
    MALFORMED(n->job, "%s", problem);
}

static void pass_line_end(Note *n)
{
    if (n->scanner) {
        scan_next_line(n->scanner);
        scan_expect(n->scanner, DESCRIBE);
    } else if (n->is_text) {
        buffer_puts(n->out, "\n" DESCRIBE);
    }
}

/* `place` is C, such as "arg->size". */
static void pass_name(Note *n, const char *place)
{
    const char *name = strrchr(place, '>') + 1;
    if (!n->scanner) {
        buffer_printf(n->out, " %s=", name);
        return;
    }
    scan_expect(n->scanner, name);
    scan_expect(n->scanner, "=");
}

static void *pass_bytes(Note *n, const void *data, size_t size)
{
    if (n->out) {
        buffer_append(n->out, data, size);
        return (void *)data;
    }
    if (size > n->left)
        refuse(n, "its note ends early");
    char *copy = memcpy(arena_zalloc(&n->job->arena, size + 1), n->next, size);
    n->next += size;
    n->left -= size;
    return copy;
}

static uint32_t pass_number(Note *n, const char *place, uint32_t value, size_t greatest)
{
    if (n->is_text)
        pass_name(n, place);
    if (n->scanner)
        return (uint32_t)scan_number(n->scanner, greatest);
    if (n->is_text)
        buffer_printf(n->out, "%u", value);
    else
        memmove(&value, pass_bytes(n, &value, sizeof value), sizeof value);
    if (!n->out && value > greatest)
        refuse(n, "its note has a number out of range");
    return value;
}

#define PASS(place, greatest) ((place) = (__typeof__(place))pass_number(n, #place, place, greatest))

static const char *pass_text(Note *n, const char *place, const char *known)
{
    if (!n->is_text)
        return pass_bytes(n, known, pass_number(n, place, (uint32_t)strlen(known), n->left));
    pass_name(n, place);
    Scanner *s = n->scanner;
    if (!s) {
        buffer_printf(n->out, "\"%.*s\"", (int)strcspn(known, "\"\n"), known);
        return known;
    }
    scan_expect(s, "\"");
    const char *text = arena_strndup(&n->job->arena, s->at, strcspn(s->at, "\"\n"));
    s->at += strlen(text);
    scan_expect(s, "\"");
    return text;
}

#define PASS_TEXT(place) ((place) = pass_text(n, #place, (place) ?: ""))

static void pass_arg(Note *n, KernelArg *arg)
{
    pass_line_end(n);
    PASS_TEXT(arg->name);
    PASS_TEXT(arg->type_name);
    PASS(arg->kind, ARG_SAMPLER);
    PASS(arg->space, SPACE_GENERIC);
    PASS(arg->access, ACCESS_READ_WRITE);
    PASS(arg->shape, IMAGE_3D);
    PASS(arg->qualifiers, UINT8_MAX);
    PASS(arg->size, R600_MAX_ARGUMENT_BYTES);
    PASS(arg->align, INT32_MAX);
    if (arg->align & (arg->align - 1))
        refuse(n, "an alignment is not a power of two");
}

static bool is_arg_of_kind(const KernelInfo *info, uint32_t index, ArgKind kind)
{
    return index < info->num_args && info->args[index].kind == kind &&
           info->args[index].space != SPACE_LOCAL;
}

static void pass_kernel(Note *n, R600Kernel *kernel)
{
    KernelInfo *info = &kernel->info;
    PASS_TEXT(info->attributes);
    PASS(info->required_group_size[0], UINT32_MAX);
    PASS(info->required_group_size[1], UINT32_MAX);
    PASS(info->required_group_size[2], UINT32_MAX);
    pass_line_end(n);
    PASS(info->private_bytes, UINT32_MAX);
    PASS(info->uses_printf, 1);
    PASS(kernel->scratch_elements, R600_MAX_SCRATCH_ELEMENTS);
    PASS(kernel->spill_elements, kernel->scratch_elements);
    PASS(info->num_args, n->left);
    if (!n->out)
        info->args = NEW_ARRAY(&n->job->arena, KernelArg, info->num_args);
    for (uint32_t i = 0; i < info->num_args; i++)
        pass_arg(n, &info->args[i]);
    pass_line_end(n);
    PASS(kernel->num_samplers, R600_MAX_SAMPLERS);
    for (R600Sampler *it = kernel->samplers; it < kernel->samplers + kernel->num_samplers; it++) {
        PASS(it->bits, UINT32_MAX);
        if (PASS(it->arg, UINT32_MAX) && !is_arg_of_kind(info, it->arg - 1, ARG_SAMPLER))
            refuse(n, "a sampler's argument is not one");
    }
    PASS(kernel->num_outputs, R600_MAX_OUTPUTS);
    for (R600Output *it = kernel->outputs; it < kernel->outputs + kernel->num_outputs; it++) {
        PASS(it->bytes, 4 * NUM_CHANNELS);
        if (!is_arg_of_kind(info, PASS(it->arg, UINT32_MAX), ARG_POINTER))
            refuse(n, "an output is not a buffer");
    }
}

static void pass_object(Note *n, R600Object *object)
{
    PASS(object->constant_bytes, object->text.len);
    PASS(object->variables.len, n->left);
    object->variables.data = pass_bytes(n, buffer_text(&object->variables), object->variables.len);
    PASS(object->pointers.len, n->left);
    if (!n->out)
        object->pointers.data = NEW_ARRAY(&n->job->arena, R600Pointer, object->pointers.len);
    VEC_EACH (pointer, object->pointers) {
        PASS(pointer->holder, R600_VARIABLES);
        PASS(pointer->target, R600_VARIABLES);
        uint32_t size = pointer->holder ? object->variables.len : object->constant_bytes;
        if ((uint64_t)PASS(pointer->offset, UINT32_MAX) + 4 > size)
            refuse(n, "a pointer lies outside its data");
    }
    VEC_EACH (kernel, object->kernels)
        pass_kernel(n, kernel);
}

void r600_note_read(Job *job, R600Object *object, const uint8_t *bytes, size_t size)
{
    pass_object(&(Note){job, NULL, bytes, size}, object);
}

void r600_note_write(Buffer *out, R600Object *object)
{
    pass_object(&(Note){out->arena->job, out}, object);
}

void r600_note_list(Buffer *out, R600Kernel *kernel)
{
    buffer_puts(out, DESCRIBE);
    pass_kernel(&(Note){out->arena->job, out, .is_text = true}, kernel);
    buffer_putc(out, '\n');
}

void r600_note_scan(Scanner *s, R600Kernel *kernel)
{
    if (scan_take_word(s, DESCRIBE))
        pass_kernel(&(Note){s->job, .left = R600_MAX_ARGUMENT_BYTES, true, s}, kernel);
}
