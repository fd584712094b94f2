/* Reports the calls that fail, by standing between the ICD loader and the entry points. */
#include "runtime/misuse.h"

#include <stdio.h>

#include "check/check.h"

enum { MAX_REASON_BYTES = 256 };

/* Of the call that this thread is making. */
static _Thread_local char reason[MAX_REASON_BYTES];
_Thread_local cl_int creation_error;

#define MEANS(error, text)  \
    {                       \
        error, #error, text \
    }

/* The errors that a right program never gets. Others tell of a lack that it may be asking about. */
static const struct {
    cl_int code;
    const char *name, *meaning;
} errors[] = {
    MEANS(CL_MEM_COPY_OVERLAP, "the source and the destination overlap"),
    MEANS(CL_IMAGE_FORMAT_MISMATCH, "the two images have different formats"),
    MEANS(CL_MISALIGNED_SUB_BUFFER_OFFSET, "the origin breaks CL_DEVICE_MEM_BASE_ADDR_ALIGN"),
    MEANS(CL_OUT_OF_RESOURCES, "a kernel could not run"),
    MEANS(CL_INVALID_VALUE, "an argument is out of range, null, or at odds with another"),
    MEANS(CL_INVALID_DEVICE_TYPE, "there is no such type of device"),
    MEANS(CL_INVALID_PLATFORM, "the handle is not a platform"),
    MEANS(CL_INVALID_DEVICE, "the handle is not a device of this context or program"),
    MEANS(CL_INVALID_CONTEXT, "the handle is not a live context, or objects are of different ones"),
    MEANS(CL_INVALID_QUEUE_PROPERTIES, "the device lacks a property that is asked for"),
    MEANS(CL_INVALID_COMMAND_QUEUE, "the handle is not a live queue"),
    MEANS(CL_INVALID_HOST_PTR,
          "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR, and only so"),
    MEANS(CL_INVALID_MEM_OBJECT, "the handle is not a live memory object of the right type"),
    MEANS(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the channel order and type do not go together"),
    MEANS(CL_INVALID_IMAGE_SIZE, "the image's size is 0 or beyond the device's limit"),
    MEANS(CL_INVALID_IMAGE_DESCRIPTOR, "the image's type, size and pitches do not go together"),
    MEANS(CL_INVALID_SAMPLER, "the handle is not a live sampler"),
    MEANS(CL_INVALID_BUILD_OPTIONS, "an option is wrong; the build log names it"),
    MEANS(CL_INVALID_COMPILER_OPTIONS, "an option is wrong; the build log names it"),
    MEANS(CL_INVALID_LINKER_OPTIONS, "an option is wrong; the build log names it"),
    MEANS(CL_INVALID_PROGRAM, "the handle is not a live program"),
    MEANS(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built for the device"),
    MEANS(CL_INVALID_KERNEL_NAME, "the program has no kernel of that name"),
    MEANS(CL_INVALID_KERNEL_DEFINITION, "the kernel's parameters differ between devices"),
    MEANS(CL_INVALID_KERNEL, "the handle is not a live kernel"),
    MEANS(CL_INVALID_ARG_INDEX, "the kernel has no such argument"),
    MEANS(CL_INVALID_ARG_VALUE, "the value does not suit the argument; a local one takes NULL"),
    MEANS(CL_INVALID_ARG_SIZE, "the size does not suit the argument"),
    MEANS(CL_INVALID_KERNEL_ARGS, "an argument has not been set"),
    MEANS(CL_INVALID_WORK_DIMENSION, "there must be 1, 2 or 3 dimensions"),
    MEANS(CL_INVALID_WORK_GROUP_SIZE, "the local size is 0, or is not the one that is required"),
    MEANS(CL_INVALID_WORK_ITEM_SIZE, "the local size is beyond the device's limit"),
    MEANS(CL_INVALID_GLOBAL_OFFSET, "the global ids do not fit the device's range"),
    MEANS(CL_INVALID_GLOBAL_WORK_SIZE, "the global size is beyond the device's limit"),
    MEANS(CL_INVALID_EVENT_WAIT_LIST, "the wait list and its length disagree, or an event is dead"),
    MEANS(CL_INVALID_EVENT, "the handle is not a live event of the right kind"),
    MEANS(CL_INVALID_OPERATION, "the object's flags or state, or the device, do not allow it"),
    MEANS(CL_INVALID_BUFFER_SIZE, "the size is 0 or beyond CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    MEANS(CL_INVALID_PROPERTY, "a property is unknown, repeated or has a wrong value"),
};

cl_int explain(cl_int error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vsnprintf(reason, sizeof reason, format, args);
    va_end(args);
    return error;
}

void misuse_report(const char *format, ...)
{
    char message[2 * MAX_REASON_BYTES], text[3 * MAX_REASON_BYTES];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    snprintf(text, sizeof text, "cruller: error: %s\n", message);
    check_report(text, text);
}

/* Programs find out which queries there are by asking. Any other fault in a query has a reason. */
static bool is_a_probe(const char *function, cl_int error)
{
    return error == CL_INVALID_VALUE && starts_with(function, "clGet") &&
           strstr(function, "Info") && !*reason;
}

static void report_failure(const char *function, cl_int error)
{
    for (size_t i = 0; error && i < COUNT_OF(errors); i++)
        if (errors[i].code == error && !is_a_probe(function, error))
            misuse_report("%s fails with %s: %s", function, errors[i].name,
                          *reason ? reason : errors[i].meaning);
}

/* Every parameter and result of OpenCL travels as one word, so one signature passes on any call.
 * The entry point ignores the words that its caller did not give. */
#define PARAMETERS                                                                            \
    size_t a, size_t b, size_t c, size_t d, size_t e, size_t f, size_t g, size_t h, size_t i, \
        size_t j, size_t k, size_t l, size_t m, size_t n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n
typedef void Function(void);

static size_t watch(Function *function, const char *name, bool gives_status, PARAMETERS)
{
    *reason = 0;
    creation_error = CL_SUCCESS;
    size_t result = ((size_t(*)(PARAMETERS))function)(ARGUMENTS);
    report_failure(name, gives_status ? (cl_int)result : result ? CL_SUCCESS : creation_error);
    return result;
}

#define WATCHED(name, gives_status)                                       \
    static size_t watch_##name(PARAMETERS)                                \
    {                                                                     \
        return watch((Function *)(name), #name, gives_status, ARGUMENTS); \
    }
#define ENTRY(name) WATCHED(name, true)
#define MAKER(name) WATCHED(name, false)
#include "runtime/entries.def"
#undef WATCHED

void misuse_watch_calls(cl_icd_dispatch *table)
{
#define WATCHED(name, gives_status) table->name = (__typeof__(table->name))(Function *)watch_##name;
#include "runtime/entries.def"
}
