/* How a chip would collect a list of metrics. This is CUPTI's host API, which needs no GPU. */
#ifndef LAPSE_CUDA_METRIC_PLAN_H
#define LAPSE_CUDA_METRIC_PLAN_H

#include "cuda/library.h"
#include "cuda/metric_list.h"

struct metric_plan {
    const char *chip;            /* borrowed */
    const uint8_t *availability; /* borrowed */
    const char *outcome;         /* begins each message, as in cuda/library.h */
    CUpti_Profiler_Host_Object *host;
    uint8_t *image; /* the configuration for the range profiler */
    size_t image_size;
    size_t passes;
};

/* These say what is wrong and return false. `availability` is NULL where there is no device. Close
 * the plan whatever they return. */
bool metric_plan_open(struct metric_plan *plan, const char *chip, const uint8_t *availability,
                      const char *outcome);
bool metric_plan_make(struct metric_plan *plan, const struct metric_list *list);
void metric_plan_close(struct metric_plan *plan);

#if CUPTI_API_VERSION >= 130100
/* Whether any metric counts for a whole device, and not for one context. */
bool metric_plan_counts_device(const char *chip, const struct metric_list *list,
                               const char *outcome);
#endif

#endif
