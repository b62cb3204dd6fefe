#include "recorder/store/spool_writer.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_file.h"
#include "support/clock.h"
#include "support/files.h"
#include "support/guard.h"
#include "support/options.h"
#include "support/origin.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LARGEST_CHUNK_BYTES = 256 * 1024
};

uint32_t spool_generation;
uint64_t spool_refresh_tick;

static struct identity identity;
static struct clock_pair first_pair;
static struct {
    struct chunk *chunk;
    size_t used;
} records;

/* At doubling ages, then every ten seconds. */
static void plan_refresh(void) {
    uint64_t now = clock_now();
    double age_ns = (double)ticks_between(spool_head->start_tick, now) * spool_head->ns_per_tick;
    double wait_ns = age_ns < 1e7 ? 1e7 : age_ns < 1e10 ? age_ns : 1e10;
    STORE(spool_refresh_tick, now + (uint64_t)(wait_ns / spool_head->ns_per_tick));
}

void spool_start(enum spool_content content) {
    spool_generation++;
    clock_choose();
    first_pair = clock_pair_with(CLOCK_MONOTONIC);
    char *directory = path_from(origin()->directory, option_text(OPTION_OUTPUT_DIR));
    identity_find(&identity, directory);
    if (directory)
        spool_file_create(directory, content, &identity);
    else
        arena_say_exhausted();
    free(directory);
    /* After the file's birth, which is how a reader tells the original from a copy. */
    struct clock_pair anchor = clock_pair_with(CLOCK_REALTIME);
    struct spool_header header = {
        .magic = SPOOL_MAGIC,
        .version = SPOOL_VERSION,
        .content = content,
        .counter = clock_is_counter,
        .process = identity,
        .start_tick = anchor.tick,
        .start_unix_ns = (int64_t)anchor.nanoseconds,
        .pair_ticks = clock_pair_cost(),
        .alive_tick = anchor.tick,
        .epoch_tick = anchor.tick,
        .ns_per_tick = clock_ns_per_tick(first_pair),
    };
    /* The timer's wall time includes what the program did before its first call. */
    if (content == SPOOL_TIMER && origin()->pid == identity.pid) {
        double lead = (double)ticks_between(origin()->monotonic_ns, first_pair.nanoseconds) /
                      header.ns_per_tick;
        header.epoch_tick = ticks_between((uint64_t)lead, first_pair.tick);
    }
    chunks_start(&header);
    plan_refresh();
    STORE(spool_head->slow_ticks, ticks_between(first_pair.tick, clock_now()));
    record_lock_charge_to(&spool_head->slow_ticks);
}

/* The longer the baseline, the truer the rate. */
void spool_note_alive(void) {
    double ns_per_tick = clock_ns_per_tick(first_pair);
    __atomic_store(&spool_head->ns_per_tick, &ns_per_tick, __ATOMIC_RELAXED);
    STORE(spool_head->alive_tick, clock_now());
}

/* Not getrusage, whose figure can be that of the program which launched this one. */
static void note_peak_memory(void) {
    char status[2048];
    file_read_start("/proc/self/status", status, sizeof status);
    const char *line = strstr(status, "VmHWM:");
    if (line)
        STORE(spool_head->peak_resident_bytes, 1024 * strtoull(line + strlen("VmHWM:"), NULL, 10));
}

void spool_refresh(void) {
    struct guard guard;
    guard_enter(&guard);
    record_lock();
    note_peak_memory();
    spool_note_alive();
    plan_refresh();
    record_unlock();
    guard_leave(&guard);
}

void spool_finish(void) {
    STORE(spool_head->end_tick, clock_now());
    spool_refresh();
    chunks_stop();
    STORE(spool_refresh_tick, UINT64_MAX);
}

void spool_forget(void) {
    record_lock_charge_to(NULL);
    chunks_forget();
    records.chunk = NULL;
}

/* Small at first, so that a short thread or program takes little. */
static size_t size_after(size_t previous, size_t least) {
    size_t size = 4 * previous < LARGEST_CHUNK_BYTES ? 4 * previous : LARGEST_CHUNK_BYTES;
    return round_up(size > least ? size : least, (size_t)getpagesize());
}

bool spool_next_chunk(struct chunk *chunk, struct spool_chunk head, size_t least_size) {
    struct guard guard;
    guard_enter(&guard);
    record_lock();
    head.size = (uint32_t)size_after(chunk->size, sizeof head + least_size);
    bool acquired =
        chunk_release(chunk) && chunk_acquire(chunk, &head, option_number(OPTION_TRACE_LIMIT));
    spool_note_alive();
    record_unlock();
    guard_leave(&guard);
    return acquired;
}

/* With the lock held: zeroed room for a record, which publish() must follow. */
static struct spool_record *reserve(size_t size) {
    if (!records.chunk || records.used + size > records.chunk->size) {
        struct chunk *chunk = arena_allocate(sizeof *chunk);
        if (!chunk)
            return NULL;
        chunk->size = records.chunk ? records.chunk->size : 0;
        if (!spool_next_chunk(chunk, (struct spool_chunk){.kind = SPOOL_CHUNK_RECORDS}, size))
            return NULL;
        records.chunk = chunk;
        records.used = sizeof(struct spool_chunk);
    }
    return (struct spool_record *)(records.chunk->memory + records.used);
}

static void publish(struct spool_record *record, enum spool_record_type type, size_t size) {
    record->size = (uint32_t)size;
    STORE_RELEASE(record->type, type);
    records.used += size;
    records.chunk->has_new_records = true;
}

static char *fill(struct spool_record *record, const void *body, size_t size) {
    return mempcpy(record + 1, (const struct spool_record *)body + 1, size - sizeof *record);
}

void *spool_add(enum spool_record_type type, const void *body, size_t size, bool live) {
    size_t padded = round_up(size, live ? CACHE_LINE : sizeof(uint64_t));
    record_lock();
    struct spool_record *record = reserve(padded + CACHE_LINE);
    size_t gap = live ? round_up(records.used, CACHE_LINE) - records.used : 0;
    if (record && gap) {
        publish(record, RECORD_PADDING, gap);
        record = reserve(padded);
    }
    if (record) {
        fill(record, body, size);
        publish(record, type, padded);
    }
    record_unlock();
    return record;
}

void *spool_add_text(enum spool_record_type type, const void *body, size_t size, const char *text,
                     size_t text_size) {
    size_t padded = round_up(size + text_size, sizeof(uint64_t));
    record_lock();
    struct spool_record *record = reserve(padded);
    if (record) {
        memcpy(fill(record, body, size), text, text_size);
        publish(record, type, padded);
    }
    record_unlock();
    return record;
}

void spool_count_dropped(uint32_t stripe) {
    __atomic_add_fetch(&spool_head->dropped[stripe % SPOOL_DROP_STRIPES].events, 1,
                       __ATOMIC_RELAXED);
}

void spool_count_folded(void) {
    __atomic_add_fetch(&spool_head->folded, 1, __ATOMIC_RELAXED);
}
