#include "recorder/process/threads.h"

#include "recorder/calls/lap_series.h"
#include "recorder/calls/loose_spans.h"
#include "recorder/calls/sections.h"
#include "recorder/process/background.h"
#include "recorder/process/last_touch.h"
#include "recorder/process/tools.h"
#include "recorder/store/lock.h"
#include "recorder/store/mapping.h"
#include "recorder/store/memory_spaces.h"
#include "recorder/store/records.h"
#include "support/arena.h"
#include "support/kernel.h"
#include "support/message.h"
#include "support/pairing.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    /* Past either, a new thread takes over an ended one's tallies, so that memory stays bounded. */
    THREADS_KEPT_APART = 16384,
    TALLIES_KEPT_APART = 32768
};

static struct threads {
    uint32_t started;
    struct thread *newest; /* of all, by made_before */
    struct thread *oldest_ended, *newest_ended;
    uint64_t ended_tallies;
} threads;

static bool is_first_taken;

static uint64_t tallies_of(const struct thread *thread) {
    return (uint64_t)thread->nodes.count + thread->sections.count + thread->values.count;
}

static struct thread *take_over(void) {
    struct thread *thread = threads.oldest_ended;
    if (!thread ||
        (threads.started < THREADS_KEPT_APART && threads.ended_tallies < TALLIES_KEPT_APART))
        return NULL;
    threads.oldest_ended = thread->next_ended;
    threads.ended_tallies -= tallies_of(thread);
    return thread;
}

static struct thread *make(void) {
    struct thread *thread = is_first_taken ? arena_allocate(sizeof *thread) : &first_thread;
    if (!thread)
        return NULL;
    is_first_taken = true;
    thread->root.first_child = &no_node;
    thread->mirror = spool_mirror;
    thread->has_counter = clock_is_counter;
    thread->tallies_id = threads.started + 1;
    struct spool_effort effort = {.thread = thread->tallies_id,
                                  .epoch = (uint32_t)spool_head->epoch};
    thread->effort = records_add(RECORD_EFFORT, &effort, sizeof effort, true);
    thread->made_before = threads.newest;
    return threads.newest = thread;
}

static void announce(const struct thread *thread) {
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    struct spool_text record = {.id = thread->id, .value = thread->tid};
    records_add_text(RECORD_THREAD, &record, sizeof record, name, strlen(name) + 1);
}

struct thread *thread_create(void) {
    record_lock();
    struct thread *thread = take_over();
    if (thread || (thread = make())) {
        thread->id = thread->stream.thread = ++threads.started;
        thread->tid = (uint32_t)own_tid();
        thread->top = &thread->root;
        span_expect(thread, &thread->root.first_child);
        STORE(thread->is_tracing, spool_has(SPOOL_TRACE));
        announce(thread);
        mappings_guard();
        last_touch_arm();
    } else {
        spool_count_dropped(1);
    }
    record_unlock();
    if (!thread)
        return NULL;
    /* The kernel would kill a thread that has the signal blocked when a store to the spool faults.
     */
    if (spool_mirror)
        threads_unblock_after_lock(SIGBUS);
    background_thread_started();
    return thread;
}

void thread_end(struct thread_head *head) {
    struct thread *thread = (struct thread *)head;
    if (spool_is_live()) {
        bool has_open = spans_end_with_thread(thread) | (head->starts.count != 0);
        pairing_hand_over(head);
        TELL_TOOLS(thread_ended, ());
        thread->is_watching = false;
        stream_close(&thread->stream);
        if (!has_open) {
            thread->next_ended = NULL;
            *(threads.oldest_ended ? &threads.newest_ended->next_ended : &threads.oldest_ended) =
                thread;
            threads.newest_ended = thread;
            threads.ended_tallies += tallies_of(thread);
        }
    }
    background_thread_ended();
}

void thread_recover(struct thread_head *head) {
    struct thread *thread = (struct thread *)head;
    memory_unlock();
    record_lock();
    open_starts_repair(&head->starts);
    spans_repair(thread);
    sections_repair(thread);
    stream_repair(&thread->stream);
    record_unlock();
}

void thread_interrupted(void) {
    spool_count_dropped(1);
    message_once("a call came while its thread was inside Lapse, as from a signal handler; such "
                 "calls are counted and dropped. Record outside handlers");
}

void threads_forget(const struct thread *own) {
    if (own)
        inherited_ends += spans_open_on(own) + own->head.starts.count;
    threads = (struct threads){0};
    spans_forget();
    sections_forget();
    lap_series_forget();
    time_series_forget();
}

void threads_start_tracing(void) {
    EACH_THREAD (head)
        STORE(((struct thread *)head)->is_tracing, true);
}

void threads_start_over(void) {
    bool has_memory = memory_lock();
    SPOOL_SET(spool_head->epoch_tick, clock_now());
    SPOOL_SET(spool_head->epoch, spool_head->epoch + 1);
    SPOOL_SET(spool_head->unmatched_ends, 0);
    SPOOL_SET(spool_head->folded, 0);
    SPOOL_SET(spool_head->slow_ticks, 0);
    if (has_memory)
        memory_reset_peaks();
    memory_unlock();
    for (struct thread *thread = threads.newest; thread; thread = thread->made_before) {
        bool lives = LOAD(thread->head.state);
        if (lives && !thread_visit(&thread->head))
            continue;
        TABLE_EACH (struct node_tally, node, thread->nodes)
            if (node->parent)
                node_start_over(node);
        TABLE_EACH (struct section_tally, tally, thread->sections)
            section_start_over(tally);
        thread->heartbeat_tick = 0;
        if (thread->effort) {
            SPOOL_SET(thread->effort->parts, 0);
            SPOOL_SET(thread->effort->epoch, (uint32_t)spool_head->epoch);
        }
        thread_end_visit(&thread->head);
    }
}

bool threads_release(void) {
    EACH_THREAD (head) {
        if (!thread_visit(head))
            return false;
        thread_end_visit(head);
    }
    for (struct thread *thread = threads.newest; thread; thread = thread->made_before) {
        table_release(&thread->nodes);
        table_release(&thread->sections);
        table_release(&thread->values);
    }
    return true;
}
