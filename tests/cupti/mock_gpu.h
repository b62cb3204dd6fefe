/* A stand-in for CUPTI and the driver, with a GPU that only keeps times. It aborts where a real one
 * would crash, hang or spoil the program, and each rule names its source. Where the sources leave a
 * doubt, it takes the worse case. MOCK_FAIL=function:code makes one function fail. */
#ifndef LAPSE_TESTS_MOCK_GPU_H
#define LAPSE_TESTS_MOCK_GPU_H

#include "cuda/library.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MOCK_DEVICES = 4
};

enum mock_fate {
    MOCK_PLAIN,
    MOCK_UNTIMED,
    MOCK_LATE,       /* it ends only when the tool waits for it */
    MOCK_ENDLESS,    /* waiting for it never returns */
    MOCK_EARLY,      /* its time lies before its launch */
    MOCK_BESIDE,     /* it starts together with the last work of its stream */
    MOCK_FOREIGN,    /* its time is of another clock, decades ahead */
    MOCK_INCOMPLETE, /* its record cannot be read, nor the rest of that buffer */
};

struct mock_work {
    CUpti_ActivityKind kind;
    uint32_t stream;
    const char *name;
    uint64_t microseconds, bytes;
    enum mock_fate fate;
};

/* One call of the driver function `id`. With an id of 0, the work comes with no callback. */
void mock_call(CUpti_CallbackId id, const struct mock_work *works, size_t count);
/* The same for one plain kernel. */
void mock_launch(const char *name, uint64_t microseconds);
/* Ends the work so far, as the program's own wait would. */
void mock_finish_work(void);
void mock_deliver_backwards(void);
void mock_drop(size_t records);
void mock_fail_fatally(void);
/* Each device has one context. */
void mock_set_device(uint32_t device);
/* By cudaDeviceReset, or else with no callback but the resource's. */
void mock_destroy_context(bool by_reset);
/* The next wait for the GPU also waits for this, which runs on a thread of the driver's. */
void mock_launch_host_function(void *(*function)(void *), void *argument);
/* How often the tool has waited for the GPU. */
unsigned mock_waits(void);
/* How often it has set a signal mask, as each of its slow paths does. */
unsigned mock_masks(void);

static inline void mock_require(bool condition, const char *rule) {
    if (!condition) {
        fprintf(stderr, "mock CUPTI: broken rule: %s\n", rule);
        abort();
    }
}

/* Between the mock's own files. */
CUptiResult mock_result(const char *function);
void *mock_real_function(const char *name);
CUcontext mock_current_context(void);
uint32_t mock_device_of(CUcontext context);
bool mock_is_capturing(void);
/* Whether this thread has made a launch in the context. */
bool mock_has_launched_in(CUcontext context);
/* That of the callback which this thread is in, or CUPTI_CB_DOMAIN_INVALID. */
CUpti_CallbackDomain mock_callback_domain(void);
bool mock_is_in_host_function(void);
void mock_push_context(CUcontext context);
void mock_pop_context(void);
void mock_wait(void);

/* Runs the work, and queues its record. */
void mock_run(const struct mock_work *work, uint32_t correlation);
/* Ends the current device's work. Returns whether an endless kernel remains. */
bool mock_end_work(bool with_late);
/* Loses the current device's finished records that have not been flushed. */
void mock_lose_records(void);
/* CUPTI_SUCCESS if the first version's activity functions may be used. */
CUptiResult mock_first_version_result(const char *function);
/* Returns whether the range profiler is enabled in the current context. */
bool mock_count_kernel(uint64_t microseconds);
void mock_check_profiler_left(CUcontext context);

#endif
