/*     container: "\x7fCRULLER" kind:u8 version:u8 device:string count:u32 part* original*
 *     part:      name:string options:string program:string
 *     original:  part:u32 name:string text:string
 *     string:    length:u32 byte*
 *
 * Numbers are little-endian. The kind is a letter. */
#include "compiler/container.h"

static const char magic[] = "\x7f"
                            "CRULLER";
static const char kind_letters[] = {
    [INPUT_OBJECT] = 'O', [INPUT_LIBRARY] = 'L', [INPUT_EXECUTABLE] = 'E'};
enum { MAGIC_BYTES = sizeof magic - 1, VERSION = 1 };

typedef struct Reader {
    Job *job;
    Bytes rest;
} Reader;

static const char *take(Reader *reader, size_t size)
{
    const char *start = reader->rest.data;
    if (size > reader->rest.size)
        diag_fatal(reader->job, 0, "the compiled object is cut short");
    reader->rest = (Bytes){start + size, reader->rest.size - size};
    return start;
}

static uint32_t take_count(Reader *reader)
{
    uint32_t count;
    memcpy(&count, take(reader, sizeof count), sizeof count);
    return count;
}

static const char *take_string(Reader *reader)
{
    uint32_t length = take_count(reader);
    return arena_strndup(&reader->job->arena, take(reader, length), length);
}

bool container_kind(Bytes file, InputKind *kind)
{
    if (file.size <= MAGIC_BYTES || memcmp(file.data, magic, MAGIC_BYTES) != 0)
        return false;
    for (*kind = INPUT_OBJECT; *kind <= INPUT_EXECUTABLE; ++*kind)
        if (kind_letters[*kind] == ((const char *)file.data)[MAGIC_BYTES])
            return true;
    return false;
}

Container container_read(Job *job, Bytes file)
{
    Container container = {0};
    if (!container_kind(file, &container.kind))
        diag_fatal(job, 0, "an input of the link is not a compiled object or a library");
    Reader reader = {job, file};
    take(&reader, MAGIC_BYTES + 1);
    uint8_t version = (uint8_t)*take(&reader, 1);
    if (version != VERSION)
        diag_fatal(job, 0, "the compiled object has format version %u, and this Cruller reads %u",
                   version, VERSION);
    container.device = take_string(&reader);
    for (uint32_t count = take_count(&reader); count; count--) {
        ContainerPart part = {0};
        part.program.name = take_string(&reader);
        part.options = take_string(&reader);
        part.program.length = take_count(&reader);
        part.program.text = take(&reader, part.program.length);
        VEC_PUSH(&job->arena, container.parts, part);
    }
    while (reader.rest.size) {
        uint32_t part = take_count(&reader);
        SourceText original = {take_string(&reader)};
        original.length = strlen(original.text = take_string(&reader));
        if (part >= container.parts.len)
            diag_fatal(job, 0, "the compiled object is damaged");
        VEC_PUSH(&job->arena, container.parts.data[part].originals, original);
    }
    return container;
}

static void put_count(Buffer *out, size_t count)
{
    uint32_t word = (uint32_t)count;
    buffer_append(out, &word, sizeof word);
}

static void put_string(Buffer *out, const char *text)
{
    put_count(out, strlen(text));
    buffer_puts(out, text);
}

Bytes container_write(Job *job, const Container *container)
{
    Buffer out = {.arena = &job->arena};
    buffer_printf(&out, "%s%c%c", magic, kind_letters[container->kind], VERSION);
    put_string(&out, container->device);
    put_count(&out, container->parts.len);
    VEC_EACH (part, container->parts) {
        put_string(&out, part->program.name);
        put_string(&out, part->options);
        put_count(&out, part->program.length);
        buffer_append(&out, part->program.text, part->program.length);
    }
    VEC_EACH (part, container->parts) {
        VEC_EACH (original, part->originals) {
            put_count(&out, (size_t)(part - container->parts.data));
            put_string(&out, original->name);
            put_count(&out, original->length);
            buffer_append(&out, original->text, original->length);
        }
    }
    return buffer_bytes(&out);
}
