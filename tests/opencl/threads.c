/* Many threads that share one context. `make sanitize-threads` has TSan watch them. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

#include "fixture.h"

enum { THREADS = 8, ROUNDS = 12, ITEMS = 4096 };

/* cmocka's assertions are for the main thread alone. */
static atomic_int faults;
#define HOLDS(condition) count_fault(condition, __LINE__)

static void count_fault(bool holds, int line)
{
    if (holds)
        return;
    fprintf(stderr, "the condition on line %d does not hold\n", line);
    faults++;
}

static const char source[] = "kernel void k(global int *p, int n) {"
                             "    local int t[8]; size_t l = get_local_id(0), g = get_global_id(0);"
                             "    t[l] = p[g] + n; barrier(CLK_LOCAL_MEM_FENCE);"
                             "    p[g] = t[get_local_size(0) - 1 - l] + STEP; }";
static cl_program shared_program;
static cl_mem shared_buffer;
static atomic_int callbacks;

static void in_threads(void *(*body)(void *index))
{
    pthread_t threads[THREADS];
    for (uintptr_t i = 0; i < THREADS; i++)
        OK(pthread_create(&threads[i], NULL, body, (void *)i));
    for (int i = 0; i < THREADS; i++)
        OK(pthread_join(threads[i], NULL));
    assert_int_equal(faults, 0);
}

static void count_call(cl_event event, cl_int status, void *user_data)
{
    (void)event, (void)user_data;
    HOLDS(status == CL_COMPLETE);
    callbacks++;
}

/* Fills the buffer with 1, runs the kernel, and gives the last item. The sizes change with `n`, as
 * the CPU device makes code for each shape of launch. */
static cl_int add(cl_command_queue on, cl_program program, cl_mem buffer, cl_int n)
{
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    size_t local = 1u << n % 4, global = ITEMS >> n % 3;
    cl_event done;
    cl_int result = 0;
    HOLDS(!clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    HOLDS(!clSetKernelArg(kernel, 1, sizeof n, &n));
    HOLDS(!clEnqueueFillBuffer(on, buffer, &(cl_int){1}, 4, 0, 4 * ITEMS, NO_EVENTS));
    HOLDS(!clEnqueueNDRangeKernel(on, kernel, 1, NULL, &global, &local, 0, NULL, &done));
    HOLDS(!clReleaseKernel(kernel) && !clSetEventCallback(done, CL_COMPLETE, count_call, NULL));
    HOLDS(!clEnqueueReadBuffer(queue, buffer, true, 4 * (global - 1), 4, &result, 1, &done, NULL));
    HOLDS(!clReleaseEvent(done));
    return result;
}

static void *use_own_programs(void *index)
{
    for (int round = 0; round < ROUNDS / 4; round++) {
        char options[32];
        snprintf(options, sizeof options, "-DSTEP=%d", (int)(uintptr_t)index);
        cl_program program =
            clCreateProgramWithSource(context, 1, &(const char *){source}, NULL, NULL);
        cl_mem buffer = clCreateBuffer(context, 0, 4 * ITEMS, NULL, NULL);
        HOLDS(!clBuildProgram(program, 0, NULL, options, NULL, NULL));
        HOLDS(add(queue, program, buffer, round) == 1 + round + (int)(uintptr_t)index);
        HOLDS(!clReleaseMemObject(buffer) && !clReleaseProgram(program));
    }
    return NULL;
}

TEST(threads_build_at_once_and_share_a_queue)
{
    in_threads(use_own_programs);
}

static void *use_shared_program(void *index)
{
    cl_command_queue own = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_buffer_region region = {(uintptr_t)index * 4 * ITEMS, 4 * ITEMS};
    for (int round = 0; round < ROUNDS; round++) {
        cl_mem part =
            clCreateSubBuffer(shared_buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
        HOLDS(add(own, shared_program, part, round) == 101 + round);
        cl_int *mapped = clEnqueueMapBuffer(own, shared_buffer, true, CL_MAP_READ, region.origin, 4,
                                            NO_EVENTS, NULL);
        HOLDS(mapped && *mapped == 101 + round);
        HOLDS(!clEnqueueUnmapMemObject(own, shared_buffer, mapped, NO_EVENTS));
        size_t size = 0;
        HOLDS(!clGetProgramInfo(shared_program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        HOLDS(size && !clReleaseMemObject(part));
        clSVMFree(context, clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0));
    }
    HOLDS(!clFinish(own) && !clReleaseCommandQueue(own));
    return NULL;
}

TEST(threads_with_their_own_queues_share_a_program_and_a_buffer)
{
    shared_program = new_program(context, source);
    shared_buffer = new_buffer(THREADS * 4 * ITEMS, NULL);
    OK(clBuildProgram(shared_program, 0, NULL, "-DSTEP=100", NULL, NULL));
    in_threads(use_shared_program);
    OK(clReleaseMemObject(shared_buffer) | clReleaseProgram(shared_program));
}

TEST(every_callback_has_come)
{
    while (callbacks < THREADS * (ROUNDS + ROUNDS / 4))
        sched_yield();
    assert_int_equal(faults, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_build_at_once_and_share_a_queue),
        cmocka_unit_test(threads_with_their_own_queues_share_a_program_and_a_buffer),
        cmocka_unit_test(every_callback_has_come),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
