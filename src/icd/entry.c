/* The three functions that an ICD loader looks up by name. It finds the rest through the dispatch
 * table at the head of every object. The work is all in libcruller, which may not export these
 * names itself: they would hide the loader's from a program that links both. */
#include "runtime/device.h"

#define FORWARD(name) ((__typeof__(&name))cruller_opencl_function(#name))

CRULLER_API cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id *platforms,
                                          cl_uint *count)
{
    return FORWARD(clIcdGetPlatformIDsKHR)(capacity, platforms, count);
}

CRULLER_API cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size,
                                     void *value, size_t *size_ret)
{
    return FORWARD(clGetPlatformInfo)(platform, name, size, value, size_ret);
}

CRULLER_API void *clGetExtensionFunctionAddress(const char *name)
{
    return cruller_opencl_function(name);
}
