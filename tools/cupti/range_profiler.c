#include "cupti/range_profiler.h"

#include "cuda/metric_plan.h"
#include "support/message.h"

#define CALL(function, parameters) CUPTI_CALL(RANGE_OUTCOME, function, parameters)
#define RANGE_PARAMETERS(type, ...)                                                                \
    CUPTI_PARAMETERS(RangeProfiler_##type, .pRangeProfilerObject = profiler->object, __VA_ARGS__)

enum {
    MOST_KERNELS_IN_A_GRAPH = 256
};

struct range_profiler {
    const struct range_request *request;
    uint8_t *availability;
    struct metric_plan plan;
    CUpti_RangeProfiler_Object *object;
    size_t capacity; /* of `data`, in ranges */
    uint8_t *data;
    size_t data_size;
    double *values;
};

static bool is_allocated(const void *memory) {
    return memory || cuda_check(CUPTI_ERROR_OUT_OF_MEMORY, "calloc", RANGE_OUTCOME);
}

/* Nothing may follow a failure here: cuptiDeviceGetChipName would crash. */
static bool initialize(void) {
    static bool is_done;
    return is_done || (is_done = cuda_load_counters(RANGE_OUTCOME) &&
                                 CALL(cuptiProfilerInitialize,
                                      &CUPTI_PARAMETERS(Profiler_Initialize, .pPriv = NULL)));
}

static bool make_plan(struct range_profiler *profiler, CUcontext context) {
    uint32_t device = 0;
    if (!CUPTI_CALL(RANGE_OUTCOME, cuptiGetDeviceId, context, &device))
        return false;
    __auto_type chip = CUPTI_PARAMETERS(Device_GetChipName, .deviceIndex = device);
    __auto_type available = CUPTI_PARAMETERS(Profiler_GetCounterAvailability, .ctx = context);
    if (!CALL(cuptiDeviceGetChipName, &chip))
        return false;
#if CUPTI_API_VERSION >= 130100
    available.bAllowDeviceLevelCounters =
        metric_plan_counts_device(chip.pChipName, &profiler->request->metrics, RANGE_OUTCOME);
#endif
    if (!CALL(cuptiProfilerGetCounterAvailability, &available) ||
        !is_allocated(profiler->availability =
                          calloc(1, available.counterAvailabilityImageSize + 1)))
        return false;
    available.pCounterAvailabilityImage = profiler->availability;
    struct metric_plan *plan = &profiler->plan;
    if (!CALL(cuptiProfilerGetCounterAvailability, &available) ||
        !metric_plan_open(plan, chip.pChipName, profiler->availability, RANGE_OUTCOME) ||
        !metric_plan_make(plan, &profiler->request->metrics))
        return false;
    if (plan->passes <= 1 || profiler->request->per_kernel)
        return true;
    message(RANGE_OUTCOME ": the metrics need %zu passes on %s, and a section runs only once. Set "
                          "CUPTI_PROFILER_ENABLE_PER_KERNEL=true to replay each kernel, or split "
                          "the list over runs; `lapse metrics --chip %s METRIC...` counts passes",
            plan->passes, plan->chip, plan->chip);
    return false;
}

static bool enable(struct range_profiler *profiler, CUcontext context) {
    const struct range_request *request = profiler->request;
    profiler->capacity = request->per_kernel ? MOST_KERNELS_IN_A_GRAPH : 1;
    __auto_type enabling = RANGE_PARAMETERS(Enable, .ctx = context);
    if (!initialize() || !make_plan(profiler, context) ||
        !CALL(cuptiRangeProfilerEnable, &enabling))
        return false;
    profiler->object = enabling.pRangeProfilerObject;
    __auto_type size = RANGE_PARAMETERS(
        GetCounterDataSize, .pMetricNames = request->metrics.names.items,
        .numMetrics = request->metrics.names.count, .maxNumOfRanges = profiler->capacity,
        .maxNumRangeTreeNodes = (uint32_t)profiler->capacity);
    if (!CALL(cuptiRangeProfilerGetCounterDataSize, &size))
        return false;
    profiler->data_size = size.counterDataSize;
    return is_allocated(profiler->data = calloc(1, profiler->data_size)) &&
           is_allocated(profiler->values = calloc(request->metrics.names.count, sizeof(double)));
}

struct range_profiler *range_profiler_attach(CUcontext context,
                                             const struct range_request *request) {
    struct range_profiler *profiler = calloc(1, sizeof *profiler);
    if (!is_allocated(profiler))
        return NULL;
    profiler->request = request;
    if (enable(profiler, context))
        return profiler;
    range_profiler_detach(profiler);
    return NULL;
}

bool range_profiler_begin(struct range_profiler *profiler) {
    bool per_kernel = profiler->request->per_kernel;
    __auto_type clear =
        RANGE_PARAMETERS(CounterDataImage_Initialize, .counterDataSize = profiler->data_size,
                         .pCounterData = profiler->data);
    __auto_type configure = RANGE_PARAMETERS(
        SetConfig, .configSize = profiler->plan.image_size, .pConfig = profiler->plan.image,
        .counterDataImageSize = profiler->data_size, .pCounterDataImage = profiler->data,
        .range = per_kernel ? CUPTI_AutoRange : CUPTI_UserRange,
        .replayMode = per_kernel ? CUPTI_KernelReplay : CUPTI_UserReplay,
        .maxRangesPerPass = profiler->capacity, .numNestingLevels = 1, .minNestingLevel = 1,
        .passIndex = 0, .targetNestingLevel = 1);
    return CALL(cuptiRangeProfilerCounterDataImageInitialize, &clear) &&
           CALL(cuptiRangeProfilerSetConfig, &configure) &&
           CALL(cuptiRangeProfilerStart, &RANGE_PARAMETERS(Start, .pPriv = NULL)) &&
           (per_kernel ||
            CALL(cuptiRangeProfilerPushRange, &RANGE_PARAMETERS(PushRange, .pRangeName = "lapse")));
}

bool range_profiler_end(struct range_profiler *profiler,
                        void (*take)(void *taker, const double *values), void *taker,
                        struct range_count *count) {
    __auto_type decode = RANGE_PARAMETERS(DecodeData, .numOfRangeDropped = 0);
    __auto_type info =
        CUPTI_PARAMETERS(RangeProfiler_GetCounterDataInfo, .pCounterDataImage = profiler->data,
                         .counterDataImageSize = profiler->data_size);
    if ((!profiler->request->per_kernel &&
         !CALL(cuptiRangeProfilerPopRange, &RANGE_PARAMETERS(PopRange, .pPriv = NULL))) ||
        !CALL(cuptiRangeProfilerStop, &RANGE_PARAMETERS(Stop, .pPriv = NULL)) ||
        !CALL(cuptiRangeProfilerDecodeData, &decode) ||
        !CALL(cuptiRangeProfilerGetCounterDataInfo, &info))
        return false;
    count->dropped = decode.numOfRangeDropped;
    for (count->read = 0; count->read < info.numTotalRanges; count->read++) {
        const struct metric_list *metrics = &profiler->request->metrics;
        __auto_type evaluate = CUPTI_PARAMETERS(
            Profiler_Host_EvaluateToGpuValues, .pHostObject = profiler->plan.host,
            .pCounterDataImage = profiler->data, .counterDataImageSize = profiler->data_size,
            .rangeIndex = count->read, .ppMetricNames = metrics->names.items,
            .numMetrics = metrics->names.count, .pMetricValues = profiler->values);
        if (!CALL(cuptiProfilerHostEvaluateToGpuValues, &evaluate))
            return false;
        take(taker, profiler->values);
    }
    return true;
}

void range_profiler_detach(struct range_profiler *profiler) {
    if (!profiler)
        return;
    if (profiler->object)
        cuda.cuptiRangeProfilerDisable(&RANGE_PARAMETERS(Disable, .pPriv = NULL));
    metric_plan_close(&profiler->plan);
    free(profiler->availability);
    free(profiler->data);
    free(profiler->values);
    free(profiler);
}
