/* Shared virtual memory is ordinary host memory. The context records each allocation, so that a
 * simulator knows which addresses a kernel may use. */
#include "runtime/svm.h"

#include <search.h>

#include "runtime/transfer.h"

enum { LARGE_BYTES = 1 << 30 };

typedef struct SvmAllocation {
    MemoryRange range; /* first, so that a range can be a key */
    void *allocation;
} SvmAllocation;

/* Ranges that touch are equal. Padding keeps allocations apart. */
static int compare_ranges(const void *left, const void *right)
{
    const MemoryRange *a = left, *b = right;
    uintptr_t a_start = (uintptr_t)a->data, b_start = (uintptr_t)b->data;
    return (a_start > b_start + b->size) - (b_start > a_start + a->size);
}

static void free_allocation(void *item)
{
    SvmAllocation *svm = item;
    if (svm)
        free(svm->allocation);
    free(svm);
}

static SvmAllocation *find_locked(cl_context context, const void *pointer)
{
    void **node = tfind(&(MemoryRange){(void *)pointer}, &context->svm_tree, compare_ranges);
    return node ? *node : NULL;
}

MemoryRange svm_find(cl_context context, const void *pointer)
{
    context_lock(context);
    const SvmAllocation *svm = find_locked(context, pointer);
    MemoryRange range = svm ? svm->range : (MemoryRange){0};
    context_unlock(context);
    return range;
}

static void append_range(const void *node, VISIT visit, void *closure)
{
    MemoryRange **next = closure;
    if (visit == postorder || visit == leaf)
        *(*next)++ = (*(SvmAllocation *const *)node)->range;
}

bool svm_list(cl_context context, MemoryRange **ranges, uint32_t *count)
{
    context_lock(context);
    *count = context->num_svm_allocations;
    MemoryRange *next = *ranges = *count ? malloc(*count * sizeof **ranges) : NULL;
    if (next)
        twalk_r(context->svm_tree, append_range, &next);
    context_unlock(context);
    return *ranges || !*count;
}

void svm_free_all(cl_context context)
{
    tdestroy(context->svm_tree, free_allocation);
}

bool svm_is_supported(cl_context context)
{
    for (cl_uint i = 0; i < context->devices.count; i++)
        if (device_shares_pointers(context->devices.items[i]))
            return true;
    return false;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment)
{
    if (!object_is(context, OBJECT_CONTEXT) || !svm_is_supported(context) ||
        flags & ~(cl_bitfield)DEVICE_ACCESS_FLAGS || !at_most_one_bit(flags) || !size ||
        size > context->max_allocation || !at_most_one_bit(alignment))
        return NULL;
    SvmAllocation *svm = malloc(sizeof *svm);
    if (!svm)
        return NULL;
    void *data = memory_allocate(size, alignment, &svm->allocation);
    svm->range = (MemoryRange){data, size};
    context_lock(context);
    bool is_recorded = data && tsearch(svm, &context->svm_tree, compare_ranges);
    context->num_svm_allocations += is_recorded;
    if (size > LARGE_BYTES)
        context->has_had_large_svm = true;
    context_unlock(context);
    if (is_recorded)
        return data;
    free_allocation(svm);
    return NULL;
}

void clSVMFree(cl_context context, void *pointer)
{
    if (!object_is(context, OBJECT_CONTEXT))
        return;
    context_lock(context);
    SvmAllocation *svm = find_locked(context, pointer);
    if (svm && svm->range.data == pointer) {
        tdelete(svm, &context->svm_tree, compare_ranges);
        context->num_svm_allocations--;
    } else {
        svm = NULL;
    }
    context_unlock(context);
    free_allocation(svm);
}

static cl_int check_svm_command(const Enqueue *enqueue)
{
    TRY(command_check(enqueue));
    return device_shares_pointers(enqueue->queue->device) ? CL_SUCCESS : CL_INVALID_OPERATION;
}

typedef void FreeFunction(cl_command_queue queue, cl_uint count, void *pointers[], void *user_data);

typedef struct SvmFree {
    FreeFunction *function;
    void *user_data;
    cl_uint count;
    void *pointers[];
} SvmFree;

static cl_int run_free(cl_command_queue queue, void *payload)
{
    SvmFree *request = payload;
    if (request->function)
        request->function(queue, request->count, request->pointers, request->user_data);
    else
        for (cl_uint i = 0; i < request->count; i++)
            clSVMFree(queue->object.context, request->pointers[i]);
    return CL_COMPLETE;
}

cl_int clEnqueueSVMFree(cl_command_queue queue, cl_uint count, void *pointers[],
                        FreeFunction *function, void *user_data, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_SVM_FREE);
    TRY(check_svm_command(enqueue));
    REQUIRE(list_is_consistent(pointers, count), CL_INVALID_VALUE);
    cl_event command = command_new(enqueue, run_free, sizeof(SvmFree) + count * sizeof(void *), 0);
    REQUIRE(command, CL_OUT_OF_HOST_MEMORY);
    command->may_wait_for_host = function;
    SvmFree *request = command->payload;
    *request = (SvmFree){function, user_data, count};
    for (cl_uint i = 0; i < count; i++)
        request->pointers[i] = pointers[i];
    return command_submit(command, enqueue);
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void *to, const void *from,
                          size_t size, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_SVM_MEMCPY, blocking);
    TRY(check_svm_command(enqueue));
    REQUIRE(to && from, CL_INVALID_VALUE);
    Copy copy = {{to}, {(void *)from}, {size, 1, 1}};
    REQUIRE(!box_overlap(copy.to, copy.from, copy.extent), CL_MEM_COPY_OVERLAP);
    return transfer_copy(enqueue, &copy, NULL, NULL);
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void *pointer, const void *pattern,
                           size_t pattern_size, size_t size, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_SVM_MEMFILL);
    TRY(check_svm_command(enqueue));
    REQUIRE(pointer, CL_INVALID_VALUE);
    return transfer_fill(enqueue, pointer, (uintptr_t)pointer, size, pattern, pattern_size, NULL);
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void *pointer,
                       size_t size, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_SVM_MAP, blocking);
    TRY(check_svm_command(enqueue));
    REQUIRE(pointer && size, CL_INVALID_VALUE);
    TRY(transfer_check_map_flags(flags));
    return command_enqueue(enqueue, NULL, NULL, 0, NULL, NULL);
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void *pointer, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_SVM_UNMAP);
    TRY(check_svm_command(enqueue));
    REQUIRE(pointer, CL_INVALID_VALUE);
    return command_enqueue(enqueue, NULL, NULL, 0, NULL, NULL);
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void **pointers,
                              const size_t *sizes, cl_mem_migration_flags flags, EVENT_PARAMETERS)
{
    const Enqueue *enqueue = ENQUEUE(CL_COMMAND_SVM_MIGRATE_MEM);
    TRY(check_svm_command(enqueue));
    REQUIRE(count && pointers, CL_INVALID_VALUE);
    TRY(transfer_check_migration_flags(flags));
    for (cl_uint i = 0; i < count; i++) {
        MemoryRange range = svm_find(queue->object.context, pointers[i]);
        size_t offset = (uintptr_t)pointers[i] - (uintptr_t)range.data;
        REQUIRE(range.data && range_fits(offset, sizes ? sizes[i] : 0, range.size),
                CL_INVALID_VALUE);
    }
    return command_enqueue(enqueue, NULL, NULL, 0, NULL, NULL);
}
