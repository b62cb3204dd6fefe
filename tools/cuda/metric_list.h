/* Which hardware counters to read, and how, as the CUPTI_PROFILER_* options say. */
#ifndef LAPSE_CUDA_METRIC_LIST_H
#define LAPSE_CUDA_METRIC_LIST_H

#include "support/vector.h"

#include <stdint.h>

/* CUPTI's own names, each once, in the order given. All zero is empty. */
struct metric_list {
    VECTOR(const char *) names;
};

/* Adds comma-separated names, expanding Kineto's two. `text` may be NULL. False without memory. */
bool metric_list_add(struct metric_list *list, const char *text);
void metric_list_free(struct metric_list *list);
/* The flop total of one value for each name. False unless the list has all nine counts. */
bool metric_list_flops(const struct metric_list *list, const double *values, double *flops);

/* CUPTI_PROFILER_MAX_RANGES, or its default for the mode. */
uint64_t metric_max_ranges(void);

#endif
