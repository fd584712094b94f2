/* Reads, writes, copies and fills of buffers and images. */
#include "runtime/transfer.h"

#include <fenv.h>

#include "base/pixel.h"
#include "runtime/misuse.h"

enum { MAX_PATTERN_BYTES = 128 };

typedef struct Fill {
    Box box;
    size_t extent[3], pattern_size;
    char pattern[MAX_PATTERN_BYTES];
    uint8_t *written;
} Fill;

static cl_int run_copy(cl_command_queue queue, void *payload)
{
    (void)queue;
    const Copy *copy = payload;
    box_copy(copy->to, copy->from, copy->extent);
    Box to = copy->to, from = copy->from;
    to.data = (char *)copy->to_written;
    from.data = (char *)copy->from_written;
    if (to.data && from.data)
        box_copy(to, from, copy->extent);
    else if (to.data)
        box_fill(to, copy->extent, &(uint8_t){UINT8_MAX}, 1);
    return CL_COMPLETE;
}

static cl_int run_fill(cl_command_queue queue, void *payload)
{
    (void)queue;
    const Fill *fill = payload;
    box_fill(fill->box, fill->extent, fill->pattern, fill->pattern_size);
    if (fill->written)
        memset(fill->written, UINT8_MAX, fill->extent[0]);
    return CL_COMPLETE;
}

cl_int transfer_copy(const Enqueue *enqueue, const Copy *copy, cl_mem to, cl_mem from)
{
    return command_enqueue(enqueue, run_copy, copy, sizeof *copy, to, from);
}

cl_int transfer_fill(const Enqueue *enqueue, void *data, size_t position, size_t size,
                     const void *pattern, size_t pattern_size, cl_mem buffer)
{
    REQUIRE(pattern && is_pow2(pattern_size) && pattern_size <= MAX_PATTERN_BYTES &&
                (position | size) % pattern_size == 0,
            CL_INVALID_VALUE);
    Fill fill = {{data}, {size, 1, 1}, pattern_size};
    memcpy(fill.pattern, pattern, pattern_size);
    fill.written = memory_written_at(buffer, data);
    return command_enqueue(enqueue, run_fill, &fill, sizeof fill, buffer, NULL);
}

/* ---- Where the bytes are ---- */

cl_int transfer_check_range(cl_mem buffer, size_t offset, size_t size)
{
    REQUIRE(range_fits(offset, size, buffer->size),
            explain(CL_INVALID_VALUE,
                    "%zu bytes at offset %zu are outside the buffer, which has %zu", size, offset,
                    buffer->size));
    return CL_SUCCESS;
}

/* One end of a transfer, as the application names it. */
typedef struct Place {
    enum { IN_HOST, IN_BUFFER, IN_IMAGE } kind;
    const void *handle; /* the pointer or the object */
    const size_t *origin;
    size_t row_pitch, slice_pitch;
} Place;

#define AT(offset) ((const size_t[]){offset, 0, 0})
#define LINEAR(size) ((const size_t[]){size, 1, 1})

static cl_mem place_object(const Place *place)
{
    return place->kind == IN_HOST ? NULL : (cl_mem)place->handle;
}

static cl_int check_place(const Place *place, cl_command_queue queue)
{
    if (place->kind == IN_HOST)
        return CL_SUCCESS;
    if (place->kind == IN_BUFFER)
        return buffer_check(place_object(place), queue->object.context);
    TRY(image_check(place_object(place), queue->object.context));
    return queue->device->target->desc->has_images ? CL_SUCCESS : CL_INVALID_OPERATION;
}

/* The offset of a position in a box; false if it overflows. */
static bool box_offset(const Box *box, const size_t at[3], size_t *offset)
{
    size_t rows, slices;
    return !__builtin_mul_overflow(at[1], box->row_pitch, &rows) &&
           !__builtin_mul_overflow(at[2], box->slice_pitch, &slices) &&
           !__builtin_add_overflow(rows, slices, offset) &&
           !__builtin_add_overflow(*offset, at[0], offset);
}

/* For a place in a buffer or in the host's memory. */
static cl_int find_bytes(const Place *place, const size_t extent[3], Box *box)
{
    REQUIRE(place->handle && place->origin, CL_INVALID_VALUE);
    size_t least_slice, start, span;
    box->row_pitch = place->row_pitch ?: extent[0];
    REQUIRE(box->row_pitch >= extent[0] &&
                !__builtin_mul_overflow(box->row_pitch, extent[1], &least_slice),
            CL_INVALID_VALUE);
    box->slice_pitch = place->slice_pitch ?: least_slice;
    REQUIRE(!place->slice_pitch ||
                (box->slice_pitch >= least_slice && box->slice_pitch % box->row_pitch == 0),
            CL_INVALID_VALUE);
    cl_mem buffer = place_object(place);
    REQUIRE(box_offset(box, place->origin, &start) &&
                box_offset(box, (size_t[]){extent[0], extent[1] - 1, extent[2] - 1}, &span) &&
                range_fits(start, span, PTRDIFF_MAX),
            CL_INVALID_VALUE);
    if (buffer)
        TRY(transfer_check_range(buffer, start, span));
    box->data = (buffer ? buffer->data : (char *)place->handle) + start;
    return CL_SUCCESS;
}

/* The other end of a transfer whose extent an image has set. */
static cl_int find_beside_image(const Place *place, cl_mem image, const size_t *region,
                                size_t extent[3], Box *box)
{
    cl_mem other = place_object(place);
    if (place->kind == IN_IMAGE) {
        REQUIRE(other->image.channel_order == image->image.channel_order &&
                    other->image.channel_type == image->image.channel_type,
                CL_IMAGE_FORMAT_MISMATCH);
        return image_box(other, place->origin, region, box, extent);
    }
    if (place->kind == IN_BUFFER) {
        REQUIRE(image->parent != other || image->type != CL_MEM_OBJECT_IMAGE1D_BUFFER,
                CL_INVALID_MEM_OBJECT);
        return find_bytes(place, extent, box);
    }
    *box = (Box){(char *)place->handle, place->row_pitch, place->slice_pitch};
    REQUIRE(box->data && image_host_box(image->type, extent, box), CL_INVALID_VALUE);
    return CL_SUCCESS;
}

static cl_int find_copy(Copy *copy, const Place *to, const Place *from, const size_t *region)
{
    if (to->kind == IN_IMAGE) {
        TRY(image_box(place_object(to), to->origin, region, &copy->to, copy->extent));
        return find_beside_image(from, place_object(to), region, copy->extent, &copy->from);
    }
    if (from->kind == IN_IMAGE) {
        TRY(image_box(place_object(from), from->origin, region, &copy->from, copy->extent));
        return find_beside_image(to, place_object(from), region, copy->extent, &copy->to);
    }
    memcpy(copy->extent, region, sizeof copy->extent);
    TRY(find_bytes(to, region, &copy->to));
    return find_bytes(from, region, &copy->from);
}

static bool is_rectangular(cl_command_type type)
{
    return type == CL_COMMAND_READ_BUFFER_RECT || type == CL_COMMAND_WRITE_BUFFER_RECT ||
           type == CL_COMMAND_COPY_BUFFER_RECT;
}

static void check_unmapped(const Place *place, size_t size, bool writes)
{
    if (place->kind != IN_BUFFER)
        return;
    BufferRules rules = memory_rules(place_object(place));
    if ((writes || rules.is_mapped_for_writing) && place->origin[0] < rules.mapped_end &&
        place->origin[0] + size > rules.mapped_start)
        misuse_report("a command %s a buffer while the host has it mapped",
                      writes ? "writes" : "reads");
}

static cl_int enqueue_copy(const Enqueue *enqueue, Place to, Place from, const size_t *region)
{
    TRY(command_check(enqueue));
    TRY(check_place(&from, enqueue->queue));
    TRY(check_place(&to, enqueue->queue));
    if (is_rectangular(enqueue->type))
        REQUIRE(region && region[0] && region[1] && region[2], CL_INVALID_VALUE);
    Copy copy;
    TRY(find_copy(&copy, &to, &from, region));

    cl_mem target = place_object(&to), source = place_object(&from);
    if (!target)
        TRY(memory_check_host_access(source, CL_MAP_READ));
    else if (!source)
        TRY(memory_check_host_access(target, CL_MAP_WRITE));
    else {
        REQUIRE(source != target || (copy.to.row_pitch == copy.from.row_pitch &&
                                     copy.to.slice_pitch == copy.from.slice_pitch),
                CL_INVALID_VALUE);
        REQUIRE(!box_overlap(copy.to, copy.from, copy.extent), CL_MEM_COPY_OVERLAP);
    }
    copy.to_written = memory_written_at(target, copy.to.data);
    copy.from_written = memory_written_at(source, copy.from.data);
    if (enqueue->queue->device->target->is_checked && !is_rectangular(enqueue->type)) {
        check_unmapped(&to, copy.extent[0], true);
        check_unmapped(&from, copy.extent[0], false);
    }
    return transfer_copy(enqueue, &copy, target, source);
}

/* ---- Buffers ---- */

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, void *ptr, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_READ_BUFFER, blocking), (Place){IN_HOST, ptr, AT(0)},
                        (Place){IN_BUFFER, buffer, AT(offset)}, LINEAR(size));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *ptr, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_WRITE_BUFFER, blocking),
                        (Place){IN_BUFFER, buffer, AT(offset)}, (Place){IN_HOST, ptr, AT(0)},
                        LINEAR(size));
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_COPY_BUFFER), (Place){IN_BUFFER, to, AT(to_offset)},
                        (Place){IN_BUFFER, from, AT(from_offset)}, LINEAR(size));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                               const size_t *origin, const size_t *host_origin,
                               const size_t *region, size_t row_pitch, size_t slice_pitch,
                               size_t host_row_pitch, size_t host_slice_pitch, void *ptr,
                               EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_READ_BUFFER_RECT, blocking),
                        (Place){IN_HOST, ptr, host_origin, host_row_pitch, host_slice_pitch},
                        (Place){IN_BUFFER, buffer, origin, row_pitch, slice_pitch}, region);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t row_pitch, size_t slice_pitch,
                                size_t host_row_pitch, size_t host_slice_pitch, const void *ptr,
                                EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_WRITE_BUFFER_RECT, blocking),
                        (Place){IN_BUFFER, buffer, origin, row_pitch, slice_pitch},
                        (Place){IN_HOST, ptr, host_origin, host_row_pitch, host_slice_pitch},
                        region);
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem from, cl_mem to,
                               const size_t *from_origin, const size_t *to_origin,
                               const size_t *region, size_t from_row_pitch, size_t from_slice_pitch,
                               size_t to_row_pitch, size_t to_slice_pitch, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_COPY_BUFFER_RECT),
                        (Place){IN_BUFFER, to, to_origin, to_row_pitch, to_slice_pitch},
                        (Place){IN_BUFFER, from, from_origin, from_row_pitch, from_slice_pitch},
                        region);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_FILL_BUFFER);
    TRY(command_check(enqueue));
    TRY(buffer_check(buffer, queue->object.context));
    TRY(transfer_check_range(buffer, offset, size));
    return transfer_fill(enqueue, buffer->data + offset, offset, size, pattern, pattern_size,
                         buffer);
}

/* ---- Images ---- */

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row_pitch,
                          size_t slice_pitch, void *ptr, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_READ_IMAGE, blocking),
                        (Place){IN_HOST, ptr, NULL, row_pitch, slice_pitch},
                        (Place){IN_IMAGE, image, origin}, region);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t row_pitch,
                           size_t slice_pitch, const void *ptr, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_WRITE_IMAGE, blocking), (Place){IN_IMAGE, image, origin},
                        (Place){IN_HOST, ptr, NULL, row_pitch, slice_pitch}, region);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                          const size_t *to_origin, const size_t *region, EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_COPY_IMAGE), (Place){IN_IMAGE, to, to_origin},
                        (Place){IN_IMAGE, from, from_origin}, region);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image, cl_mem buffer,
                                  const size_t *origin, const size_t *region, size_t offset,
                                  EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_COPY_IMAGE_TO_BUFFER),
                        (Place){IN_BUFFER, buffer, AT(offset)}, (Place){IN_IMAGE, image, origin},
                        region);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer, cl_mem image,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  EVENT_PARAMETERS)
{
    return enqueue_copy(ENQUEUE(CL_COMMAND_COPY_BUFFER_TO_IMAGE), (Place){IN_IMAGE, image, origin},
                        (Place){IN_BUFFER, buffer, AT(offset)}, region);
}

/* The result does not depend on the caller's rounding mode. */
static void pack_color(const ImageView *view, const void *components, void *pixel)
{
    Color color;
    memcpy(&color, components, sizeof color);
    fenv_t callers_mode;
    fegetenv(&callers_mode);
    fesetenv(FE_DFL_ENV);
    pixel_write(view->channel_order, view->channel_type, pixel, color);
    fesetenv(&callers_mode);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_FILL_IMAGE);
    TRY(command_check(enqueue));
    TRY(check_place(&(Place){IN_IMAGE, image}, queue));
    REQUIRE(color, CL_INVALID_VALUE);
    Fill fill = {.pattern_size = image_pixel_size(image)};
    TRY(image_box(image, origin, region, &fill.box, fill.extent));
    pack_color(&image->image, color, fill.pattern);
    return command_enqueue(enqueue, run_fill, &fill, sizeof fill, image, NULL);
}
