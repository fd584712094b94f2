/* Buffers and sub-buffers, and what images share with them. */
#include "runtime/memory.h"

#include <sys/mman.h>

#include "runtime/svm.h"

enum { HUGE_PAGE_BYTES = 2 << 20, PAGE_BYTES = 4096, NUM_COLOURS = 16 };

void *memory_allocate(size_t size, size_t alignment, void **allocation)
{
    static atomic_uint num_large;
    alignment = MAX(alignment, MEMORY_ALIGNMENT);
    bool is_large = size >= HUGE_PAGE_BYTES;
    /* Arrays that all began on a huge page would fight for the same cache sets. */
    size_t colour = is_large ? num_large++ % NUM_COLOURS : 0;
    size_t skew = align_up(colour * (PAGE_BYTES + PAGE_BYTES / NUM_COLOURS), alignment);
    size_t total = skew + size + END_PADDING;
    *allocation = NULL;
    if (posix_memalign(allocation, MAX(alignment, is_large ? HUGE_PAGE_BYTES : 0), total))
        return NULL;
    if (is_large)
        madvise(*allocation, total, MADV_HUGEPAGE);
    return (char *)*allocation + skew;
}

static void enlist(cl_mem memory)
{
    cl_context context = memory->object.context;
    context_lock(context);
    memory->link = &context->first_memory;
    if ((memory->next = context->first_memory))
        memory->next->link = &memory->next;
    context->first_memory = memory;
    context_unlock(context);
}

static void delist(cl_mem memory)
{
    context_lock(memory->object.context);
    if ((*memory->link = memory->next))
        memory->next->link = memory->link;
    context_unlock(memory->object.context);
}

bool memory_is_live(cl_context context, cl_mem handle)
{
    context_lock(context);
    cl_mem memory = context->first_memory;
    while (memory && memory != handle)
        memory = memory->next;
    context_unlock(context);
    return memory;
}

static void destroy_memory(void *object)
{
    cl_mem memory = object;
    delist(memory);
    for (Mapping *mapping = memory->mappings, *next; mapping; mapping = next) {
        next = mapping->next;
        free(mapping);
    }
    free(memory->allocation);
    if (!memory->parent)
        free(memory->written);
    object_release(memory->parent);
}

static cl_mem_flags inherit_flags(cl_mem_flags flags, cl_mem_flags parent)
{
    return flags | (parent & HOST_POINTER_FLAGS) |
           (flags & DEVICE_ACCESS_FLAGS ? 0 : parent & DEVICE_ACCESS_FLAGS) |
           (flags & HOST_ACCESS_FLAGS ? 0 : parent & HOST_ACCESS_FLAGS);
}

uint8_t *memory_written_at(cl_mem memory, const void *data)
{
    return memory && memory->written ? memory->written + ((const char *)data - memory->data) : NULL;
}

void memory_mark_written(cl_mem memory, size_t offset, size_t size)
{
    if (memory && memory->written)
        memset(memory->written + offset, UINT8_MAX, size);
}

/* Only buffers are watched, so an image may write any of its parent. If there is no memory to
 * watch one, all of it counts as written. */
static void watch_writes(cl_mem memory)
{
    const cl_mem_flags initialised = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    if (memory->type != CL_MEM_OBJECT_BUFFER)
        memory_mark_written(memory->parent, 0, memory->parent ? memory->parent->size : 0);
    else if (!memory->parent && !(memory->flags & initialised))
        memory->written = calloc(1, memory->size);
}

cl_mem memory_new(const MemorySource *source, cl_mem_object_type type, size_t size)
{
    cl_mem memory = object_new(sizeof *memory, OBJECT_MEMORY, source->context, destroy_memory);
    if (!memory)
        return NULL;
    enlist(memory);
    cl_mem parent = memory->parent = object_retain(source->parent);
    memory->type = type;
    memory->size = size;
    memory->has_property_list = source->properties;
    memory->flags = parent ? inherit_flags(source->flags, parent->flags) : source->flags;
    if (!memory->flags)
        memory->flags = CL_MEM_READ_WRITE;
    if (parent)
        memory->data = parent->data;
    else if (source->flags & CL_MEM_USE_HOST_PTR)
        memory->data = source->host_ptr;
    else
        memory->data = memory_allocate(size, 0, &memory->allocation);
    if (platform_get()->is_checked)
        watch_writes(memory);
    if (memory->data)
        return memory;
    object_release(memory);
    return NULL;
}

cl_int memory_check_flags(cl_mem_flags flags)
{
    const cl_mem_flags known = DEVICE_ACCESS_FLAGS | HOST_ACCESS_FLAGS | HOST_POINTER_FLAGS;
    REQUIRE(!(flags & ~known) && at_most_one_bit(flags & DEVICE_ACCESS_FLAGS) &&
                at_most_one_bit(flags & HOST_ACCESS_FLAGS),
            CL_INVALID_VALUE);
    REQUIRE(!(flags & CL_MEM_USE_HOST_PTR) || at_most_one_bit(flags & HOST_POINTER_FLAGS),
            CL_INVALID_VALUE);
    return CL_SUCCESS;
}

/* An object allows nothing that its parent forbids. */
static cl_int check_narrower(cl_mem_flags flags, cl_mem_flags parent)
{
    cl_mem_flags device = flags & DEVICE_ACCESS_FLAGS, host = flags & HOST_ACCESS_FLAGS;
    REQUIRE(!(flags & HOST_POINTER_FLAGS), CL_INVALID_VALUE);
    REQUIRE(!device || parent & device || !(parent & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)),
            CL_INVALID_VALUE);
    REQUIRE(!host || parent & host || !(parent & HOST_ACCESS_FLAGS) ||
                host == CL_MEM_HOST_NO_ACCESS,
            CL_INVALID_VALUE);
    return CL_SUCCESS;
}

cl_int memory_check_source(const MemorySource *source)
{
    TRY(object_check(source->context, OBJECT_CONTEXT, NULL));
    REQUIRE(!source->properties || !source->properties[0], CL_INVALID_PROPERTY);
    TRY(memory_check_flags(source->flags));
    if (source->parent)
        TRY(check_narrower(source->flags, source->parent->flags));
    REQUIRE(!source->host_ptr == !(source->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)),
            CL_INVALID_HOST_PTR);
    return CL_SUCCESS;
}

cl_int buffer_check(cl_mem buffer, cl_context context)
{
    TRY(object_check(buffer, OBJECT_MEMORY, context));
    return buffer->type == CL_MEM_OBJECT_BUFFER ? CL_SUCCESS : CL_INVALID_MEM_OBJECT;
}

cl_int memory_check_host_access(cl_mem memory, cl_map_flags access)
{
    cl_mem_flags forbidding = CL_MEM_HOST_NO_ACCESS |
                              (access & CL_MAP_READ ? CL_MEM_HOST_WRITE_ONLY : 0) |
                              (access & ~(cl_map_flags)CL_MAP_READ ? CL_MEM_HOST_READ_ONLY : 0);
    return access && memory->flags & forbidding ? CL_INVALID_OPERATION : CL_SUCCESS;
}

static cl_int check_new_buffer(const MemorySource *source, size_t size)
{
    TRY(memory_check_source(source));
    REQUIRE(size && size <= source->context->max_allocation, CL_INVALID_BUFFER_SIZE);
    MemoryRange shared = svm_find(source->context, source->host_ptr);
    REQUIRE(size <= shared.size || !shared.data, CL_INVALID_BUFFER_SIZE);
    return CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host_ptr,
                                    cl_int *errcode_ret)
{
    MemorySource source = {context, properties, flags, host_ptr};
    cl_mem buffer = CREATE(errcode_ret, check_new_buffer(&source, size),
                           memory_new(&source, CL_MEM_OBJECT_BUFFER, size));
    if (buffer && flags & CL_MEM_COPY_HOST_PTR)
        box_copy((Box){buffer->data}, (Box){host_ptr}, (size_t[]){size, 1, 1});
    return buffer;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    return clCreateBufferWithProperties(context, NULL, flags, size, host_ptr, errcode_ret);
}

static cl_int check_sub_buffer(MemorySource *source, cl_buffer_create_type type,
                               const cl_buffer_region *region)
{
    cl_mem parent = source->parent;
    TRY(buffer_check(parent, NULL));
    REQUIRE(!parent->parent, CL_INVALID_MEM_OBJECT);
    source->context = parent->object.context;
    TRY(memory_check_source(source));
    REQUIRE(type == CL_BUFFER_CREATE_TYPE_REGION && region, CL_INVALID_VALUE);
    REQUIRE(range_fits(region->origin, region->size, parent->size), CL_INVALID_VALUE);
    REQUIRE(region->size, CL_INVALID_BUFFER_SIZE);
    REQUIRE(region->origin % MEMORY_ALIGNMENT == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET);
    return CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const void *info, cl_int *errcode_ret)
{
    const cl_buffer_region *region = info;
    MemorySource source = {.flags = flags, .parent = parent};
    cl_mem buffer = CREATE(errcode_ret, check_sub_buffer(&source, type, region),
                           memory_new(&source, CL_MEM_OBJECT_BUFFER, region->size));
    if (buffer) {
        buffer->data += region->origin;
        buffer->written = memory_written_at(parent, buffer->data);
    }
    return buffer;
}

static cl_uint count_mappings(cl_mem memory)
{
    context_lock(memory->object.context);
    cl_uint count = memory->num_mappings;
    context_unlock(memory->object.context);
    return count;
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t size, void *value,
                          size_t *size_ret)
{
    TRY(object_check(memory, OBJECT_MEMORY, NULL));
    Reply reply = {size, value, size_ret};
    cl_context context = memory->object.context;
    void *host_ptr = memory->flags & CL_MEM_USE_HOST_PTR ? memory->data : NULL;
    switch (name) {
    case CL_MEM_TYPE: return REPLY(reply, cl_mem_object_type, memory->type);
    case CL_MEM_FLAGS: return REPLY(reply, cl_mem_flags, memory->flags);
    case CL_MEM_SIZE: return REPLY(reply, size_t, memory->size);
    case CL_MEM_HOST_PTR: return REPLY(reply, void *, host_ptr);
    case CL_MEM_MAP_COUNT: return REPLY(reply, cl_uint, count_mappings(memory));
    case CL_MEM_REFERENCE_COUNT: return REPLY(reply, cl_uint, memory->object.references);
    case CL_MEM_CONTEXT: return REPLY(reply, cl_context, context);
    case CL_MEM_ASSOCIATED_MEMOBJECT: return REPLY(reply, cl_mem, memory->parent);
    case CL_MEM_OFFSET:
        return REPLY(reply, size_t, memory->parent ? memory->data - memory->parent->data : 0);
    case CL_MEM_USES_SVM_POINTER:
        return REPLY(reply, cl_bool, svm_find(context, host_ptr).size > 0);
    case CL_MEM_PROPERTIES:
        return memory->has_property_list ? REPLY(reply, cl_mem_properties, 0)
                                         : reply_size(reply, 0);
    default: return CL_INVALID_VALUE;
    }
}
