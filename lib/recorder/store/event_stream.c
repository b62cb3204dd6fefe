#include "recorder/store/event_stream.h"

#include "recorder/store/chunks.h"
#include "recorder/store/lock.h"
#include "support/arena.h"
#include "support/guard.h"

#include <string.h>
#include <unistd.h>

enum {
    LONG_WORDS = 1 + sizeof(struct spool_long_event) / sizeof(uint32_t),
    /* The most that is written after one check for room: a long event, then LONG_FULL. */
    RESERVED_WORDS = 2 * LONG_WORDS,
    RETRY_NS = 100000000
};

/* The part of a stream that outlives its threads. */
struct stream_store {
    struct chunk *chunk;
    struct event_stream parked; /* as its last thread left it */
    struct stream_store *next_free;
    uint32_t id, chunk_size;
    uint64_t retry_tick; /* 0 unless the last chunk was refused */
};

static struct stream_store *free_stores;
static uint32_t store_count;

void streams_forget(void) {
    free_stores = NULL;
    store_count = 0;
}

static struct stream_store *new_store(void) {
    struct stream_store *store = arena_allocate(sizeof *store);
    if (store)
        *store = (struct stream_store){.id = store_count++, .parked.tick = spool_head->start_tick};
    return store;
}

static bool is_resting(const struct stream_store *store) {
    return store && store->retry_tick && clock_now() < store->retry_tick;
}

/* Small at first, so that a short thread takes little. NULL if there is no room. */
static char *next_chunk(struct stream_store *store, struct spool_chunk head, uint32_t event_bytes) {
    uint32_t size = store->chunk_size ? 4 * store->chunk_size : (uint32_t)getpagesize();
    head.kind = SPOOL_CHUNK_EVENTS;
    head.stream = store->id;
    head.size = store->chunk_size = size < LARGEST_CHUNK_BYTES ? size : LARGEST_CHUNK_BYTES;
    struct guard guard;
    guard_enter(&guard);
    store->chunk = chunks_add_events(store->chunk, head, event_bytes);
    store->retry_tick = store->chunk ? 0 : clock_now() + (uint64_t)(RETRY_NS / spool_ns_per_tick());
    guard_leave(&guard);
    return store->chunk ? store->chunk->memory + sizeof head : NULL;
}

bool stream_of_source_room(struct source_stream *stream, enum spool_chunk_tag tag, size_t size) {
    if (stream->cursor && stream->cursor + size <= stream->end)
        return true;
    if (!is_resting(stream->store)) {
        record_lock();
        struct stream_store *store = stream->store = stream->store ? stream->store : new_store();
        stream->cursor =
            store ? next_chunk(store, (struct spool_chunk){.tag = tag}, (uint32_t)size) : NULL;
        stream->end = stream->cursor ? store->chunk->memory + store->chunk_size : NULL;
        record_unlock();
    }
    if (!stream->cursor)
        spool_count_untraced(1);
    return stream->cursor;
}

void stream_close(struct event_stream *stream) {
    if (!stream->store)
        return;
    record_lock();
    stream->store->parked = *stream;
    stream->store->next_free = free_stores;
    free_stores = stream->store;
    record_unlock();
    *stream = (struct event_stream){0};
}

static void put_long(struct event_stream *stream, enum long_event_type type, uint32_t step,
                     struct spool_long_event event) {
    uint32_t *cursor = stream->cursor;
    memcpy(cursor + 1, &event, sizeof event);
    STORE_RELEASE(*cursor, (uint32_t)type << EVENT_FIELD_BITS | step);
    stream->cursor = cursor + LONG_WORDS;
}

static bool take_store(struct event_stream *stream) {
    struct stream_store *store = free_stores ? free_stores : new_store();
    if (!store)
        return false;
    free_stores = store->next_free;
    *stream = (struct event_stream){store->parked.cursor, store->parked.limit, store->parked.tick,
                                    store, stream->thread};
    return true;
}

/* Returns whether the new chunk follows a gap. */
static bool change_chunk(struct event_stream *stream) {
    struct stream_store *store = stream->store;
    bool has_gap = store->retry_tick;
    /* If no chunk follows, this tells the reader why the stream ends. */
    if (stream->cursor)
        put_long(stream, LONG_FULL, 0, (struct spool_long_event){0});
    stream->cursor = (uint32_t *)next_chunk(store, (struct spool_chunk){.tick = stream->tick}, 0);
    stream->limit = stream->cursor
                        ? (uint32_t *)(store->chunk->memory + store->chunk_size) - RESERVED_WORDS
                        : NULL;
    if (has_gap && stream->cursor)
        put_long(stream, LONG_GAP, 0, (struct spool_long_event){0});
    return has_gap;
}

NOINLINE bool stream_make_room(struct event_stream *stream) {
    if (is_resting(stream->store))
        return false;
    record_lock();
    bool is_unnamed = !stream->store && take_store(stream);
    do {
        if (stream->store && stream->cursor >= stream->limit)
            is_unnamed |= change_chunk(stream);
        if (is_unnamed && stream->cursor)
            put_long(stream, LONG_THREAD, 0, (struct spool_long_event){.thread = stream->thread});
        is_unnamed = false;
    } while (stream->cursor && stream->cursor >= stream->limit);
    record_unlock();
    return stream->cursor;
}

void stream_repair(struct event_stream *stream) {
    if (stream->cursor)
        memset(stream->cursor, 0, LONG_WORDS * sizeof *stream->cursor);
    if (stream->cursor && (stream->cursor < stream->limit || stream_make_room(stream)))
        put_long(stream, LONG_TICK, 0, (struct spool_long_event){.value = stream->tick});
}

/* Brings the stream's time up to `now`, and leaves room for an event with the `step` that remains.
 */
static bool advance(struct event_stream *stream, uint64_t now, uint32_t *step) {
    const uint64_t most_units = (UINT64_C(1) << EVENT_OPERATION_SHIFT) - 1;
    while (stream->cursor < stream->limit || stream_make_room(stream)) {
        uint64_t ticks = ticks_between(stream->tick, now);
        uint64_t units = ticks >> EVENT_FIELD_BITS;
        if (!units) {
            *step = (uint32_t)ticks;
            stream->tick += ticks;
            return true;
        }
        units = units < most_units ? units : most_units;
        stream_put(stream, EVENT_ADVANCE, (uint32_t)units);
        stream->tick += units << EVENT_FIELD_BITS;
    }
    return false;
}

uint64_t stream_add_long(struct event_stream *stream, enum long_event_type type, uint64_t now,
                         struct spool_long_event event) {
    uint32_t step = 0;
    if (!advance(stream, now, &step)) {
        spool_count_untraced(type != LONG_PAYLOAD);
        return now;
    }
    put_long(stream, type, step, event);
    return stream->tick;
}

uint64_t stream_add_slowly(struct event_stream *stream, enum event_operation operation,
                           uint32_t name, uint64_t now) {
    uint32_t step = 0;
    if (name >= EVENT_FIELD_LIMIT)
        return stream_add_long(stream, operation == EVENT_BEGIN ? LONG_BEGIN : LONG_END, now,
                               (struct spool_long_event){.name = name});
    if (!advance(stream, now, &step)) {
        spool_count_untraced(1);
        return now;
    }
    stream_put(stream, operation, name << EVENT_FIELD_BITS | step);
    return stream->tick;
}
