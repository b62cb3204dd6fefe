#include "cupti/ledger.h"

#include "calls/recording.h"
#include "cupti/launches.h"
#include "format/gpu_names.h"
#include "recorder/store/arena.h"
#include "recorder/store/facts.h"
#include "recorder/store/spool_writer.h"
#include "support/bounds.h"
#include "support/clock.h"
#include "support/map.h"
#include "support/message.h"

#include <math.h>
#include <pthread.h>

/* Not the record lock, which costs system calls. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_held;

static struct {
    bool is_open;
    uint64_t origin;    /* the time at the spool's start_tick; 0 until it is needed */
    struct map nodes;   /* parent and name -> id */
    struct map tallies; /* node -> struct spool_gpu_tally */
    struct map names;   /* hash -> struct name, to find it without the record lock */
    bool has_entries;
    struct chunk chunk;
    struct spool_gpu_event *next_event, *events_end;
    bool is_full;
} ledger;

/* The clock that the cycle counter's rate is measured by, so the tools' timelines agree. */
uint64_t ledger_now(void) {
    return clock_nanoseconds(CLOCK_MONOTONIC);
}

/* Through the record lock, so that all that the start of the recording wrote is visible. */
static bool has_begun(void) {
    record_lock();
    bool begun = recording_has_begun();
    record_unlock();
    return begun;
}

bool ledger_lock(void) {
    if (is_held || recording_is_over())
        return false;
    is_held = true;
    pthread_mutex_lock(&lock);
    if (ledger.is_open || (ledger.is_open = has_begun()))
        return true;
    ledger_unlock();
    return false;
}

void ledger_unlock(void) {
    pthread_mutex_unlock(&lock);
    is_held = false;
}

bool ledger_is_held(void) {
    return is_held;
}

void ledger_reset(void) {
    STORE(spool_head->epoch_tick, clock_now());
    STORE(spool_head->epoch, spool_head->epoch + 1);
}

bool ledger_has_entries(void) {
    return LOAD(ledger.has_entries);
}

struct name *ledger_name(const char *text, enum name_kind kind) {
    const struct name_key key = {.text = text, .tag = kind};
    uint64_t hash = name_hash(&key);
    struct name *name = (struct name *)(uintptr_t)map_get(&ledger.names, hash);
    if (name && name_matches(name, &key, hash))
        return name;
    name = name_intern(&key, hash);
    if (!name || !name_write(name))
        return NULL;
    if (!name->is_other)
        map_put(&ledger.names, hash, (uintptr_t)name);
    return name;
}

static bool is_past_limit(uint32_t parent, const struct name *name) {
    if (ledger.nodes.count < MAX_TREE_NODES || (!parent && name->is_other))
        return false;
    message_once("GPU work is launched from more than 1,000,000 places; further places are left "
                 "out. Keep changing values out of names such as \"%.40s\"",
                 name->key.text);
    spool_count_folded();
    return true;
}

uint32_t ledger_node(uint32_t parent, struct name *name) {
    if (!name)
        return 0;
    uint64_t key = map_pair(parent, name->id);
    uint32_t id = (uint32_t)map_get(&ledger.nodes, key);
    if (id || is_past_limit(parent, name))
        return id;
    struct spool_node record = {
        .id = (uint32_t)ledger.nodes.count + 1, .parent = parent, .name = name->id};
    if (!map_put(&ledger.nodes, key, record.id))
        return 0;
    if (spool_add(RECORD_NODE, &record, sizeof record, false))
        return record.id;
    map_remove(&ledger.nodes, key);
    return 0;
}

/* Of this epoch. NULL, and counted as dropped, if memory has run out. */
static struct spool_gpu_tally *tally_for(uint32_t parent, struct name *name) {
    STORE(ledger.has_entries, true);
    uint32_t node = ledger_node(parent, name);
    struct name *other = !node && name ? name_other(name_kind(name)) : NULL;
    if (other && name_write(other))
        node = ledger_node(0, other);
    struct spool_gpu_tally *tally = (void *)(uintptr_t)map_get(&ledger.tallies, node);
    const struct spool_gpu_tally empty = {.node = node, .epoch = (uint32_t)spool_head->epoch};
    if (node && !tally && (tally = spool_add(RECORD_GPU_TALLY, &empty, sizeof empty, true)))
        map_put(&ledger.tallies, node, (uintptr_t)tally);
    if (!tally) {
        arena_say_exhausted();
        spool_count_dropped(0);
    } else if (tally->epoch != empty.epoch) {
        tally->count = tally->untimed = tally->bytes = 0;
        tally->sum = tally->min = tally->max = 0;
        STORE_RELEASE(tally->epoch, empty.epoch);
    }
    return tally;
}

static void add_value(struct spool_gpu_tally *tally, double value) {
    bool is_first = tally->count == tally->untimed;
    tally->min = is_first ? value : fmin(tally->min, value);
    tally->max = is_first ? value : fmax(tally->max, value);
    tally->sum += value;
    STORE_RELEASE(tally->count, tally->count + 1);
}

/* The rate is measured afresh first, so that it holds over the time since the start. */
static uint64_t since_start(uint64_t time) {
    if (!ledger.origin) {
        record_lock();
        spool_note_alive();
        struct clock_pair now = clock_pair_with(CLOCK_MONOTONIC);
        double ticks = (double)ticks_between(spool_head->start_tick, now.tick);
        ledger.origin = now.nanoseconds - (uint64_t)(ticks * spool_head->ns_per_tick);
        record_unlock();
    }
    return ticks_between(ledger.origin, time);
}

static bool make_room(void) {
    if (ledger.next_event < ledger.events_end)
        return true;
    struct spool_chunk head = {.kind = SPOOL_CHUNK_EVENTS};
    if (ledger.is_full || (ledger.is_full = !spool_next_chunk(&ledger.chunk, head, 0)))
        return false;
    ledger.next_event = (struct spool_gpu_event *)(ledger.chunk.memory + sizeof head);
    ledger.events_end =
        ledger.next_event + (ledger.chunk.size - sizeof head) / sizeof *ledger.next_event;
    return true;
}

static void add_event(const struct name *name, struct spool_gpu_event event) {
    if (!name || !make_room()) {
        spool_count_dropped(0);
        return;
    }
    event.begin_ns = since_start(event.begin_ns);
    event.end_ns = since_start(event.end_ns);
    *ledger.next_event = event;
    STORE_RELEASE(ledger.next_event->name, name->id);
    ledger.next_event++;
}

void ledger_add_launch(uint32_t correlation, uint32_t node, uint64_t start) {
    STORE(ledger.has_entries, true);
    launches_add(correlation, (struct launch){node, (uint32_t)spool_head->epoch, start});
}

void ledger_add_call(const char *function, uint32_t correlation, uint32_t thread, uint64_t start,
                     uint64_t end) {
    add_event(ledger_name(function, KIND_GPU_CALL),
              (struct spool_gpu_event){
                  .correlation = correlation, .queue = thread, .begin_ns = start, .end_ns = end});
    /* A killed job has lived at least this long. */
    STORE(spool_head->alive_tick, clock_now());
}

void ledger_add_work(const struct gpu_work *work) {
    const struct launch *launch = launches_find(work->correlation);
    struct name *name = ledger_name(work->name, work->kind);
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
        ledger_add_loss(GPU_UNATTRIBUTED, 1);
    else if (launch->epoch != (uint32_t)spool_head->epoch)
        return;
    struct spool_gpu_tally *tally = tally_for(launch ? launch->node : 0, name);
    if (!tally)
        return;
    tally->bytes += work->bytes;
    if (is_timed) {
        add_value(tally, (double)(work->end - work->start));
    } else {
        tally->count++;
        tally->untimed++;
    }
}

void ledger_add_metric(uint32_t parent, const char *metric, double value) {
    struct spool_gpu_tally *tally = tally_for(parent, ledger_name(metric, KIND_METRIC));
    if (tally)
        add_value(tally, value);
}

void ledger_add_loss(const char *loss, uint64_t count) {
    struct spool_gpu_tally *tally = count ? tally_for(0, ledger_name(loss, KIND_COUNTER)) : NULL;
    if (tally)
        tally->count += count;
}

void ledger_add_setting(const char *key, const char *value) {
    fact_set(RECORD_METADATA, 0, key, 0, value);
}
