#include "analysis/spool/event_streams.h"

#include "support/numbers.h"

#include <string.h>

static int by_stream(const void *left, const void *right) {
    const struct spool_extent *a = left;
    const struct spool_extent *b = right;
    if (a->chunk.stream != b->chunk.stream)
        return a->chunk.stream < b->chunk.stream ? -1 : 1;
    return COMPARE(a->offset, b->offset);
}

static bool end_stream(struct stream_reader *stream) {
    free(stream->buffer);
    *stream = (struct stream_reader){.thread = stream->thread};
    return false;
}

static bool load_chunk(struct event_streams *streams, struct stream_reader *stream) {
    if (stream->next_chunk == stream->chunks_end)
        return false;
    const struct spool_extent *extent = stream->next_chunk++;
    size_t size = extent->chunk.size - sizeof extent->chunk;
    FILE *file = streams->spool->file;
    uint32_t *buffer = realloc(stream->buffer, size);
    stream->buffer = buffer ? buffer : stream->buffer;
    if (!buffer || fseeko(file, (off_t)(extent->offset + sizeof extent->chunk), SEEK_SET) != 0) {
        streams->failed = true;
        return false;
    }
    stream->at = buffer;
    stream->end = buffer + fread(buffer, 1, size, file) / sizeof *buffer;
    stream->event.tick = extent->chunk.tick;
    streams->failed |= ferror(file) != 0;
    return true;
}

/* Returns whether it is an event to pass on. */
static bool read_long(struct event_streams *streams, struct stream_reader *stream, uint32_t word) {
    const size_t body_words = sizeof stream->event.body / sizeof word;
    uint32_t type = word >> EVENT_FIELD_BITS;
    if (!type || (size_t)(stream->end - stream->at) < body_words) {
        spool_say_damaged(streams->spool);
        stream->at = stream->end;
        return false;
    }
    stream->event.type = (enum long_event_type)type;
    stream->event.tick += word % EVENT_FIELD_LIMIT;
    memcpy(&stream->event.body, stream->at, sizeof stream->event.body);
    stream->at += body_words;
    if (type == LONG_TICK)
        stream->event.tick = stream->event.body.value;
    if (type == LONG_TICK || type >= LONG_TYPE_END)
        return false;
    /* A process can also be killed between filling one chunk and getting the next. */
    return type != LONG_FULL || (stream->next_chunk == stream->chunks_end &&
                                 spool_dropped_events(&streams->spool->header));
}

bool stream_next_slowly(struct event_streams *streams, struct stream_reader *stream) {
    for (;;) {
        uint32_t word = stream->at < stream->end ? *stream->at : 0;
        uint32_t operation = word >> EVENT_OPERATION_SHIFT;
        if (!word) {
            if (!load_chunk(streams, stream))
                return end_stream(stream);
        } else if (operation == EVENT_BEGIN || operation == EVENT_END) {
            stream_take_short(stream, word);
            return true;
        } else if (operation == EVENT_ADVANCE) {
            stream->at++;
            stream->event.tick += (uint64_t)(word % (1U << EVENT_OPERATION_SHIFT))
                                  << EVENT_FIELD_BITS;
        } else {
            stream->at++;
            if (read_long(streams, stream, word))
                return true;
        }
    }
}

static void sift_down(struct event_streams *streams, size_t at) {
    struct stream_reader **heap = streams->heap;
    for (size_t child = 2 * at + 1; child < streams->waiting; at = child, child = 2 * at + 1) {
        child +=
            child + 1 < streams->waiting && heap[child + 1]->event.tick < heap[child]->event.tick;
        if (heap[at]->event.tick <= heap[child]->event.tick)
            return;
        struct stream_reader *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

bool streams_open(struct event_streams *streams, const struct spool *spool, bool ends_only) {
    size_t count = spool->header.content == SPOOL_GPU ? 0 : spool->event_chunks.count;
    *streams = (struct event_streams){.spool = spool};
    if (!count)
        return true;
    streams->chunks = calloc(count, sizeof *streams->chunks);
    streams->heap = calloc(count, sizeof *streams->heap);
    if (!streams->chunks || !streams->heap)
        return false;
    memcpy(streams->chunks, spool->event_chunks.items, count * sizeof *streams->chunks);
    qsort(streams->chunks, count, sizeof *streams->chunks, by_stream);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               streams->chunks[end].chunk.stream == streams->chunks[first].chunk.stream)
            end++;
        struct stream_reader *stream = VECTOR_PUSH(streams->readers);
        if (!stream)
            return false;
        /* Two, because the very last may still be empty. */
        stream->next_chunk = &streams->chunks[ends_only && end - first > 2 ? end - 2 : first];
        stream->chunks_end = &streams->chunks[end];
    }
    VECTOR_EACH (stream, streams->readers)
        if (stream_next_slowly(streams, stream))
            streams->heap[streams->waiting++] = stream;
    for (size_t at = streams->waiting / 2; at-- > 0;)
        sift_down(streams, at);
    return !streams->failed;
}

void streams_close(struct event_streams *streams) {
    VECTOR_EACH (stream, streams->readers)
        free(stream->buffer);
    VECTOR_FREE(streams->readers);
    free(streams->chunks);
    free(streams->heap);
}

struct stream_reader *streams_earliest(struct event_streams *streams, uint64_t *until) {
    struct stream_reader **heap = streams->heap;
    if (streams->waiting && !heap[0]->buffer)
        heap[0] = heap[--streams->waiting];
    if (!streams->waiting)
        return NULL;
    sift_down(streams, 0);
    *until = UINT64_MAX;
    for (size_t child = 1; child <= 2 && child < streams->waiting; child++)
        *until = heap[child]->event.tick < *until ? heap[child]->event.tick : *until;
    return heap[0];
}
