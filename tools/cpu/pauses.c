#include "cpu/pauses.h"

#include "support/clock.h"
#include "support/compiler.h"

enum {
    /* Enough for a pause every 10 us between two polls. Unused pages cost nothing. */
    KEPT_EDGES = 1 << 16
};

/* The even ones begin a pause, and the odd ones end it. */
static uint64_t edges_ns[KEPT_EDGES];
static uint64_t edge_count;

void pauses_note(bool is_paused) {
    for (uint64_t count = LOAD(edge_count); count % 2 != is_paused;) {
        STORE(edges_ns[count % KEPT_EDGES], clock_nanoseconds(CLOCK_MONOTONIC));
        if (__atomic_compare_exchange_n(&edge_count, &count, count + 1, false, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED))
            return;
    }
}

enum pause_state pauses_at(uint64_t monotonic_ns) {
    uint64_t high = LOAD_ACQUIRE(edge_count);
    uint64_t oldest = high > KEPT_EDGES ? high - KEPT_EDGES : 0;
    uint64_t passed = oldest;
    while (passed < high) {
        uint64_t middle = (passed + high) / 2;
        if (LOAD(edges_ns[middle % KEPT_EDGES]) <= monotonic_ns)
            passed = middle + 1;
        else
            high = middle;
    }
    return oldest && passed == oldest ? PAUSE_FORGOTTEN : passed % 2 ? PAUSED : NOT_PAUSED;
}
