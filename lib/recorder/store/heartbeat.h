/* Keeps up to date what a reader goes by if the process is killed: that it lives, its clock's rate,
 * and its peak memory. */
#ifndef LAPSE_RECORDER_STORE_HEARTBEAT_H
#define LAPSE_RECORDER_STORE_HEARTBEAT_H

#include "support/clock.h"

/* `origin` is a pair with CLOCK_MONOTONIC, from which the rate is measured. */
void heartbeat_start(struct clock_pair origin);
/* What that clock read at the header's start_tick. */
uint64_t heartbeat_start_ns(void);
/* For the event path: it takes no lock and makes no system call, and so leaves the memory out.
 * Returns the tick at which it is next due. */
uint64_t heartbeat_lightly(uint64_t now);
/* In a guard. */
void heartbeat(void);

#endif
