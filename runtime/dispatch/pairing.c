#include "dispatch/pairing.h"

#include "support/hash.h"

#include <errno.h>

/* thread->dropped_starts maps a handle to the number of the thread's open starts from the first
 * dropped one on. Those among them that were heard have an entry under this key, which no handle
 * equals. While a handle is in the map, the thread has no tally for it. */
static uint64_t heard_key(uint64_t handle, uint64_t depth) {
    return hash_word(hash_word(handle) + depth) | SLOT_FREE;
}

static void add_open(struct slot *slot, int64_t count) {
    __atomic_fetch_add(&slot->open, count, __ATOMIC_RELAXED);
}

static void release_dropped(struct thread *thread) {
    STORE(thread->dropped_count, thread->dropped_starts.count);
    lock_release(&thread->dropped_lock);
}

static void move_dropped_to_map(struct thread *thread, struct tally *tally) {
    int saved_errno = errno;
    uint64_t handle = tally->handle & ~SLOT_FREE;
    lock_take(&thread->dropped_lock);
    if (tally->dropped > tally->taken && slot_find(handle))
        map_put(&thread->dropped_starts, handle, (uint64_t)(tally->dropped - tally->taken));
    STORE(tally->dropped, 0);
    STORE(tally->taken, 0);
    release_dropped(thread);
    errno = saved_errno;
}

/* Puts the tally's counts where they keep. */
static void vacate(struct thread *thread, struct tally *tally) {
    struct slot *slot = tally->open ? slot_find(tally->handle) : NULL;
    if (slot)
        add_open(slot, tally->open);
    STORE(tally->open, 0);
    if (tally->dropped)
        move_dropped_to_map(thread, tally);
    STORE(tally->handle, 0);
}

void pairing_hand_over(struct thread *thread) {
    for (size_t i = 0; i < TALLIES; i++)
        vacate(thread, &thread->tallies[i]);
}

/* False if the map has no dropped start for this one to lie on, or if memory ran out. */
static bool push_start(struct thread *thread, uint64_t handle, bool paused) {
    int saved_errno = errno;
    lock_take(&thread->dropped_lock);
    struct map *starts = &thread->dropped_starts;
    uint64_t depth = map_get(starts, handle) + 1;
    bool pushed = depth > 1 && map_put(starts, handle, depth) &&
                  (paused || map_put(starts, heard_key(handle, depth), 1));
    release_dropped(thread);
    errno = saved_errno;
    return pushed;
}

enum popped {
    POPPED_NOTHING,
    POPPED_DROPPED,
    POPPED_HEARD
};

static enum popped pop_start(struct thread *thread, uint64_t handle) {
    if (!LOAD(thread->dropped_count))
        return POPPED_NOTHING;
    lock_take(&thread->dropped_lock);
    struct map *starts = &thread->dropped_starts;
    uint64_t depth = map_remove(starts, handle);
    bool heard = depth > 1 && map_remove(starts, heard_key(handle, depth));
    if (depth > 1)
        map_put(starts, handle, depth - 1);
    release_dropped(thread);
    return !depth ? POPPED_NOTHING : heard ? POPPED_HEARD : POPPED_DROPPED;
}

void pairing_forget(struct thread *thread, uint64_t handle) {
    while (!lock_is_mine(&thread->dropped_lock) && pop_start(thread, handle) != POPPED_NOTHING) {
    }
}

bool pairing_start(struct thread *thread, struct slot *slot, uint64_t handle, bool paused) {
    if (lock_is_mine(&thread->dropped_lock))
        return false;
    struct tally *tally = tally_for(thread, handle);
    uint64_t wanted = paused ? handle | SLOT_FREE : handle;
    if (tally->handle != wanted) {
        vacate(thread, tally);
        if (LOAD(thread->dropped_count) && push_start(thread, handle, paused)) {
            if (!paused)
                add_open(slot, 1);
            return !paused;
        }
        STORE(tally->handle, wanted);
    }
    if (paused)
        STORE(tally->dropped, tally->dropped + 1);
    else
        STORE(tally->open, tally->open + 1);
    return !paused;
}

static bool holds_dropped(const struct tally *tally, uint64_t handle) {
    return LOAD(tally->handle) == (handle | SLOT_FREE) && LOAD(tally->dropped) > LOAD(tally->taken);
}

static bool take_heard_start(struct slot *slot, uint64_t handle) {
    int64_t open = LOAD(slot->open);
    for (struct thread *other = thread_newest(); other && open <= 0; other = other->older) {
        const struct tally *tally = tally_for(other, handle);
        if (LOAD(tally->handle) == handle)
            open += LOAD(tally->open);
    }
    /* Below zero, two threads have raced to stop one start. */
    if (open)
        add_open(slot, open > 0 ? -1 : -open);
    return open > 0;
}

static bool take_dropped_start(uint64_t handle) {
    bool taken = false;
    for (struct thread *other = thread_newest(); other && !taken; other = other->older) {
        struct tally *tally = tally_for(other, handle);
        if (!holds_dropped(tally, handle) && !LOAD(other->dropped_count))
            continue;
        /* Under host_lock, a fork cannot find the other thread's lock taken. */
        struct hold hold = hold_begin();
        lock_take(&other->dropped_lock);
        taken = holds_dropped(tally, handle);
        STORE(tally->taken, tally->taken + taken);
        lock_release(&other->dropped_lock);
        /* No heard start is open, so those still in the map are passed over. */
        for (enum popped popped = POPPED_HEARD; !taken && popped == POPPED_HEARD;)
            taken = (popped = pop_start(other, handle)) == POPPED_DROPPED;
        hold_end(hold);
    }
    return taken;
}

bool pairing_stop(struct thread *thread, struct slot *slot, uint64_t handle) {
    if (lock_is_mine(&thread->dropped_lock))
        return false;
    if (pairing_stop_quickly(thread, slot, handle))
        return true;
    struct tally *tally = tally_for(thread, handle);
    if (holds_dropped(tally, handle)) {
        STORE(tally->dropped, tally->dropped - 1);
        return false;
    }
    if (tally->handle == handle)
        vacate(thread, tally);
    /* A heard start in the map may have been stopped by another thread since. */
    enum popped own;
    do {
        own = pop_start(thread, handle);
        if (own == POPPED_DROPPED)
            return false;
        if (take_heard_start(slot, handle))
            return true;
    } while (own == POPPED_HEARD);
    return !take_dropped_start(handle);
}
