/* What the starts and stops of sections and ranges share. */
#ifndef LAPSE_RECORDER_CALLS_SECTION_PARTS_H
#define LAPSE_RECORDER_CALLS_SECTION_PARTS_H

#include "recorder/calls/thread.h"
#include "support/annotations.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/pairing.h"

/* The id of a section whose creation was ignored. Calls on it are too, without a word. */
#define NO_SECTION UINT32_MAX

struct section {
    struct handle_slot slot;
    const struct spool_name *name;
    struct thread *creator;      /* NULL for a range */
    struct section_tally *tally; /* the creator's */
    /* A range's. The record stays with the slot. */
    struct spool_open_span *open_range;
    uint64_t began;
    uint32_t starter;
    uint8_t generation; /* of the spool that holds the record */
    bool is_shared;     /* a thread other than its creator has started it */
    bool is_traced;
};

_Static_assert(sizeof(struct section) == CACHE_LINE, "a section is one line");

/* Of an open_start, whose subject is its tally, and whose value is where its interval began. */
enum start_flags {
    START_IS_OUTERMOST = 1,
    START_IS_UNTRACED = 2,
    START_EXCESS = 4 /* times the repeats past the nesting limit that are still open */
};

struct section_tally *add_tally(struct thread *thread, const struct spool_name *name,
                                uint32_t owner);

/* A thread that ends another's range keeps a tally in that one's name, and so need not visit it. */
ALWAYS_INLINE struct section_tally *tally_for(struct thread *thread, const struct spool_name *name,
                                              uint32_t owner) {
    struct section_tally *tally = NULL;
    TABLE_FIND(tally, thread->sections, hash_word(map_pair(owner, name->id)),
               tally->name == name && tally->figures.common.thread == owner);
    return LIKELY(tally) ? tally : add_tally(thread, name, owner);
}

ALWAYS_INLINE struct section *section_of(uint32_t id) {
    struct section *section = handle_find_id(id, sizeof *section);
    if (UNLIKELY(!section) && id != NO_SECTION)
        warn_unknown_section();
    return section;
}

ALWAYS_INLINE bool is_traced(const struct thread *thread, const struct section_tally *tally) {
    return LOAD(thread->is_tracing) &&
           (LIKELY(!tally->figures.flags) || filter_begin(tally->figures.flags & FILTER_MASK));
}

ALWAYS_INLINE uint64_t read_start(struct thread *thread, const struct section_tally *tally,
                                  bool traced) {
    if (!traced)
        return clock_read(thread->has_counter);
    stream_prepare(&thread->stream);
    return stream_add(&thread->stream, EVENT_BEGIN, tally->figures.common.subject,
                      clock_read(thread->has_counter));
}

/* For a stop that an EVENT_END cannot stand for. */
void trace_stop(const struct ending *ending, const struct section_tally *tally, uint32_t starter,
                uint64_t began);
void count_closed(struct section_tally *tally, const struct ending *ending, uint32_t starter);

#endif
