#include "unit.h"

#include "base/half.h"
#include "base/job.h"

static void every_half_survives_a_round_trip(void **state)
{
    (void)state;
    for (unsigned half = 0; half <= 0xffff; half++)
        if ((half & 0x7fff) <= 0x7c00)
            assert_int_equal(half_from_double(half_to_float((uint16_t)half)), half);
}

static void halves_round_to_nearest_even(void **state)
{
    (void)state;
    assert_int_equal(half_from_double(1 + 0x1p-11), 0x3c00);
    assert_int_equal(half_from_double(1 + 0x3p-11), 0x3c02);
    assert_int_equal(half_from_double(0x1p-25), 0);
    assert_int_equal(half_from_double(0x1.01p-25), 1);
    assert_int_equal(half_from_double(65519), 0x7bff);
    assert_int_equal(half_from_double(65520), 0x7c00);
}

static void fail_on_line_seven(Job *job, void *context)
{
    (void)context;
    job_realloc(job, NULL, 100);
    diag_fatal(job, source_line(job_add_file(job, "a.cl"), 7), "no %s", "good");
}

static void a_failure_unwinds_with_its_message(void **state)
{
    (void)state;
    Job job;
    job_init(&job);
    assert_int_equal(job_run(&job, fail_on_line_seven, NULL), STATUS_BAD_INPUT);
    assert_string_equal(buffer_text(&job.log), "a.cl:7: error: no good\n");
    job_free(&job);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_survives_a_round_trip),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(a_failure_unwinds_with_its_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
