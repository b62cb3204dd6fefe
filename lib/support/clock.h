/* Time in ticks: the cycle counter where the kernel trusts it, else CLOCK_MONOTONIC. */
#ifndef LAPSE_SUPPORT_CLOCK_H
#define LAPSE_SUPPORT_CLOCK_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

extern HIDDEN bool clock_is_counter;

uint64_t clock_nanoseconds(clockid_t clock);

ALWAYS_INLINE uint64_t clock_read(bool counter) {
    if (UNLIKELY(!counter))
        return clock_nanoseconds(CLOCK_MONOTONIC);
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t tick;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(tick));
    return tick;
#else
    return 0;
#endif
}

ALWAYS_INLINE uint64_t clock_now(void) {
    return clock_read(clock_is_counter);
}

/* Counters of different cores can disagree by a few ticks. */
ALWAYS_INLINE uint64_t ticks_between(uint64_t earlier, uint64_t later) {
    return LIKELY(later > earlier) ? later - earlier : 0;
}

/* A tick, and what another clock read at that moment. */
struct clock_pair {
    uint64_t tick, nanoseconds;
};

void clock_choose(void);
struct clock_pair clock_pair_with(clockid_t clock);
/* The rate since `origin`, a pair with CLOCK_MONOTONIC. It waits if that is too short to tell. */
double clock_ns_per_tick(struct clock_pair origin);
/* What two reads cost, in ticks. */
double clock_pair_cost(void);

#endif
