/* The entry points of features that no device has. Each gives the error that says so. The ICD
 * loader calls through the dispatch table unchecked, so OpenGL's are here too. */
#include "runtime/object.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* The result is `error` unless the handle is bad. */
#define ABSENT(name, kind, handle, error, ...)            \
    cl_int name(__VA_ARGS__)                              \
    {                                                     \
        return object_check(handle, kind, NULL) ?: error; \
    }

#define ABSENT_CREATOR(T, name, error, ...)                                           \
    T name(cl_context context, __VA_ARGS__, cl_int *errcode_ret)                      \
    {                                                                                 \
        set_error(errcode_ret, object_check(context, OBJECT_CONTEXT, NULL) ?: error); \
        return NULL;                                                                  \
    }

ABSENT(clCreateSubDevices, OBJECT_DEVICE, device, CL_INVALID_VALUE, cl_device_id device,
       const cl_device_partition_property *properties, cl_uint capacity, cl_device_id *devices,
       cl_uint *count)
ABSENT(clSetCommandQueueProperty, OBJECT_QUEUE, queue, CL_INVALID_OPERATION, cl_command_queue queue,
       cl_command_queue_properties properties, cl_bool enable, cl_command_queue_properties *old)
ABSENT(clSetDefaultDeviceCommandQueue, OBJECT_CONTEXT, context, CL_INVALID_OPERATION,
       cl_context context, cl_device_id device, cl_command_queue queue)
ABSENT(clSetProgramReleaseCallback, OBJECT_PROGRAM, program, CL_INVALID_OPERATION,
       cl_program program, void (*notify)(cl_program, void *), void *user_data)

ABSENT_CREATOR(cl_mem, clCreatePipe, CL_INVALID_OPERATION, cl_mem_flags flags, cl_uint packet_size,
               cl_uint max_packets, const cl_pipe_properties *properties)
ABSENT(clGetPipeInfo, OBJECT_MEMORY, pipe, CL_INVALID_MEM_OBJECT, cl_mem pipe, cl_pipe_info name,
       size_t size, void *value, size_t *size_ret)

ABSENT_CREATOR(cl_mem, clCreateFromGLBuffer, CL_INVALID_CONTEXT, cl_mem_flags flags, cl_GLuint name)
ABSENT_CREATOR(cl_mem, clCreateFromGLTexture, CL_INVALID_CONTEXT, cl_mem_flags flags,
               cl_GLenum target, cl_GLint level, cl_GLuint name)
ABSENT(clGetGLObjectInfo, OBJECT_MEMORY, memory, CL_INVALID_GL_OBJECT, cl_mem memory,
       cl_gl_object_type *type, cl_GLuint *name)
ABSENT(clGetGLTextureInfo, OBJECT_MEMORY, memory, CL_INVALID_GL_OBJECT, cl_mem memory,
       cl_gl_texture_info name, size_t size, void *value, size_t *size_ret)
ABSENT(clEnqueueAcquireGLObjects, OBJECT_QUEUE, queue, CL_INVALID_CONTEXT, cl_command_queue queue,
       cl_uint count, const cl_mem *objects, cl_uint num_waits, const cl_event *waits,
       cl_event *event_ret)
