/* Programs, and what has been built of them for each device. */
#pragma once

#include "runtime/context.h"

/* Bytes from malloc. */
typedef struct Blob {
    char *data;
    size_t size;
} Blob;

typedef struct Build {
    cl_build_status status;
    cl_program_binary_type type;
    char *options, *log;
    bool hides_arg_info; /* built from source without -cl-kernel-arg-info */
    Blob binary;
    Executable *executable;
    Job *loader; /* owns the executable */
} Build;

typedef enum ProgramOrigin { FROM_SOURCE, FROM_IL, FROM_BINARY, FROM_LINK } ProgramOrigin;

struct _cl_program {
    Object object;
    DeviceList devices;
    ProgramOrigin origin;
    Blob input; /* the source or the IL, followed by a 0 byte */

    /* Under the context's lock. The builds do not change while there are kernels. */
    Blob specialised_il; /* the IL that builds read */
    bool is_building;
    cl_uint num_kernels;
    Build builds[]; /* for each device */
};

/* These give NULL if memory runs out. */
Blob blob_copy(const void *data, size_t size);
cl_program program_new(cl_context context, const DeviceList *devices, ProgramOrigin origin);

/* Under the lock. The executable of the first device that has one, or NULL. */
const Executable *program_first_executable(cl_program program);
/* The program has kernels. */
bool program_shows_arg_info(cl_program program);

/* Fills in the build of a binary from the application. */
cl_int build_load(Build *build, cl_device_id device, Bytes binary);
void build_free(Build *build);
