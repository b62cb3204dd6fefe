#include "support/pairing.h"

struct open_starts starts_of_ended_threads = {.is_ordered_by_time = true};

static bool visit_if_open(struct thread_head *thread) {
    return LOAD(thread->starts.count) && thread_visit(thread);
}

bool pairing_close_oldest(uint32_t id, start_closer *close, void *context) {
    struct open_starts *set = &starts_of_ended_threads;
    struct open_start *oldest = open_starts_oldest(set, id);
    EACH_THREAD (thread) {
        struct open_start *start =
            visit_if_open(thread) ? open_starts_oldest(&thread->starts, id) : NULL;
        if (start && (!oldest || start->time < oldest->time)) {
            oldest = start;
            set = &thread->starts;
        }
    }
    if (oldest)
        close(set, oldest, context);
    EACH_THREAD (thread)
        if (LOAD(thread->is_visited))
            thread_end_visit(thread);
    return oldest;
}

static void close_all_in(struct open_starts *set, uint32_t id, start_closer *close, void *context) {
    for (struct open_start *start = NULL;
         set->count && (start = open_starts_newest(set, id ? id : set->items[set->count - 1].id));)
        close(set, start, context);
}

void pairing_close_all(uint32_t id, start_closer *close, void *context) {
    EACH_THREAD (thread) {
        if (!visit_if_open(thread))
            continue;
        close_all_in(&thread->starts, id, close, context);
        thread_end_visit(thread);
    }
    close_all_in(&starts_of_ended_threads, id, close, context);
}

void pairing_hand_over(struct thread_head *thread) {
    struct open_starts *own = &thread->starts;
    open_starts_repair(own);
    for (uint32_t at = 0; at < own->count; at++) {
        struct open_start *moved = open_starts_next(&starts_of_ended_threads);
        if (!moved)
            break;
        *moved = own->items[at];
        open_starts_add(&starts_of_ended_threads);
    }
    STORE(own->count, 0);
}

void pairing_forget(void) {
    starts_of_ended_threads = (struct open_starts){.is_ordered_by_time = true};
}
