/* Reads a spool's lanes as one series of events in order of time, holding one chunk of each. */
#ifndef LAPSE_ANALYSIS_SPOOL_EVENT_STREAMS_H
#define LAPSE_ANALYSIS_SPOOL_EVENT_STREAMS_H

#include "analysis/spool/spool.h"
#include "support/compiler.h"

/* Short words are given as their long forms. LONG_FULL comes only where events were dropped. */
struct lane_event {
    enum long_event_type type;
    uint64_t tick;
    struct spool_long_event body;
};

struct lane_reader {
    const uint32_t *at, *end;
    struct lane_event event; /* the next to be used */
    uint32_t *buffer;
    const struct spool_extent *next_chunk, *chunks_end;
    void *thread; /* for the reader's user */
};

struct lanes {
    const struct spool *spool;
    struct spool_extent *chunks; /* by lane, then in order */
    VECTOR(struct lane_reader) readers;
    struct lane_reader **heap;
    size_t waiting;
    bool failed; /* memory ran out, or the file could not be read */
};

/* With `ends_only`, each lane starts at its last chunks. Close it whatever this returns. */
bool lanes_open(struct lanes *lanes, const struct spool *spool, bool ends_only);
void lanes_close(struct lanes *lanes);
/* The lane with the earliest event, or NULL at the end. Use its events, with lane_next, up to and
 * with tick `*until`, or until it ends. Then ask again. */
struct lane_reader *lanes_earliest(struct lanes *lanes, uint64_t *until);

bool lane_next_slowly(struct lanes *lanes, struct lane_reader *lane);

ALWAYS_INLINE void lane_take_short(struct lane_reader *lane, uint32_t word) {
    lane->at++;
    lane->event.type = word >> EVENT_OPERATION_SHIFT == EVENT_BEGIN ? LONG_BEGIN : LONG_END;
    lane->event.tick += word % EVENT_FIELD_LIMIT;
    lane->event.body.name = (word >> EVENT_FIELD_BITS) % EVENT_FIELD_LIMIT;
    lane->event.body.value = 0;
}

/* False at the lane's end. */
ALWAYS_INLINE bool lane_next(struct lanes *lanes, struct lane_reader *lane) {
    uint32_t word = LIKELY(lane->at < lane->end) ? *lane->at : 0;
    uint32_t operation = word >> EVENT_OPERATION_SHIFT;
    if (UNLIKELY(operation != EVENT_BEGIN && operation != EVENT_END))
        return lane_next_slowly(lanes, lane);
    lane_take_short(lane, word);
    return true;
}

#endif
