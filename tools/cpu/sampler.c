#include "cpu/sampler.h"

#include "cpu/functions.h"
#include "cpu/pauses.h"
#include "cpu/tasks.h"
#include "recording/tool.h"
#include "support/clock.h"
#include "support/map.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

enum {
    /* The busy function changes once another has had about this many samples more. */
    MOST_VOTES = 50,
    LEAST_VOTES = 5
};

struct process_times {
    uint64_t user_ns, system_ns, involuntary_switches, queued_ns;
};

/* The lock is held while files are read, so the program takes it only to make or reset results. */
static struct sampler {
    pthread_mutex_t lock;
    bool has_ended, has_scanned;
    struct batch batch;
    mapping_list mappings;
    struct spool_cpu_usage *usage;
    struct map counts; /* by function and node */
    struct process_times base;
    uint64_t cpu_ns_at_start;
    unsigned votes;
    uint64_t caller;
} sampler = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define SET(place, value) RECORD_SET(*recorder->mirror, place, value)

static uint64_t nanoseconds_of(struct timeval time) {
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static struct process_times process_times(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_SELF, &usage);
    return (struct process_times){nanoseconds_of(usage.ru_utime), nanoseconds_of(usage.ru_stime),
                                  (uint64_t)usage.ru_nivcsw, 0};
}

void sampler_start(void) {
    sampler.base = process_times();
    sampler.cpu_ns_at_start = sampler.base.user_ns + sampler.base.system_ns;
}

void sampler_forget(void) {
    sampler = (struct sampler){.lock = PTHREAD_MUTEX_INITIALIZER};
    tasks_forget();
    functions_forget();
}

uint64_t sampler_cpu_ns(void) {
    struct process_times now = process_times();
    return now.user_ns + now.system_ns - sampler.cpu_ns_at_start;
}

/* A sample may lie in a library whose mapping is still in another thread's ring. So the rings are
 * emptied twice, and only the samples of the first time are ready. Returns how many those are. */
static size_t collect(void) {
    tasks_collect(&sampler.batch);
    size_t ready = sampler.batch.samples.count;
    tasks_collect(&sampler.batch);
    mapping_list_take(&sampler.mappings, &sampler.batch.mappings);
    if (!sampler.has_scanned)
        mapping_list_scan(&sampler.mappings, 0);
    sampler.has_scanned = true;
    return ready;
}

void sampler_gather(void) {
    tasks_ignore_own();
    tasks_survey(false);
    pthread_mutex_lock(&sampler.lock);
    collect();
    pthread_mutex_unlock(&sampler.lock);
}

/* The kernel tells of a new mapping only on a thread that has a ring with room. */
static struct code_place place_of(uint64_t address, uint64_t time, bool *may_scan) {
    struct mapping *mapping = mapping_list_find(&sampler.mappings, address, time);
    if (!mapping && *may_scan) {
        *may_scan = false;
        mapping_list_scan(&sampler.mappings, 0);
        mapping = mapping_list_find(&sampler.mappings, address, time);
    }
    return functions_find(mapping, address);
}

static bool count(uint32_t function, uint32_t node) {
    uint64_t key = map_pair(function, node);
    uint64_t epoch = LOAD(recorder->header()->epoch);
    struct spool_cpu_samples *samples = (void *)(uintptr_t)map_get(&sampler.counts, key);
    if (!samples) {
        struct spool_cpu_samples fresh = {.function = function, .node = node, .epoch = epoch};
        samples = recorder->add_record(RECORD_CPU_SAMPLES, &fresh, sizeof fresh, false);
        if (!samples || !map_put(&sampler.counts, key, (uintptr_t)samples))
            return false;
    }
    SET(samples->count, samples->epoch == epoch ? samples->count + 1 : 1);
    SET(samples->epoch, epoch);
    return true;
}

/* Boyer and Moore's majority vote, with a cap so that it forgets. */
static void vote_for(uint32_t function) {
    if (!sampler.votes)
        SET(sampler.usage->busy_function, function);
    if (sampler.usage->busy_function != function) {
        sampler.votes--;
        return;
    }
    sampler.votes += sampler.votes < MOST_VOTES;
    if (sampler.votes >= LEAST_VOTES)
        SET(sampler.usage->busy_tick, recorder->now());
}

static void count_samples(size_t ready) {
    struct spool_cpu_usage *usage = sampler.usage;
    struct sample *samples = sampler.batch.samples.items;
    bool may_scan = true;
    uint64_t earliest = UINT64_MAX;
    for (const struct sample *sample = samples; ready && sample < samples + ready; sample++) {
        struct code_place place = place_of(sample->address, sample->time, &may_scan);
        earliest = sample->time < earliest ? sample->time : earliest;
        enum pause_state pause = pauses_at(sample->time);
        if (pause != NOT_PAUSED)
            sampler.batch.lost += pause == PAUSE_FORGOTTEN;
        else if (place.kind == CODE_MPI)
            SET(usage->mpi_samples, usage->mpi_samples + 1);
        else if (place.kind == CODE_OPENMP)
            SET(usage->openmp_samples, usage->openmp_samples + 1);
        else if (place.function && count(place.function, sample->node))
            vote_for(place.function);
        else
            sampler.batch.lost++;
    }
    if (ready) {
        sampler.batch.samples.count -= ready;
        memmove(samples, samples + ready, sampler.batch.samples.count * sizeof *samples);
        mapping_list_prune(&sampler.mappings, earliest);
    }
    SET(usage->lost_samples, usage->lost_samples + sampler.batch.lost);
    sampler.batch.lost = 0;
}

static void name_caller(void) {
    uint64_t tick = recorder->now();
    uint64_t caller = tasks_find_caller();
    if (caller && caller != sampler.caller) {
        /* A return address lies after its call, perhaps on the next line. */
        struct code_place place = place_of(caller - 1, UINT64_MAX, &(bool){true});
        SET(sampler.usage->caller_tick, 0);
        SET(sampler.usage->caller_function, place.function);
        SET(sampler.usage->caller_address, place.address);
        sampler.caller = caller;
    }
    if (caller)
        SET(sampler.usage->caller_tick, tick);
}

static void write_usage(const struct scheduling *scheduling) {
    struct spool_cpu_usage *usage = sampler.usage;
    struct process_times now = process_times();
    SET(usage->user_ns, ticks_between(sampler.base.user_ns, now.user_ns));
    SET(usage->system_ns, ticks_between(sampler.base.system_ns, now.system_ns));
    SET(usage->involuntary_switches,
        ticks_between(sampler.base.involuntary_switches, now.involuntary_switches));
    SET(usage->queued_ns, ticks_between(sampler.base.queued_ns, scheduling->queued_ns));
    SET(usage->unsampled_threads, scheduling->unsampled_threads);
    SET(usage->refusal, scheduling->refusal);
    SET(usage->threads, scheduling->threads);
    for (size_t word = 0; word < CPU_MASK_WORDS; word++)
        SET(usage->cpus[word], scheduling->cpus[word]);
}

static bool has_usage(void) {
    struct spool_cpu_usage fresh = {.period_ns = ring_period_ns()};
    if (!sampler.usage && !sampler.has_ended)
        sampler.usage = recorder->add_record(RECORD_CPU_USAGE, &fresh, sizeof fresh, false);
    return sampler.usage && !sampler.has_ended;
}

void sampler_poll(void) {
    tasks_ignore_own();
    struct scheduling scheduling = tasks_survey(false);
    pthread_mutex_lock(&sampler.lock);
    size_t known = sampler.mappings.count;
    bool has_new_code = false;
    if (has_usage()) {
        size_t ready = collect();
        has_new_code = sampler.mappings.count != known;
        functions_use_thread(true);
        count_samples(ready);
        name_caller();
        write_usage(&scheduling);
    }
    pthread_mutex_unlock(&sampler.lock);
    /* A library that was loaded after the recorder's may start OpenMP teams. */
    if (has_new_code)
        recorder->find_teams();
}

void sampler_catch_up(bool is_last) {
    struct scheduling scheduling = tasks_survey(true);
    pthread_mutex_lock(&sampler.lock);
    if (has_usage()) {
        functions_use_thread(false);
        count_samples(collect());
        write_usage(&scheduling);
    }
    sampler.has_ended |= is_last;
    pthread_mutex_unlock(&sampler.lock);
}

void sampler_reset(void) {
    struct scheduling scheduling = tasks_survey(true);
    pthread_mutex_lock(&sampler.lock);
    if (has_usage()) {
        collect();
        sampler.batch.samples.count = sampler.batch.lost = 0;
        sampler.base = process_times();
        sampler.base.queued_ns = scheduling.queued_ns;
        SET(sampler.usage->mpi_samples, 0);
        SET(sampler.usage->openmp_samples, 0);
        SET(sampler.usage->lost_samples, 0);
        write_usage(&scheduling);
    }
    pthread_mutex_unlock(&sampler.lock);
}
