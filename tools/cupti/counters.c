#include "cupti/counters.h"

#include "cupti/driver.h"
#include "cupti/gpu_store.h"
#include "cupti/range_profiler.h"
#include "format/gpu_names.h"
#include "recording/tool.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

static struct range_request request;
static bool is_on, has_seen_range;
static uint64_t max_ranges;

/* Guards what follows. It comes before the store's lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUcontext attached;
static uint64_t measured_ranges;
static unsigned captures;
static struct {
    bool is_open;
    bool is_measured; /* false past the limit */
    bool has_work;
    uint32_t node;
    CUcontext context;
} range;

static _Thread_local bool is_calling;
static _Thread_local bool is_launching; /* and so holding the lock */
static _Thread_local uint32_t launching;

void counters_prepare(void) {
    if (!metric_list_add(&request.metrics, option_text(OPTION_CUPTI_METRICS))) {
        message(RANGE_OUTCOME ": not enough memory. Raise the job's memory limit");
        return;
    }
    request.per_kernel = option_number(OPTION_CUPTI_PER_KERNEL);
    max_ranges = metric_max_ranges();
    STORE_RELEASE(is_on, request.metrics.names.count != 0);
}

bool counters_are_on(void) {
    return LOAD_ACQUIRE(is_on);
}

bool counters_are_calling(void) {
    return is_calling;
}

static void note_settings(void) {
    char limit[24];
    snprintf(limit, sizeof limit, "%" PRIu64, max_ranges);
    recorder->hooks.declare_metadata("CUPTI_PROFILER_METRICS", option_text(OPTION_CUPTI_METRICS));
    recorder->hooks.declare_metadata("CUPTI_PROFILER_ENABLE_PER_KERNEL",
                                     request.per_kernel ? "true" : "false");
    recorder->hooks.declare_metadata("CUPTI_PROFILER_MAX_RANGES", limit);
}

static void add_loss(const char *loss, uint64_t count) {
    if (count && gpu_store_lock()) {
        gpu_store_add_loss(loss, count);
        gpu_store_unlock();
    }
}

static void add_past_limit(uint64_t count) {
    if (count)
        message("GPU counters have measured their %" PRIu64 " ranges; later ones are only counted. "
                "Raise CUPTI_PROFILER_MAX_RANGES",
                max_ranges);
    add_loss(GPU_RANGES_PAST_LIMIT, count);
}

static void add_values(const double *values) {
    if (measured_ranges >= max_ranges) {
        add_past_limit(1);
        return;
    }
    measured_ranges++;
    if (!gpu_store_lock())
        return;
    double flops = 0;
    if (metric_list_flops(&request.metrics, values, &flops))
        gpu_store_add_metric(range.node, GPU_FLOPS, flops);
    for (size_t at = 0; at < request.metrics.names.count; at++)
        gpu_store_add_metric(range.node, request.metrics.names.items[at], values[at]);
    gpu_store_unlock();
}

/* This and the next two need their context to be current. */
static void detach(void) {
    range_profiler_detach();
    attached = NULL;
}

static void switch_off(void) {
    STORE(is_on, false);
    detach();
}

static void read_range(void) {
    /* A kernel's own range ends with it. A section's work may be on any stream. */
    if (!request.per_kernel)
        driver_wait();
    struct range_count count = {0};
    if (!range_profiler_end(add_values, &count))
        switch_off();
    add_loss(GPU_RANGES_LOST, count.dropped + (range.has_work && !count.read && !count.dropped));
}

/* `current` is this thread's context, if that is known. Callbacks should not change it. */
static void run_in(CUcontext context, CUcontext current, void (*action)(void)) {
    if (context == current)
        action();
    else
        driver_run_in(context, action);
}

static void finish_range(CUcontext current) {
    if (range.is_open && range.is_measured)
        run_in(range.context, current, read_range);
    range.is_open = false;
}

static bool attach(CUcontext context) {
    if (attached == context)
        return true;
    if (attached)
        driver_run_in(attached, detach);
    attached = context;
    return range_profiler_attach(context, &request);
}

static uint32_t node_for(const struct counted_launch *launch) {
    if (!request.per_kernel)
        return launch->sections;
    return recorder->node(
        launch->sections,
        recorder->name(launch->kernel ? launch->kernel : "(graph)", KIND_GPU_KERNEL));
}

static void open_range(const struct counted_launch *launch) {
    has_seen_range = true;
    range.is_measured = measured_ranges < max_ranges;
    range.has_work = false;
    range.node = node_for(launch);
    range.context = launch->context;
    if (!range.is_measured) {
        add_past_limit(1);
    } else if (attach(launch->context)) {
        if (!request.per_kernel)
            driver_wait();
        if (!range_profiler_begin())
            switch_off();
    } else {
        switch_off();
    }
    range.is_open = is_on;
}

/* Takes the lock, unless this thread has it. A signal handler's calls can get here. */
static bool enter(struct guard *guard) {
    if (is_calling || is_launching || gpu_store_is_held() || !counters_are_on())
        return false;
    guard_enter(guard);
    is_calling = true;
    pthread_mutex_lock(&lock);
    return true;
}

static void leave(struct guard *guard) {
    if (!is_launching)
        pthread_mutex_unlock(&lock);
    is_calling = false;
    guard_leave(guard);
}

void counters_enter_launch(const struct counted_launch *launch) {
    struct guard guard;
    if (!launch->context || !enter(&guard))
        return;
    /* At the first launch, in a section or not, so that a refusal comes at the start. */
    static bool has_begun;
    if (is_on && !captures && !has_begun) {
        has_begun = true;
        note_settings();
        if (!attach(launch->context))
            switch_off();
    }
    /* A captured launch runs nothing, and waiting for the GPU would spoil the capture. */
    if (is_on && !captures) {
        if (range.node != launch->sections || range.context != launch->context)
            finish_range(launch->context);
        if (is_on && !range.is_open && (request.per_kernel || launch->sections))
            open_range(launch);
        is_launching = true;
        launching = launch->correlation;
    }
    leave(&guard);
}

void counters_leave_launch(uint32_t correlation, bool succeeded) {
    if (!is_launching || launching != correlation)
        return;
    struct guard guard;
    guard_enter(&guard);
    is_calling = true;
    is_launching = false;
    range.has_work |= succeeded;
    if (request.per_kernel)
        finish_range(range.context);
    leave(&guard);
}

void counters_end_range(void) {
    struct guard guard;
    if (request.per_kernel || !enter(&guard))
        return;
    if (!captures)
        finish_range(NULL);
    leave(&guard);
}

void counters_note_capture(bool begins) {
    /* Also while counters are off: they may come on, at the first event, inside this capture. */
    if (is_calling || is_launching)
        return;
    pthread_mutex_lock(&lock);
    captures = begins ? captures + 1 : captures - (captures > 0);
    pthread_mutex_unlock(&lock);
}

void counters_leave_context(CUcontext context) {
    struct guard guard;
    if (!enter(&guard))
        return;
    if (attached == context) {
        finish_range(context);
        detach();
    }
    leave(&guard);
}

void counters_reset(void) {
    struct guard guard;
    if (!enter(&guard))
        return;
    if (!captures)
        finish_range(NULL);
    measured_ranges = 0;
    leave(&guard);
}

void counters_finish(void) {
    struct guard guard;
    if (!enter(&guard))
        return;
    finish_range(NULL);
    if (attached)
        driver_run_in(attached, detach);
    if (is_on && !has_seen_range && !request.per_kernel)
        message("GPU counters measured nothing, as no kernel was launched inside a section. Add "
                "sections, or set CUPTI_PROFILER_ENABLE_PER_KERNEL=true");
    STORE(is_on, false);
    leave(&guard);
}
