#include "analysis/spool/gpu_replay.h"

#include "analysis/spool/spool_labels.h"
#include "support/numbers.h"

enum {
    /* CUPTI delivers records in no promised order. This many are held back, to be sorted. */
    HELD_EVENTS = 32768,
    /* Kernels of one stream can overlap, in a graph above all. Each layer is a track. */
    MOST_LAYERS = 64,
};

#define LATEST_NS UINT64_C(1000000000000000000)

/* A stream, or a thread's calls. */
struct queue {
    size_t layer_count;
    struct layer {
        int32_t tid;
        int64_t end_ns;
    } layers[MOST_LAYERS];
};

struct player {
    const struct spool *spool;
    struct timeline_sink *sink;
    struct spool_labels labels;
    VECTOR(struct queue) queues;
    struct map queue_numbers; /* from 1 */
    int32_t track_count;
    VECTOR(struct spool_gpu_event) held;
};

static struct queue *queue_of(struct player *player, const struct spool_gpu_event *event,
                              bool is_call) {
    uint64_t key = map_pair(is_call ? UINT32_MAX : event->device, event->queue);
    size_t number = map_number(&player->queue_numbers, key);
    return number && VECTOR_EXTEND(player->queues, number) ? &player->queues.items[number - 1]
                                                           : NULL;
}

static bool add_layer(struct player *player, struct queue *queue,
                      const struct spool_gpu_event *event, bool is_call) {
    char name[96];
    int length = is_call ? sprintf(name, "CUDA calls of thread %d",
                                   labels_tid(&player->labels, event->queue))
                         : sprintf(name, "GPU %u stream %u", event->device, event->queue);
    if (queue->layer_count)
        sprintf(name + length, " (%zu)", queue->layer_count + 1);
    struct layer *layer = &queue->layers[queue->layer_count++];
    *layer = (struct layer){TIMELINE_FIRST_GPU_TID + player->track_count++, -1};
    return player->sink->thread(player->sink, layer->tid, name);
}

static bool send(struct player *player, const struct spool_gpu_event *stored) {
    const struct timeline_name *name = labels_name(&player->labels, stored->name);
    bool is_call = name && name->kind == KIND_GPU_CALL;
    struct queue *queue = name ? queue_of(player, stored, is_call) : NULL;
    if (!queue)
        return false;
    struct timeline_event event = {
        .name = name,
        .flags = !stored->correlation ? 0
                 : is_call            ? TIMELINE_FLOW_OUT
                                      : TIMELINE_FLOW_IN,
        .begin_ns = (int64_t)stored->begin_ns,
        .end_ns = (int64_t)stored->end_ns,
        .integer = (int64_t)stored->bytes,
        .flow = stored->correlation,
    };
    size_t at = 0;
    while (at < queue->layer_count && queue->layers[at].end_ns > event.begin_ns)
        at++;
    if (at == queue->layer_count && at < MOST_LAYERS && !add_layer(player, queue, stored, is_call))
        return false;
    struct layer *layer = &queue->layers[at % MOST_LAYERS];
    event.tid = layer->tid;
    /* No two edges on a track may coincide. */
    event.begin_ns += event.begin_ns == layer->end_ns;
    event.end_ns = event.end_ns > event.begin_ns ? event.end_ns : event.begin_ns + 1;
    if (at < MOST_LAYERS)
        layer->end_ns = event.end_ns;
    else
        event.flags = TIMELINE_ASYNC;
    return player->sink->event(player->sink, &event);
}

static int by_begin(const void *left, const void *right) {
    const struct spool_gpu_event *a = left;
    const struct spool_gpu_event *b = right;
    return COMPARE(a->begin_ns, b->begin_ns);
}

/* Sends the earliest of the held events, until `kept` are left. */
static bool release(struct player *player, size_t kept) {
    if (player->held.count <= kept)
        return true;
    struct spool_gpu_event *held = player->held.items;
    size_t count = player->held.count - kept;
    qsort(held, player->held.count, sizeof *held, by_begin);
    for (size_t at = 0; at < count; at++)
        if (!send(player, &held[at]))
            return false;
    for (size_t at = 0; at < kept; at++)
        held[at] = held[count + at];
    player->held.count = kept;
    return true;
}

static bool is_sound(const struct player *player, const struct spool_gpu_event *event) {
    uint32_t kind = spool_name_of(player->spool, event->name)->kind;
    return kind >= KIND_GPU_KERNEL && kind <= KIND_GPU_CALL && event->begin_ns <= event->end_ns &&
           event->end_ns < LATEST_NS;
}

static size_t capacity_of(const struct spool_extent *extent) {
    return (extent->chunk.size - sizeof extent->chunk) / sizeof(struct spool_gpu_event);
}

static bool play_chunk(struct player *player, const struct spool_extent *extent) {
    FILE *file = player->spool->file;
    size_t first = player->held.count;
    if (!capacity_of(extent))
        return true;
    if (!VECTOR_EXTEND(player->held, first + capacity_of(extent)) ||
        fseeko(file, (off_t)(extent->offset + sizeof extent->chunk), SEEK_SET) != 0)
        return false;
    struct spool_gpu_event *held = player->held.items;
    size_t end = first + fread(held + first, sizeof *held, capacity_of(extent), file);
    player->held.count = first;
    for (size_t at = first; at < end && held[at].name; at++)
        if (is_sound(player, &held[at]))
            held[player->held.count++] = held[at];
    return !ferror(file) && (player->held.count < 2 * HELD_EVENTS || release(player, HELD_EVENTS));
}

bool gpu_replay(const struct spool *spool, struct timeline_sink *sink) {
    struct player player = {.spool = spool, .sink = sink};
    struct process process;
    process_from_spool(&process, spool, spool->last_tick);
    bool played = labels_open(&player.labels, spool) &&
                  sink->process(sink, &process, process.identity.pid) &&
                  labels_send_metadata(&player.labels, sink);
    VECTOR_EACH (extent, spool->event_chunks)
        played = played && play_chunk(&player, extent);
    played = played && release(&player, 0);
    labels_close(&player.labels);
    VECTOR_FREE(player.queues);
    VECTOR_FREE(player.held);
    map_free(&player.queue_numbers);
    return played;
}

uint64_t gpu_replay_capacity(const struct spool *spool) {
    uint64_t capacity = 0;
    VECTOR_EACH (extent, spool->event_chunks)
        capacity += capacity_of(extent);
    return capacity;
}
