#include "analysis/spool/event_streams.h"

#include <string.h>

static int by_lane(const void *left, const void *right) {
    const struct spool_extent *a = left;
    const struct spool_extent *b = right;
    if (a->chunk.lane != b->chunk.lane)
        return a->chunk.lane < b->chunk.lane ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

static bool end_lane(struct lane_reader *lane) {
    free(lane->buffer);
    *lane = (struct lane_reader){.thread = lane->thread};
    return false;
}

static bool load_chunk(struct lanes *lanes, struct lane_reader *lane) {
    if (lane->next_chunk == lane->chunks_end)
        return false;
    const struct spool_extent *extent = lane->next_chunk++;
    size_t size = extent->chunk.size - sizeof extent->chunk;
    FILE *file = lanes->spool->file;
    uint32_t *buffer = realloc(lane->buffer, size);
    lane->buffer = buffer ? buffer : lane->buffer;
    if (!buffer || fseeko(file, (off_t)(extent->offset + sizeof extent->chunk), SEEK_SET) != 0) {
        lanes->failed = true;
        return false;
    }
    lane->at = buffer;
    lane->end = buffer + fread(buffer, 1, size, file) / sizeof *buffer;
    lane->event.tick = extent->chunk.tick;
    lanes->failed |= ferror(file) != 0;
    return true;
}

/* Returns whether it is an event to pass on. */
static bool read_long(struct lanes *lanes, struct lane_reader *lane, uint32_t word) {
    const size_t body_words = sizeof lane->event.body / sizeof word;
    uint32_t type = word >> EVENT_FIELD_BITS;
    if (!type || type >= LONG_TYPE_END || (size_t)(lane->end - lane->at) < body_words) {
        spool_say_damaged(lanes->spool);
        lane->at = lane->end;
        return false;
    }
    lane->event.type = (enum long_event_type)type;
    lane->event.tick += word % EVENT_FIELD_LIMIT;
    memcpy(&lane->event.body, lane->at, sizeof lane->event.body);
    lane->at += body_words;
    /* A process can also be killed between filling one chunk and getting the next. */
    return type != LONG_FULL ||
           (lane->next_chunk == lane->chunks_end && spool_dropped_events(&lanes->spool->header));
}

bool lane_next_slowly(struct lanes *lanes, struct lane_reader *lane) {
    for (;;) {
        uint32_t word = lane->at < lane->end ? *lane->at : 0;
        uint32_t operation = word >> EVENT_OPERATION_SHIFT;
        if (!word) {
            if (!load_chunk(lanes, lane))
                return end_lane(lane);
        } else if (operation == EVENT_BEGIN || operation == EVENT_END) {
            lane_take_short(lane, word);
            return true;
        } else if (operation == EVENT_ADVANCE) {
            lane->at++;
            lane->event.tick += (uint64_t)(word % (1U << EVENT_OPERATION_SHIFT))
                                << EVENT_FIELD_BITS;
        } else {
            lane->at++;
            if (read_long(lanes, lane, word))
                return true;
        }
    }
}

static void sift_down(struct lanes *lanes, size_t at) {
    struct lane_reader **heap = lanes->heap;
    for (size_t child = 2 * at + 1; child < lanes->waiting; at = child, child = 2 * at + 1) {
        child +=
            child + 1 < lanes->waiting && heap[child + 1]->event.tick < heap[child]->event.tick;
        if (heap[at]->event.tick <= heap[child]->event.tick)
            return;
        struct lane_reader *later = heap[at];
        heap[at] = heap[child];
        heap[child] = later;
    }
}

bool lanes_open(struct lanes *lanes, const struct spool *spool, bool ends_only) {
    size_t count = spool->header.content == SPOOL_GPU ? 0 : spool->event_chunks.count;
    *lanes = (struct lanes){.spool = spool};
    if (!count)
        return true;
    lanes->chunks = calloc(count, sizeof *lanes->chunks);
    lanes->heap = calloc(count, sizeof *lanes->heap);
    if (!lanes->chunks || !lanes->heap)
        return false;
    memcpy(lanes->chunks, spool->event_chunks.items, count * sizeof *lanes->chunks);
    qsort(lanes->chunks, count, sizeof *lanes->chunks, by_lane);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && lanes->chunks[end].chunk.lane == lanes->chunks[first].chunk.lane)
            end++;
        struct lane_reader *lane = VECTOR_PUSH(lanes->readers);
        if (!lane)
            return false;
        /* Two, because the very last may still be empty. */
        lane->next_chunk = &lanes->chunks[ends_only && end - first > 2 ? end - 2 : first];
        lane->chunks_end = &lanes->chunks[end];
    }
    VECTOR_EACH (lane, lanes->readers)
        if (lane_next_slowly(lanes, lane))
            lanes->heap[lanes->waiting++] = lane;
    for (size_t at = lanes->waiting / 2; at-- > 0;)
        sift_down(lanes, at);
    return !lanes->failed;
}

void lanes_close(struct lanes *lanes) {
    VECTOR_EACH (lane, lanes->readers)
        free(lane->buffer);
    VECTOR_FREE(lanes->readers);
    free(lanes->chunks);
    free(lanes->heap);
}

struct lane_reader *lanes_earliest(struct lanes *lanes, uint64_t *until) {
    struct lane_reader **heap = lanes->heap;
    if (lanes->waiting && !heap[0]->buffer)
        heap[0] = heap[--lanes->waiting];
    if (!lanes->waiting)
        return NULL;
    sift_down(lanes, 0);
    *until = UINT64_MAX;
    for (size_t child = 1; child <= 2 && child < lanes->waiting; child++)
        *until = heap[child]->event.tick < *until ? heap[child]->event.tick : *until;
    return heap[0];
}
