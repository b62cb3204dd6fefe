#include "cupti/activity.h"

#include "cuda/library.h"
#include "cupti/gpu_store.h"
#include "format/gpu_names.h"
#include "support/guard.h"

#include <stdlib.h>

enum {
    /* Small, since one unfinished kernel holds back its whole buffer. */
    BUFFER_BYTES = 512 * 1024,
    MOST_CLOCK_READINGS = 16,
    QUICK_READING_NS = 1000,
    DRIFT_NS = 20000
};

#if CUDA_VERSION >= 13000
typedef CUpti_ActivityKernel10 kernel_record;
typedef CUpti_ActivityMemcpy6 copy_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
typedef CUpti_ActivityMemcpy5 copy_record;
#endif

/* Not CUPTI_ACTIVITY_KIND_KERNEL, which runs kernels one at a time. */
static const CUpti_ActivityKind kinds[] = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                           CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
                                           CUPTI_ACTIVITY_KIND_MEMSET};

static const char *copy_name(uint8_t direction) {
    switch (direction) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return "copy to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return "copy to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return "copy on device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return "copy between devices";
    default:
        return "copy";
    }
}

/* The four records have these members in common, at different places. */
#define ADD_WORK(record, kind, name, bytes)                                                        \
    gpu_store_add_work(&(struct gpu_work){kind, name, (record)->correlationId, (record)->deviceId, \
                                          (record)->streamId, (record)->start, (record)->end,      \
                                          bytes},                                                  \
                       clock)

static void add_record(const CUpti_Activity *record, struct gpu_clock clock) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const kernel_record *kernel = (const void *)record;
        ADD_WORK(kernel, KIND_GPU_KERNEL, kernel->name ? kernel->name : "", 0);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        const copy_record *copy = (const void *)record;
        ADD_WORK(copy, KIND_GPU_COPY, copy_name(copy->copyKind), copy->bytes);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        const CUpti_ActivityMemcpyPtoP4 *copy = (const void *)record;
        ADD_WORK(copy, KIND_GPU_COPY, copy_name(copy->copyKind), copy->bytes);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const CUpti_ActivityMemset4 *fill = (const void *)record;
        ADD_WORK(fill, KIND_GPU_COPY, "fill", fill->bytes);
    }
}

/* A timestamp callback would give our clock directly, but with one CUPTI 12.6 to 13.0 lose kernels'
 * times, and before 13.3 it is ignored once there is a context. The offset changes only when the
 * clocks have moved apart, since a reading's noise would make one stream's kernels overlap. */
static struct gpu_clock read_clocks(void) {
    static uint64_t offset;
    uint64_t after = 0;
    for (int reading = 0; reading < MOST_CLOCK_READINGS; reading++) {
        uint64_t cupti = 0;
        uint64_t before = gpu_store_now();
        cuda.cuptiGetTimestamp(&cupti);
        after = gpu_store_now();
        uint64_t converted = cupti + LOAD(offset);
        if (converted + DRIFT_NS >= before && converted <= after + DRIFT_NS)
            break;
        /* A slow reading was preempted. */
        if (after - before < QUICK_READING_NS || reading == MOST_CLOCK_READINGS - 1)
            STORE(offset, before + (after - before) / 2 - cupti);
    }
    return (struct gpu_clock){.offset = LOAD(offset), .now = after};
}

static void count_dropped(void) {
    size_t dropped = 0;
    if (cuda.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS)
        gpu_store_add_loss(GPU_DROPPED_RECORDS, dropped);
}

/* Nothing can be read past an incomplete record. The rest of the buffer is then counted as if it
 * held records of the largest size, which gives the least that is lost. */
static void read_buffer(uint8_t *buffer, size_t used) {
    const struct gpu_clock clock = read_clocks();
    size_t largest = sizeof(kernel_record);
    size_t last = 0;
    bool has_read = false;
    CUpti_Activity *record = NULL;
    CUptiResult result;
    while ((result = cuda.cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS) {
        size_t offset = (size_t)((uint8_t *)record - buffer);
        largest = offset - last > largest ? offset - last : largest;
        last = offset;
        has_read = true;
        /* Locked for each record: launches must not wait for a whole buffer, and CUPTI's own locks
         * come before ours. */
        if (!gpu_store_lock())
            return;
        add_record(record, clock);
        gpu_store_unlock();
    }
    size_t fitting = (used - last) / largest;
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
        gpu_store_add_loss(GPU_DROPPED_RECORDS, fitting > has_read ? fitting - has_read : 1);
}

/* Without a buffer, CUPTI drops records and counts them. */
static void give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    struct guard guard;
    guard_enter(&guard);
    *buffer = malloc(BUFFER_BYTES);
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
    guard_leave(&guard);
}

static void take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used) {
    (void)context, (void)stream, (void)size;
    struct guard guard;
    guard_enter(&guard);
    if (used)
        read_buffer(buffer, used);
    free(buffer);
    count_dropped();
    guard_leave(&guard);
}

static void disable(size_t kind_count) {
    for (size_t at = 0; at < kind_count; at++)
        cuda.cuptiActivityDisable(kinds[at]);
}

bool activity_start(const char *outcome) {
    if (!CUPTI_CALL(outcome, cuptiGetTimestamp, &(uint64_t){0}) ||
        !CUPTI_CALL(outcome, cuptiActivityRegisterCallbacks, give_buffer, take_buffer))
        return false;
    for (size_t at = 0; at < COUNT_OF(kinds); at++) {
        if (!CUPTI_CALL(outcome, cuptiActivityEnable, kinds[at])) {
            disable(at);
            return false;
        }
    }
    return true;
}

void activity_flush(void) {
    cuda.cuptiActivityFlushAll(0);
}

void activity_stop(void) {
    CUPTI_CALL("the last GPU records are lost", cuptiActivityFlushAll,
               CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    count_dropped();
    disable(COUNT_OF(kinds));
}
