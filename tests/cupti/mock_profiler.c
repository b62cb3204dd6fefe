/* The range profiler of a GH100. Metrics are checked and scheduled by the real host API. For each
 * microsecond of its kernels a range counts 1000 ffma, 1 dmul, and 7 of any other sum. */
#include "mock_gpu.h"

#ifdef LAPSE_HAS_COUNTERS

/* The counter data image. */
struct data {
    size_t capacity, count;
    uint64_t microseconds[];
};

static struct profiler {
    CUcontext context;
    CUpti_RangeProfiler_SetConfig_Params config;
    bool is_started, is_pushed;
    size_t range_count;
    uint64_t ranges[1024];
} profilers[MOCK_DEVICES];

static struct profiler *profiler_of(CUcontext context) {
    return &profilers[mock_device_of(context)];
}

static bool is_initialized;

#define CHECK_SIZE(type)                                                                           \
    mock_require(pParams->structSize == CUpti_##type##_Params_STRUCT_SIZE && !pParams->pPriv,      \
                 #type " has its size")

/* Kineto's range profiler: it has to be driven by a thread that launches the kernels. */
static struct profiler *checked(void *object) {
    CUcontext context = mock_current_context();
    mock_require(object == profiler_of(context) && profiler_of(context)->context == context,
                 "the profiler is that of the current context");
    mock_require(mock_has_launched_in(context), "the profiler's thread launches in its context");
    mock_require(!mock_is_capturing(), "the profiler is left alone during a capture");
    return object;
}

#define CHECK_OBJECT(type)                                                                         \
    CHECK_SIZE(RangeProfiler_##type);                                                              \
    __attribute__((unused)) struct profiler *profiler = checked(pParams->pRangeProfilerObject)

#if SANITIZED
/* The real host API loads a library with RTLD_DEEPBIND, which sanitizers refuse. Any metric is
 * then known, and takes one pass. */
static CUptiResult answer(const char *function, void *parameters) {
    if (strcmp(function, "cuptiProfilerHostInitialize") == 0)
        ((CUpti_Profiler_Host_Initialize_Params *)parameters)->pHostObject = (void *)profilers;
    if (strcmp(function, "cuptiProfilerHostGetConfigImageSize") == 0)
        ((CUpti_Profiler_Host_GetConfigImageSize_Params *)parameters)->configImageSize = 1;
    if (strcmp(function, "cuptiProfilerHostGetNumOfPasses") == 0)
        ((CUpti_Profiler_Host_GetNumOfPasses_Params *)parameters)->numOfPasses = 1;
    return CUPTI_SUCCESS;
}
#define ANSWER(function) answer(#function, pParams)
#else
#define ANSWER(function) ((__typeof__(&(function)))mock_real_function(#function))(pParams)
#endif

#define FORWARD(name)                                                                              \
    CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params *pParams) {            \
        CHECK_SIZE(Profiler_Host_##name);                                                          \
        return ANSWER(cuptiProfilerHost##name);                                                    \
    }

FORWARD(Deinitialize)
FORWARD(GetSupportedChips)
FORWARD(GetBaseMetrics)
FORWARD(GetMetricProperties)
FORWARD(GetConfigImageSize)
FORWARD(GetConfigImage)
FORWARD(GetNumOfPasses)

/* The one byte of an availability image. */
enum {
    CONTEXT_COUNTERS = 42,
    ALL_COUNTERS
};
static _Thread_local uint8_t available;

CUptiResult cuptiProfilerHostInitialize(CUpti_Profiler_Host_Initialize_Params *pParams) {
    available = pParams->pCounterAvailabilityImage ? *pParams->pCounterAvailabilityImage : 0;
    pParams->pCounterAvailabilityImage = NULL;
    return ANSWER(cuptiProfilerHostInitialize);
}

CUptiResult
cuptiProfilerHostConfigAddMetrics(CUpti_Profiler_Host_ConfigAddMetrics_Params *pParams) {
    CHECK_SIZE(Profiler_Host_ConfigAddMetrics);
    mock_require(available >= CONTEXT_COUNTERS, "the availability image is passed on");
    if (available != ALL_COUNTERS && strncmp(*pParams->ppMetricNames, "nvl", 3) == 0)
        return CUPTI_ERROR_INVALID_PARAMETER;
    return ANSWER(cuptiProfilerHostConfigAddMetrics);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams) {
    CHECK_SIZE(Profiler_Initialize);
    is_initialized = mock_result(__func__) == CUPTI_SUCCESS;
    return mock_result(__func__);
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId) {
    *deviceId = mock_device_of(context);
    return mock_result(__func__);
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams) {
    CHECK_SIZE(Device_GetChipName);
    mock_require(is_initialized, "the profiler is initialised");
    pParams->pChipName = "GH100";
    return mock_result(__func__);
}

CUptiResult
cuptiProfilerGetCounterAvailability(CUpti_Profiler_GetCounterAvailability_Params *pParams) {
    CHECK_SIZE(Profiler_GetCounterAvailability);
    mock_require(!profiler_of(pParams->ctx)->context, "no session is active on the device");
    pParams->counterAvailabilityImageSize = 1;
    uint8_t image = ALL_COUNTERS;
#if CUPTI_API_VERSION >= 130100
    /* cupti_profiler_target.h: a device's counters, such as NVLink's, must be asked for. */
    image = pParams->bAllowDeviceLevelCounters ? ALL_COUNTERS : CONTEXT_COUNTERS;
#endif
    if (pParams->pCounterAvailabilityImage)
        *pParams->pCounterAvailabilityImage = image;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerEnable(CUpti_RangeProfiler_Enable_Params *pParams) {
    CHECK_SIZE(RangeProfiler_Enable);
    if (mock_result(__func__) == CUPTI_SUCCESS) {
        profiler_of(pParams->ctx)->context = pParams->ctx;
        pParams->pRangeProfilerObject = (void *)checked(profiler_of(pParams->ctx));
    }
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerDisable(CUpti_RangeProfiler_Disable_Params *pParams) {
    CHECK_SIZE(RangeProfiler_Disable);
    /* Any thread can destroy a context, and this is the last chance. */
    struct profiler *profiler = mock_callback_domain() == CUPTI_CB_DOMAIN_RESOURCE
                                    ? (void *)pParams->pRangeProfilerObject
                                    : checked(pParams->pRangeProfilerObject);
    *profiler = (struct profiler){0};
    return mock_result(__func__);
}

CUptiResult
cuptiRangeProfilerGetCounterDataSize(CUpti_RangeProfiler_GetCounterDataSize_Params *pParams) {
    CHECK_OBJECT(GetCounterDataSize);
    mock_require(pParams->numMetrics && pParams->maxNumRangeTreeNodes >= pParams->maxNumOfRanges,
                 "there are metrics, and a node for each range");
    pParams->counterDataSize = sizeof(struct data) + pParams->maxNumOfRanges * sizeof(uint64_t);
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerCounterDataImageInitialize(
    CUpti_RangeProfiler_CounterDataImage_Initialize_Params *pParams) {
    CHECK_OBJECT(CounterDataImage_Initialize);
    struct data *data = (struct data *)pParams->pCounterData;
    data->capacity = (pParams->counterDataSize - sizeof *data) / sizeof(uint64_t);
    data->count = 0;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerSetConfig(CUpti_RangeProfiler_SetConfig_Params *pParams) {
    CHECK_OBJECT(SetConfig);
    __auto_type passes =
        CUPTI_PARAMETERS(Profiler_Host_GetNumOfPasses, .configImageSize = pParams->configSize,
                         .pConfigImage = (uint8_t *)pParams->pConfig);
    mock_require(cuptiProfilerHostGetNumOfPasses(&passes) == CUPTI_SUCCESS, "the image is sound");
    mock_require(pParams->range == CUPTI_AutoRange
                     ? pParams->replayMode == CUPTI_KernelReplay
                     : pParams->replayMode == CUPTI_UserReplay && passes.numOfPasses == 1,
                 "kernels are replayed, and user ranges take one pass");
    mock_require(!profiler->is_started && pParams->numNestingLevels == 1 &&
                     pParams->minNestingLevel == 1 && pParams->targetNestingLevel == 1,
                 "one nesting level, set while stopped");
    profiler->config = *pParams;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerStart(CUpti_RangeProfiler_Start_Params *pParams) {
    CHECK_OBJECT(Start);
    mock_require(profiler->config.pConfig && !profiler->is_started, "configure, then start once");
    profiler->is_started = true;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerStop(CUpti_RangeProfiler_Stop_Params *pParams) {
    CHECK_OBJECT(Stop);
    mock_require(profiler->is_started && !profiler->is_pushed, "start and pop before a stop");
    profiler->is_started = false;
    pParams->isAllPassSubmitted = 1;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerPushRange(CUpti_RangeProfiler_PushRange_Params *pParams) {
    CHECK_OBJECT(PushRange);
    mock_require(profiler->is_started && !profiler->is_pushed && pParams->pRangeName &&
                     profiler->config.range == CUPTI_UserRange,
                 "user ranges are named and do not nest");
    profiler->is_pushed = true;
    profiler->ranges[profiler->range_count++] = 0;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerPopRange(CUpti_RangeProfiler_PopRange_Params *pParams) {
    CHECK_OBJECT(PopRange);
    mock_require(profiler->is_pushed, "push before a pop");
    profiler->is_pushed = false;
    return mock_result(__func__);
}

CUptiResult cuptiRangeProfilerDecodeData(CUpti_RangeProfiler_DecodeData_Params *pParams) {
    CHECK_OBJECT(DecodeData);
    mock_require(!profiler->is_started, "stop before decoding");
    struct data *data = (struct data *)profiler->config.pCounterDataImage;
    pParams->numOfRangeDropped = 0;
    for (size_t at = 0; at < profiler->range_count; at++) {
        if (data->count < data->capacity && at < profiler->config.maxRangesPerPass)
            data->microseconds[data->count++] = profiler->ranges[at];
        else
            pParams->numOfRangeDropped++;
    }
    profiler->range_count = 0;
    return mock_result(__func__);
}

CUptiResult
cuptiRangeProfilerGetCounterDataInfo(CUpti_RangeProfiler_GetCounterDataInfo_Params *pParams) {
    CHECK_SIZE(RangeProfiler_GetCounterDataInfo);
    pParams->numTotalRanges = ((const struct data *)pParams->pCounterDataImage)->count;
    return mock_result(__func__);
}

static double value_of(const char *metric, double microseconds) {
    if (strstr(metric, "_pred_on"))
        return microseconds * (strstr(metric, "_ffma_") ? 1000 : strstr(metric, "_dmul_") != NULL);
    return strstr(metric, ".sum") ? 7 * microseconds : 50;
}

CUptiResult
cuptiProfilerHostEvaluateToGpuValues(CUpti_Profiler_Host_EvaluateToGpuValues_Params *pParams) {
    CHECK_SIZE(Profiler_Host_EvaluateToGpuValues);
    const struct data *data = (const struct data *)pParams->pCounterDataImage;
    mock_require(pParams->pHostObject && pParams->rangeIndex < data->count, "the range exists");
    for (size_t at = 0; at < pParams->numMetrics; at++)
        pParams->pMetricValues[at] =
            value_of(pParams->ppMetricNames[at], (double)data->microseconds[pParams->rangeIndex]);
    return mock_result(__func__);
}

bool mock_count_kernel(uint64_t microseconds) {
    struct profiler *profiler = profiler_of(mock_current_context());
    if (profiler->is_pushed)
        profiler->ranges[profiler->range_count - 1] += microseconds;
    else if (profiler->is_started && profiler->config.range == CUPTI_AutoRange &&
             profiler->range_count < COUNT_OF(profiler->ranges))
        profiler->ranges[profiler->range_count++] = microseconds;
    return profiler->context != NULL;
}

void mock_check_profiler_left(CUcontext context) {
    mock_require(!profiler_of(context)->context,
                 "the profiler is disabled before its context goes");
}

#else

bool mock_count_kernel(uint64_t microseconds) {
    (void)microseconds;
    return false;
}

void mock_check_profiler_left(CUcontext context) {
    (void)context;
}

#endif
