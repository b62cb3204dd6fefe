#include "cupti/gpu_store.h"

#include "cupti/launches.h"
#include "format/gpu_names.h"
#include "recording/tool.h"
#include "support/clock.h"
#include "support/map.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

#define SET(place, value) RECORD_SET(*recorder->mirror, place, value)

/* A time that is this far ahead is of another clock. */
#define DAY_NS (UINT64_C(86400) * 1000000000)

/* Not the record lock, which costs system calls. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_held;

static struct {
    bool is_closed, has_entries;
    uint64_t origin;    /* the time at the spool's start_tick; 0 until it is needed */
    struct map tallies; /* node -> struct spool_gpu_tally */
    struct source_stream events;
    uint64_t records_lost; /* dropped or unattributed, in any epoch */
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

void gpu_store_add_launch(uint32_t correlation, uint32_t node, uint64_t start, bool is_kernel) {
    STORE(store.has_entries, true);
    launches_add(correlation, (struct launch){node, epoch(), start, is_kernel});
}

void gpu_store_fail_launch(uint32_t correlation) {
    launches_find(correlation);
}

void gpu_store_add_call(const char *function, uint32_t correlation, uint32_t thread, uint64_t start,
                        uint64_t end) {
    add_event(recorder->name(function, KIND_GPU_CALL),
              (struct spool_gpu_event){
                  .correlation = correlation, .queue = thread, .begin_ns = start, .end_ns = end});
    /* A killed job has lived at least this long. */
    recorder->note_alive();
}

static void add_loss(const char *loss, uint64_t count) {
    struct spool_gpu_tally *tally = tally_for(0, recorder->name(loss, KIND_COUNTER));
    if (tally)
        SET(tally->count, tally->count + count);
    if (strcmp(loss, GPU_DROPPED_RECORDS) == 0 || strcmp(loss, GPU_UNATTRIBUTED) == 0)
        store.records_lost += count;
}

/* CUPTI maps the GPU's clock to its own by a line, which can put work before its launch. Its own
 * can be set, or replaced by another library. Work with an impossible time goes to its launch. */
static uint64_t start_of(const struct gpu_work *work, const struct launch *launch,
                         struct gpu_clock clock) {
    uint64_t start = work->start + clock.offset;
    bool is_late_enough = launch ? start > launch->start : since_start(start) > 0;
    if (is_late_enough && start < clock.now + DAY_NS)
        return start;
    return launch ? launch->start + 1 : clock.now;
}

void gpu_store_add_work(const struct gpu_work *work, struct gpu_clock clock) {
    const struct launch *launch = launches_find(work->correlation);
    const struct spool_name *name = recorder->name(work->name, work->kind);
    uint64_t length = work->end - work->start;
    bool is_timed = work->start && length <= since_start(clock.now) + DAY_NS;
    if (is_timed) {
        uint64_t start = start_of(work, launch, clock);
        add_event(name, (struct spool_gpu_event){.correlation = launch ? work->correlation : 0,
                                                 .device = work->device,
                                                 .queue = work->stream,
                                                 .begin_ns = start,
                                                 .end_ns = start + length,
                                                 .bytes = work->bytes});
    }
    if (!launch)
        add_loss(GPU_UNATTRIBUTED, 1);
    else if (launch->epoch != epoch())
        return;
    struct spool_gpu_tally *tally = tally_for(launch ? launch->node : 0, name);
    if (!tally)
        return;
    SET(tally->bytes, tally->bytes + work->bytes);
    if (is_timed) {
        add_value(tally, (double)length);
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
    if (count && gpu_store_lock()) {
        add_loss(loss, count);
        gpu_store_unlock();
    }
}

void gpu_store_count_missing(void) {
    if (!gpu_store_lock())
        return;
    uint64_t missing = launches_count_missing();
    if (missing > store.records_lost)
        add_loss(GPU_DROPPED_RECORDS, missing - store.records_lost);
    gpu_store_unlock();
}
