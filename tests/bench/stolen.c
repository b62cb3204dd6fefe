/* The share of a computing thread's time that interrupts and the process's other threads take.
 * Timing whole runs could not resolve a part in a thousand. */
#include "sampler.h"

#include <stdio.h>
#include <time.h>

static double cpu_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static double others_ns(void) {
    return cpu_ns(CLOCK_PROCESS_CPUTIME_ID) - cpu_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* A gap of over 100 us is another thread's turn, or the host's. */
static double gaps_ns(double length_ns) {
    double gaps = 0;
    for (double last = bench_now_ns(), end = last + length_ns; last < end;) {
        double now = bench_now_ns();
        gaps += now - last > 200 && now - last < 1e5 ? now - last : 0;
        last = now;
    }
    return gaps;
}

int main(void) {
    double length_ns = 100 * 1e3 * (double)bench_setting("BENCH_SAMPLE_US", 10000);
    gaps_ns(length_ns);
    double before = others_ns();
    double stolen = gaps_ns(length_ns);
    printf("percent=%g\n", 100 * (stolen + others_ns() - before) / length_ns);
}
