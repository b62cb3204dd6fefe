/* Activity records, and their clock. */
#include "mock_gpu.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum {
    STREAMS = 32,
    QUEUED_RECORDS = 1 << 16,
    FULL_BUFFER_RECORDS = 1000,
};

#define DECADES_NS UINT64_C(1700000000000000000)

union record {
    CUpti_Activity any;
#if CUDA_VERSION >= 13000
    CUpti_ActivityKernel10 kernel;
#else
    CUpti_ActivityKernel9 kernel;
#endif
    CUpti_ActivityMemcpy5 copy;
    CUpti_ActivityMemcpyPtoP4 peer;
    CUpti_ActivityMemset4 fill;
};

struct queued {
    struct mock_work work;
    uint32_t correlation, device;
    uint64_t start; /* 0 if it has no time */
    bool has_ended;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool wanted_kinds[CUPTI_ACTIVITY_KIND_COUNT];
static CUpti_BuffersCallbackRequestFunc give_buffer;
static CUpti_BuffersCallbackCompleteFunc take_buffer;
static struct queued queue[QUEUED_RECORDS];
static size_t queued, lost_records;
static bool is_backwards, has_timestamp_callback;
static struct { uint64_t start, end; } last_work[MOCK_DEVICES][STREAMS];

/* cupti_activity.h: CLOCK_REALTIME, but CLOCK_MONOTONIC_RAW under WSL. */
static uint64_t now(void) {
    struct timespec time;
    clock_gettime(getenv("MOCK_WSL") ? CLOCK_MONOTONIC_RAW : CLOCK_REALTIME, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
    *timestamp = now();
    return mock_first_version_result(__func__);
}

/* With one, kernels come with no time (the release notes of 13.1, on 12.6 to 13.0), and other work
 * stays on CUPTI's own clock (PyTorch's pull request 190354). */
CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp) {
    has_timestamp_callback = funcTimestamp != NULL;
    return mock_first_version_result(__func__);
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    give_buffer = funcBufferRequested;
    take_buffer = funcBufferCompleted;
    return mock_first_version_result(__func__);
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    mock_require(give_buffer, "buffers come first");
    mock_require(kind != CUPTI_ACTIVITY_KIND_KERNEL, "kernels are not serialised");
    wanted_kinds[kind] = mock_first_version_result(__func__) == CUPTI_SUCCESS;
    return mock_first_version_result(__func__);
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    STORE(wanted_kinds[kind], false);
    return mock_first_version_result(__func__);
}

/* cupti_activity.h: an incomplete record gives CUPTI_ERROR_INVALID_KIND, which ends the walk. */
CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + sizeof(union record) : buffer;
    if (next >= buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    if (((CUpti_Activity *)next)->kind == CUPTI_ACTIVITY_KIND_INVALID)
        return CUPTI_ERROR_INVALID_KIND;
    *record = (CUpti_Activity *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId,
                                              size_t *dropped) {
    (void)context, (void)streamId;
    *dropped = __atomic_exchange_n(&lost_records, 0, __ATOMIC_RELAXED);
    return mock_result(__func__);
}

static union record record_of(const struct queued *from) {
    const struct mock_work *work = &from->work;
    uint64_t start = from->has_ended ? from->start : 0;
    if (work->fate == MOCK_INCOMPLETE)
        return (union record){.any = {CUPTI_ACTIVITY_KIND_INVALID}};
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
    if (result == CUPTI_SUCCESS)
        deliver(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&lock);
    return result;
}

void mock_run(const struct mock_work *work, uint32_t correlation) {
    bool is_kernel = work->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    /* Kineto's profiler: kernels have no time while the range profiler is on. */
    bool is_untimed =
        (is_kernel && (mock_count_kernel(work->microseconds) || has_timestamp_callback)) ||
        work->fate == MOCK_UNTIMED;
    if (!LOAD(wanted_kinds[work->kind]))
        return;
    uint32_t device = mock_device_of(mock_current_context());
    pthread_mutex_lock(&lock);
    __auto_type last = &last_work[device][work->stream % STREAMS];
    uint64_t start = work->fate == MOCK_EARLY ? now() - 50000 : now() + 5000;
    start = work->fate == MOCK_BESIDE ? last->start : start > last->end ? start : last->end;
    last->start = start;
    last->end = start + 1000 * work->microseconds;
    start += work->fate == MOCK_FOREIGN ? DECADES_NS : 0;
    mock_require(queued < QUEUED_RECORDS, "the program waits now and then");
    queue[queued++] = (struct queued){*work, correlation, device, is_untimed ? 0 : start, false};
    pthread_mutex_unlock(&lock);
}

bool mock_end_work(bool with_late) {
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

void mock_lose_records(void) {
    uint32_t device = mock_device_of(mock_current_context());
    pthread_mutex_lock(&lock);
    size_t kept = 0;
    for (size_t i = 0; i < queued; i++)
        if (queue[i].device != device || !queue[i].has_ended)
            queue[kept++] = queue[i];
    queued = kept;
    pthread_mutex_unlock(&lock);
}

void mock_deliver_backwards(void) {
    is_backwards = true;
}

void mock_drop(size_t records) {
    __atomic_add_fetch(&lost_records, records, __ATOMIC_RELAXED);
}
