#include "recorder/store/heartbeat.h"

#include "recorder/store/header.h"
#include "recorder/store/late_messages.h"
#include "recorder/store/peak_memory.h"
#include "support/quiet_math.h"

#include <errno.h>

static struct clock_pair first_pair;

void heartbeat_start(struct clock_pair origin) {
    first_pair = origin;
}

uint64_t heartbeat_start_ns(void) {
    double ticks = (double)ticks_between(first_pair.tick, spool_head->start_tick);
    return first_pair.nanoseconds + (uint64_t)(ticks * clock_ns_per_tick(first_pair));
}

/* The longer the baseline, the truer the rate. Returns the ticks until the next time: the age of
 * the spool, but 10 ms to 2 s. Out of line, so that the arithmetic stays between the changes of
 * mode. */
NOINLINE static uint64_t note_alive(void) {
    double ns_per_tick = clock_ns_per_tick(first_pair);
    uint64_t now = clock_now();
    SPOOL_SET(spool_head->ns_per_tick, ns_per_tick);
    SPOOL_SET(spool_head->alive_tick, now);
    double age_ns = (double)ticks_between(first_pair.tick, now) * ns_per_tick;
    return (uint64_t)((age_ns < 1e7 ? 1e7 : age_ns < 2e9 ? age_ns : 2e9) / ns_per_tick);
}

COLD uint64_t heartbeat_lightly(uint64_t now) {
    int saved_errno = errno;
    quiet_math saved = quiet_math_begin();
    uint64_t wait = spool_is_live() ? note_alive() : UINT32_MAX;
    quiet_math_end(saved);
    say_what_waits();
    errno = saved_errno;
    return now + wait;
}

void heartbeat(void) {
    peak_memory_note();
    note_alive();
}
