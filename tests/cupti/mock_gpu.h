/* A stand-in for CUPTI and the driver, with a GPU that only keeps times. It aborts where a real one
 * would crash, hang or spoil the program. MOCK_FAIL=function:code makes one function fail. */
#ifndef LAPSE_TESTS_MOCK_GPU_H
#define LAPSE_TESTS_MOCK_GPU_H

#include "cuda/library.h"

enum mock_fate {
    MOCK_PLAIN,
    MOCK_UNTIMED,
    MOCK_LATE,    /* it ends only when the tool waits for it */
    MOCK_ENDLESS, /* waiting for it never returns */
    MOCK_EARLY,   /* its time lies before its launch */
    MOCK_BESIDE,  /* it starts together with the last work of its stream */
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
void mock_destroy_context(void);
/* How often the tool has waited for the GPU. */
unsigned mock_waits(void);
/* How often it has set a signal mask, as each of its slow paths does. */
unsigned mock_masks(void);

/* Between the mock's own files. */
void mock_require(bool condition, const char *rule);
CUptiResult mock_result(const char *function);
void *mock_real_function(const char *name);
CUcontext mock_current_context(void);
uint32_t mock_device_of(CUcontext context);
bool mock_is_capturing(void);
void mock_push_context(CUcontext context);
void mock_pop_context(void);
void mock_wait(void);
void mock_count_kernel(uint64_t microseconds);
void mock_check_profiler_left(CUcontext context);

#endif
