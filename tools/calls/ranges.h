/* A range is a section that is started once and may stop on any thread. Very many of one name can
 * be open, so each keeps its start in its own slot, and its row only counts them. */
#ifndef LAPSE_CALLS_RANGES_H
#define LAPSE_CALLS_RANGES_H

#include "calls/rows.h"
#include "calls/section_slots.h"

static inline bool row_is_of_ranges(const struct row *row) {
    return row->name->key.tag & TAG_RANGE;
}

void range_start(struct thread *thread, struct row *row, struct section_slot *slot);
/* Does nothing unless the range is open. */
void range_stop(struct thread *thread, struct section_slot *slot, bool is_unfinished);

#endif
