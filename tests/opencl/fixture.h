/* A context and a queue on the first device, and short forms of common calls. */
#pragma once

#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "unit.h"

#define OK(call) assert_int_equal(call, CL_SUCCESS)
/* Calls a function whose last parameter takes an error code, and expects that code. */
#define EXPECT(code, function, ...)                     \
    __extension__({                                     \
        cl_int error_ = 1;                              \
        void *result_ = function(__VA_ARGS__, &error_); \
        assert_int_equal(error_, code);                 \
        result_;                                        \
    })
#define MAKE(function, ...) EXPECT(CL_SUCCESS, function, __VA_ARGS__)
#define QUERY(T, function, ...)                                    \
    __extension__({                                                \
        T value_;                                                  \
        size_t size_;                                              \
        OK(function(__VA_ARGS__, sizeof value_, &value_, &size_)); \
        assert_int_equal(size_, sizeof value_);                    \
        value_;                                                    \
    })
#define SIZES(...) ((const size_t[]){__VA_ARGS__})
#define NO_EVENTS 0, NULL, NULL

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline int open_device(void **state)
{
    (void)state;
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    context = MAKE(clCreateContext, NULL, 1, &device, NULL, NULL);
    queue = MAKE(clCreateCommandQueueWithProperties, context, device, NULL);
    return 0;
}

static inline int close_device(void **state)
{
    (void)state;
    return clReleaseCommandQueue(queue) || clReleaseContext(context);
}

static inline bool is_simulated(void)
{
    return QUERY(cl_device_type, clGetDeviceInfo, device, CL_DEVICE_TYPE) != CL_DEVICE_TYPE_CPU;
}

static inline cl_mem new_buffer(size_t size, const void *contents)
{
    return MAKE(clCreateBuffer, context, contents ? CL_MEM_COPY_HOST_PTR : 0, size,
                (void *)contents);
}

static inline cl_int read_int(cl_command_queue from, cl_mem buffer, size_t index)
{
    cl_int value;
    OK(clEnqueueReadBuffer(from, buffer, CL_TRUE, index * sizeof value, sizeof value, &value,
                           NO_EVENTS));
    return value;
}

static inline cl_int status_of(cl_event event)
{
    return QUERY(cl_int, clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

static inline cl_program new_program(cl_context owner, const char *source)
{
    return MAKE(clCreateProgramWithSource, owner, 1, &source, NULL);
}

/* The kernel is named k. It keeps its program alive. */
static inline cl_kernel new_kernel(cl_context owner, const char *source, const char *options)
{
    cl_program program = new_program(owner, source);
    OK(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    cl_kernel kernel = MAKE(clCreateKernel, program, "k");
    OK(clReleaseProgram(program));
    return kernel;
}

static inline cl_int launch(cl_command_queue on, cl_kernel kernel, size_t size, cl_event *event)
{
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &size, NULL, 0, NULL, event);
}

/* Keeps what goes to standard output, from start_capture to expect_captured. */
typedef struct Capture {
    FILE *file;
    int saved;
} Capture;

static inline Capture start_capture(void)
{
    Capture capture = {tmpfile(), dup(STDOUT_FILENO)};
    fflush(stdout);
    dup2(fileno(capture.file), STDOUT_FILENO);
    return capture;
}

static inline void expect_captured(Capture capture, const char *expected)
{
    char text[64] = "";
    dup2(capture.saved, STDOUT_FILENO);
    assert_true(pread(fileno(capture.file), text, sizeof text - 1, 0) >= 0);
    assert_string_equal(text, expected);
    OK(fclose(capture.file) | close(capture.saved));
}

#define TEST(name) static void name(__attribute__((unused)) void **state)
