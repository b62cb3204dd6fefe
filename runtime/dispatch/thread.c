#include "dispatch/thread.h"

#include "dispatch/shield.h"
#include "support/pairing.h"

ON_HOT_PAGE struct thread first_thread = {.number = 1};

/* All under the thread table's lock. */
static struct thread *idle = &first_thread;
static uint32_t records = 1;
static uint64_t threads_begun;
/* The table ends a thread under its own lock, where no tool may be called. */
static pthread_key_t shield_key;
static bool has_shield_key;

static void close_shielded_spans(void *thread) {
    shield_close_thread(((struct thread *)thread)->number);
}

static struct thread_head *create(void) {
    struct thread *thread = idle;
    if (thread)
        idle = thread->next_idle;
    else if ((thread = arena_allocate(sizeof *thread)))
        thread->number = ++records;
    else
        return NULL;
    thread->serial = ++threads_begun;
    thread->regions = (struct span_stack){.below = thread->regions.below};
    thread->copies = (struct span_stack){.below = thread->copies.below};
    thread->outermost_name = NULL;
    if (thread == &first_thread)
        STORE(dispatch.first_thread, thread_identity());
    has_shield_key = has_shield_key || pthread_key_create(&shield_key, close_shielded_spans) == 0;
    if (has_shield_key)
        pthread_setspecific(shield_key, thread);
    return &thread->head;
}

static void end(struct thread_head *head) {
    struct thread *thread = (struct thread *)head;
    pairing_hand_over(head);
    if (thread == &first_thread)
        STORE(dispatch.first_thread, 0);
    thread->next_idle = idle;
    idle = thread;
}

static bool forked(struct thread_head *own) {
    if (own != &first_thread.head)
        STORE(dispatch.first_thread, 0);
    idle = NULL;
    pairing_forget();
    shield_forked();
    return true;
}

void thread_prepare(void) {
    static const struct thread_kind kind = {.create = create, .end = end, .forked = forked};
    hold_prepare();
    threads_prepare(&kind, &first_thread.head);
}

bool any_thread_has_open_spans(void) {
    bool found = false;
    threads_lock();
    EACH_THREAD (head) {
        const struct thread *thread = (struct thread *)head;
        found |= span_stack_depth(&thread->regions) || span_stack_depth(&thread->copies);
    }
    threads_unlock();
    return found;
}
