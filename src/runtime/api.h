/* What every OpenCL entry point shares: error returns, property lists and answers to queries. */
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>
#include <stdlib.h>

#include "base/bits.h"

#define REQUIRE(condition, error)   \
    do {                            \
        if (UNLIKELY(!(condition))) \
            return error;           \
    } while (0)

#define TRY(call)                 \
    do {                          \
        cl_int tried_ = (call);   \
        REQUIRE(!tried_, tried_); \
    } while (0)

/* The body of an entry point that returns a new object: evaluates `make` if `check` succeeds.
 * `make` gives NULL when memory runs out. */
#define CREATE(errcode_ret, check, make)                                              \
    __extension__({                                                                   \
        cl_int checked_ = (check);                                                    \
        void *made_ = checked_ ? NULL : (make);                                       \
        set_error(errcode_ret, checked_ || made_ ? checked_ : CL_OUT_OF_HOST_MEMORY); \
        made_;                                                                        \
    })

/* Returns the error, and keeps the reason for the checker's report. */
cl_int explain(cl_int error, const char *format, ...) PRINTF_LIKE(2);
/* The last that this thread gave to set_error. */
extern _Thread_local cl_int creation_error;

static inline void set_error(cl_int *errcode_ret, cl_int error)
{
    creation_error = error;
    if (errcode_ret)
        *errcode_ret = error;
}

/* A list and its length are both given or both left out. */
static inline bool list_is_consistent(const void *list, size_t length)
{
    return !list == !length;
}

static inline bool range_fits(size_t offset, size_t size, size_t limit)
{
    return offset <= limit && size <= limit - offset;
}

static inline bool at_most_one_bit(cl_bitfield bits)
{
    return !(bits & (bits - 1));
}

/* Pairs of a name and a value, then 0. All of OpenCL's property types are 64 bits wide here. */
enum { MAX_PROPERTIES = 3 };
typedef struct Properties {
    cl_properties words[2 * MAX_PROPERTIES + 1];
    size_t bytes; /* 0 if the list was NULL */
} Properties;

/* False if the list holds a name twice, or one that is not among the `known`, which end with 0. */
bool properties_read(Properties *properties, const void *list, const cl_properties *known);
cl_properties properties_get(const Properties *properties, cl_properties name,
                             cl_properties otherwise);

/* Where the answer to a clGet*Info call goes. */
typedef struct Reply {
    size_t capacity;
    void *value;
    size_t *size_ret;
} Reply;

/* Reports the size of an answer that the caller then writes, if reply.value is not NULL. */
cl_int reply_size(Reply reply, size_t size);
cl_int reply_bytes(Reply reply, const void *data, size_t size);
cl_int reply_string(Reply reply, const char *text);
/* Gives each word of the text with the same version. */
cl_int reply_versioned_words(Reply reply, const char *words, cl_version version);

#define REPLY(reply, T, ...) reply_bytes(reply, (T[]){__VA_ARGS__}, sizeof((T[]){__VA_ARGS__}))
