/* Counts the threads' samples by function and region, and keeps the spool's CPU figures current. */
#ifndef LAPSE_CPU_SAMPLER_H
#define LAPSE_CPU_SAMPLER_H

#include <stdbool.h>
#include <stdint.h>

/* The process's CPU time counts from here. */
void sampler_start(void);
/* In a forked child. */
void sampler_forget(void);
/* Since sampler_start. */
uint64_t sampler_cpu_ns(void);
/* Before the spool has begun: keeps the samples for later. */
void sampler_gather(void);
/* These are for a spool that has begun. The first is for Lapse's thread. */
void sampler_poll(void);
void sampler_reset(void);
/* Counts the samples so far, on one of the program's threads. */
void sampler_catch_up(bool is_last);

#endif
