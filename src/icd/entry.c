/* The three functions that an ICD loader looks up by name. It finds the rest through the dispatch
 * table at the head of every object. */
#include "runtime/device.h"

#define EXPORT __attribute__((visibility("default")))

EXPORT cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    return clGetPlatformIDs(capacity, platforms, count);
}

EXPORT cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size,
                                void *value, size_t *size_ret)
{
    return platform_get_info(platform, name, size, value, size_ret);
}

EXPORT void *clGetExtensionFunctionAddress(const char *name)
{
    return platform_find_function(name);
}
