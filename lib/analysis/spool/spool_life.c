#include "analysis/spool/spool_life.h"

#include "support/clock.h"

#include <fcntl.h>
#include <sys/stat.h>

static double since_start_ns(const struct spool_header *header, struct statx_timestamp time) {
    return (double)time.tv_sec * 1e9 + time.tv_nsec - (double)header->start_unix_ns;
}

/* The file's last change is a sign of life, often the last (see recorder/process/last_touch.h). Not
 * so in a copy, which was born after the recording began. 0 if it says nothing. */
static uint64_t tick_of_last_change(const struct spool_header *header, int fd) {
    struct statx status;
    if (statx(fd, "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status) != 0 ||
        !(status.stx_mask & STATX_BTIME) || since_start_ns(header, status.stx_btime) > 0)
        return 0;
    double ticks = since_start_ns(header, status.stx_mtime) / header->ns_per_tick;
    return ticks > 0 && ticks < 1e18 ? header->start_tick + (uint64_t)ticks : 0;
}

enum liveness spool_life(const struct spool_header *header, int fd, uint64_t *last_tick) {
    uint64_t vouched = header->end_tick ? header->end_tick : header->alive_tick;
    *last_tick = vouched > header->start_tick ? vouched : header->start_tick;
    if (header->end_tick)
        return LIVENESS_DEAD;
    enum liveness liveness = identity_liveness(&header->process);
    /* A mapped spool is up to date, so what is open in it is open now. */
    if (header->mapped) {
        *last_tick +=
            ticks_between(*last_tick, liveness == LIVENESS_ALIVE ? clock_read(header->counter)
                                                                 : tick_of_last_change(header, fd));
        return liveness;
    }
    /* A written one has a heartbeat, which other hosts see late, through their caches. */
    double silent_s = ((double)clock_nanoseconds(CLOCK_REALTIME) - (double)header->start_unix_ns -
                       (double)(*last_tick - header->start_tick) * header->ns_per_tick) *
                      1e-9;
    double late_s = silent_s - 2e-3 * header->flush_ms;
    return liveness != LIVENESS_UNKNOWN      ? liveness
           : late_s < SPOOL_LATENESS_SECONDS ? LIVENESS_ALIVE
           : late_s > 116                    ? LIVENESS_DEAD
                                             : LIVENESS_UNKNOWN;
}
