/* Buffers, images and samplers. Every device works on the host's memory, so an object has one
 * copy, and mapping it costs nothing. */
#pragma once

#include "runtime/context.h"

/* Allocated after every buffer, as hardware forgives a small overrun. */
enum { END_PADDING = 256 };

enum {
    DEVICE_ACCESS_FLAGS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY,
    HOST_ACCESS_FLAGS = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
    HOST_POINTER_FLAGS = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR,
};

typedef struct Mapping {
    struct Mapping *next;
    void *pointer;
    size_t size; /* 0 in an image */
    bool is_for_writing;
} Mapping;

struct _cl_mem {
    Object object;
    cl_mem_object_type type;
    cl_mem_flags flags;
    bool has_property_list;
    char *data;
    size_t size;
    void *allocation; /* NULL if the data are the application's or the parent's */
    cl_mem parent;    /* retained */
    ImageView image;
    uint8_t *written; /* under the checker, as in LaunchArg; a parent's holds its children's */

    /* Under the context's lock. */
    cl_mem next, *link; /* in the context's list; `link` is what points here */
    Mapping *mappings;
    cl_uint num_mappings;
};

struct _cl_sampler {
    Object object;
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
    uint32_t bits; /* as a kernel sees it */
    Properties properties;
};

/* Returns the data, after which a vector may be read without a fault, and sets what to free. */
void *memory_allocate(size_t size, size_t alignment, void **allocation);

/* Takes any bits for a handle. */
bool memory_is_live(cl_context context, cl_mem handle);

/* What the creation of a buffer and of an image have in common. */
typedef struct MemorySource {
    cl_context context;
    const cl_mem_properties *properties;
    cl_mem_flags flags;
    void *host_ptr;
    cl_mem parent;
} MemorySource;

cl_int memory_check_flags(cl_mem_flags flags);
cl_int memory_check_source(const MemorySource *source);
/* Does not copy from the host pointer. Returns NULL if memory runs out. */
cl_mem memory_new(const MemorySource *source, cl_mem_object_type type, size_t size);

/* The part of `written` that stands for the data at this address, or NULL. Accepts no object. */
uint8_t *memory_written_at(cl_mem memory, const void *data);
/* Counts bytes as written by something that the checker does not watch. Accepts no object. */
void memory_mark_written(cl_mem memory, size_t offset, size_t size);
/* The flags, and the mappings of the buffer or its parent, as they are now. */
BufferRules memory_rules(cl_mem buffer);

/* These check the handle, and its context if one is given. */
cl_int buffer_check(cl_mem buffer, cl_context context);
cl_int image_check(cl_mem image, cl_context context);
/* `access` is made of the CL_MAP_ flags. */
cl_int memory_check_host_access(cl_mem memory, cl_map_flags access);

/* Rows of bytes in memory. Its extent is given apart, as bytes, rows and slices. */
typedef struct Box {
    char *data;
    size_t row_pitch, slice_pitch;
} Box;

void box_copy(Box to, Box from, const size_t extent[3]);
void box_fill(Box box, const size_t extent[3], const void *pattern, size_t pattern_size);
bool box_overlap(Box a, Box b, const size_t extent[3]);

size_t image_pixel_size(cl_mem image);
/* Checks a region of pixels, and gives its bytes. The layers of a 1D array are its rows. */
cl_int image_box(cl_mem image, const size_t *origin, const size_t *region, Box *box,
                 size_t extent[3]);
/* The application's memory for an extent of an image, whose pitches may be given as 0. Returns
 * false if they are too small. */
bool image_host_box(cl_mem_object_type type, const size_t extent[3], Box *box);
