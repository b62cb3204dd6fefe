/* Reads a spool's streams as one series of events in order of time, holding one chunk of each. */
#ifndef LAPSE_ANALYSIS_SPOOL_EVENT_STREAMS_H
#define LAPSE_ANALYSIS_SPOOL_EVENT_STREAMS_H

#include "analysis/spool/spool.h"
#include "support/compiler.h"

/* Short words are given as their long forms. LONG_FULL comes only where events were dropped. */
struct stream_event {
    enum long_event_type type;
    uint64_t tick;
    struct spool_long_event body;
};

struct stream_reader {
    const uint32_t *at, *end;
    struct stream_event event; /* the next to be used */
    uint32_t *buffer;
    const struct spool_extent *next_chunk, *chunks_end;
    void *thread; /* for the reader's user */
};

struct event_streams {
    const struct spool *spool;
    struct spool_extent *chunks; /* by stream, then in order */
    VECTOR(struct stream_reader) readers;
    struct stream_reader **heap;
    size_t waiting;
    bool failed; /* memory ran out, or the file could not be read */
};

/* With `ends_only`, each stream starts at its last chunks. Close it whatever this returns. */
bool streams_open(struct event_streams *streams, const struct spool *spool, bool ends_only);
void streams_close(struct event_streams *streams);
/* The stream with the earliest event, or NULL at the end. Use its events, with stream_next, up to
 * and with tick `*until`, or until it ends. Then ask again. */
struct stream_reader *streams_earliest(struct event_streams *streams, uint64_t *until);

bool stream_next_slowly(struct event_streams *streams, struct stream_reader *stream);

ALWAYS_INLINE void stream_take_short(struct stream_reader *stream, uint32_t word) {
    stream->at++;
    stream->event.type = word >> EVENT_OPERATION_SHIFT == EVENT_BEGIN ? LONG_BEGIN : LONG_END;
    stream->event.tick += word % EVENT_FIELD_LIMIT;
    stream->event.body.name = (word >> EVENT_FIELD_BITS) % EVENT_FIELD_LIMIT;
    stream->event.body.value = 0;
}

/* False at the stream's end. */
ALWAYS_INLINE bool stream_next(struct event_streams *streams, struct stream_reader *stream) {
    uint32_t word = LIKELY(stream->at < stream->end) ? *stream->at : 0;
    uint32_t operation = word >> EVENT_OPERATION_SHIFT;
    if (UNLIKELY(operation != EVENT_BEGIN && operation != EVENT_END))
        return stream_next_slowly(streams, stream);
    stream_take_short(stream, word);
    return true;
}

#endif
