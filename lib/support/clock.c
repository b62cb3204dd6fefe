#include "support/clock.h"

#include "support/files.h"
#include "support/options.h"

#include <string.h>

#if defined(__x86_64__)
#define TRUSTED_SOURCE "tsc\n"
#elif defined(__aarch64__)
#define TRUSTED_SOURCE "arch_sys_counter\n"
#else
#define TRUSTED_SOURCE "none that Lapse can read"
#endif

enum {
    TRIES = 5,
    SHORTEST_BASELINE_NS = 100000
};

bool clock_is_counter;

uint64_t clock_nanoseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

void clock_choose(void) {
    char source[32];
    file_read_start("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                    sizeof source);
    clock_is_counter = option_is(OPTION_CLOCK, "auto") && strcmp(source, TRUSTED_SOURCE) == 0;
}

/* The narrowest bracket of several, since an interrupt can fall inside any one. */
struct clock_pair clock_pair_with(clockid_t clock) {
    struct clock_pair best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t before = clock_now();
        uint64_t nanoseconds = clock_nanoseconds(clock);
        uint64_t width = ticks_between(before, clock_now());
        if (width < narrowest) {
            narrowest = width;
            best = (struct clock_pair){before + width / 2, nanoseconds};
        }
    }
    return best;
}

double clock_ns_per_tick(struct clock_pair origin) {
    if (!clock_is_counter)
        return 1;
    struct clock_pair now = clock_pair_with(CLOCK_MONOTONIC);
    /* Bounded, because a preloaded library can freeze the program's clocks. */
    for (int try = 0; try < 10000 && now.nanoseconds - origin.nanoseconds < SHORTEST_BASELINE_NS;
         try++)
        now = clock_pair_with(CLOCK_MONOTONIC);
    if (now.tick <= origin.tick || now.nanoseconds <= origin.nanoseconds)
        return 1;
    return (double)(now.nanoseconds - origin.nanoseconds) / (double)(now.tick - origin.tick);
}

double clock_pair_cost(void) {
    enum {
        PAIRS = 32
    };
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t first = clock_now();
        uint64_t last = first;
        for (int read = 0; read < 2 * PAIRS; read++)
            last = clock_now();
        if (ticks_between(first, last) < least)
            least = ticks_between(first, last);
    }
    return (double)least / PAIRS;
}
