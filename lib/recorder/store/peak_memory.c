#include "recorder/store/peak_memory.h"

#include "recorder/store/header.h"
#include "recorder/store/lock.h"
#include "support/arena.h"
#include "support/files.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum {
    GROWTH_TO_NOTE = 256 * 1024
};

/* Under the record lock. */
static struct last_look {
    uint64_t high_water, usage, held;
    uint64_t most_held; /* since */
} last;

static uint64_t bytes_after(const char *status, const char *key) {
    const char *line = strstr(status, key);
    return line ? 1024 * strtoull(line + strlen(key), NULL, 10) : 0;
}

/* It can be the figure of the program which launched this one, until it rises. */
static uint64_t usage_mark(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return 1024 * (uint64_t)usage.ru_maxrss;
}

/* A mark from before the last look was set when the recorder held less, and has been noted. */
static void note(uint64_t high_water, uint64_t resident, uint64_t usage) {
    uint64_t held = arena_held_bytes();
    bool has_risen = high_water > last.high_water;
    uint64_t whole = has_risen ? high_water : resident;
    uint64_t own = has_risen ? larger(held, last.most_held) : held;
    if (whole > own + spool_head->peak_resident_bytes)
        SPOOL_SET(spool_head->peak_resident_bytes, whole - own);
    last = (struct last_look){larger(high_water, last.high_water), usage, held, held};
}

void peak_memory_note(void) {
    char status[2048];
    record_lock();
    /* First, or a rise between the two readings would pass for one that has been noted. */
    uint64_t usage = usage_mark();
    /* Not /proc/self, which has no sizes once the main thread has ended. */
    file_read_start("/proc/thread-self/status", status, sizeof status);
    note(bytes_after(status, "VmHWM:"), bytes_after(status, "VmRSS:"), usage);
    record_unlock();
}

void peak_memory_note_growth(void) {
    last.most_held = larger(arena_held_bytes(), last.most_held);
    if (last.most_held < last.held + GROWTH_TO_NOTE)
        return;
    uint64_t usage = usage_mark();
    if (last.usage)
        note(usage > last.usage ? usage : 0, 0, usage);
    else
        peak_memory_note();
}

void peak_memory_forget(void) {
    last = (struct last_look){0};
}
