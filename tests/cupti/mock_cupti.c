/* Callbacks and activity records. */
#include "mock_gpu.h"

#include <cupti_driver_cbid.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEVICES = 4,
    STREAMS = 32,
    QUEUED_RECORDS = 1 << 16,
    FULL_BUFFER_RECORDS = 1000,
};

union record {
    CUpti_Activity any;
    CUpti_ActivityKernel9 kernel;
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemcpyPtoP4 peer;
    CUpti_ActivityMemset4 fill;
};

struct queued {
    struct mock_work work;
    uint32_t correlation, device;
    uint64_t start;
    bool has_ended;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc client;
static bool wanted_callbacks[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];
static bool wanted_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc give_buffer;
static CUpti_BuffersCallbackCompleteFunc take_buffer;
static CUpti_TimestampCallbackFunc now;
static struct queued queue[QUEUED_RECORDS];
static size_t queued, lost_records;
static uint32_t last_correlation;
static unsigned waits, masks;
static bool is_backwards, is_capturing, is_gone;
static struct {
    bool is_destroyed;
    struct {
        uint64_t start, end;
    } last[STREAMS];
} devices[DEVICES];
static _Thread_local CUcontext own_context, pushed_context;

void mock_require(bool condition, const char *rule) {
    if (!condition) {
        fprintf(stderr, "mock CUPTI: broken rule: %s\n", rule);
        abort();
    }
}

CUptiResult mock_result(const char *function) {
    mock_require(!LOAD(is_gone), "no call after CUDA's exit handler or a fatal error");
    const char *failure = getenv("MOCK_FAIL");
    size_t length = strlen(function);
    if (!failure || strncmp(failure, function, length) != 0 || failure[length] != ':')
        return CUPTI_SUCCESS;
    return (CUptiResult)strtol(failure + length + 1, NULL, 10);
}

void *mock_real_function(const char *name) {
    dlopen(CUPTI_FOLDER "/libnvperf_host.so", RTLD_LAZY);
    void *real = dlopen(CUPTI_FOLDER "/" CUPTI_SONAME, RTLD_LAZY);
    mock_require(real, "the real CUPTI loads");
    return dlsym(real, name);
}

#define REAL(name) ((__typeof__(&(name)))mock_real_function(#name))

CUptiResult cuptiGetResultString(CUptiResult result, const char **str) {
    return REAL(cuptiGetResultString)(result, str);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
    static __typeof__(&cuptiGetCallbackName) real;
    if (!LOAD(real))
        STORE(real, REAL(cuptiGetCallbackName));
    return real(domain, cbid, name);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata) {
    (void)userdata;
    mock_require(!client, "one subscription");
    *subscriber = (CUpti_SubscriberHandle)&client;
    if (mock_result(__func__) == CUPTI_SUCCESS)
        client = callback;
    return mock_result(__func__);
}

#ifdef CUpti_SubscriberParams_STRUCT_SIZE
CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                              void *userdata, CUpti_SubscriberParams *pParams) {
    CUptiResult result = cuptiSubscribe(subscriber, callback, userdata);
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        snprintf(pParams->oldSubscriberName, pParams->oldSubscriberSize, "Another Profiler");
    return result;
}
#endif

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
    mock_require(subscriber == (CUpti_SubscriberHandle)&client, "the handle is the subscription's");
    STORE(client, NULL);
    return mock_result(__func__);
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
    mock_require(subscriber && client, "subscribe first");
    if (cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    wanted_callbacks[domain][cbid] = enable;
    return mock_result(__func__);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp) {
    now = funcTimestamp;
    return mock_result(__func__);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    give_buffer = funcBufferRequested;
    take_buffer = funcBufferCompleted;
    return mock_result(__func__);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    mock_require(client && now && give_buffer, "subscriber, clock and buffers come first");
    mock_require(kind != CUPTI_ACTIVITY_KIND_KERNEL, "kernels are not serialised");
    wanted_kinds[kind] = mock_result(__func__) == CUPTI_SUCCESS;
    return mock_result(__func__);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    STORE(wanted_kinds[kind], false);
    return mock_result(__func__);
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    *record = (CUpti_Activity *)next;
    return next < buffer + validBufferSizeBytes ? CUPTI_SUCCESS : CUPTI_ERROR_MAX_LIMIT_REACHED;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId,
                                              size_t *dropped) {
    (void)context, (void)streamId;
    *dropped = __atomic_exchange_n(&lost_records, 0, __ATOMIC_RELAXED);
    return mock_result(__func__);
}

static union record record_of(const struct queued *from) {
    const struct mock_work *work = &from->work;
    uint64_t start = from->has_ended && work->fate != MOCK_UNTIMED ? from->start : 0;
#define COMMON                                                                                     \
    .kind = work->kind, .start = start, .end = start ? start + 1000 * work->microseconds : 0,      \
    .deviceId = from->device, .streamId = work->stream, .correlationId = from->correlation
    switch (work->kind) {
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return (union record){
            .copy = {COMMON, .bytes = work->bytes, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_HTOD}};
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return (union record){
            .peer = {COMMON, .bytes = work->bytes, .copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_PTOP}};
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return (union record){.fill = {COMMON, .bytes = work->bytes}};
    default:
        return (union record){.kernel = {COMMON, .name = work->name}};
    }
}

/* With the lock held. */
static void deliver(bool is_forced) {
    uint8_t *buffer = NULL;
    size_t size = 0;
    size_t used = 0;
    for (size_t i = 0; i < queued; i++) {
        const struct queued *entry = &queue[is_backwards ? queued - 1 - i : i];
        if (!entry->has_ended && !is_forced)
            continue;
        if (!buffer)
            give_buffer(&buffer, &size, &(size_t){0});
        mock_require(buffer && (uintptr_t)buffer % 8 == 0, "buffers are aligned");
        *(union record *)(buffer + used) = record_of(entry);
        used += sizeof(union record);
        if (used + sizeof(union record) > size) {
            take_buffer(NULL, 0, buffer, size, used);
            buffer = NULL;
            used = 0;
        }
    }
    if (buffer)
        take_buffer(NULL, 0, buffer, size, used);
    size_t kept = 0;
    for (size_t i = 0; i < queued && !is_forced; i++)
        if (!queue[i].has_ended)
            queue[kept++] = queue[i];
    queued = kept;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    CUptiResult result = mock_result(__func__);
    pthread_mutex_lock(&lock);
    deliver(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&lock);
    return result;
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    CUpti_CallbackFunc callback = LOAD(client);
    if (callback && wanted_callbacks[domain][id])
        callback(NULL, domain, id, data);
}

static void shut_down(void) {
    STORE(is_gone, true);
}

/* As the CUDA runtime does at its first call. */
static void register_shut_down(void) {
    atexit(shut_down);
}

static void run(const struct mock_work *work, uint32_t correlation) {
    if (work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        mock_count_kernel(work->microseconds);
    if (!LOAD(wanted_kinds[work->kind]))
        return;
    uint32_t device = mock_device_of(mock_current_context());
    pthread_mutex_lock(&lock);
    __auto_type last = &devices[device].last[work->stream % STREAMS];
    uint64_t start = work->fate == MOCK_EARLY ? now() - 50000 : now() + 5000;
    start = work->fate == MOCK_BESIDE ? last->start : start > last->end ? start : last->end;
    last->start = start;
    last->end = start + 1000 * work->microseconds;
    mock_require(queued < QUEUED_RECORDS, "the program waits now and then");
    queue[queued++] = (struct queued){*work, correlation, device, start, false};
    pthread_mutex_unlock(&lock);
}

void mock_call(CUpti_CallbackId id, const struct mock_work *works, size_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_shut_down);
    uint64_t data = 0xdeadbeef;
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData call = {
        .callbackSite = CUPTI_API_ENTER,
        .functionReturnValue = &result,
        .symbolName = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ? works->name : NULL,
        .context = mock_current_context(),
        .correlationData = &data,
        .correlationId = __atomic_add_fetch(&last_correlation, 1, __ATOMIC_RELAXED),
    };
    STORE(devices[mock_device_of(call.context)].is_destroyed, false);
    cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &call.functionName);
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    if (id == CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2 ||
        id == CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture)
        STORE(is_capturing, id != CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture);
    for (size_t at = 0; at < count && !mock_is_capturing(); at++)
        run(&works[at], call.correlationId);
    call.callbackSite = CUPTI_API_EXIT;
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void mock_launch(const char *name, uint64_t microseconds) {
    struct mock_work work = {
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name, .microseconds = microseconds};
    mock_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &work, 1);
}

/* Returns whether an endless kernel remains. */
static bool end_work(bool with_late) {
    bool is_endless = false;
    uint32_t device = mock_device_of(mock_current_context());
    pthread_mutex_lock(&lock);
    for (struct queued *entry = queue; entry < queue + queued; entry++) {
        enum mock_fate fate = entry->work.fate;
        is_endless |= entry->device == device && fate == MOCK_ENDLESS;
        entry->has_ended |=
            entry->device == device && fate != MOCK_ENDLESS && (with_late || fate != MOCK_LATE);
    }
    if (queued >= FULL_BUFFER_RECORDS)
        deliver(false);
    pthread_mutex_unlock(&lock);
    return is_endless;
}

void mock_finish_work(void) {
    end_work(false);
}

void mock_wait(void) {
    mock_result(__func__);
    mock_require(!mock_is_capturing(), "no wait while a stream is captured");
    __atomic_add_fetch(&waits, 1, __ATOMIC_RELAXED);
    for (bool is_endless = end_work(true); is_endless;)
        is_endless = pause();
}

unsigned mock_waits(void) {
    return LOAD(waits);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous) {
    __atomic_add_fetch(&masks, 1, __ATOMIC_RELAXED);
    return sigprocmask(how, set, previous);
}

unsigned mock_masks(void) {
    return LOAD(masks);
}

void mock_deliver_backwards(void) {
    is_backwards = true;
}

void mock_drop(size_t records) {
    __atomic_add_fetch(&lost_records, records, __ATOMIC_RELAXED);
}

void mock_fail_fatally(void) {
#if CUDA_VERSION >= 12040
    CUpti_StateData state = {.notification = {CUPTI_ERROR_HARDWARE, "the GPU fell off the bus"}};
    call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
#endif
    STORE(client, NULL);
    shut_down();
}

bool mock_is_capturing(void) {
    return LOAD(is_capturing);
}

CUcontext mock_current_context(void) {
    return pushed_context ? pushed_context : own_context ? own_context : (CUcontext)devices;
}

uint32_t mock_device_of(CUcontext context) {
    return (uint32_t)((__typeof__(&*devices))context - devices);
}

void mock_set_device(uint32_t device) {
    own_context = (CUcontext)&devices[device % DEVICES];
}

void mock_push_context(CUcontext context) {
    mock_require(!LOAD(devices[mock_device_of(context)].is_destroyed), "the context exists");
    pushed_context = context;
}

void mock_pop_context(void) {
    pushed_context = NULL;
}

void mock_destroy_context(void) {
    CUcontext context = mock_current_context();
    call_back(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
              &(CUpti_ResourceData){.context = context});
    mock_check_profiler_left(context);
    end_work(true);
    STORE(devices[mock_device_of(context)].is_destroyed, true);
}
