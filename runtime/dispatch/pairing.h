/* Decides which stops belong to starts that a pause dropped. A stop pairs with its own thread's
 * latest start, else with one on another thread, where those that the tools heard come first.
 *
 * Heard starts are only counted: in the thread's tally for the section or, when another section
 * needs that tally, in the slot. Dropped starts are counted in the tally too, which then bears the
 * handle with SLOT_FREE so that the quick functions miss it. They move to the thread's map, which
 * keeps their order, when a heard start comes on top of them or the tally is needed. */
#ifndef LAPSE_DISPATCH_PAIRING_H
#define LAPSE_DISPATCH_PAIRING_H

#include "dispatch/slot.h"

ALWAYS_INLINE struct tally *tally_for(struct thread *thread, uint64_t handle) {
    struct tally *tally = &thread->tallies[handle % TALLIES];
    /* Or gcc works the address out afresh for each member. */
    __asm__("" : "+r"(tally));
    return tally;
}

/* Counts a heard start. False, with nothing done, if it takes pairing_start. */
ALWAYS_INLINE bool pairing_start_quickly(struct thread *thread, uint64_t handle) {
    struct tally *tally = tally_for(thread, handle);
    if (UNLIKELY(tally->handle != handle)) {
        if (tally->open || tally->dropped || LOAD(thread->dropped_count))
            return false;
        STORE(tally->handle, handle);
    }
    STORE(tally->open, tally->open + 1);
    return true;
}

/* Counts the stop of this thread's heard start. False, with nothing done, if it takes pairing_stop.
 */
ALWAYS_INLINE bool pairing_stop_quickly(struct thread *thread, const struct slot *slot,
                                        uint64_t handle) {
    struct tally *tally = tally_for(thread, handle);
    /* Below zero, other threads have stopped starts that this tally may still count. */
    if (UNLIKELY(tally->handle != handle || !tally->open || LOAD(slot->open) < 0))
        return false;
    STORE(tally->open, tally->open - 1);
    return true;
}

/* Each returns whether the tools are to hear the call. */
bool pairing_start(struct thread *thread, struct slot *slot, uint64_t handle, bool paused);
bool pairing_stop(struct thread *thread, struct slot *slot, uint64_t handle);
/* Forgets this thread's dropped starts of a destroyed section. */
void pairing_forget(struct thread *thread, uint64_t handle);
/* Moves an ending thread's counts to the slots. */
void pairing_hand_over(struct thread *thread);

#endif
