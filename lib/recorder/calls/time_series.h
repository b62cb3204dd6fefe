/* Samples the largest rows, counters and memory at ever longer intervals; see
 * format/series_records.h. The calls that are sampled do nothing for it. */
#ifndef LAPSE_RECORDER_CALLS_TIME_SERIES_H
#define LAPSE_RECORDER_CALLS_TIME_SERIES_H

#include "format/series_records.h"

#include <stdbool.h>
#include <stdint.h>

/* The low bits of a beat's tick count ends that go by once it is due. While samples are frequent, a
 * program whose calls are far apart would otherwise take one at every call, with cold caches. */
enum {
    ENDS_TO_LET_PASS = 3
};

/* Under the record lock, with each new tally, so that a heartbeat need not add a record. */
void time_series_prepare(enum series_source source);

/* A thread's heartbeat, inside a hook. The first thread to come samples the records of all. Returns
 * the tick at which to come again. It takes no lock. */
uint64_t time_series_beat(uint64_t now, uint32_t tid);

/* On one of the program's threads, before Lapse's own starts. */
void time_series_prepare_process(void);
/* On Lapse's own thread, as it reads /proc. Returns the nanoseconds until the next time. A sample
 * changes the spool; if `only_if_busy`, none is taken while the program records nothing. */
uint64_t time_series_sample_process(bool only_if_busy);

/* In a forked child. */
void time_series_forget(void);

#endif
