/* A lock to hold around other people's code. It costs no system call, and yet:
 *
 * - A hook or signal handler that calls back into Lapse finds that its thread has it already.
 * - A longjmp out of the holder's frame releases it.
 * - If the owner waits for a mutex of the caller's, as dlopen waits for a library's constructor,
 * the caller borrows it. To the caller that looks like a call from within one of the owner's hooks.
 */
#ifndef LAPSE_DISPATCH_LOCK_H
#define LAPSE_DISPATCH_LOCK_H

#include "support/thread_table.h"

#include <errno.h>
#include <pthread.h>
#include <time.h>

/* A process with one thread needs no atomic step, and they are most of a shielded call's cost. */
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define IS_ALONE __libc_single_threaded
#else
#define IS_ALONE false
#endif

/* glibc calls `undo` if longjmp or pthread_exit leaves the frame that holds the buffer. */
void on_jump_begin(struct _pthread_cleanup_buffer *buffer, void (*undo)(void *),
                   void *argument) __asm__("_pthread_cleanup_push");
void on_jump_end(struct _pthread_cleanup_buffer *buffer,
                 int undo_now) __asm__("_pthread_cleanup_pop");

/* All zero is free. */
struct lock {
    uintptr_t owner, last_borrower;
    uint32_t contended;
    uint32_t jumps;        /* out of a holding, which may have left its work half done */
    clockid_t owner_clock; /* it holds the thread's id; 0 for a thread that was alone */
};

/* Guards the host's shared state, and every call to a shielded tool. */
extern HIDDEN struct lock host_lock;

static inline bool lock_is_mine(const struct lock *lock) {
    return LOAD(lock->owner) == thread_identity();
}

/* False if it is borrowed. */
bool lock_take(struct lock *lock);
void lock_release(struct lock *lock);

/* In a forked child. */
static inline void lock_forget_owner(struct lock *lock) {
    if (!lock_is_mine(lock))
        *lock = (struct lock){0};
}

/* One holding of a lock, on the stack. Holdings nest. Meanwhile the thread cannot be cancelled, and
 * afterwards errno is as before. */
struct hold {
    struct _pthread_cleanup_buffer on_jump;
    struct lock *lock;
    int saved_errno;
    int cancel_state; /* -1 if it has not been changed */
    bool outermost;
};

/* Where glibc keeps errno and the list of on_jump_begin, from a thread's address. Three calls to
 * reach them would cost as much as all the rest of a shielded event. */
extern HIDDEN struct thread_offsets { uintptr_t error_number, on_jump; } thread_offsets;

#define THREAD_FIELD(type, field) (*(type *)(thread_identity() + LOAD(thread_offsets.field)))

/* Repeatable. It also notices that the process is a child which ran no fork handler. */
COLD void hold_prepare(void);
void hold_wait(struct hold *hold);
void hold_release(const struct hold *hold);
void hold_abandon(void *hold);

/* Returns hold->outermost. `may_be_mine` is false if the caller has just looked. */
ALWAYS_INLINE bool hold_enter(struct hold *hold, struct lock *lock, bool may_be_mine) {
    if (UNLIKELY(!LOAD_ACQUIRE(thread_index.is_current)))
        hold_prepare();
    hold->saved_errno = THREAD_FIELD(int, error_number);
    hold->outermost = !may_be_mine || !lock_is_mine(lock);
    if (UNLIKELY(!hold->outermost))
        return false;
    hold->lock = lock;
    hold->cancel_state = -1;
    hold->on_jump.__routine = hold_abandon;
    hold->on_jump.__arg = hold;
    hold->on_jump.__prev = THREAD_FIELD(void *, on_jump);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    STORE(THREAD_FIELD(void *, on_jump), &hold->on_jump);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    bool is_alone = IS_ALONE;
    if (LIKELY(is_alone))
        STORE(lock->owner, thread_identity());
    else
        hold_wait(hold);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return is_alone || hold->outermost;
}

ALWAYS_INLINE void hold_begin(struct hold *hold, struct lock *lock) {
    hold_enter(hold, lock, true);
}

ALWAYS_INLINE void hold_end(struct hold *hold) {
    if (LIKELY(hold->outermost)) {
        /* A hook may have started a thread, which may be waiting. */
        if (LIKELY(IS_ALONE))
            STORE_RELEASE(hold->lock->owner, 0);
        else
            hold_release(hold);
        STORE_RELEASE(THREAD_FIELD(void *, on_jump), hold->on_jump.__prev);
    }
    THREAD_FIELD(int, error_number) = hold->saved_errno;
}

#endif
