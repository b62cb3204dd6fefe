/* Finds where a thread is, as a node of the ledger. */
#include "calls/rows.h"
#include "cupti/counters.h"
#include "cupti/ledger.h"

uint32_t sink_regions_node(struct thread *thread) {
    struct frame *frame = thread->top;
    while (frame > thread->frames && !frame->sink.node)
        frame--;
    uint32_t node = frame->sink.node;
    for (frame++; frame <= thread->top; frame++) {
        uint32_t child = frame->row ? ledger_node(node, frame->row->name) : 0;
        frame->sink.node = node = child ? child : node;
    }
    return node;
}

uint32_t sink_sections_node(struct sink_thread *thread, uint32_t parent) {
    for (struct sink_row **link = &thread->sections; *link;) {
        struct sink_row *row = *link;
        if (LOAD(row->open)) {
            uint32_t child = ledger_node(parent, row->name);
            parent = child ? child : parent;
            link = &row->next_listed;
        } else {
            row->is_listed = false;
            *link = row->next_listed;
        }
    }
    return parent;
}

void sink_watch_sections(struct sink_thread *thread) {
    for (struct sink_row *row = thread->sections; row; row = row->next_listed)
        STORE(row->is_counted, true);
}

void sink_leave_section(struct sink_row *row, uint32_t remaining) {
    STORE(row->open, remaining != 0);
    if (UNLIKELY(LOAD(row->is_counted)) && !remaining) {
        STORE(row->is_counted, false);
        counters_end_range();
    }
}

uint64_t sink_start_again(struct sink_thread *thread, struct sink_row *row) {
    return sink_start(thread, row);
}

void sink_close(struct sink_thread *thread, struct sink_row *row, const struct closing *closing) {
    (void)thread;
    sink_leave_section(row, closing->remaining);
}

void sink_unmatched_stop(struct sink_row *row) {
    (void)row;
}

bool sink_row_init(struct sink_thread *thread, struct sink_row *row, struct name *name) {
    (void)thread;
    row->name = name;
    return true;
}

bool sink_row_is_filtered(const struct sink_row *row) {
    (void)row;
    return false;
}

void sink_thread_start(struct sink_thread *thread, uint32_t id) {
    (void)thread, (void)id;
}

void sink_thread_end(struct sink_thread *thread) {
    (void)thread;
}

void sink_value(struct sink_thread *thread, struct sink_row *row, double value) {
    (void)thread, (void)row, (void)value;
}
