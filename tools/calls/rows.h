/* From a name's text to this thread's row for it. The row is guessed, then confirmed by content,
 * because hosts pass temporary strings. */
#ifndef LAPSE_CALLS_ROWS_H
#define LAPSE_CALLS_ROWS_H

#include "calls/thread.h"

#include <string.h>

struct section_start {
    uint32_t id;
    bool is_shown;
    uint64_t began;
    uint64_t origin; /* of its interval; before `began` once an older start has been taken */
    uint64_t excess; /* repeats past the nesting limit, still open */
};

struct row {
    uint64_t hash;
    struct name *name;
    const char *text;
    const char *address;  /* where the program last had the text */
    struct row *follower; /* the row that was wanted after this one */
    uint32_t tag;
    bool is_hidden; /* a fence made for a tool's sake */
    bool is_listed; /* in name->section_rows */

    /* Sections only: see sections.h. */
    uint32_t state;
    uint64_t began;
    struct sink_row sink;
    struct section_start *starts;
    uint32_t start_count, start_capacity;
    struct thread *thread;
    struct row *next_of_name;
    struct section_start first_start;
};

void rows_init(struct thread *thread);
/* These return NULL, and count the call as dropped, if memory has run out. */
struct row *row_look_up(struct thread *thread, const char *text, uint32_t tag);
struct row *row_with(struct thread *thread, const char *text, uint32_t tag,
                     const lapse_attributes *attributes);
struct row *row_create(struct thread *thread, struct name *name);

ALWAYS_INLINE struct row **row_guess_by_address(const struct thread *thread, const char *text) {
    return &thread->rows_by_address[((uintptr_t)text * 0x9e3779b97f4a7c15U) >> 40 &
                                    thread->rows.mask];
}

/* Names in a reused buffer tend to come in the same order, and literals keep their address. */
ALWAYS_INLINE struct row *row_guess(const struct thread *thread, const char *text, uint32_t tag) {
    struct row *row = thread->last_row->follower;
    if (row->address != text)
        row = *row_guess_by_address(thread, text);
    return LIKELY(row->tag == tag && strcmp(row->text, text) == 0) ? row : NULL;
}

ALWAYS_INLINE struct row *row_named(struct thread *thread, const char *text, uint32_t tag) {
    struct row *row = row_guess(thread, text, tag);
    if (UNLIKELY(!row))
        return row_look_up(thread, text, tag);
    thread->last_row = row;
    return row;
}

/* NULL if the thread has not used the name. */
ALWAYS_INLINE struct row *row_of(const struct thread *thread, const struct name *name) {
    struct row *row = NULL;
    TABLE_FIND(row, thread->rows, name->hash, row->name == name);
    return row;
}

#endif
