/* The spool's header, the counts in it, and how far the recording has come. */
#ifndef LAPSE_RECORDER_STORE_HEADER_H
#define LAPSE_RECORDER_STORE_HEADER_H

#include "recorder/source.h"

enum spool_phase {
    SPOOL_NOT_BEGUN,
    SPOOL_LIVE,
    SPOOL_ENDED /* or switched off */
};

extern HIDDEN enum spool_phase spool_phase;
/* Never NULL. */
extern HIDDEN struct spool_header *spool_head;
/* For RECORD_SET. 0 unless the spool is mapped. */
extern HIDDEN ptrdiff_t spool_mirror;

static inline bool spool_is_live(void) {
    return LOAD_ACQUIRE(spool_phase) == SPOOL_LIVE;
}

static inline bool spool_has(enum spool_content content) {
    return LOAD(spool_head->contents) >> content & 1;
}

/* Any thread's heartbeat may change it meanwhile. */
static inline double spool_ns_per_tick(void) {
    double ns_per_tick = 0;
    __atomic_load(&spool_head->ns_per_tick, &ns_per_tick, __ATOMIC_RELAXED);
    return ns_per_tick;
}

#define SPOOL_SET(place, value) RECORD_SET(spool_mirror, place, value)

/* For a count that several threads add to. The file's copy may lag by those that race. */
static inline void spool_add_to(uint64_t *count, uint64_t amount) {
    uint64_t sum = __atomic_add_fetch(count, amount, __ATOMIC_RELAXED);
    if (spool_mirror)
        STORE(*(uint64_t *)((char *)count + spool_mirror), sum);
}

/* A call was lost, or folded into another because of a limit. */
void spool_count_dropped(uint64_t events);
void spool_count_folded(void);
void spool_count_untraced(uint64_t events);

#endif
