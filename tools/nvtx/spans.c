#include "spans.h"

#include "labels.h"
#include "support/annotations.h"
#include "support/map.h"

#include <string.h>

static bool uses_ranges;
/* From a span's id to 1 + its range's. Under the thread table's lock. */
static struct map ranges;

static void start_range(uint64_t id, const nvtxEventAttributes_t *label) {
    map_put(&ranges, id, nvtxDomainRangeStartEx(label_domain(), label) + 1);
}

static void pop(struct thread *thread) {
    thread->pushed.count--;
    nvtxDomainRangePop(label_domain());
}

/* Pops the spans that have ended. Those above them must go too, and begin again. */
static void pop_ended(struct thread *thread) {
    struct span *spans = thread->pushed.items;
    size_t count = thread->pushed.count;
    size_t first = 0;
    while (first < count && !spans[first].has_ended)
        first++;
    thread->has_ended_spans = false;
    while (thread->pushed.count > first)
        pop(thread);
    for (size_t at = first; at < count; at++) {
        if (!spans[at].has_ended && spans[at].id) {
            start_range(spans[at].id, &spans[at].label);
        } else if (!spans[at].has_ended) {
            nvtxDomainRangePushEx(label_domain(), &spans[at].label);
            spans[thread->pushed.count++] = spans[at];
        }
    }
}

static void push(struct thread *thread, uint64_t id, const nvtxEventAttributes_t *label) {
    /* Room at once, so that a signal handler's push seldom allocates. */
    if (!thread->pushed.capacity && VECTOR_EXTEND(thread->pushed, 64))
        thread->pushed.count = 0;
    struct span *span = VECTOR_PUSH(thread->pushed);
    if (span) {
        *span = (struct span){id, *label, false};
        nvtxDomainRangePushEx(label_domain(), label);
    }
}

static void leave_and_lock(struct thread *thread) {
    thread_leave(&thread->head);
    threads_lock();
    if (thread->has_ended_spans)
        pop_ended(thread);
}

void span_begin(struct thread *thread, uint64_t id, nvtxEventAttributes_t label, const char *name) {
    if (!thread->pushed.count)
        thread->outermost = name;
    bool is_range = id && LOAD(uses_ranges);
    if (!is_range && !thread->has_ended_spans) {
        push(thread, id, &label);
        return;
    }
    leave_and_lock(thread);
    if (is_range)
        start_range(id, &label);
    else
        push(thread, id, &label);
    threads_unlock();
}

static bool mark_ended(struct thread *thread, uint64_t id) {
    for (size_t at = thread->pushed.count; at--;) {
        struct span *span = &thread->pushed.items[at];
        if (span->id == id && !span->has_ended)
            return thread->has_ended_spans = span->has_ended = true;
    }
    return false;
}

static void end_by_id(struct thread *own, uint64_t id) {
    uint64_t range = map_remove(&ranges, id);
    if (range) {
        nvtxDomainRangeEnd(label_domain(), range - 1);
        return;
    }
    bool found = mark_ended(own, id);
    EACH_THREAD (head) {
        if (!found && head != &own->head && thread_visit(head)) {
            found = mark_ended((struct thread *)head, id);
            thread_end_visit(head);
        }
    }
    if (found)
        STORE(uses_ranges, true);
    pop_ended(own);
}

void span_end(struct thread *thread, uint64_t id) {
    size_t count = thread->pushed.count;
    if (count && !thread->has_ended_spans && (!id || thread->pushed.items[count - 1].id == id)) {
        pop(thread);
        return;
    }
    leave_and_lock(thread);
    if (id)
        end_by_id(thread, id);
    else if (thread->pushed.count)
        pop(thread);
    else if (thread->inherited)
        thread->inherited--;
    else
        warn_unmatched_end(thread->outermost);
    threads_unlock();
}

void spans_pop_all(struct thread *own) {
    while (own->pushed.count)
        pop(own);
}

void spans_end_ranges(void) {
    for (size_t at = 0; at < ranges.capacity; at++)
        if (ranges.entries[at].value)
            nvtxDomainRangeEnd(label_domain(), ranges.entries[at].value - 1);
}

void spans_forked(struct thread *own) {
    ranges = (struct map){0};
    if (own) {
        own->inherited += own->pushed.count;
        own->pushed.count = 0;
    }
}
