#include "recorder/calls/time_series.h"

#include "format/proc.h"
#include "recorder/calls/tallies.h"
#include "recorder/store/heartbeat.h"
#include "recorder/store/records.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/quiet_math.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_ROWS = 24,
    MOST_COUNTERS = 16,
    MOST_SPACES = 4,
    FREQUENT_STRIDE = 8, /* in units, which is so for the first four seconds */
    /* Looking at a record takes about 20 ns, so this many in a unit of time cost 0.1%. */
    RECORDS_PER_UNIT = 400
};

/* A record as it is now. */
struct reading {
    enum series_source source; /* 0 if it is of no interest */
    uint32_t thread, subject;
    uint64_t count, value;
    uint64_t size; /* by which it competes with those of its sort */
};

struct watch {
    const struct spool_record *record;
    struct spool_time_series *series;
};

/* A moment, in units since the last reset. */
struct moment {
    uint64_t key;
    uint64_t next_tick; /* of the next key */
    uint32_t epoch;
};

static struct sampler {
    uint64_t sampled;   /* the last moment that a thread has claimed */
    uint64_t search_at; /* the moment at which to look for larger rows again */
    struct watch watches[MOST_ROWS + MOST_COUNTERS + MOST_SPACES];
    struct spool_time_series *process;
    uint32_t busy_tid; /* of the thread that claimed a moment last, or 0 */
    /* The rest is for Lapse's own thread. */
    uint64_t process_sampled, process_saw;
    uint32_t followed_tid;
    uint64_t followed_wait, summed_wait;
} sampler;

/* Out of line, so that the arithmetic stays between the changes of mode. */
NOINLINE static struct moment moment_of(uint64_t now, uint64_t (*stride_at)(uint64_t key)) {
    uint64_t unit = (uint64_t)(1e9 / SERIES_UNITS_PER_SECOND / spool_ns_per_tick()) + 1;
    uint64_t origin = LOAD(spool_head->epoch_tick);
    uint64_t age = ticks_between(origin, now) / unit;
    uint64_t key = age - age % stride_at(age);
    uint64_t next = series_key_after(age, stride_at);
    return (struct moment){key, origin + next * unit, (uint32_t)LOAD(spool_head->epoch)};
}

/* Rises with time, also over a reset. */
static uint64_t order_of(struct moment moment, uint64_t key) {
    return (uint64_t)moment.epoch << 40 | key;
}

/* Other threads change the record meanwhile, by design. */
static struct reading read_record(const struct spool_record *record) {
    union {
        struct spool_record record;
        struct node_tally node;
        struct spool_section_figures section;
        struct value_tally counter;
        struct spool_bytes bytes;
    } copy;
    records_copy(&copy, record, sizeof copy);
    const struct spool_figures *figures = &copy.section.common;
    struct reading found = {0};
    if (copy.record.type == RECORD_SECTION_FIGURES ||
        (copy.record.type == RECORD_NODE_FIGURES && !(copy.node.flags & TALLY_HAS_LAPS))) {
        bool is_node = copy.record.type == RECORD_NODE_FIGURES;
        uint64_t ended =
            ticks_between(figures->open + (is_node ? 0 : copy.section.nested), figures->calls);
        found = (struct reading){is_node ? SERIES_OF_NODE : SERIES_OF_SECTION,
                                 figures->thread,
                                 figures->subject,
                                 ended,
                                 figures->total,
                                 ended > 1 ? figures->total : 0};
    } else if (copy.record.type == RECORD_VALUES &&
               copy.counter.values.epoch == LOAD(spool_head->epoch) && copy.counter.is_counter) {
        found = (struct reading){SERIES_OF_COUNTER, copy.counter.values.thread,
                                 copy.counter.values.name, copy.counter.values.count,
                                 .size = copy.counter.values.count};
        memcpy(&found.value, &copy.counter.values.last, sizeof found.value);
    } else if (copy.record.type == RECORD_SPACE) {
        found = (struct reading){SERIES_OF_SPACE, .subject = copy.bytes.space,
                                 .value = copy.bytes.live, .size = copy.bytes.peak};
    }
    return found;
}

static struct spool_time_series *add_series(void) {
    static const struct spool_time_series empty;
    return records_add(RECORD_TIME_SERIES, &empty, sizeof empty, false);
}

struct places {
    size_t first, end;
};

static struct places places_for(enum series_source source) {
    return source == SERIES_OF_SPACE
               ? (struct places){MOST_ROWS + MOST_COUNTERS, COUNT_OF(sampler.watches)}
           : source == SERIES_OF_COUNTER ? (struct places){MOST_ROWS, MOST_ROWS + MOST_COUNTERS}
                                         : (struct places){0, MOST_ROWS};
}

void time_series_prepare(enum series_source source) {
    struct places places = places_for(source);
    if (!spool_has(SPOOL_TIMER) || sampler.watches[places.end - 1].series)
        return;
    while (sampler.watches[places.first].series)
        places.first++;
    STORE_RELEASE(sampler.watches[places.first].series, add_series());
}

static void start_over(struct spool_time_series *series, struct reading subject, uint32_t epoch) {
    SPOOL_SET(series->source, 0);
    for (size_t at = 0; at < SERIES_POINTS; at++)
        SPOOL_SET(series->samples[at].key, 0);
    SPOOL_SET(series->thread, subject.thread);
    SPOOL_SET(series->subject, subject.subject);
    SPOOL_SET(series->epoch, epoch);
    SPOOL_SET(series->source, subject.source);
}

static void add_sample(struct spool_time_series *series, struct reading reading,
                       struct moment moment) {
    if (LOAD(series->epoch) != moment.epoch || LOAD(series->source) != reading.source ||
        LOAD(series->subject) != reading.subject || LOAD(series->thread) != reading.thread)
        start_over(series, reading, moment.epoch);
    struct spool_sample *sample = &series->samples[moment.key % SERIES_POINTS];
    SPOOL_SET(sample->key, 0);
    SPOOL_SET(sample->count, reading.count);
    SPOOL_SET(sample->value, reading.value);
    SPOOL_SET(sample->key, moment.key);
}

/* What each watch has, as a search began or left it. */
struct search {
    struct {
        enum series_source source;
        uint32_t subject;
        uint64_t size;
        const struct spool_record *record;
    } held[COUNT_OF(sampler.watches)];
};

static void hold(struct search *search, size_t at, const struct spool_record *record,
                 struct reading reading) {
    search->held[at].source = reading.source;
    search->held[at].subject = reading.subject;
    search->held[at].size = reading.size;
    search->held[at].record = record;
}

/* A record takes the place of the same subject on another thread, or else of the smallest of its
 * sort. It must be twice as large, so that rows of one size do not take turns. */
static void consider(void *context, const struct spool_record *record) {
    struct search *search = context;
    struct reading reading = read_record(record);
    if (!reading.size)
        return;
    struct places places = places_for(reading.source);
    size_t rival = places.first;
    for (size_t at = places.first; at < places.end; at++) {
        if (search->held[at].subject == reading.subject &&
            search->held[at].source == reading.source) {
            rival = at;
            break;
        }
        rival = search->held[at].size < search->held[rival].size ? at : rival;
    }
    if (search->held[rival].record != record && (reading.size + 1) / 2 > search->held[rival].size)
        hold(search, rival, record, reading);
}

static void watch_largest(struct moment moment) {
    struct search search = {0};
    for (size_t at = 0; at < COUNT_OF(sampler.watches); at++) {
        const struct spool_record *record = LOAD_ACQUIRE(sampler.watches[at].record);
        if (record)
            hold(&search, at, record, read_record(record));
    }
    size_t seen = records_each_figure(consider, &search);
    STORE(sampler.search_at, order_of(moment, moment.key + seen / RECORDS_PER_UNIT));
    for (size_t at = 0; at < COUNT_OF(sampler.watches); at++) {
        struct watch *watch = &sampler.watches[at];
        const struct spool_record *record = search.held[at].record;
        struct spool_time_series *series = LOAD_ACQUIRE(watch->series);
        if (series && record && record != LOAD(watch->record)) {
            SPOOL_SET(series->source, 0);
            STORE_RELEASE(watch->record, record);
        }
    }
}

static void sample_records(struct moment moment) {
    if (order_of(moment, moment.key) >= LOAD(sampler.search_at))
        watch_largest(moment);
    for (size_t at = 0; at < COUNT_OF(sampler.watches); at++) {
        const struct spool_record *record = LOAD_ACQUIRE(sampler.watches[at].record);
        struct reading reading = record ? read_record(record) : (struct reading){0};
        if (reading.source)
            add_sample(sampler.watches[at].series, reading, moment);
    }
}

COLD uint64_t time_series_beat(uint64_t now, uint32_t tid) {
    uint64_t next_beat = heartbeat_lightly(now) & ~(uint64_t)ENDS_TO_LET_PASS;
    if (!spool_is_live() || !spool_has(SPOOL_TIMER))
        return next_beat;
    quiet_math saved = quiet_math_begin();
    struct moment moment = moment_of(now, series_stride);
    quiet_math_end(saved);
    /* A claim is never given back, so a jump out of a signal handler leaves nothing held. */
    uint64_t last = LOAD(sampler.sampled);
    if (moment.key && order_of(moment, moment.key) > last &&
        __atomic_compare_exchange_n(&sampler.sampled, &last, order_of(moment, moment.key), false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
        STORE(sampler.busy_tid, tid);
        sample_records(moment);
    }
    /* Rounded up, so that the next key has come. */
    uint64_t due = (moment.next_tick < next_beat ? moment.next_tick : next_beat) | ENDS_TO_LET_PASS;
    return series_stride(moment.key) <= FREQUENT_STRIDE ? due : due + 1;
}

void time_series_prepare_process(void) {
    if (!sampler.process && spool_has(SPOOL_TIMER))
        sampler.process = add_series();
}

/* 1 + its nanoseconds; 0 if they are not known. */
static uint64_t cpu_wait_of(uint32_t tid) {
    struct proc_times times;
    return proc_times((int32_t)tid, &times) ? 1 + times.queued_ns : 0;
}

/* As a sample's count. It follows a thread that makes calls, as the main one may only be waiting
 * for others to end. */
static uint64_t sum_cpu_wait(void) {
    uint64_t wait = sampler.followed_tid ? cpu_wait_of(sampler.followed_tid) : 0;
    sampler.summed_wait += sampler.followed_wait ? ticks_between(sampler.followed_wait, wait) : 0;
    uint32_t tid = LOAD(sampler.busy_tid) ? LOAD(sampler.busy_tid) : (uint32_t)getpid();
    sampler.followed_wait = tid == sampler.followed_tid ? wait : cpu_wait_of(tid);
    sampler.followed_tid = tid;
    return wait || sampler.followed_wait ? 1 + sampler.summed_wait : 0;
}

uint64_t time_series_sample_process(bool only_if_busy) {
    if (!sampler.process)
        return UINT32_MAX;
    struct moment moment = moment_of(clock_now(), series_process_stride);
    uint64_t claimed = LOAD(sampler.sampled);
    if (moment.key && order_of(moment, moment.key) > sampler.process_sampled &&
        (!only_if_busy || claimed != sampler.process_saw)) {
        char sizes[128];
        file_read_start("/proc/thread-self/statm", sizes, sizeof sizes);
        uint64_t pages = strtoull(sizes + strcspn(sizes, " "), NULL, 10);
        struct reading reading = {SERIES_OF_PROCESS, .count = sum_cpu_wait(),
                                  .value = pages * (uint64_t)getpagesize()};
        if (pages)
            add_sample(sampler.process, reading, moment);
    }
    sampler.process_sampled = order_of(moment, moment.key);
    sampler.process_saw = claimed;
    return (uint64_t)((double)ticks_between(clock_now(), moment.next_tick) * spool_ns_per_tick());
}

void time_series_forget(void) {
    sampler = (struct sampler){0};
}
