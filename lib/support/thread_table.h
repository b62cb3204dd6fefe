/* A record for each thread that calls a library. It is found by the thread's address, not through
 * thread-local storage, which in a shared library costs a call and may allocate.
 *
 * A thread is "inside" its record from thread_enter to thread_leave. That keeps its own signal
 * handlers out, and other threads too: they may visit the record only in between. Entering takes no
 * atomic step, because a visitor first has the kernel put a barrier into every thread. */
#ifndef LAPSE_SUPPORT_THREAD_TABLE_H
#define LAPSE_SUPPORT_THREAD_TABLE_H

#include "support/handles.h"
#include "support/open_starts.h"

/* A record begins with this. The user's first 48 bytes share a cache line with `state`. */
struct thread_head {
    struct open_starts starts;
    struct spare_slots spare_slots;
    struct thread_head *older, *newer; /* live threads */
    uint64_t exit_rounds;
    uintptr_t state;   /* the thread's address, plus 1 while it is inside; 0 once it has ended */
    uint32_t patience; /* slow entries left, since the last visit */
    bool is_visited;
    bool is_stuck; /* a visitor has waited in vain, as after a jump out of a call; the next need not
                    */
};

/* What a library does with its records. Only `interrupted` and `recover` may be NULL. */
struct thread_kind {
    /* These two are called with the table's lock. `create` gives a record that is aligned to a
     * cache line, and zeroed or taken over from an ended thread; or NULL to ignore the call. */
    struct thread_head *(*create)(void);
    void (*end)(struct thread_head *thread);
    /* A call came while the thread was inside, as from a signal handler. It will be ignored. */
    void (*interrupted)(void);
    /* The thread has jumped out of a call, which may have been anywhere. */
    void (*recover)(struct thread_head *thread);
    /* In a forked child, where the table now has no thread. `own` is the forking thread's record,
     * or NULL. Returns whether that thread keeps it. */
    bool (*forked)(struct thread_head *own);
};

#ifdef __x86_64__
#define LARGEST_PAGE 4096
#else
#define LARGEST_PAGE 65536
#endif

enum {
    THREAD_CACHE_BITS = 12
};

/* The kernel wipes this in a forked child, so that a child of _Fork or clone is noticed too. */
extern HIDDEN struct thread_index {
    _Alignas(LARGEST_PAGE) uintptr_t first_address;
    bool is_current;
    struct thread_head *cache[1 << THREAD_CACHE_BITS];
} thread_index;

/* `first` is a static record that `create` may give out once, for a thread that is then found with
 * no load of a pointer. Repeatable. */
void threads_prepare(const struct thread_kind *kind, struct thread_head *first);

/* Distinct among live threads, never 0, and the same after a fork. */
ALWAYS_INLINE uintptr_t thread_identity(void) {
#ifdef __x86_64__
    uintptr_t address;
    __asm__("mov %%fs:0, %0" : "=r"(address));
    return address;
#else
    return (uintptr_t)__builtin_thread_pointer();
#endif
}

ALWAYS_INLINE struct thread_head **thread_cached_at(uintptr_t address) {
    return &thread_index.cache[address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - THREAD_CACHE_BITS)];
}

ALWAYS_INLINE void thread_leave(struct thread_head *thread) {
    STORE_RELEASE(thread->state, thread_identity());
}

/* For a library that keeps its own copy of first_address, on a page that it touches anyway. */
ALWAYS_INLINE struct thread_head *thread_enter_known(uintptr_t first_address,
                                                     struct thread_head *first) {
    uintptr_t address = thread_identity();
    struct thread_head *thread = first;
    if (UNLIKELY(first_address != address) && !(thread = LOAD_ACQUIRE(*thread_cached_at(address))))
        return NULL;
    if (UNLIKELY(LOAD(thread->state) != address))
        return NULL;
    STORE(thread->state, address + 1);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (LIKELY(!LOAD(thread->patience)))
        return thread;
    thread_leave(thread);
    return NULL;
}

/* NULL, with nothing done, if it takes thread_enter_slowly. */
ALWAYS_INLINE struct thread_head *thread_enter_quickly(struct thread_head *first) {
    return thread_enter_known(LOAD(thread_index.first_address), first);
}

/* NULL if the call is to be ignored, or the thread has no record and `creates` is false. */
struct thread_head *thread_enter_slowly(bool creates);

/* The table's lock holds signals off, and threads from starting and ending. Take it when not
 * inside: meanwhile the caller's own record is safe to use as it is. */
void threads_lock(void);
void threads_unlock(void);
/* These need that lock. */
struct thread_head *threads_newest(void);
/* The calling thread will have this signal unblocked once it lets go of the lock. */
void threads_unblock_after_lock(int signal_number);
/* Waits until the thread is outside, and keeps it there. False if it stays inside for a second. */
bool thread_visit(struct thread_head *thread);
void thread_end_visit(struct thread_head *thread);
/* No thread enters any more, though one may yet be inside until it has been visited. */
void threads_close(void);

#define EACH_THREAD(thread)                                                                        \
    for (struct thread_head * (thread) = threads_newest(); (thread); (thread) = (thread)->older)

/* One turn of a wait for another thread. False once that has gone on for about a second. */
bool thread_pause_briefly(unsigned *tries);

/* Calls the kind's `forked` if this is a child that has not been told. A fork handler passes true;
 * calls that do not enter a thread, such as a finalize, false. */
void threads_notice_fork(bool is_certain);

#endif
