/* What the host keeps for each thread. It is found by the thread's address, not through
 * thread-local storage, which in a shared library costs a call and may allocate. */
#ifndef LAPSE_DISPATCH_THREAD_H
#define LAPSE_DISPATCH_THREAD_H

#include "dispatch/lock.h"
#include "dispatch/nest.h"
#include "support/map.h"

enum {
    THREAD_CACHE_BITS = 12,
    TALLIES = 64
};

/* This thread's open starts of one section. See pairing.h. */
struct tally {
    uint64_t handle;
    int64_t open;    /* that the tools heard */
    int64_t dropped; /* that a pause dropped, those in `taken` included */
    int64_t taken;   /* that other threads have stopped; written under dropped_lock */
};

/* Never unmapped: the next thread takes it over. */
struct thread {
    uintptr_t address; /* 0 once the thread has ended */
    struct slot *free_slots;
    uint32_t free_slot_count;
    bool handling_slots; /* a signal handler must leave the free slots alone */
    bool fencing;        /* in the program's fence, on a tool's behalf */
    struct thread *older, *next_idle;
    struct lock dropped_lock;
    struct map dropped_starts;
    size_t dropped_count; /* dropped_starts.count, to be read without the lock */
    struct tally tallies[TALLIES];
    struct nest regions, copies;
};

extern HIDDEN struct thread *thread_cache[1 << THREAD_CACHE_BITS];

ALWAYS_INLINE struct thread **thread_cache_entry(uintptr_t address) {
    return &thread_cache[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - THREAD_CACHE_BITS)];
}

/* The calling thread, or NULL if it is new or shares its entry with another. */
ALWAYS_INLINE struct thread *thread_cached(void) {
    uintptr_t address = thread_address();
    struct thread *thread = LOAD_ACQUIRE(*thread_cache_entry(address));
    return LIKELY(thread && LOAD(thread->address) == address) ? thread : NULL;
}

struct thread *thread_find_or_add(void);

/* The calling thread. NULL if memory ran out. */
ALWAYS_INLINE struct thread *thread_self(void) {
    struct thread *thread = thread_cached();
    return LIKELY(thread) ? thread : thread_find_or_add();
}

/* Every record, ended threads' too, is reached from here by `older`. No lock is needed. */
struct thread *thread_newest(void);
/* In a forked child, with host_lock held. */
void thread_forget_others(void);

#endif
