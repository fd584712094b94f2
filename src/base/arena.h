/* Bump allocation and growable arrays. Running out of memory fails the arena's job, so no
 * function here returns NULL. */
#pragma once

#include "base/bits.h"

typedef struct Job Job;
typedef struct ArenaChunk ArenaChunk;

typedef struct Arena {
    char *next, *end;
    ArenaChunk *used;  /* newest first */
    ArenaChunk *spare; /* released, and kept because their pages are already mapped */
    Job *job;
} Arena;

typedef struct ArenaMark {
    ArenaChunk *chunk;
    char *next;
} ArenaMark;

void *arena_alloc_slow(Arena *arena, size_t size);

/* Uninitialised, and aligned to 8 bytes. */
static inline void *arena_alloc(Arena *arena, size_t size)
{
    size_t padded = (size + 7) & ~(size_t)7;
    if (UNLIKELY(padded >= (size_t)(arena->end - arena->next)))
        return arena_alloc_slow(arena, padded);
    void *block = arena->next;
    arena->next += padded;
    return block;
}

static inline void *arena_zalloc(Arena *arena, size_t size)
{
    return memset(arena_alloc(arena, size), 0, size);
}

#define NEW(arena, T) ((T *)arena_zalloc(arena, sizeof(T)))
#define NEW_ARRAY(arena, T, count) ((T *)arena_zalloc(arena, sizeof(T) * (size_t)(count)))
#define NEW_UNINIT(arena, T, count) ((T *)arena_alloc(arena, sizeof(T) * (size_t)(count)))

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_strndup(Arena *arena, const char *text, size_t length);
char *arena_strdup(Arena *arena, const char *text);
char *arena_printf(Arena *arena, const char *format, ...) PRINTF_LIKE(2);

/* Releasing a mark frees everything allocated since it was taken. */
ArenaMark arena_mark(const Arena *arena);
void arena_release(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena);

/* A growable array; all zeroes is empty. Growing moves the elements. */
#define VEC(T)             \
    struct {               \
        T *data;           \
        uint32_t len, cap; \
    }

void *vec_grow(Arena *arena, void *data, uint32_t *cap, size_t wanted, size_t element_size);

#define VEC_RESERVE(arena, vec, wanted)                                                           \
    (UNLIKELY((wanted) > (vec).cap) ? (void)((vec).data = vec_grow(arena, (vec).data, &(vec).cap, \
                                                                   wanted, sizeof *(vec).data))   \
                                    : (void)0)

/* The element is evaluated first, so computing it may itself push. */
#define VEC_PUSH(arena, vec, ...)                       \
    __extension__({                                     \
        __typeof__(*(vec).data) pushed_ = __VA_ARGS__;  \
        VEC_RESERVE(arena, vec, (size_t)(vec).len + 1); \
        (vec).data[(vec).len++] = pushed_;              \
        (void)0;                                        \
    })
#define VEC_POP(vec) ((vec).data[--(vec).len])
#define VEC_LAST(vec) ((vec).data[(vec).len - 1])
#define VEC_EACH(item, vec) \
    for (__typeof__(*(vec).data) *item = (vec).data; item && item < (vec).data + (vec).len; item++)
