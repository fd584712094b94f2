/* Maps and migrations. The memory is the host's already, so these commands only keep order. */
#include "runtime/transfer.h"

cl_int transfer_check_map_flags(cl_map_flags flags)
{
    bool is_valid =
        flags == CL_MAP_WRITE_INVALIDATE_REGION || flags <= (CL_MAP_READ | CL_MAP_WRITE);
    return is_valid ? CL_SUCCESS : CL_INVALID_VALUE;
}

cl_int transfer_check_migration_flags(cl_mem_migration_flags flags)
{
    const cl_bitfield known = CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED;
    return flags & ~known ? CL_INVALID_VALUE : CL_SUCCESS;
}

static void add_mapping(cl_mem memory, Mapping *mapping)
{
    context_lock(memory->object.context);
    mapping->next = memory->mappings;
    memory->mappings = mapping;
    memory->num_mappings++;
    context_unlock(memory->object.context);
}

/* NULL if the pointer is not mapped. */
static Mapping *take_mapping(cl_mem memory, void *pointer)
{
    context_lock(memory->object.context);
    Mapping **link = &memory->mappings;
    while (*link && (*link)->pointer != pointer)
        link = &(*link)->next;
    Mapping *mapping = *link;
    if (mapping) {
        *link = mapping->next;
        memory->num_mappings--;
    }
    context_unlock(memory->object.context);
    return mapping;
}

BufferRules memory_rules(cl_mem buffer)
{
    BufferRules rules = {buffer->flags & CL_MEM_READ_ONLY, buffer->flags & CL_MEM_WRITE_ONLY};
    context_lock(buffer->object.context);
    for (cl_mem owner = buffer; owner; owner = owner->parent) {
        for (const Mapping *mapping = owner->mappings; mapping; mapping = mapping->next) {
            ptrdiff_t start = (char *)mapping->pointer - buffer->data;
            ptrdiff_t end = start + (ptrdiff_t)mapping->size;
            if (end <= 0 || start >= (ptrdiff_t)buffer->size || rules.is_mapped_for_writing)
                continue;
            rules.mapped_start = (size_t)MAX(start, 0);
            rules.mapped_end = (size_t)end;
            rules.is_mapped_for_writing = mapping->is_for_writing;
        }
    }
    context_unlock(buffer->object.context);
    return rules;
}

static cl_int enqueue_map(const Enqueue *enqueue, cl_mem memory, cl_map_flags flags, void *pointer,
                          size_t size)
{
    TRY(transfer_check_map_flags(flags));
    TRY(memory_check_host_access(memory, flags));
    Mapping *mapping = malloc(sizeof *mapping);
    REQUIRE(mapping, CL_OUT_OF_HOST_MEMORY);
    *mapping = (Mapping){NULL, pointer, size, flags != CL_MAP_READ};
    if (mapping->is_for_writing)
        memory_mark_written(memory, (size_t)((char *)pointer - memory->data), size);
    cl_int error = command_enqueue(enqueue, NULL, NULL, 0, memory, NULL);
    if (error)
        free(mapping);
    else
        add_mapping(memory, mapping);
    return error;
}

static cl_int map_buffer(const Enqueue *enqueue, cl_mem buffer, cl_map_flags flags, size_t offset,
                         size_t size)
{
    TRY(command_check(enqueue));
    TRY(buffer_check(buffer, enqueue->queue->object.context));
    REQUIRE(size, CL_INVALID_VALUE);
    TRY(transfer_check_range(buffer, offset, size));
    return enqueue_map(enqueue, buffer, flags, buffer->data + offset, size);
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags flags, size_t offset, size_t size, EVENT_PARAMETERS,
                         cl_int *errcode_ret)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_MAP_BUFFER, blocking);
    return CREATE(errcode_ret, map_buffer(enqueue, buffer, flags, offset, size),
                  buffer->data + offset);
}

static cl_int check_image_map(const Enqueue *enqueue, cl_mem image, size_t *row_pitch,
                              size_t *slice_pitch)
{
    TRY(command_check(enqueue));
    TRY(image_check(image, enqueue->queue->object.context));
    REQUIRE(enqueue->queue->device->target->desc->has_images, CL_INVALID_OPERATION);
    size_t slice;
    TRY(clGetImageInfo(image, CL_IMAGE_SLICE_PITCH, sizeof slice, &slice, NULL));
    REQUIRE(row_pitch && (slice_pitch || !slice), CL_INVALID_VALUE);
    *row_pitch = image->image.row_pitch;
    if (slice_pitch)
        *slice_pitch = slice;
    return CL_SUCCESS;
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch,
                        size_t *slice_pitch, EVENT_PARAMETERS, cl_int *errcode_ret)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_MAP_IMAGE, blocking);
    Box box;
    size_t extent[3];
    cl_int error = check_image_map(enqueue, image, row_pitch, slice_pitch);
    if (!error)
        error = image_box(image, origin, region, &box, extent);
    return CREATE(errcode_ret, error ?: enqueue_map(enqueue, image, flags, box.data, 0), box.data);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer,
                               EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_UNMAP_MEM_OBJECT);
    TRY(command_check(enqueue));
    TRY(object_check(memory, OBJECT_MEMORY, queue->object.context));
    Mapping *mapping = take_mapping(memory, pointer);
    REQUIRE(mapping, explain(CL_INVALID_VALUE, "the pointer is not a mapping of this object"));
    cl_int error = command_enqueue(enqueue, NULL, NULL, 0, memory, NULL);
    if (error)
        add_mapping(memory, mapping);
    else
        free(mapping);
    return error;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_MIGRATE_MEM_OBJECTS);
    TRY(command_check(enqueue));
    REQUIRE(count && objects, CL_INVALID_VALUE);
    for (cl_uint i = 0; i < count; i++)
        TRY(object_check(objects[i], OBJECT_MEMORY, queue->object.context));
    TRY(transfer_check_migration_flags(flags));
    return command_enqueue(enqueue, NULL, NULL, 0, NULL, NULL);
}
