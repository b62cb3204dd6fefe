/* The GPU tool's records and events in the spool, as format/spool_format.h lays them out. Times are
 * those of gpu_store_now. */
#ifndef LAPSE_CUPTI_GPU_STORE_H
#define LAPSE_CUPTI_GPU_STORE_H

#include "format/spool_format.h"

/* A kernel or copy, as it ran on the device. */
struct gpu_work {
    enum name_kind kind;
    const char *name;
    uint32_t correlation, device, stream;
    uint64_t start, end; /* by CUPTI's clock; both 0 if it has no time */
    uint64_t bytes;
};

/* When a record was delivered. */
struct gpu_clock {
    uint64_t now;
    uint64_t offset; /* added to a time of CUPTI's, modulo 2^64, it gives one of gpu_store_now */
};

uint64_t gpu_store_now(void);

/* Has anything been launched, or lost? */
bool gpu_store_has_entries(void);
/* In a forked child: it has no entries, and takes none. */
void gpu_store_close(void);
/* By this thread: a signal handler has interrupted it. */
bool gpu_store_is_held(void);

/* These two take the lock. `loss` is from format/gpu_names.h. */
void gpu_store_add_loss(const char *loss, uint64_t count);
/* At the end: counts as dropped the kernels that got no record, beyond the losses known so far. */
void gpu_store_count_missing(void);

/* All below need this lock, which comes before the record lock. False, with nothing locked, before
 * the recording begins, after it ends, and if this thread has the lock. */
bool gpu_store_lock(void);
void gpu_store_unlock(void);

/* Work with this correlation id will be charged to `node`. If `is_kernel`, a record must come. */
void gpu_store_add_launch(uint32_t correlation, uint32_t node, uint64_t start, bool is_kernel);
void gpu_store_fail_launch(uint32_t correlation);
void gpu_store_add_call(const char *function, uint32_t correlation, uint32_t thread, uint64_t start,
                        uint64_t end);
void gpu_store_add_work(const struct gpu_work *work, struct gpu_clock clock);
void gpu_store_add_metric(uint32_t parent, const char *metric, double value);

#endif
