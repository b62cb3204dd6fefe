#include "analysis/spool/spool_life.h"

#include "support/clock.h"

#include <fcntl.h>
#include <sys/stat.h>

static double since_start_ns(const struct spool_header *header, struct statx_timestamp time) {
    return (double)time.tv_sec * 1e9 + time.tv_nsec - (double)header->start_unix_ns;
}

/* The file's last change is a sign of life, often the last (see record/last_touch.h). Not so in a
 * copy, which was born after the recording began. */
static void trust_last_change(struct spool *spool) {
    const struct spool_header *header = &spool->header;
    struct statx status;
    if (statx(fileno(spool->file), "", AT_EMPTY_PATH, STATX_BTIME | STATX_MTIME, &status) != 0 ||
        !(status.stx_mask & STATX_BTIME) || since_start_ns(header, status.stx_btime) > 0)
        return;
    double ticks = since_start_ns(header, status.stx_mtime) / header->ns_per_tick;
    if (ticks > 0 && ticks < 1e18)
        spool->last_tick += ticks_between(spool->last_tick, header->start_tick + (uint64_t)ticks);
}

void spool_find_last_tick(struct spool *spool) {
    const struct spool_header *header = &spool->header;
    uint64_t vouched = header->end_tick ? header->end_tick : header->alive_tick;
    spool->last_tick = vouched > header->start_tick ? vouched : header->start_tick;
    if (header->end_tick)
        return;
    double age_s =
        ((double)clock_nanoseconds(CLOCK_REALTIME) - (double)header->start_unix_ns) * 1e-9;
    double silent_s = age_s - spool_seconds(spool, spool->last_tick - header->start_tick);
    spool->liveness = identity_liveness(&header->process);
    /* A mapped spool is up to date, so what is open in it is open now. */
    if (spool->liveness == LIVENESS_ALIVE && header->mapped)
        spool->last_tick += ticks_between(spool->last_tick, clock_read(header->counter));
    else if (header->mapped)
        trust_last_change(spool);
    /* A written one has a heartbeat, which other hosts see late, through their caches. */
    if (spool->liveness == LIVENESS_UNKNOWN && !header->mapped)
        spool->liveness = silent_s < 5 * SPOOL_FLUSH_SECONDS ? LIVENESS_ALIVE
                          : silent_s > 120                   ? LIVENESS_DEAD
                                                             : LIVENESS_UNKNOWN;
}
