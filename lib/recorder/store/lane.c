#include "recorder/store/lane.h"

#include "recorder/store/arena.h"

#include <string.h>

/* The part of a lane that outlives its threads. */
struct lane_store {
    struct chunk chunk;
    struct lane parked; /* as its last thread left it */
    struct lane_store *next_free;
    uint32_t id;
    bool is_full;
};

static struct lane_store *free_stores;
static uint32_t store_count;

void lanes_forget(void) {
    free_stores = NULL;
    store_count = 0;
}

struct lane_name lane_name(uint32_t id) {
    bool fits = id < EVENT_FIELD_LIMIT;
    return (struct lane_name){fits ? id << EVENT_FIELD_BITS : 0, fits ? EVENT_FIELD_LIMIT : 0, id};
}

void lane_open(struct lane *lane, uint32_t thread) {
    *lane = (struct lane){.thread = thread};
}

void lane_close(struct lane *lane) {
    if (!lane->store)
        return;
    record_lock();
    lane->store->parked = *lane;
    lane->store->next_free = free_stores;
    free_stores = lane->store;
    record_unlock();
}

static void put_long(struct lane *lane, enum long_event_type type, uint32_t step,
                     struct spool_long_event event) {
    memcpy(lane->cursor + 1, &event, sizeof event);
    lane_put(lane, EVENT_LONG, (uint32_t)type << EVENT_FIELD_BITS | step);
    lane->cursor += sizeof event / sizeof *lane->cursor;
}

static bool take_store(struct lane *lane) {
    record_lock();
    struct lane_store *store = free_stores;
    if (store)
        free_stores = store->next_free;
    else if ((store = arena_allocate(sizeof *store)))
        *store = (struct lane_store){.id = store_count++, .parked.tick = spool_head->start_tick};
    record_unlock();
    if (store)
        *lane = (struct lane){store->parked.cursor, store->parked.limit, store->parked.tick, store,
                              lane->thread};
    return store;
}

static bool next_chunk(struct lane *lane) {
    struct lane_store *store = lane->store;
    if (!store || store->is_full)
        return false;
    /* If no chunk follows, this tells the reader why the lane ends. */
    if (lane->cursor)
        put_long(lane, LONG_FULL, 0, (struct spool_long_event){0});
    struct spool_chunk head = {.kind = SPOOL_CHUNK_EVENTS, .lane = store->id, .tick = lane->tick};
    store->is_full = !spool_next_chunk(&store->chunk, head, 0);
    lane->cursor = lane->limit = NULL;
    if (!store->is_full) {
        lane->cursor = (uint32_t *)(store->chunk.memory + sizeof head);
        lane->limit = (uint32_t *)(store->chunk.memory + store->chunk.size) - LANE_RESERVE_WORDS;
    }
    return !store->is_full;
}

NOINLINE bool lane_make_room(struct lane *lane) {
    if (!lane->store) {
        if (!take_store(lane) || (lane->cursor >= lane->limit && !next_chunk(lane)))
            return false;
        put_long(lane, LONG_THREAD, 0, (struct spool_long_event){.thread = lane->thread});
    }
    return lane->cursor < lane->limit || next_chunk(lane);
}

/* Brings the lane's time up to `now`, and leaves room for an event with the `step` that remains. */
static bool advance(struct lane *lane, uint64_t now, uint32_t *step) {
    const uint64_t most_units = (UINT64_C(1) << EVENT_OPERATION_SHIFT) - 1;
    while (lane->cursor < lane->limit || lane_make_room(lane)) {
        uint64_t ticks = ticks_between(lane->tick, now);
        uint64_t units = ticks >> EVENT_FIELD_BITS;
        if (!units) {
            *step = (uint32_t)ticks;
            lane->tick += ticks;
            return true;
        }
        units = units < most_units ? units : most_units;
        lane_put(lane, EVENT_ADVANCE, (uint32_t)units);
        lane->tick += units << EVENT_FIELD_BITS;
    }
    spool_count_dropped(lane->thread);
    return false;
}

uint64_t lane_add(struct lane *lane, enum long_event_type type, uint64_t now,
                  struct spool_long_event event) {
    uint32_t step = 0;
    if (!advance(lane, now, &step))
        return now;
    put_long(lane, type, step, event);
    return lane->tick;
}

uint64_t lane_begin_with(struct lane *lane, const struct lane_name *name, uint64_t value) {
    if (lane->cursor >= lane->limit)
        lane_make_room(lane);
    return lane_add(lane, LONG_BEGIN, clock_now(),
                    (struct spool_long_event){.name = name->id, .value = value});
}

uint64_t lane_add_slowly(struct lane *lane, enum event_operation operation,
                         const struct lane_name *name, uint64_t now) {
    if (!name->step_limit)
        return lane_add(lane, operation == EVENT_BEGIN ? LONG_BEGIN : LONG_END, now,
                        (struct spool_long_event){.name = name->id});
    uint32_t step = 0;
    if (!advance(lane, now, &step))
        return now;
    lane_put(lane, operation, name->operand | step);
    if (operation == EVENT_END)
        spool_keep_time(now);
    return lane->tick;
}
