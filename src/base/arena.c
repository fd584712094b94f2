#include "base/arena.h"

#include <stdarg.h>
#include <stdlib.h>

#include "base/job.h"

#ifdef ARENA_UNPOOLED /* so that a sanitiser knows the bounds and the lifetime of each block */
enum { FIRST_CHUNK_BYTES = 0, LARGEST_CHUNK_BYTES = 0 };
#else
enum { FIRST_CHUNK_BYTES = 32 << 10, LARGEST_CHUNK_BYTES = 4 << 20 };
#endif

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char bytes[];
};

static ArenaChunk *take_spare(Arena *arena, size_t size)
{
    for (ArenaChunk **link = &arena->spare; *link; link = &(*link)->older) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->older;
            return chunk;
        }
    }
    return NULL;
}

void *arena_alloc_slow(Arena *arena, size_t size)
{
    ArenaChunk *chunk = take_spare(arena, size);
    if (!chunk) {
        size_t usual =
            arena->used ? MIN(arena->used->size * 2, LARGEST_CHUNK_BYTES) : FIRST_CHUNK_BYTES;
        size_t chunk_size = MAX(size, usual);
        chunk = malloc(sizeof *chunk + chunk_size);
        if (!chunk)
            job_out_of_memory(arena->job);
        chunk->size = chunk_size;
    }
    chunk->older = arena->used;
    arena->used = chunk;
    arena->next = chunk->bytes + size;
    arena->end = chunk->bytes + chunk->size;
    return chunk->bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t size)
{
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

char *arena_strndup(Arena *arena, const char *text, size_t length)
{
    char *copy = arena_alloc(arena, length + 1);
    if (length)
        memcpy(copy, text, length);
    copy[length] = 0;
    return copy;
}

char *arena_strdup(Arena *arena, const char *text)
{
    return arena_strndup(arena, text, strlen(text));
}

char *arena_printf(Arena *arena, const char *format, ...)
{
    Buffer text = {.arena = arena};
    va_list args;
    va_start(args, format);
    buffer_vprintf(&text, format, args);
    va_end(args);
    return text.data;
}

ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){arena->used, arena->next};
}

static void free_spare(Arena *arena)
{
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->older;
        free(chunk);
    }
}

void arena_release(Arena *arena, ArenaMark mark)
{
    while (arena->used != mark.chunk) {
        ArenaChunk *chunk = arena->used;
        arena->used = chunk->older;
        chunk->older = arena->spare;
        arena->spare = chunk;
    }
    if (!LARGEST_CHUNK_BYTES)
        free_spare(arena);
    arena->next = mark.next;
    arena->end = mark.chunk ? mark.chunk->bytes + mark.chunk->size : NULL;
}

void arena_free(Arena *arena)
{
    arena_release(arena, (ArenaMark){0});
    free_spare(arena);
}

void *vec_grow(Arena *arena, void *data, uint32_t *cap, size_t wanted, size_t element_size)
{
    size_t grown = MAX(MAX(wanted, (size_t)*cap * 2), 8);
    if (grown > UINT32_MAX)
        job_out_of_memory(arena->job);
    void *moved = arena_alloc(arena, grown * element_size);
    if (data)
        memcpy(moved, data, *cap * element_size);
    *cap = (uint32_t)grown;
    return moved;
}
