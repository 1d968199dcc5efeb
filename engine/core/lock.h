/* Waiting: a short spin, then yielding, so that a descheduled thread gets its core back. */
#ifndef SCREE_CORE_LOCK_H
#define SCREE_CORE_LOCK_H

#include "platform/system.h"

#include <stdatomic.h>
#include <stdbool.h>

/* About 5 microseconds: most waits between two loops of a step are shorter. */
enum { SCREE_SPINS_BEFORE_YIELD = 200 };

/* One turn of a waiting loop, whose `spins` starts at zero. */
static inline void wait_a_moment(int *spins)
{
    if (*spins >= SCREE_SPINS_BEFORE_YIELD) {
        scree_yield();
        return;
    }
    ++*spins;
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb"); /* "yield" takes no time on a core without SMT */
#endif
}

/* All zero is free. */
typedef struct scree_lock {
    atomic_bool held;
} scree_lock;

static inline void lock_acquire(scree_lock *lock)
{
    int spins = 0;
    while (atomic_exchange_explicit(&lock->held, true, memory_order_acquire)) {
        wait_a_moment(&spins);
    }
}

static inline void lock_release(scree_lock *lock)
{
    atomic_store_explicit(&lock->held, false, memory_order_release);
}

#endif
