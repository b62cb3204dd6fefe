#include "dispatch/thread.h"

#include "dispatch/pages.h"
#include "dispatch/pairing.h"
#include "dispatch/shield.h"
#include "support/message.h"

#include <string.h>

struct thread *thread_cache[1 << THREAD_CACHE_BITS];

static struct thread *newest, *idle;
static pthread_key_t key;
static bool has_key;

struct thread *thread_newest(void) {
    return LOAD_ACQUIRE(newest);
}

static void retire(struct thread *thread) {
    struct thread **entry = thread_cache_entry(thread->address);
    if (LOAD(*entry) == thread)
        STORE(*entry, NULL);
    STORE(thread->address, 0);
    nest_clear(&thread->regions);
    nest_clear(&thread->copies);
    thread->fencing = false;
    /* Another thread may yet stop what this one started in a pause, and must find it here. */
    if (LOAD(thread->dropped_count))
        return;
    thread->next_idle = idle;
    idle = thread;
}

static void end_thread(void *thread) {
    struct hold hold = hold_begin();
    shield_close_thread();
    pairing_hand_over(thread);
    retire(thread);
    hold_end(hold);
}

void thread_forget_others(void) {
    for (struct thread *thread = newest; thread; thread = thread->older) {
        if (!thread->address || thread->address == thread_address())
            continue;
        /* The fork may have caught it halfway through changing any of these. */
        thread->free_slots = NULL;
        thread->free_slot_count = 0;
        thread->handling_slots = false;
        thread->dropped_lock = (struct lock){0};
        thread->dropped_starts = (struct map){0};
        thread->dropped_count = 0;
        memset(thread->tallies, 0, sizeof thread->tallies);
        retire(thread);
    }
}

static struct thread *new_record(void) {
    struct thread *thread = pages_map(sizeof *thread);
    if (!thread)
        return NULL;
    thread->older = newest;
    STORE_RELEASE(newest, thread);
    return thread;
}

static struct thread *add(void) {
    if (!has_key && pthread_key_create(&key, end_thread) == 0)
        STORE_RELEASE(has_key, true);
    if (!idle)
        idle = new_record();
    if (!idle || !has_key || pthread_setspecific(key, idle) != 0) {
        message_once("out of memory or thread keys: some threads' events are dropped. Raise the "
                     "memory limit");
        return NULL;
    }
    struct thread *thread = idle;
    idle = thread->next_idle;
    STORE(thread->address, thread_address());
    return thread;
}

struct thread *thread_find_or_add(void) {
    struct thread *thread = LOAD_ACQUIRE(has_key) ? pthread_getspecific(key) : NULL;
    if (!thread && !lock_is_mine(&host_lock)) {
        struct hold hold = hold_begin();
        thread = add();
        hold_end(hold);
    }
    struct thread **entry = thread_cache_entry(thread_address());
    if (thread && !LOAD(*entry))
        STORE_RELEASE(*entry, thread);
    return thread;
}
