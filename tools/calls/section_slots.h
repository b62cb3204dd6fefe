/* Section ids: an index and a generation, so that a stale or invented id matches nothing. */
#ifndef LAPSE_CALLS_SECTION_SLOTS_H
#define LAPSE_CALLS_SECTION_SLOTS_H

#include "calls/thread.h"

/* The id of a section whose creation was ignored. Calls on it are too, without a word. */
#define NO_SECTION UINT32_MAX

struct section_slot {
    /* The id, under a count of uses that never repeats, as the id's generation soon does. */
    uint64_t key; /* 0 while free */
    uint64_t last_key;
    struct name *name;
    struct section_slot *next_free;
    struct thread *user; /* the one thread that has touched it, or NULL if others have too */
    /* While it is an open range: see ranges.h. */
    struct row *range_row;
    uint64_t range_began;
    uint32_t range_generation; /* of the spool */
};

/* NULL unless the id is that of a live section. */
struct section_slot *slot_of(uint32_t id);
/* A slot with a new id, or NULL if none can be had. */
struct section_slot *slot_claim(struct thread *thread, struct name *name);
/* For a slot whose key has been set to 0. */
void slot_release(struct thread *thread, struct section_slot *slot);
/* Hands a thread's spare slots to the others. */
void slots_give_back(struct thread *thread);

#endif
