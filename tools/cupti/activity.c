#include "cupti/activity.h"

#include "cuda/library.h"
#include "cupti/gpu_store.h"
#include "format/gpu_names.h"
#include "support/guard.h"

#include <stdlib.h>

enum {
    /* Small, since one unfinished kernel holds back its whole buffer. */
    BUFFER_BYTES = 512 * 1024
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
                                          bytes})

static void add_record(const CUpti_Activity *record) {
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

static void count_dropped(void) {
    size_t dropped = 0;
    if (cuda.cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) == CUPTI_SUCCESS && dropped &&
        gpu_store_lock()) {
        gpu_store_add_loss(GPU_DROPPED_RECORDS, dropped);
        gpu_store_unlock();
    }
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
    /* Locked for each record: launches must not wait for a whole buffer, and CUPTI's own locks
     * come before ours. */
    for (CUpti_Activity *record = NULL;
         used && cuda.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS &&
         gpu_store_lock();
         gpu_store_unlock())
        add_record(record);
    free(buffer);
    count_dropped();
    guard_leave(&guard);
}

static void disable(size_t kind_count) {
    for (size_t at = 0; at < kind_count; at++)
        cuda.cuptiActivityDisable(kinds[at]);
}

bool activity_start(const char *outcome) {
    if (!CUPTI_CALL(outcome, cuptiActivityRegisterTimestampCallback, gpu_store_now) ||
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
