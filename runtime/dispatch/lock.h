/* A lock that knows its owner from the instant it is taken. A hook or a signal handler that calls
 * back into Lapse can therefore see that its thread is already inside, and never waits for itself.
 */
#ifndef LAPSE_DISPATCH_LOCK_H
#define LAPSE_DISPATCH_LOCK_H

#include "support/compiler.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

/* Distinct among live threads, never 0, and the same after a fork. */
ALWAYS_INLINE uintptr_t thread_address(void) {
#if defined(__x86_64__)
    uintptr_t address;
    __asm__("mov %%fs:0, %0" : "=r"(address));
    return address;
#elif defined(__aarch64__)
    return (uintptr_t)__builtin_thread_pointer();
#else
    return (uintptr_t)pthread_self();
#endif
}

/* All zero is free. */
struct lock {
    uintptr_t owner;
    uint32_t contended;
};

static inline bool lock_is_mine(const struct lock *lock) {
    return LOAD(lock->owner) == thread_address();
}

void lock_take(struct lock *lock);
void lock_release(struct lock *lock);

/* Guards all of the host's shared state, and every call to a shielded tool. */
extern HIDDEN struct lock host_lock;

/* One holding of host_lock. Holdings nest. Meanwhile the thread cannot be cancelled, and afterwards
 * errno is as before. */
struct hold {
    bool outermost, began_alone;
    int saved_errno;
    int cancel_state;
};

struct hold hold_begin(void);
void hold_end(struct hold hold);

#endif
