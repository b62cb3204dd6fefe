#include "cuda/metric_plan.h"

#include "support/message.h"

#include <stdio.h>

enum {
    CULPRITS_BYTES = 600
};

bool metric_plan_open(struct metric_plan *plan, const char *chip, const uint8_t *availability,
                      const char *outcome) {
    *plan = (struct metric_plan){.chip = chip, .availability = availability, .outcome = outcome};
    __auto_type host = CUPTI_PARAMETERS(
        Profiler_Host_Initialize, .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER,
        .pChipName = chip, .pCounterAvailabilityImage = availability);
    if (!CUPTI_CALL(outcome, cuptiProfilerHostInitialize, &host))
        return false;
    plan->host = host.pHostObject;
    return true;
}

static CUptiResult add(const struct metric_plan *plan, const char **names, size_t count) {
    return cuda.cuptiProfilerHostConfigAddMetrics(
        &CUPTI_PARAMETERS(Profiler_Host_ConfigAddMetrics, .pHostObject = plan->host,
                          .ppMetricNames = names, .numMetrics = count));
}

/* With a host object of its own, since one that has refused a name refuses all from then on. */
static CUptiResult try_to_add(const struct metric_plan *plan, const char **names, size_t count) {
    struct metric_plan trial;
    CUptiResult result = metric_plan_open(&trial, plan->chip, plan->availability, plan->outcome)
                             ? add(&trial, names, count)
                             : CUPTI_ERROR_UNKNOWN;
    metric_plan_close(&trial);
    return result;
}

static bool is_known(const struct metric_plan *plan, const char *name) {
    return try_to_add(plan, &name, 1) == CUPTI_SUCCESS;
}

/* The commonest mistake is to give a base name alone. NULL if no usual suffix mends it. */
static const char *missing_suffix(const struct metric_plan *plan, const char *name) {
    static const char *const suffixes[] = {".sum", ".pct", ".ratio",
                                           ".avg.pct_of_peak_sustained_elapsed"};
    for (size_t at = 0; at < COUNT_OF(suffixes); at++) {
        char whole[256];
        snprintf(whole, sizeof whole, "%s%s", name, suffixes[at]);
        if (is_known(plan, whole))
            return suffixes[at];
    }
    return NULL;
}

/* CUPTI does not say which name it refuses, so they are tried one by one. False if none is wrong.
 */
static bool name_culprits(const struct metric_plan *plan, const struct metric_list *list) {
    char culprits[CULPRITS_BYTES] = "";
    size_t length = 0;
    VECTOR_EACH (name, list->names) {
        if (length >= sizeof culprits || is_known(plan, *name))
            continue;
        const char *suffix = missing_suffix(plan, *name);
        length += (size_t)snprintf(culprits + length, sizeof culprits - length, "%s\"%s\"%s%s%s",
                                   length ? ", " : "", *name,
                                   suffix ? " (it lacks a suffix such as " : "",
                                   suffix ? suffix : "", suffix ? ")" : "");
    }
    if (length)
        message("%s: %s has no metric %s. `lapse metrics --chip %s` lists those it has",
                plan->outcome, plan->chip, culprits, plan->chip);
    return length;
}

/* Counters of a whole device, such as NVLink's, do not mix with those of a context. False if the
 * list has no such pair. */
static bool name_mixed_pair(const struct metric_plan *plan, const struct metric_list *list) {
    VECTOR_EACH (name, list->names) {
        const char *pair[] = {list->names.items[0], *name};
        if (name == list->names.items || try_to_add(plan, pair, 2) != CUPTI_ERROR_NOT_SUPPORTED)
            continue;
        message("%s: \"%s\" and \"%s\" cannot be collected together, as CUPTI does not mix a "
                "device's counters with a context's. Split the list over runs",
                plan->outcome, pair[0], pair[1]);
        return true;
    }
    return false;
}

#if CUPTI_API_VERSION >= 130100
bool metric_plan_counts_device(const char *chip, const struct metric_list *list,
                               const char *outcome) {
    struct metric_plan plan;
    bool is_open = metric_plan_open(&plan, chip, NULL, outcome);
    bool counts_device = false;
    VECTOR_EACH (name, list->names) {
        __auto_type metric = CUPTI_PARAMETERS(Profiler_Host_GetMetricProperties,
                                              .pHostObject = plan.host, .pMetricName = *name);
        counts_device |= is_open &&
                         cuda.cuptiProfilerHostGetMetricProperties(&metric) == CUPTI_SUCCESS &&
                         metric.metricCollectionScope == CUPTI_METRIC_COLLECTION_SCOPE_DEVICE;
    }
    metric_plan_close(&plan);
    return counts_device;
}
#endif

bool metric_plan_make(struct metric_plan *plan, const struct metric_list *list) {
    const char *outcome = plan->outcome;
    CUptiResult added = add(plan, list->names.items, list->names.count);
    if (added != CUPTI_SUCCESS && (name_culprits(plan, list) || name_mixed_pair(plan, list)))
        return false;
    __auto_type size =
        CUPTI_PARAMETERS(Profiler_Host_GetConfigImageSize, .pHostObject = plan->host);
    if (!cuda_check(added, "cuptiProfilerHostConfigAddMetrics", outcome) ||
        !CUPTI_CALL(outcome, cuptiProfilerHostGetConfigImageSize, &size))
        return false;
    plan->image_size = size.configImageSize;
    if (!(plan->image = calloc(1, plan->image_size)))
        return cuda_check(CUPTI_ERROR_OUT_OF_MEMORY, "calloc", outcome);
    __auto_type image =
        CUPTI_PARAMETERS(Profiler_Host_GetConfigImage, .pHostObject = plan->host,
                         .configImageSize = plan->image_size, .pConfigImage = plan->image);
    __auto_type passes =
        CUPTI_PARAMETERS(Profiler_Host_GetNumOfPasses, .configImageSize = plan->image_size,
                         .pConfigImage = plan->image);
    bool made = CUPTI_CALL(outcome, cuptiProfilerHostGetConfigImage, &image) &&
                CUPTI_CALL(outcome, cuptiProfilerHostGetNumOfPasses, &passes);
    plan->passes = passes.numOfPasses;
    return made;
}

void metric_plan_close(struct metric_plan *plan) {
    if (plan->host)
        cuda.cuptiProfilerHostDeinitialize(
            &CUPTI_PARAMETERS(Profiler_Host_Deinitialize, .pHostObject = plan->host));
    free(plan->image);
    *plan = (struct metric_plan){0};
}
