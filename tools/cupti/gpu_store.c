#include "cupti/gpu_store.h"

#include "cupti/launches.h"
#include "format/gpu_names.h"
#include "recording/tool.h"
#include "support/clock.h"
#include "support/map.h"

#include <math.h>
#include <pthread.h>

#define SET(place, value) RECORD_SET(*recorder->mirror, place, value)

/* Not the record lock, which costs system calls. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_held;

static struct {
    bool is_closed, has_entries;
    uint64_t origin;    /* the time at the spool's start_tick; 0 until it is needed */
    struct map tallies; /* node -> struct spool_gpu_tally */
    struct source_stream events;
} store;

/* The clock that the cycle counter's rate is measured by, so the tools' timelines agree. */
uint64_t gpu_store_now(void) {
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

bool gpu_store_lock(void) {
    if (is_held || store.is_closed || !recorder->live_header())
        return false;
    is_held = true;
    pthread_mutex_lock(&lock);
    return true;
}

void gpu_store_unlock(void) {
    pthread_mutex_unlock(&lock);
    is_held = false;
}

bool gpu_store_is_held(void) {
    return is_held;
}

void gpu_store_close(void) {
    store.is_closed = true;
    store.has_entries = false;
}

bool gpu_store_has_entries(void) {
    return LOAD(store.has_entries);
}

static uint32_t epoch(void) {
    return (uint32_t)LOAD(recorder->header()->epoch);
}

/* Of this epoch. NULL, and counted as dropped, if memory has run out. */
static struct spool_gpu_tally *tally_for(uint32_t parent, const struct spool_name *name) {
    STORE(store.has_entries, true);
    uint32_t node = recorder->node(parent, name);
    struct spool_gpu_tally *tally = (void *)(uintptr_t)map_get(&store.tallies, node);
    const struct spool_gpu_tally empty = {.node = node, .epoch = epoch()};
    if (node && !tally &&
        (tally = recorder->add_record(RECORD_GPU_TALLY, &empty, sizeof empty, true)))
        map_put(&store.tallies, node, (uintptr_t)tally);
    if (!tally) {
        recorder->count_dropped(1);
    } else if (tally->epoch != empty.epoch) {
        SET(tally->count, 0);
        SET(tally->untimed, 0);
        SET(tally->bytes, 0);
        SET(tally->sum, 0);
        SET(tally->epoch, empty.epoch);
    }
    return tally;
}

static void add_value(struct spool_gpu_tally *tally, double value) {
    bool is_first = tally->count == tally->untimed;
    SET(tally->min, is_first ? value : fmin(tally->min, value));
    SET(tally->max, is_first ? value : fmax(tally->max, value));
    SET(tally->sum, tally->sum + value);
    SET(tally->count, tally->count + 1);
}

static uint64_t since_start(uint64_t time) {
    if (!store.origin)
        store.origin = recorder->start_monotonic_ns();
    return ticks_between(store.origin, time);
}

static void add_event(const struct spool_name *name, struct spool_gpu_event event) {
    if (!name)
        recorder->count_dropped(1);
    if (!name || !recorder->stream_room(&store.events, CHUNK_GPU_EVENTS, sizeof event))
        return;
    event.begin_ns = since_start(event.begin_ns);
    event.end_ns = since_start(event.end_ns);
    struct spool_gpu_event *stored = (void *)store.events.cursor;
    *stored = event;
    STORE_RELEASE(stored->name, name->id);
    store.events.cursor += sizeof event;
}

void gpu_store_add_launch(uint32_t correlation, uint32_t node, uint64_t start) {
    STORE(store.has_entries, true);
    launches_add(correlation, (struct launch){node, epoch(), start});
}

void gpu_store_add_call(const char *function, uint32_t correlation, uint32_t thread, uint64_t start,
                        uint64_t end) {
    add_event(recorder->name(function, KIND_GPU_CALL),
              (struct spool_gpu_event){
                  .correlation = correlation, .queue = thread, .begin_ns = start, .end_ns = end});
    /* A killed job has lived at least this long. */
    recorder->note_alive();
}

void gpu_store_add_work(const struct gpu_work *work) {
    const struct launch *launch = launches_find(work->correlation);
    const struct spool_name *name = recorder->name(work->name, work->kind);
    bool is_timed = work->start && work->end >= work->start;
    if (is_timed) {
        /* CUPTI maps the GPU's clock to ours by a line, which can put work before its launch. */
        uint64_t delay = launch ? ticks_between(work->start, launch->start + 1) : 0;
        add_event(name, (struct spool_gpu_event){.correlation = launch ? work->correlation : 0,
                                                 .device = work->device,
                                                 .queue = work->stream,
                                                 .begin_ns = work->start + delay,
                                                 .end_ns = work->end + delay,
                                                 .bytes = work->bytes});
    }
    if (!launch)
        gpu_store_add_loss(GPU_UNATTRIBUTED, 1);
    else if (launch->epoch != epoch())
        return;
    struct spool_gpu_tally *tally = tally_for(launch ? launch->node : 0, name);
    if (!tally)
        return;
    SET(tally->bytes, tally->bytes + work->bytes);
    if (is_timed) {
        add_value(tally, (double)(work->end - work->start));
    } else {
        SET(tally->count, tally->count + 1);
        SET(tally->untimed, tally->untimed + 1);
    }
}

void gpu_store_add_metric(uint32_t parent, const char *metric, double value) {
    struct spool_gpu_tally *tally = tally_for(parent, recorder->name(metric, KIND_METRIC));
    if (tally)
        add_value(tally, value);
}

void gpu_store_add_loss(const char *loss, uint64_t count) {
    struct spool_gpu_tally *tally = count ? tally_for(0, recorder->name(loss, KIND_COUNTER)) : NULL;
    if (tally)
        SET(tally->count, tally->count + count);
}
