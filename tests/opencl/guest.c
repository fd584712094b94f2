/* The driver as a guest in a process: short of memory or stack, forked, or in another locale or
 * floating-point mode. */
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum { ITEMS = 512 };

typedef struct Application {
    const char *source;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    float result;
} Application;

static const char third[] = "kernel void k(global float *p) { size_t i = get_global_id(0); p[i] = "
                            "(i + 1) * (1.0f / 3) + 0.1f; }";
static const float expected_third = ITEMS * (1.0f / 3) + 0.1f;

static cl_int start(Application *app)
{
    cl_int error;
    app->context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
    if (!error)
        app->queue = clCreateCommandQueueWithProperties(app->context, device, NULL, &error);
    if (!error)
        app->program = clCreateProgramWithSource(app->context, 1, &app->source, NULL, &error);
    if (!error && !(error = clBuildProgram(app->program, 0, NULL, NULL, NULL, NULL)))
        app->kernel = clCreateKernel(app->program, "k", &error);
    if (!error)
        app->buffer = clCreateBuffer(app->context, 0, ITEMS * sizeof(float), NULL, &error);
    return error ?: clSetKernelArg(app->kernel, 0, sizeof app->buffer, &app->buffer)
                 ?: launch(app->queue, app->kernel, ITEMS, NULL)
                 ?: clEnqueueReadBuffer(app->queue, app->buffer, true, (ITEMS - 1) * sizeof(float), sizeof(float), &app->result, NO_EVENTS);
}

/* A whole application, from its context to its result. Releasing NULL only gives an error. */
static cl_int run(const char *source, float *result)
{
    Application app = {source};
    cl_int error = start(&app);
    *result = app.result;
    clReleaseMemObject(app.buffer);
    clReleaseKernel(app.kernel);
    clReleaseProgram(app.program);
    clReleaseCommandQueue(app.queue);
    clReleaseContext(app.context);
    return error;
}

static bool gives_third(const char *source)
{
    float result;
    return run(source, &result) == CL_SUCCESS && result == expected_third;
}

TEST(the_callers_rounding_mode_and_signals_are_left_alone)
{
    struct sigaction before[NSIG] = {0}, after[NSIG] = {0};
    for (int i = 1; i < NSIG; i++)
        sigaction(i, NULL, &before[i]);
    fesetround(FE_DOWNWARD);
    bool is_right = gives_third(third);
    assert_int_equal(fegetround(), FE_DOWNWARD);
    fesetround(FE_TONEAREST);
    assert_true(is_right);
    for (int i = 1; i < NSIG; i++) {
        sigaction(i, NULL, &after[i]);
        assert_ptr_equal(before[i].sa_handler, after[i].sa_handler);
    }
}

TEST(the_callers_floating_point_traps_never_fire)
{
    static const char wild[] = "kernel void k(global float *p) { size_t i = get_global_id(0); "
                               "p[i] = isnan(0.0f / 0) + (int)(1e30f * 1e30f > 1.0f / (i & 0)); }";
    float result;
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
    cl_int error = run(wild, &result);
    assert_int_equal(fedisableexcept(FE_ALL_EXCEPT), FE_ALL_EXCEPT);
    OK(error);
    assert_true(result == 1);
}

/* Turkish has a decimal comma, and its own capital of i. */
TEST(the_callers_locale_changes_nothing_and_is_kept)
{
    static const char printer[] = "kernel void k(global float *p) {"
                                  "    if (!get_global_id(0)) printf(\"%.2f\", 1.25f); }";
    assert_non_null(setlocale(LC_ALL, "tr_TR"));
    assert_true(gives_third(third));
    Capture capture = start_capture();
    cl_int error = run(printer, &(float){0});
    printf(" %.2f", 1.25);
    fflush(stdout);
    setlocale(LC_ALL, "C");
    expect_captured(capture, "1.25 1,25");
    OK(error);
}

static void *keep_busy(void *is_done)
{
    while (!*(atomic_bool *)is_done)
        gives_third(third);
    return NULL;
}

TEST(a_forked_child_can_start_afresh_whatever_other_threads_were_doing)
{
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    skip(); /* their own locks do not survive a fork */
#endif
    assert_true(gives_third(third));
    atomic_bool is_done = false;
    pthread_t thread;
    int status = 0;
    OK(pthread_create(&thread, NULL, keep_busy, &is_done));
    for (int i = 0; i < 50 && !status; i++) {
        pid_t child = fork();
        if (!child) {
            alarm(60);
            _exit(!gives_third(third));
        }
        assert_int_equal(waitpid(child, &status, 0), child);
    }
    is_done = true;
    OK(pthread_join(thread, NULL));
    assert_int_equal(status, 0);
}

static void *run_nested(void *is_right)
{
    enum { DEPTH = 200 };
    static char source[sizeof third + 2 * DEPTH];
    const char *body = strchr(third, '{');
    char *end = mempcpy(source, third, (size_t)(body - third));
    end = stpcpy((char *)memset(end, '{', DEPTH) + DEPTH, body);
    memset(end, '}', DEPTH);
    *(bool *)is_right = gives_third(source);
    return NULL;
}

TEST(a_small_stack_is_enough)
{
    pthread_attr_t attributes;
    pthread_t thread;
    bool is_right = false;
    OK(pthread_attr_init(&attributes) | pthread_attr_setstacksize(&attributes, 48 << 10));
    OK(pthread_create(&thread, &attributes, run_nested, &is_right));
    OK(pthread_join(thread, NULL) | pthread_attr_destroy(&attributes));
    assert_true(is_right);
}

/* These replace the C library's allocator for the whole process, which a sanitiser also does. */
static atomic_long until_failure = -1, live_blocks, excused_blocks;
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#define EXPORT __attribute__((visibility("default")))
void *__libc_realloc(void *block, size_t size), *__libc_memalign(size_t alignment, size_t size);
void *__libc_calloc(size_t count, size_t size), __libc_free(void *block);

static bool must_fail(void)
{
    bool fails = until_failure >= 0 && until_failure-- == 0;
    if (fails)
        errno = ENOMEM;
    return fails;
}

static void *count_block(void *block)
{
    live_blocks += block != NULL;
    return block;
}

EXPORT void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : count_block(__libc_memalign(alignment, size));
}

EXPORT int posix_memalign(void **block, size_t alignment, size_t size)
{
    return (*block = aligned_alloc(alignment, size)) ? 0 : ENOMEM;
}

EXPORT void *malloc(size_t size)
{
    return aligned_alloc(16, size);
}

EXPORT void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : count_block(__libc_calloc(count, size));
}

EXPORT void *realloc(void *block, size_t size)
{
    if (!block)
        return malloc(size);
    if (!must_fail())
        return __libc_realloc(block, size);
    /* libyaml 0.2.5 itself loses the node that it fails to add to a document. */
    Dl_info caller;
    if (dladdr(__builtin_return_address(0), &caller) && strstr(caller.dli_fname, "libyaml"))
        excused_blocks++;
    return NULL;
}

EXPORT void free(void *block)
{
    live_blocks -= block != NULL;
    __libc_free(block);
}
#endif

TEST(every_allocation_may_fail)
{
    assert_true(gives_third(third));
    if (!live_blocks)
        skip();
    long blocks = live_blocks, refusals = 0;
    for (long turn = 0, unused = -1; unused < 0; turn++) {
        float result;
        until_failure = turn;
        cl_int error = run(third, &result);
        unused = atomic_exchange(&until_failure, -1);
        refusals += error != CL_SUCCESS;
        if (error ? error != CL_OUT_OF_HOST_MEMORY : result != expected_third)
            fail_msg("failing allocation %ld gave error %d and result %g", turn, error, result);
        /* The C library keeps an ended thread's storage until the next thread starts. */
        assert_true(gives_third(third));
        if (live_blocks > blocks + atomic_exchange(&excused_blocks, 0))
            fail_msg("failing allocation %ld leaked %ld blocks", turn, live_blocks - blocks);
        blocks = live_blocks;
    }
    assert_true(refusals >= 10);
}

static long resident_kib(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_int_equal(fscanf(file, "%*d %ld", &pages), 1);
    fclose(file);
    return pages * (sysconf(_SC_PAGESIZE) / 1024);
}

/* Each round is a whole application, and then a hundred launches of a kernel that stays. */
TEST(memory_stays_flat)
{
    if (!live_blocks)
        skip(); /* a sanitiser keeps what is freed */
    const char *setting = getenv("CRULLER_TEST_ROUNDS");
    long rounds = setting ? atol(setting) : 300, blocks = 0, kib = 0;
    Application app = {third};
    OK(start(&app));
    for (long round = 0; round < rounds; round++) {
        assert_true(gives_third(third));
        for (int i = 0; i < 100; i++)
            OK(launch(app.queue, app.kernel, 8, NULL));
        OK(clFinish(app.queue));
        if (round == 20) {
            kib = resident_kib();
            blocks = live_blocks;
        }
    }
    assert_in_range(live_blocks, 0, blocks + 20);
    assert_in_range(resident_kib(), 0, kib + 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_rounding_mode_and_signals_are_left_alone),
        cmocka_unit_test(the_callers_floating_point_traps_never_fire),
        cmocka_unit_test(the_callers_locale_changes_nothing_and_is_kept),
        cmocka_unit_test(a_forked_child_can_start_afresh_whatever_other_threads_were_doing),
        cmocka_unit_test(a_small_stack_is_enough),
        cmocka_unit_test(every_allocation_may_fail),
        cmocka_unit_test(memory_stays_flat),
    };
    return cmocka_run_group_tests(tests, open_device, close_device);
}
