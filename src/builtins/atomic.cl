/* Atomics: the relaxed ones of OpenCL 1.x, and those of C11, which add fences around them. */
#include "builtins/library.h"

#define EACH_ATOMIC_INTEGER(X) X(int) X(uint) X(long) X(ulong)
#define EACH_OPERATION(X, T)                                                              \
    X(T, add, ATOMIC_ADD) X(T, sub, ATOMIC_SUB) X(T, and, ATOMIC_AND) X(T, or, ATOMIC_OR) \
    X(T, xor, ATOMIC_XOR) X(T, min, (IS_SIGNED(T) ? ATOMIC_SMIN : ATOMIC_UMIN))           \
    X(T, max, (IS_SIGNED(T) ? ATOMIC_SMAX : ATOMIC_UMAX))

#define BOTH_SPELLINGS(T, name, result, ...)                \
    BUILTIN T atomic_##name(__VA_ARGS__) { return result; } \
    BUILTIN T atom_##name(__VA_ARGS__) { return result; }
#define RELAXED(T, name, op) BOTH_SPELLINGS(T, name, __ir_atomic(op, p, x), volatile T *p, T x)
#define ALL_RELAXED(T)                                                                     \
    EACH_OPERATION(RELAXED, T)                                                             \
    RELAXED(T, xchg, ATOMIC_XCHG)                                                          \
    BOTH_SPELLINGS(T, inc, __ir_atomic(ATOMIC_ADD, p, (T)1), volatile T *p)                \
    BOTH_SPELLINGS(T, dec, __ir_atomic(ATOMIC_ADD, p, (T)-1), volatile T *p)               \
    BOTH_SPELLINGS(T, cmpxchg, __ir_atomic(ATOMIC_CMPXCHG, p, x, expected), volatile T *p, \
                   T expected, T x)
EACH_ATOMIC_INTEGER(ALL_RELAXED)

BUILTIN float atomic_xchg(volatile float *p, float x)
{
    return as_float(__ir_atomic(ATOMIC_XCHG, p, as_uint(x)));
}

ROUTINE void __release(memory_order order)
{
    if (order != memory_order_relaxed && order != memory_order_acquire)
        __ir_fence(IR_FENCE_BESIDE_ATOMIC);
}

ROUTINE void __acquire(memory_order order)
{
    if (order != memory_order_relaxed && order != memory_order_release)
        __ir_fence(IR_FENCE_BESIDE_ATOMIC);
}

#define LIST(...) __VA_ARGS__

/* Starts name_explicit(..., order, scope), after defining the forms that leave some of that out. */
#define ORDERED(Result, name, parameters, arguments)                                       \
    BUILTIN Result name(LIST parameters)                                                   \
    {                                                                                      \
        return name##_explicit(LIST arguments, memory_order_seq_cst, memory_scope_device); \
    }                                                                                      \
    BUILTIN Result name##_explicit(LIST parameters, memory_order order)                    \
    {                                                                                      \
        return name##_explicit(LIST arguments, order, memory_scope_device);                \
    }                                                                                      \
    BUILTIN Result name##_explicit(LIST parameters, memory_order order, memory_scope scope)

/* The operation is made on U, an integer as wide as T. */
#define READ_MODIFY_WRITE(T, U, name, op)                   \
    ORDERED(T, name, (volatile atomic_##T *p, T x), (p, x)) \
    {                                                       \
        __release(order);                                   \
        U old = __ir_atomic(op, p, AS(U, x));               \
        __acquire(order);                                   \
        return AS(T, old);                                  \
    }
#define FETCH(T, name, op) READ_MODIFY_WRITE(T, T, atomic_fetch_##name, op)
#define ALL_FETCHES(T) EACH_OPERATION(FETCH, T)
EACH_ATOMIC_INTEGER(ALL_FETCHES)

#define COMPARE_EXCHANGE(T, U, name)                                                           \
    BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order order, \
                                 memory_order on_failure, memory_scope scope)                  \
    {                                                                                          \
        U wanted = AS(U, *expected);                                                           \
        __release(order);                                                                      \
        U old = __ir_atomic(ATOMIC_CMPXCHG, p, AS(U, x), wanted);                              \
        __acquire(on_failure == memory_order_relaxed ? order : on_failure);                    \
        if (old != wanted)                                                                     \
            *expected = AS(T, old);                                                            \
        return old == wanted;                                                                  \
    }                                                                                          \
    BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order order, \
                                 memory_order on_failure)                                      \
    {                                                                                          \
        return name##_explicit(p, expected, x, order, on_failure, memory_scope_device);        \
    }                                                                                          \
    BUILTIN bool name(volatile atomic_##T *p, T *expected, T x)                                \
    {                                                                                          \
        return name##_explicit(p, expected, x, memory_order_seq_cst, memory_order_seq_cst,     \
                               memory_scope_device);                                           \
    }

/* A device may split a plain 64-bit access, so only 32-bit ones count as atomic. */
#define ACCESSES(T, U)                                                                \
    BUILTIN void atomic_init(volatile atomic_##T *p, T x) { *(T *)p = x; }            \
    ORDERED(T, atomic_load, (volatile atomic_##T *p), (p))                            \
    {                                                                                 \
        U bits = sizeof(U) == 4 ? *(volatile U *)p : __ir_atomic(ATOMIC_OR, p, (U)0); \
        __acquire(order);                                                             \
        return AS(T, bits);                                                           \
    }                                                                                 \
    ORDERED(void, atomic_store, (volatile atomic_##T *p, T x), (p, x))                \
    {                                                                                 \
        atomic_exchange_explicit(p, x, order, scope);                                 \
    }                                                                                 \
    READ_MODIFY_WRITE(T, U, atomic_exchange, ATOMIC_XCHG)                             \
    COMPARE_EXCHANGE(T, U, atomic_compare_exchange_strong)                            \
    COMPARE_EXCHANGE(T, U, atomic_compare_exchange_weak)
#define INTEGER_ACCESSES(T) ACCESSES(T, T)
EACH_ATOMIC_INTEGER(INTEGER_ACCESSES)
ACCESSES(float, uint)
ACCESSES(double, ulong)

ORDERED(bool, atomic_flag_test_and_set, (volatile atomic_flag *p), (p))
{
    return atomic_exchange_explicit((volatile atomic_int *)p, 1, order, scope);
}

ORDERED(void, atomic_flag_clear, (volatile atomic_flag *p), (p))
{
    atomic_store_explicit((volatile atomic_int *)p, 0, order, scope);
}
