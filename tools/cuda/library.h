/* CUPTI and the CUDA driver, loaded when they are first needed and never unloaded. Call a function
 * as cuda.NAME(...). */
#ifndef LAPSE_CUDA_LIBRARY_H
#define LAPSE_CUDA_LIBRARY_H

#include "support/compiler.h"

#include <cupti_activity.h>
#include <cupti_callbacks.h>
#include <cupti_version.h>
#include <stdbool.h>

#ifdef LAPSE_HAS_COUNTERS
#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#endif

/* clang-format off */
#define TRACING_FUNCTIONS(X)                                                                       \
    X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) X(cuptiGetCallbackName)           \
    X(cuptiGetResultString) X(cuptiGetTimestamp) X(cuptiActivityRegisterCallbacks)                 \
    X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityGetNextRecord)                   \
    X(cuptiActivityGetNumDroppedRecords) X(cuptiActivityFlushAll)

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuDriverGetVersion) X(cuCtxPushCurrent) X(cuCtxPopCurrent) X(cuCtxSynchronize)

#ifdef LAPSE_HAS_COUNTERS
#define COUNTER_FUNCTIONS(X)                                                                       \
    X(cuptiGetDeviceId) X(cuptiDeviceGetChipName) X(cuptiProfilerInitialize)                       \
    X(cuptiProfilerGetCounterAvailability) X(cuptiProfilerHostInitialize)                          \
    X(cuptiProfilerHostDeinitialize) X(cuptiProfilerHostGetSupportedChips)                         \
    X(cuptiProfilerHostGetBaseMetrics) X(cuptiProfilerHostGetMetricProperties)                     \
    X(cuptiProfilerHostConfigAddMetrics) X(cuptiProfilerHostGetConfigImageSize)                    \
    X(cuptiProfilerHostGetConfigImage) X(cuptiProfilerHostGetNumOfPasses)                          \
    X(cuptiProfilerHostEvaluateToGpuValues) X(cuptiRangeProfilerEnable)                            \
    X(cuptiRangeProfilerDisable) X(cuptiRangeProfilerGetCounterDataSize)                           \
    X(cuptiRangeProfilerCounterDataImageInitialize) X(cuptiRangeProfilerSetConfig)                 \
    X(cuptiRangeProfilerStart) X(cuptiRangeProfilerStop) X(cuptiRangeProfilerPushRange)            \
    X(cuptiRangeProfilerPopRange) X(cuptiRangeProfilerDecodeData)                                  \
    X(cuptiRangeProfilerGetCounterDataInfo)
#else
#define COUNTER_FUNCTIONS(X)
#endif
/* clang-format on */

#define CUDA_FUNCTION(name) __typeof__ (&(name))(name);
extern HIDDEN struct cuda_functions {
    TRACING_FUNCTIONS(CUDA_FUNCTION)
    DRIVER_FUNCTIONS(CUDA_FUNCTION)
    COUNTER_FUNCTIONS(CUDA_FUNCTION)
} cuda;
#undef CUDA_FUNCTION

/* A parameter struct of CUPTI's profiler, with its size set and all else zero unless given. */
#define CUPTI_PARAMETERS(type, ...)                                                                \
    ((CUpti_##type##_Params){.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__})

/* Each of these loads a list above. If it cannot, it says `outcome`, such as "GPU work is not
 * recorded", then the cause and the cure, and returns false. */
bool cuda_load_tracing(const char *outcome);
bool cuda_load_driver(const char *outcome);
/* After cuda_load_tracing. */
bool cuda_load_counters(const char *outcome);

/* Did the call to `function` succeed? If not, it says so in the same way. */
bool cuda_check(CUptiResult result, const char *function, const char *outcome);
#define CUPTI_CALL(outcome, function, ...)                                                         \
    cuda_check(cuda.function(__VA_ARGS__), #function, outcome)

#endif
