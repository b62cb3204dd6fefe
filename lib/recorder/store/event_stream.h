/* Appends events to the spool. When a thread ends, the next new one takes its stream over, so short
 * threads share chunks. Where no chunk can be had, events are counted and dropped, and the stream
 * tries again later. */
#ifndef LAPSE_RECORDER_STORE_EVENT_STREAM_H
#define LAPSE_RECORDER_STORE_EVENT_STREAM_H

#include "recorder/store/header.h"
#include "support/clock.h"

/* All zero, but for `thread`, is new. */
struct event_stream {
    uint32_t *cursor;
    uint32_t *limit; /* there is room while the cursor is below it */
    uint64_t tick;   /* of the last event */
    struct stream_store *store;
    uint32_t thread;
};

void stream_close(struct event_stream *stream);
/* After a jump out of any of these functions. */
void stream_repair(struct event_stream *stream);
/* In a forked child. */
void streams_forget(void);
/* See stream_room in recorder.h. */
bool stream_of_source_room(struct source_stream *stream, enum spool_chunk_tag tag, size_t size);

/* False if events are being dropped. */
bool stream_make_room(struct event_stream *stream);
/* These return the tick as recorded, which never goes back. */
uint64_t stream_add_long(struct event_stream *stream, enum long_event_type type, uint64_t now,
                         struct spool_long_event event);
uint64_t stream_add_slowly(struct event_stream *stream, enum event_operation operation,
                           uint32_t name, uint64_t now);

ALWAYS_INLINE bool stream_has_room(const struct event_stream *stream) {
    return stream->cursor < stream->limit;
}

ALWAYS_INLINE void stream_put(struct event_stream *stream, enum event_operation operation,
                              uint32_t rest) {
    uint32_t *cursor = stream->cursor;
    STORE_RELEASE(*cursor, (uint32_t)operation << EVENT_OPERATION_SHIFT | rest);
    stream->cursor = cursor + 1;
}

/* For EVENT_BEGIN and EVENT_END. False, with nothing done, if it takes stream_add_slowly. */
ALWAYS_INLINE bool stream_add_quickly(struct event_stream *stream, enum event_operation operation,
                                      uint32_t name, uint64_t now) {
    uint64_t step = now - stream->tick;
    if (UNLIKELY((step | name) >= EVENT_FIELD_LIMIT || !stream_has_room(stream)))
        return false;
    stream->tick = now;
    stream_put(stream, operation, name << EVENT_FIELD_BITS | (uint32_t)step);
    return true;
}

ALWAYS_INLINE uint64_t stream_add(struct event_stream *stream, enum event_operation operation,
                                  uint32_t name, uint64_t now) {
    return stream_add_quickly(stream, operation, name, now)
               ? now
               : stream_add_slowly(stream, operation, name, now);
}

/* Before a begin's clock read, so that fetching a chunk is not charged to the span. */
ALWAYS_INLINE void stream_prepare(struct event_stream *stream) {
    if (UNLIKELY(!stream_has_room(stream)))
        stream_make_room(stream);
}

#endif
