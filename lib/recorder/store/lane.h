/* A thread's end of a lane of events. When the thread ends, the next new one takes the lane over,
 * so short threads share chunks. */
#ifndef LAPSE_RECORDER_STORE_LANE_H
#define LAPSE_RECORDER_STORE_LANE_H

#include "recorder/store/spool_writer.h"
#include "support/clock.h"

enum {
    /* The most that is written after one check for room: a long event, then LONG_FULL. */
    LANE_RESERVE_WORDS = 2 * (1 + sizeof(struct spool_long_event) / sizeof(uint32_t))
};

struct lane {
    uint32_t *cursor;
    uint32_t *limit; /* there is room while the cursor is below it */
    uint64_t tick;   /* of the last event */
    struct lane_store *store;
    uint32_t thread;
};

/* A name, ready for an event's word. */
struct lane_name {
    uint32_t operand;
    uint32_t step_limit; /* 0 if the id is too large for a word */
    uint32_t id;
};

void lane_open(struct lane *lane, uint32_t thread);
void lane_close(struct lane *lane);
/* In a new spool: no lane is free. */
void lanes_forget(void);
struct lane_name lane_name(uint32_t id);

/* These return the tick as recorded, which never goes back. */
uint64_t lane_add(struct lane *lane, enum long_event_type type, uint64_t now,
                  struct spool_long_event event);
uint64_t lane_begin_with(struct lane *lane, const struct lane_name *name, uint64_t value);
uint64_t lane_add_slowly(struct lane *lane, enum event_operation operation,
                         const struct lane_name *name, uint64_t now);
/* False if events are being dropped. */
bool lane_make_room(struct lane *lane);

ALWAYS_INLINE void lane_put(struct lane *lane, enum event_operation operation, uint32_t rest) {
    STORE_RELEASE(*lane->cursor, (uint32_t)operation << EVENT_OPERATION_SHIFT | rest);
    lane->cursor++;
}

ALWAYS_INLINE uint64_t lane_add_word(struct lane *lane, enum event_operation operation,
                                     const struct lane_name *name) {
    uint64_t now = clock_now();
    uint64_t step = now - lane->tick;
    if (UNLIKELY(step >= name->step_limit || lane->cursor >= lane->limit))
        return lane_add_slowly(lane, operation, name, now);
    lane->tick = now;
    lane_put(lane, operation, name->operand | (uint32_t)step);
    return now;
}

/* A new chunk is fetched before a begin's clock read, and after an end's. */
ALWAYS_INLINE uint64_t lane_begin(struct lane *lane, const struct lane_name *name) {
    if (UNLIKELY(lane->cursor >= lane->limit))
        lane_make_room(lane);
    return lane_add_word(lane, EVENT_BEGIN, name);
}

ALWAYS_INLINE void lane_end(struct lane *lane, const struct lane_name *name) {
    lane_add_word(lane, EVENT_END, name);
}

#endif
