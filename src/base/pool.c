/* A run's indices are dealt out as one slice per worker, so that a worker meets the same data in
 * run after run. Workers take shrinking pieces of their own slice and then of the others'. They
 * enter a run through a gate that the caller shuts when the indices are gone, so a worker that is
 * slow to wake delays nobody. */
#include "base/pool.h"

#include <fenv.h>
#include <limits.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/bits.h"
#include "base/clock.h"

enum {
    MAX_WORKERS = 256,
    CACHE_LINE = 64,
    STACK_BYTES = 8 << 20,
    SPIN_NANOSECONDS = 50000,
    GATE_OPEN = 1 << 30, /* the bits below count the workers inside */
};

/* A word that threads wait on. */
typedef struct Signal {
    _Alignas(CACHE_LINE) atomic_uint value;
    atomic_uint sleepers;
} Signal;

typedef struct Slice {
    _Alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
} Slice;

static struct {
    unsigned size, num_threads;
    atomic_bool busy;
    Signal runs, gate;
    PoolTask *task;
    void *context;
    size_t grain;
    unsigned num_slices;
    Slice slices[MAX_WORKERS];
} pool;

#ifdef __x86_64__
/* fegetenv and fesetenv also save the x87 state, which takes as long as the rest of a launch. */
typedef unsigned FloatMode;

static FloatMode enter_default_float_mode(void)
{
    FloatMode old = __builtin_ia32_stmxcsr();
    __builtin_ia32_ldmxcsr(0x1f80);
    return old;
}

static void restore_float_mode(const FloatMode *mode)
{
    __builtin_ia32_ldmxcsr(*mode);
}

static void relax(void)
{
    __builtin_ia32_pause();
}
#else
typedef fenv_t FloatMode;

static FloatMode enter_default_float_mode(void)
{
    FloatMode old;
    fegetenv(&old);
    fesetenv(FE_DFL_ENV);
    return old;
}

static void restore_float_mode(const FloatMode *mode)
{
    fesetenv(mode);
}

static void relax(void)
{
}
#endif

/* Returns the new value. */
static unsigned await_change(Signal *signal, unsigned old)
{
    uint64_t deadline = 0;
    for (unsigned spins = 1;; spins++) {
        unsigned value = atomic_load(&signal->value);
        if (value != old)
            return value;
        relax();
        if (spins % 64)
            continue;
        uint64_t now = clock_nanoseconds(CLOCK_MONOTONIC);
        if (!deadline)
            deadline = now + SPIN_NANOSECONDS;
        if (now < deadline)
            continue;
        atomic_fetch_add(&signal->sleepers, 1);
        syscall(SYS_futex, &signal->value, FUTEX_WAIT_PRIVATE, old, NULL, NULL, 0);
        atomic_fetch_sub(&signal->sleepers, 1);
        deadline = 0;
    }
}

static void wake(Signal *signal, unsigned count)
{
    if (atomic_load(&signal->sleepers))
        syscall(SYS_futex, &signal->value, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

static void drain_slice(Slice *slice, unsigned worker)
{
    size_t begin = atomic_load_explicit(&slice->next, memory_order_relaxed);
    while (begin < slice->end) {
        size_t left = slice->end - begin, piece = MAX(left / 4, pool.grain);
        size_t end = left < piece + pool.grain ? slice->end : begin + piece;
        if (atomic_compare_exchange_weak(&slice->next, &begin, end)) {
            pool.task(pool.context, begin, end, worker);
            begin = end;
        }
    }
}

static void drain_slices(unsigned worker)
{
    for (unsigned i = 0; i < pool.num_slices; i++)
        drain_slice(&pool.slices[(worker + i) % pool.num_slices], worker);
}

static bool enter_gate(void)
{
    unsigned gate = atomic_load(&pool.gate.value);
    while (gate & GATE_OPEN)
        if (atomic_compare_exchange_weak(&pool.gate.value, &gate, gate + 1))
            return true;
    return false;
}

static void *work(void *argument)
{
    unsigned worker = (unsigned)(uintptr_t)argument;
    for (unsigned run = atomic_load(&pool.runs.value);; run = await_change(&pool.runs, run)) {
        if (!enter_gate())
            continue;
        enter_default_float_mode();
        drain_slices(worker);
        if (atomic_fetch_sub(&pool.gate.value, 1) == 1)
            wake(&pool.gate, 1);
    }
    return NULL;
}

/* A thread that cannot start is tried again in the next run; the others take its slice. */
static void start_threads(void)
{
    sigset_t all, callers;
    sigfillset(&all);
    /* A fault with its signal blocked would kill the process without asking its handler. */
    sigdelset(&all, SIGSEGV);
    sigdelset(&all, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_t thread;
    while (pool.num_threads + 1 < pool.size &&
           !pthread_create(&thread, &attributes, work, (void *)(uintptr_t)(pool.num_threads + 1))) {
        pthread_setname_np(thread, "cruller");
        pool.num_threads++;
    }
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

static void forget_threads(void)
{
    pool.num_threads = 0;
    pool.busy = false;
    pool.gate.value = pool.gate.sleepers = pool.runs.sleepers = 0;
}

/* Returns how many numbers, up to two, the file starts with. */
static int read_numbers(const char *folder, const char *name, long *first, long *second)
{
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int count = fscanf(file, "%ld %ld", first, second);
    fclose(file);
    return count;
}

static long quota_in_cpus(const char *folder)
{
    long quota, period, unused;
    bool found = read_numbers(folder, "cpu.max", &quota, &period) == 2 ||
                 (read_numbers(folder, "cpu/cpu.cfs_quota_us", &quota, &unused) == 1 &&
                  read_numbers(folder, "cpu/cpu.cfs_period_us", &period, &unused) == 1);
    return found && quota > 0 && period > 0 ? (quota + period - 1) / period : LONG_MAX;
}

/* The tightest quota of this process's cgroup and its ancestors. */
static long cgroup_cpus(void)
{
    long cpus = quota_in_cpus("");
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return cpus;
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        if (strncmp(line, "0::/", 4))
            continue;
        line[strcspn(line, "\n")] = 0;
        for (char *folder = line + 3; strlen(folder) > 1; *strrchr(folder, '/') = 0) {
            long limit = quota_in_cpus(folder);
            cpus = MIN(cpus, limit);
        }
    }
    fclose(file);
    return cpus;
}

static void measure(void)
{
    cpu_set_t allowed;
    long cpus = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                               : CPU_COUNT(&allowed);
    long quota = cgroup_cpus();
    pool.size = (unsigned)MAX(MIN(MIN(cpus, quota), MAX_WORKERS), 1);
    pthread_atfork(NULL, NULL, forget_threads);
}

unsigned pool_size(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return pool.size;
}

static void run_together(size_t count, unsigned num_slices)
{
    pool.num_slices = num_slices;
    for (size_t i = 0, begin = 0; i < num_slices; i++) {
        atomic_store_explicit(&pool.slices[i].next, begin, memory_order_relaxed);
        begin += count / num_slices + (i < count % num_slices);
        pool.slices[i].end = begin;
    }
    atomic_store_explicit(&pool.gate.value, GATE_OPEN, memory_order_release);
    atomic_fetch_add(&pool.runs.value, 1);
    wake(&pool.runs, num_slices - 1);
    if (UNLIKELY(pool.num_threads + 1 < pool.size))
        start_threads();

    drain_slices(0);

    unsigned inside = atomic_fetch_sub(&pool.gate.value, GATE_OPEN) - GATE_OPEN;
    while (inside)
        inside = await_change(&pool.gate, inside);
}

void pool_run(PoolTask *task, void *context, size_t count, size_t grain)
{
    grain = MAX(grain, 1);
    size_t pieces = count / grain;
    FloatMode callers_mode = enter_default_float_mode();
    if (pieces > 1 && pool_size() > 1 && !atomic_exchange(&pool.busy, true)) {
        pool.task = task;
        pool.context = context;
        pool.grain = grain;
        run_together(count, (unsigned)MIN(pieces, pool.size));
        atomic_store_explicit(&pool.busy, false, memory_order_release);
    } else if (count) {
        task(context, 0, count, 0);
    }
    restore_float_mode(&callers_mode);
}
