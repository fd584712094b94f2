/* 64-bit atomics in local memory, under a lock. The locks are global, since local memory would need
 * clearing and a barrier at the start of the kernel. */
#include "builtins/library.h"

enum { LOCKS = 64 };
static global uint local_atomic_locks[LOCKS];

HELPER ulong updated(IrAtomic op, ulong old, ulong x, ulong expected)
{
    switch (op) {
    case ATOMIC_ADD: return old + x;
    case ATOMIC_SUB: return old - x;
    case ATOMIC_AND: return old & x;
    case ATOMIC_OR: return old | x;
    case ATOMIC_XOR: return old ^ x;
    case ATOMIC_SMIN: return min((long)old, (long)x);
    case ATOMIC_SMAX: return max((long)old, (long)x);
    case ATOMIC_UMIN: return min(old, x);
    case ATOMIC_UMAX: return max(old, x);
    case ATOMIC_CMPXCHG: return old == expected ? x : old;
    default: return x;
    }
}

/* A lane frees the lock in the round that it took it, since waiting lanes run in step with it. */
ROUTINE ulong __local_atomic64(IrAtomic op, volatile local ulong *p, ulong x, ulong expected)
{
    global uint *lock = &local_atomic_locks[(uint)get_group_id(0) % LOCKS];
    ulong old = 0;
    bool has_lock;
    do {
        has_lock = !atomic_xchg(lock, 1u);
        if (has_lock) {
            old = *p;
            *p = updated(op, old, x, expected);
            mem_fence(CLK_LOCAL_MEM_FENCE);
            atomic_xchg(lock, 0u);
        }
    } while (!has_lock);
    return old;
}
