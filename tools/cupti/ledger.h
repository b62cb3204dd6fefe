/* The GPU tool's records and events in the spool, as format/spool_format.h lays them out. Times are
 * those of ledger_now. */
#ifndef LAPSE_CUPTI_LEDGER_H
#define LAPSE_CUPTI_LEDGER_H

#include "recorder/store/names.h"

/* A kernel or copy, as it ran on the device. */
struct gpu_work {
    enum name_kind kind;
    const char *name;
    uint32_t correlation, device, stream;
    uint64_t start, end; /* both 0 if it has no time */
    uint64_t bytes;
};

/* CUPTI stamps its records with this too. */
uint64_t ledger_now(void);

/* Has anything been launched, or lost? */
bool ledger_has_entries(void);
/* By this thread: a signal handler has interrupted it. */
bool ledger_is_held(void);

/* All below need this lock, which comes before the record lock. False, with nothing locked, before
 * the recording begins, after it ends, and if this thread has the lock. */
bool ledger_lock(void);
void ledger_unlock(void);

void ledger_reset(void);
/* NULL if memory has run out. */
struct name *ledger_name(const char *text, enum name_kind kind);
/* 0, the root, if `name` is NULL or memory has run out. */
uint32_t ledger_node(uint32_t parent, struct name *name);

/* Work with this correlation id will be charged to `node`. */
void ledger_add_launch(uint32_t correlation, uint32_t node, uint64_t start);
void ledger_add_call(const char *function, uint32_t correlation, uint32_t thread, uint64_t start,
                     uint64_t end);
void ledger_add_work(const struct gpu_work *work);
void ledger_add_metric(uint32_t parent, const char *metric, double value);
/* `loss` is from format/gpu_names.h. */
void ledger_add_loss(const char *loss, uint64_t count);
void ledger_add_setting(const char *key, const char *value);

#endif
