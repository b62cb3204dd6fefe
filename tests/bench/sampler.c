#include "sampler.h"

#include "support/clock.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SAMPLES = 21,
    FLOOR_PAIRS = 50000
};

long bench_setting(const char *variable, long otherwise) {
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : otherwise;
}

static double read_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

double bench_now_ns(void) {
    return read_ns(CLOCK_MONOTONIC);
}

static double ns_per_pair(void (*run)(long), long pairs) {
    clockid_t clock =
        bench_setting("BENCH_CPU_TIME", 0) ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    double began = read_ns(clock);
    run(pairs);
    return (read_ns(clock) - began) / (double)pairs;
}

static void read_counter_twice(long pairs) {
    for (long i = 0; i < pairs; i++) {
        uint64_t first = clock_read(true);
        uint64_t second = clock_read(true);
        __asm__ volatile("" : : "r"(first), "r"(second));
    }
}

double bench_floor_ns(void) {
    return ns_per_pair(read_counter_twice, FLOOR_PAIRS);
}

static int compare(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double bench_quantile(double *values, int count, double fraction) {
    qsort(values, (size_t)count, sizeof *values, compare);
    return values[(int)(fraction * (count - 1))];
}

void bench_measure(void (*run)(long pairs)) {
    long calls = bench_setting("BENCH_PAIRS", 0);
    if (calls) {
        run(calls);
        printf("calls=%ld\n", calls);
        return;
    }
    /* Finding the length of a sample is also the warm-up. The first call loads the tools. */
    double sample_ns = 1e3 * (double)bench_setting("BENCH_SAMPLE_US", 10000);
    long pairs = calls = bench_setting("BENCH_NAMES", 1);
    run(pairs);
    for (int long_enough = 0; long_enough < 2; calls += pairs) {
        pairs += long_enough ? 0 : pairs / 2 + 1;
        long_enough = ns_per_pair(run, pairs) * (double)pairs < sample_ns ? 0 : long_enough + 1;
    }
    double costs[SAMPLES], floors[SAMPLES];
    for (int i = 0; i < SAMPLES; i++, calls += pairs) {
        floors[i] = bench_floor_ns();
        costs[i] = ns_per_pair(run, pairs);
    }
    double median = bench_quantile(costs, SAMPLES, 0.5);
    double spread = bench_quantile(costs, SAMPLES, 0.75) - bench_quantile(costs, SAMPLES, 0.25);
    printf("ns=%g floor=%g spread=%g calls=%ld\n", median, bench_quantile(floors, SAMPLES, 0.5),
           spread / median, calls);
}
