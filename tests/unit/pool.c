#include "unit.h"

#include <fenv.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/pool.h"

enum { MAX_COUNT = 1000 };

typedef struct Tally {
    size_t smallest_piece;
    atomic_uint visits[MAX_COUNT], faults;
} Tally;

static void visit(void *context, size_t begin, size_t end, unsigned worker)
{
    Tally *tally = context;
    volatile float tiny = 0x1p-30f;
    tally->faults += worker >= pool_size() || end - begin < tally->smallest_piece || 1 + tiny != 1;
    for (size_t i = begin; i < end; i++)
        tally->visits[i]++;
}

static bool visits_each_index_once(size_t count, size_t grain)
{
    Tally tally = {.smallest_piece = MIN(count, grain)};
    pool_run(visit, &tally, count, grain);
    for (size_t i = 0; i < MAX_COUNT; i++)
        tally.faults += tally.visits[i] != (i < count);
    return !tally.faults;
}

static void every_index_is_run_once_in_the_default_float_mode(void **state)
{
    (void)state;
    fesetround(FE_UPWARD);
    for (size_t count = 0; count <= MAX_COUNT; count++)
        assert_true(visits_each_index_once(count, 1 + count % 7));
    assert_int_equal(fegetround(), FE_UPWARD);
    fesetround(FE_TONEAREST);
}

static void run_nested(void *faults, size_t begin, size_t end, unsigned worker)
{
    (void)worker;
    for (size_t i = begin; i < end; i++)
        *(atomic_uint *)faults += !visits_each_index_once(100, 1);
}

static void a_busy_pool_leaves_the_work_to_the_caller(void **state)
{
    (void)state;
    atomic_uint faults = 0;
    pool_run(run_nested, &faults, 50, 1);
    assert_int_equal(faults, 0);
}

static void meet(void *arrivals, size_t begin, size_t end, unsigned worker)
{
    (void)worker;
    *(atomic_size_t *)arrivals += end - begin;
    while (*(atomic_size_t *)arrivals < pool_size())
        usleep(100);
}

static void all_workers_come_even_after_a_fork(void **state)
{
    (void)state;
    pool_run(meet, (atomic_size_t[]){0}, pool_size(), 1);
#ifdef __SANITIZE_THREAD__
    skip(); /* it does not support threads after a fork */
#endif
    pid_t child = fork();
    if (!child) {
        alarm(20);
        pool_run(meet, (atomic_size_t[]){0}, pool_size(), 1);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_index_is_run_once_in_the_default_float_mode),
        cmocka_unit_test(a_busy_pool_leaves_the_work_to_the_caller),
        cmocka_unit_test(all_workers_come_even_after_a_fork),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
