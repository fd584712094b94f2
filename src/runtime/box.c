/* Copies and fills of one, two and three dimensions. Large ones use all cores. */
#include "base/pool.h"
#include "runtime/memory.h"

enum {
    PIECE_BYTES = 64 << 10,  /* a multiple of every pattern's size */
    GRAIN_BYTES = 512 << 10, /* less is not worth waking a thread */
    TILE_BYTES = 512,
};

typedef struct Transfer {
    Box to, from; /* a fill has no `from` */
    size_t row_bytes, rows, pieces_per_row;
    char tile[TILE_BYTES];
} Transfer;

static char *row_start(Box box, size_t row, size_t rows)
{
    return box.data + row / rows * box.slice_pitch + row % rows * box.row_pitch;
}

static void fill_bytes(char *to, size_t size, const char *tile)
{
    for (; size >= TILE_BYTES; to += TILE_BYTES, size -= TILE_BYTES)
        for (size_t i = 0; i < TILE_BYTES; i += 64)
            memcpy(to + i, tile + i, 64);
    memcpy(to, tile, size);
}

static void transfer_pieces(void *context, size_t begin, size_t end, unsigned worker)
{
    (void)worker;
    const Transfer *t = context;
    while (begin < end) {
        size_t row = begin / t->pieces_per_row, first = begin % t->pieces_per_row;
        size_t pieces = MIN(end - begin, t->pieces_per_row - first), offset = first * PIECE_BYTES;
        size_t size = MIN(pieces * PIECE_BYTES, t->row_bytes - offset);
        char *to = row_start(t->to, row, t->rows) + offset;
        if (t->from.data)
            memmove(to, row_start(t->from, row, t->rows) + offset, size);
        else
            fill_bytes(to, size, t->tile);
        begin += pieces;
    }
}

static bool is_contiguous(Box box, const size_t extent[3])
{
    return (extent[1] == 1 || box.row_pitch == extent[0]) &&
           (extent[2] == 1 || box.slice_pitch == extent[0] * extent[1]);
}

static void transfer(Transfer *t, const size_t extent[3])
{
    size_t all_rows = extent[1] * extent[2], bytes = extent[0] * all_rows;
    if (!bytes)
        return;
    bool is_one_row =
        is_contiguous(t->to, extent) && (!t->from.data || is_contiguous(t->from, extent));
    t->row_bytes = is_one_row ? bytes : extent[0];
    t->rows = extent[1];
    t->pieces_per_row = (t->row_bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    size_t pieces = t->pieces_per_row * (is_one_row ? 1 : all_rows);
    if (bytes < 2 * GRAIN_BYTES)
        transfer_pieces(t, 0, pieces, 0);
    else
        pool_run(transfer_pieces, t, pieces, GRAIN_BYTES / MIN(t->row_bytes, PIECE_BYTES));
}

void box_copy(Box to, Box from, const size_t extent[3])
{
    /* Applications read an object into its own host pointer to bring that up to date. */
    if (to.data == from.data && to.row_pitch == from.row_pitch &&
        to.slice_pitch == from.slice_pitch)
        return;
    Transfer t;
    t.to = to;
    t.from = from;
    transfer(&t, extent);
}

void box_fill(Box box, const size_t extent[3], const void *pattern, size_t pattern_size)
{
    Transfer t = {.to = box};
    memcpy(t.tile, pattern, pattern_size);
    for (size_t filled = pattern_size; filled < TILE_BYTES; filled *= 2)
        memcpy(t.tile + filled, t.tile, filled);
    transfer(&t, extent);
}

static size_t span(Box box, const size_t extent[3])
{
    return (extent[2] - 1) * box.slice_pitch + (extent[1] - 1) * box.row_pitch + extent[0];
}

/* Whether the distance is a sum of steps, forwards or backwards, that stay within the extent. */
static bool is_reachable(size_t distance, const size_t pitch[3], const size_t extent[3], int axis)
{
    if (axis == 0)
        return distance < extent[0];
    if (extent[axis] == 1)
        return is_reachable(distance, pitch, extent, axis - 1);
    size_t steps = distance / pitch[axis], rest = distance % pitch[axis];
    return (steps < extent[axis] && is_reachable(rest, pitch, extent, axis - 1)) ||
           (steps + 1 < extent[axis] && is_reachable(pitch[axis] - rest, pitch, extent, axis - 1));
}

/* Exact when the pitches are equal. Otherwise it compares the spans. */
bool box_overlap(Box a, Box b, const size_t extent[3])
{
    if ((uintptr_t)a.data > (uintptr_t)b.data)
        return box_overlap(b, a, extent);
    size_t distance = (uintptr_t)b.data - (uintptr_t)a.data;
    if (a.row_pitch != b.row_pitch || a.slice_pitch != b.slice_pitch)
        return distance < span(a, extent);
    return is_reachable(distance, (size_t[]){1, a.row_pitch, a.slice_pitch}, extent, 2);
}
