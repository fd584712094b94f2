/* The table through which the ICD loader reaches the entry points. */
#include "runtime/device.h"

#define ENTRY(name) .name = name,
#define MAKER ENTRY

cl_icd_dispatch dispatch_table = {
#include "runtime/entries.def"

    .clGetPlatformInfo = clGetPlatformInfo,
    .clGetExtensionFunctionAddress = cruller_opencl_function,
    .clCreateFromGLTexture2D = clCreateFromGLTexture,
    .clCreateFromGLTexture3D = clCreateFromGLTexture,
    .clCreateFromGLRenderbuffer = clCreateFromGLBuffer,
    .clEnqueueReleaseGLObjects = clEnqueueAcquireGLObjects,
    .clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo,
};
