#include "analysis/spool/replay.h"

#include "analysis/spool/event_streams.h"
#include "analysis/spool/gpu_replay.h"
#include "analysis/spool/spool_labels.h"

#include <string.h>

struct open_event {
    uint32_t name;
    bool is_async;
    bool has_ended; /* it is left in place, so that ending an old one moves nothing */
    uint64_t tick;
    int64_t ns;
    struct spool_long_event payload; /* as in LONG_PAYLOAD */
};

struct replay_thread {
    VECTOR(struct open_event) open; /* oldest first; the last has not ended */
    size_t ended;
    int64_t last_ns;
    uint32_t id;
    int32_t tid;
};

struct player {
    const struct spool *spool;
    struct timeline_sink *sink; /* NULL to only follow what is open */
    struct spool_labels labels;
    struct map threads; /* id -> struct replay_thread, while it has a stream or something open */
    uint64_t last_tick;
};

static struct replay_thread *thread_with(const struct player *player, uint64_t id) {
    return (struct replay_thread *)(uintptr_t)map_get(&player->threads, id);
}

/* Each edge on a thread gets a nanosecond of its own, since viewers nest by time alone and a
 * counter can give two events one tick. */
ALWAYS_INLINE int64_t edge_at(const struct player *player, struct replay_thread *thread,
                              uint64_t tick) {
    const struct spool_header *header = &player->spool->header;
    double exact = (double)(int64_t)(tick - header->start_tick) * header->ns_per_tick;
    int64_t ns = LIKELY(exact >= 0 && exact < 1e18) ? (int64_t)exact : 0;
    thread->last_ns = ns > thread->last_ns ? ns : thread->last_ns + 1;
    return thread->last_ns;
}

ALWAYS_INLINE bool begin(struct player *player, struct replay_thread *thread,
                         const struct stream_event *event) {
    if (LIKELY(thread->open.count < thread->open.capacity))
        thread->open.count++;
    else if (!VECTOR_EXTEND(thread->open, thread->open.count + 1))
        return false;
    thread->open.items[thread->open.count - 1] =
        (struct open_event){event->body.name,
                            false,
                            false,
                            event->tick,
                            edge_at(player, thread, event->tick),
                            {UINT32_MAX, UINT32_MAX, event->body.value}};
    return true;
}

/* Of two spans that overlap, one must leave the thread's track. It is always a section. */
static void settle_overlap(const struct player *player, struct replay_thread *thread,
                           struct open_event *ending) {
    bool is_section = spool_name_of(player->spool, ending->name)->kind == KIND_SECTION;
    struct open_event *end = thread->open.items + thread->open.count;
    for (struct open_event *later = ending + 1; later < end && !ending->is_async; later++)
        if (!later->is_async)
            (is_section ? ending : later)->is_async = true;
}

static void remove_open(struct replay_thread *thread, struct open_event *ending) {
    struct open_event *items = thread->open.items;
    ending->has_ended = ending->is_async = true;
    thread->ended++;
    for (; thread->open.count && items[thread->open.count - 1].has_ended; thread->ended--)
        thread->open.count--;
    if (2 * thread->ended <= thread->open.count)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < thread->open.count; i++)
        if (!items[i].has_ended)
            items[kept++] = items[i];
    thread->open.count = kept;
    thread->ended = 0;
}

ALWAYS_INLINE bool finish(struct player *player, struct replay_thread *thread,
                          struct open_event *ending, uint64_t tick, uint32_t flags) {
    size_t above = (size_t)(thread->open.items + thread->open.count - 1 - ending);
    if (UNLIKELY(above) && !(flags & TIMELINE_ASYNC))
        settle_overlap(player, thread, ending);
    struct timeline_event event = {
        .name = labels_name(&player->labels, ending->name),
        .tid = thread->tid,
        .flags = flags | (ending->is_async ? TIMELINE_ASYNC : 0),
        .begin_ns = ending->ns,
        .end_ns = edge_at(player, thread, tick),
        .integer = (int64_t)ending->payload.value,
        .peer = (int32_t)ending->payload.name,
        .tag = (int32_t)ending->payload.thread,
    };
    if (LIKELY(!above && !thread->ended))
        thread->open.count--;
    else
        remove_open(thread, ending);
    return !player->sink || (event.name && player->sink->event(player->sink, &event));
}

ALWAYS_INLINE bool end(struct player *player, struct replay_thread *thread,
                       const struct stream_event *event, uint32_t flags) {
    for (size_t i = thread->open.count; i-- > 0;)
        if (LIKELY(thread->open.items[i].name == event->body.name &&
                   !thread->open.items[i].has_ended))
            return finish(player, thread, &thread->open.items[i], event->tick, flags);
    return true;
}

static size_t count_begun_by(const struct replay_thread *thread, uint64_t tick) {
    size_t low = 0;
    for (size_t high = thread->open.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (thread->open.items[middle].tick <= tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool stop(struct player *player, const struct replay_thread *caller,
                 const struct stream_event *event) {
    struct replay_thread *thread = thread_with(player, event->body.thread);
    uint32_t flags = event->type == LONG_STOP_UNFINISHED ? TIMELINE_UNFINISHED
                     : thread != caller                  ? TIMELINE_CROSS_THREAD
                                                         : 0;
    flags |= thread != caller ? TIMELINE_ASYNC : 0;
    for (size_t i = thread ? count_begun_by(thread, event->body.value) : 0; i-- > 0;) {
        struct open_event *start = &thread->open.items[i];
        if (start->tick != event->body.value)
            break;
        if (start->name == event->body.name && !start->has_ended)
            return finish(player, thread, start, event->tick, flags);
    }
    return true;
}

static bool instant(struct player *player, struct replay_thread *thread,
                    const struct stream_event *stored) {
    struct timeline_event event = {.name = labels_name(&player->labels, stored->body.name),
                                   .tid = thread->tid};
    event.begin_ns = event.end_ns = edge_at(player, thread, stored->tick);
    memcpy(&event.value, &stored->body.value, sizeof event.value);
    return !player->sink || (event.name && player->sink->event(player->sink, &event));
}

static bool close_all(struct player *player, struct replay_thread *thread, uint64_t tick) {
    bool sent = true;
    while (sent && thread->open.count)
        sent = finish(player, thread, &thread->open.items[thread->open.count - 1], tick,
                      TIMELINE_UNFINISHED);
    return sent;
}

static void free_thread(struct replay_thread *thread) {
    VECTOR_FREE(thread->open);
    free(thread);
}

static bool change_thread(struct player *player, struct stream_reader *stream) {
    struct replay_thread *thread = stream->thread;
    if (thread && !thread->open.count) {
        map_remove(&player->threads, thread->id);
        free_thread(thread);
    }
    stream->thread = NULL;
    uint32_t id = stream->event.body.thread;
    /* Only damage gives one thread two streams. */
    if (thread_with(player, id))
        return true;
    thread = calloc(1, sizeof *thread);
    if (!thread || !map_put(&player->threads, id, (uintptr_t)thread)) {
        free(thread);
        return false;
    }
    *thread = (struct replay_thread){.id = id, .tid = labels_tid(&player->labels, id)};
    stream->thread = thread;
    return !player->sink || labels_send_thread(&player->labels, id, player->sink);
}

ALWAYS_INLINE bool play_event(struct player *player, struct stream_reader *stream) {
    const struct stream_event *event = &stream->event;
    struct replay_thread *thread = stream->thread;
    if (UNLIKELY(event->type == LONG_THREAD))
        return change_thread(player, stream);
    if (UNLIKELY(!thread || event->tick > player->last_tick))
        return true;
    if (event->type == LONG_BEGIN)
        return begin(player, thread, event);
    if (LIKELY(event->type == LONG_END))
        return end(player, thread, event, 0);
    if (event->type == LONG_END_UNFINISHED)
        return end(player, thread, event, TIMELINE_UNFINISHED);
    if (event->type == LONG_INSTANT)
        return instant(player, thread, event);
    if (event->type == LONG_FULL || event->type == LONG_GAP)
        return close_all(player, thread, event->tick);
    if (event->type == LONG_PAYLOAD) {
        if (thread->open.count)
            thread->open.items[thread->open.count - 1].payload = event->body;
        return true;
    }
    return stop(player, thread, event);
}

static bool play(struct player *player) {
    struct event_streams streams;
    bool played = streams_open(&streams, player->spool, false);
    uint64_t until = 0;
    for (struct stream_reader *stream = NULL;
         played && (stream = streams_earliest(&streams, &until));) {
        do
            played = play_event(player, stream);
        while (played && stream_next(&streams, stream) && stream->event.tick <= until);
    }
    played &= !streams.failed;
    streams_close(&streams);
    return played;
}

static struct replay_thread *thread_in_slot(const struct player *player, size_t slot) {
    return (struct replay_thread *)(uintptr_t)player->threads.entries[slot].value;
}

static bool open_player(struct player *player, const struct spool *spool,
                        struct timeline_sink *sink) {
    *player = (struct player){.spool = spool, .sink = sink, .last_tick = replay_last_tick(spool)};
    return labels_open(&player->labels, spool);
}

static void close_player(struct player *player) {
    for (size_t slot = 0; slot < player->threads.capacity; slot++)
        if (thread_in_slot(player, slot))
            free_thread(thread_in_slot(player, slot));
    map_free(&player->threads);
    labels_close(&player->labels);
}

bool replay(const struct spool *spool, struct timeline_sink *sink) {
    if (spool->header.content == SPOOL_GPU)
        return gpu_replay(spool, sink);
    struct player player;
    bool played = open_player(&player, spool, sink);
    struct process process;
    process_from_spool(&process, spool, player.last_tick);
    played = played && sink->process(sink, &process, process.identity.pid) &&
             labels_send_metadata(&player.labels, sink) && play(&player);
    /* In a written spool, a busy stream can reach past the last flush, and a quiet one does not. */
    uint64_t open_until = spool->header.mapped ? player.last_tick : spool->last_tick;
    for (size_t slot = 0; played && slot < player.threads.capacity; slot++)
        if (thread_in_slot(&player, slot))
            played = close_all(&player, thread_in_slot(&player, slot), open_until);
    close_player(&player);
    return played;
}

bool replay_open_spans(const struct spool *spool,
                       void (*found)(void *context, uint32_t thread, uint32_t name,
                                     uint64_t began_tick),
                       void *context) {
    struct player player;
    bool played = open_player(&player, spool, NULL) && play(&player);
    for (size_t slot = 0; played && slot < player.threads.capacity; slot++) {
        const struct replay_thread *thread = thread_in_slot(&player, slot);
        for (size_t i = 0; thread && i < thread->open.count; i++)
            if (!thread->open.items[i].has_ended)
                found(context, thread->id, thread->open.items[i].name, thread->open.items[i].tick);
    }
    close_player(&player);
    return played;
}

uint64_t replay_last_tick(const struct spool *spool) {
    uint64_t last_tick = spool->last_tick;
    /* What a thread records after the finish, or after the reader's look, is left out. */
    if (spool->header.end_tick || (spool->liveness == LIVENESS_ALIVE && spool->header.mapped))
        return last_tick;
    struct event_streams streams;
    if (streams_open(&streams, spool, true))
        VECTOR_EACH (stream, streams.readers)
            for (bool more = stream->buffer; more; more = stream_next(&streams, stream))
                last_tick = stream->event.tick > last_tick ? stream->event.tick : last_tick;
    streams_close(&streams);
    return last_tick;
}

bool replay_exceeds(const struct spool *spool, uint64_t spans) {
    if (spool->header.content == SPOOL_GPU)
        return gpu_replay_capacity(spool) > spans;
    uint64_t bytes = 0;
    VECTOR_EACH (extent, spool->event_chunks)
        bytes += extent->chunk.size;
    if (bytes <= spans * 2 * sizeof(uint32_t))
        return false;
    uint64_t count = 0;
    struct event_streams streams;
    if (streams_open(&streams, spool, false))
        VECTOR_EACH (stream, streams.readers)
            for (bool more = stream->buffer; more && count <= spans;
                 more = stream_next(&streams, stream))
                count += stream->event.type == LONG_BEGIN || stream->event.type == LONG_INSTANT;
    streams_close(&streams);
    return count > spans;
}
