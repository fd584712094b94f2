/* The functions of cruller.h. */
#include <cruller.h>
#include <pthread.h>
#include <string.h>

#include "unit.h"

static const char source[] = "kernel void one(global float *p) { *p = sin(*p) * FACTOR; }\n"
                             "kernel void two(global int *p) { local int t[9]; t[*p] = 1;\n"
                             "    barrier(CLK_LOCAL_MEM_FENCE); *p = t[p[1]]; }\n";

static void *compile(void *options)
{
    return cruller_compile("skl", "k.cl", source, strlen(source), options);
}

static void a_result_has_the_binary_and_its_figures(void **state)
{
    (void)state;
    cruller_result *result = compile("-DFACTOR=2");
    assert_string_equal(cruller_result_log(result), "");
    assert_int_equal(cruller_result_status(result), CRULLER_OK);
    assert_memory_equal(cruller_result_binary(result, NULL), "\177ELF", 4);
    assert_string_equal(cruller_result_kernel(result, 0)->name, "one");
    assert_true(cruller_result_kernel(result, 1)->local_bytes >= 9 * 4);
    assert_null(cruller_result_kernel(result, 2));
    cruller_result_free(result);
}

static void expect_failure(cruller_result *result, cruller_status status, const char *message)
{
    size_t size = 1;
    assert_int_equal(cruller_result_status(result), status);
    assert_non_null(strstr(cruller_result_log(result), message));
    assert_null(cruller_result_binary(result, &size));
    assert_int_equal(size, 0);
    assert_null(cruller_result_kernel(result, 0));
    cruller_result_free(result);
}

static void a_failure_says_why(void **state)
{
    (void)state;
    expect_failure(compile(NULL), CRULLER_BAD_INPUT, "k.cl:1:51: error:");
    expect_failure(compile("-x"), CRULLER_BAD_INPUT, "unknown build option '-x'");
    expect_failure(cruller_compile("z80", NULL, NULL, 0, NULL), CRULLER_BAD_INPUT, "device 'z80'");
    expect_failure(NULL, CRULLER_NO_MEMORY, "out of memory");
}

static void every_device_compiles(void **state)
{
    (void)state;
    assert_non_null(cruller_device(0));
    for (size_t i = 0; cruller_device(i); i++) {
        cruller_result *result = cruller_compile(cruller_device(i), NULL, "", 0, NULL);
        assert_int_equal(cruller_result_status(result), CRULLER_OK);
        cruller_result_free(result);
    }
}

static void threads_with_small_stacks_agree(void **state)
{
    (void)state;
    enum { THREADS = 16 };
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 32 << 10);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], &small, compile, "-DFACTOR=3"), 0);
    size_t expected_size, size;
    cruller_result *first = compile("-DFACTOR=3");
    const void *expected = cruller_result_binary(first, &expected_size);
    assert_non_null(expected);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        const void *binary = cruller_result_binary(result, &size);
        assert_int_equal(size, expected_size);
        assert_memory_equal(binary, expected, size);
        cruller_result_free(result);
    }
    cruller_result_free(first);
    pthread_attr_destroy(&small);
}

static void *second_kernel(void *result)
{
    return (void *)cruller_result_kernel(result, 1);
}

static void threads_share_one_results_figures(void **state)
{
    (void)state;
    cruller_result *result =
        cruller_compile(cruller_device(0), NULL, source, strlen(source), "-DFACTOR=3");
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, second_kernel, result), 0);
    void *theirs, *ours = second_kernel(result);
    pthread_join(thread, &theirs);
    assert_ptr_equal(theirs, ours);
    assert_string_equal(((const cruller_kernel *)ours)->name, "two");
    cruller_result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_with_small_stacks_agree),
        cmocka_unit_test(a_result_has_the_binary_and_its_figures),
        cmocka_unit_test(threads_share_one_results_figures),
        cmocka_unit_test(a_failure_says_why),
        cmocka_unit_test(every_device_compiles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
