#include "object/r600_text.h"

#include "isa/r600/parse.h"
#include "object/data_text.h"
#include "object/r600_format.h"

static const char data_names[R600_NUM_DATA_KINDS][13] = {"//.constants", "//.variables"};

/* LLVM's constants follow its code, which has their addresses. So they keep their place, and what
 * is assembled goes after them. */
static Buffer constants_of(Arena *arena, const R600Object *object)
{
    Buffer data = {arena};
    buffer_append(&data, buffer_text(&object->text),
                  object->is_foreign ? object->text.len : object->constant_bytes);
    if (!object->is_foreign)
        return data;
    uint32_t code_end = 0, first = object->kernels.len ? object->kernels.data->start : 0;
    VEC_EACH (kernel, object->kernels) {
        memset(data.data + kernel->start, 0, kernel->size);
        code_end = MAX(code_end, kernel->start + kernel->size);
    }
    data.len = code_end == data.len ? first : data.len;
    return data;
}

void r600_object_list(Job *job, const R600Object *object, const char *name, Buffer *out)
{
    Buffer kernels = {&job->arena};
    VEC_EACH (kernel, object->kernels) {
        if (name && strcmp(name, kernel->info.name) != 0)
            continue;
        R600Code code = r600_kernel_code(job, object, kernel);
        buffer_printf(&kernels, "%s%s: ; %s, %u GPRs, stack size %u\n", kernels.len ? "\n" : "",
                      kernel->info.name, object->chip->name, kernel->limits.num_gprs,
                      kernel->limits.stack_entries);
        r600_write_kernel(job, &code, &kernels);
        if (kernel->info.local_bytes)
            buffer_printf(&kernels, "//.local_bytes %u\n", kernel->info.local_bytes);
        if (!object->is_foreign)
            r600_note_list(&kernels, kernel);
    }
    if (name && !kernels.len)
        return;
    buffer_printf(out, "%s//.device %s\n%s%s", out->len ? "\n" : "", object->chip->name,
                  object->is_foreign ? "//.untyped\n" : "", buffer_text(&kernels));
    Buffer data[] = {constants_of(&job->arena, object), object->variables};
    for (unsigned kind = 0; kind < R600_NUM_DATA_KINDS; kind++) {
        if (data[kind].len)
            buffer_printf(out, "%s\n", data_names[kind]);
        data_text_write(out, data[kind].data, data[kind].len);
        VEC_EACH (pointer, object->pointers)
            if (pointer->holder == kind)
                buffer_printf(out, "//.pointer %u %s\n", pointer->offset,
                              data_names[pointer->target] + strlen("//."));
    }
}

typedef struct Assembler {
    Scanner *s;
    R600Object *object;
    R600Assembly assembly;
    R600Kernel *kernel; /* that is being read, or NULL */
    Buffer *data;       /* likewise */
    Buffer code;        /* of all kernels */
    ScannedNames names;
} Assembler;

static void end_kernel(Assembler *a)
{
    R600Kernel *kernel = a->kernel;
    if (!kernel)
        return;
    buffer_align(&a->code, R600_KERNEL_ALIGNMENT);
    kernel->start = a->code.len;
    r600_finish_kernel(&a->assembly, a->s, &a->code);
    kernel->size = a->code.len - kernel->start;
    const R600Code *code = &a->assembly.code;
    const Scanner *place = &VEC_LAST(a->names).place;
    if (!code->cf.len || !(VEC_LAST(code->cf).ends_program || VEC_LAST(code->cf).op == CF_CF_END))
        scan_fail(place, "this kernel's last control-flow instruction must end it");
    const char *error = r600_check(a->code.arena, code, kernel->limits).error;
    if (error)
        scan_fail(place, "this kernel breaks a rule of the hardware: %s", error);
    a->kernel = NULL;
}

/* NAME ": ;" CHIP "," NUMBER "GPRs, stack size" NUMBER */
static void start_kernel(Assembler *a, const char *name_end)
{
    Scanner *s = a->s;
    Arena *arena = a->code.arena;
    end_kernel(a);
    R600Kernel kernel = {{arena_strndup(arena, s->at, (size_t)(name_end - s->at))}};
    VEC_PUSH(arena, a->names, {kernel.info.name, 0, *s});
    s->at = name_end + strlen(": ;");
    scan_word(s, "a chip");
    scan_expect(s, ",");
    kernel.limits.num_gprs = (unsigned)scan_number(s, R600_NUM_GPRS);
    scan_expect(s, "GPRs, stack size");
    kernel.limits.stack_entries = (unsigned)scan_number(s, R600_MAX_STACK_ENTRIES);
    VEC_PUSH(arena, a->object->kernels, kernel);
    a->kernel = &VEC_LAST(a->object->kernels);
    a->assembly = (R600Assembly){.code.chip = a->object->chip};
    a->data = NULL;
}

/* OFFSET ("constants" | "variables") */
static void read_pointer(Assembler *a)
{
    static const char targets[R600_NUM_DATA_KINDS][10] = {"constants", "variables"};
    if (a->data->len < 4)
        scan_fail(a->s, "a pointer follows the data that holds it");
    R600Pointer pointer = {a->data == &a->object->variables,
                           (uint32_t)scan_number(a->s, a->data->len - 4)};
    pointer.target = SCAN_REQUIRE_CHOICE(a->s, targets, "'constants' or 'variables'");
    VEC_PUSH(a->code.arena, a->object->pointers, pointer);
}

static void read_line(Assembler *a)
{
    Scanner *s = a->s;
    char first = scan_peek(s);
    const char *colon = memchr(s->at, ':', (size_t)(s->line_end - s->at));
    int kind = SCAN_CHOICE(s, data_names);
    if (kind >= 0) {
        end_kernel(a);
        a->data = kind == R600_CONSTANTS ? &a->object->text : &a->object->variables;
    } else if (scan_take_word(s, "//.untyped")) {
        a->object->is_foreign = true;
    } else if (first != '/' && colon && starts_with(colon, ": ;")) {
        start_kernel(a, colon);
    } else if (a->data) {
        if (!data_text_read(s, a->data) && scan_take_word(s, "//.pointer"))
            read_pointer(a);
    } else if (first && !a->kernel) {
        scan_fail(s, "expected a kernel, as in 'NAME: ; cypress, 2 GPRs, stack size 0'");
    } else if (scan_take_word(s, "//.local_bytes")) {
        a->kernel->info.local_bytes = (uint32_t)scan_number(s, r600_local_bytes(a->object->chip));
    } else if (first == '/') {
        r600_note_scan(s, a->kernel);
    } else if (first) {
        r600_read_line(&a->assembly, s);
    }
}

R600Object *r600_object_assemble(Scanner *s, const R600Chip *chip)
{
    Arena *arena = &s->job->arena;
    Assembler a = {s, NEW(arena, R600Object), .code.arena = arena};
    R600Object *object = a.object;
    *object = (R600Object){chip, .text.arena = arena, .variables.arena = arena};
    while (scan_next_line(s))
        read_line(&a);
    end_kernel(&a);
    scanned_names_sort(&a.names);
    buffer_align(&object->variables, 4);
    buffer_align(&object->text, 4);
    object->constant_bytes = object->text.len;
    if (a.code.len)
        buffer_align(&object->text, R600_KERNEL_ALIGNMENT);
    VEC_EACH (kernel, object->kernels)
        kernel->start += object->text.len;
    buffer_append(&object->text, buffer_text(&a.code), a.code.len);
    return object;
}
