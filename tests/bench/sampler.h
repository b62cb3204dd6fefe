/* The one way that every case is timed. `lapse_bench --help` describes the method. */
#ifndef LAPSE_BENCH_SAMPLER_H
#define LAPSE_BENCH_SAMPLER_H

#ifdef __cplusplus
extern "C" {
#endif

/* Times `run`, which makes so many pairs, and prints the figures. If BENCH_PAIRS is set, it only
 * makes that many, for cases that time the whole process. */
void bench_measure(void (*run)(long pairs));
/* The number in an environment variable. */
long bench_setting(const char *variable, long otherwise);
/* CLOCK_MONOTONIC. */
double bench_now_ns(void);
/* One sample of F. */
double bench_floor_ns(void);
/* Sorts the values. */
double bench_quantile(double *values, int count, double fraction);

#ifdef __cplusplus
}
#endif

#endif
