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

enum {
    MOST_CONTEXTS = 64
};

struct range {
    bool is_open;
    bool is_measured; /* false past the limit */
    bool has_work;
    uint32_t node;
    unsigned resets;      /* before it began */
    const void *launcher; /* stands for the thread that launched last */
};

/* Each has a lock of its own, as a kernel on one GPU may be waiting for a launch on another. That
 * comes before `table_lock`, which comes before the store's. */
static struct counted_context {
    CUcontext context; /* NULL in a free place; written with `table_lock` */
    pthread_mutex_t lock;
    struct range_profiler *profiler;
    struct range range;
} contexts[MOST_CONTEXTS] = {[0 ... MOST_CONTEXTS - 1] = {.lock = PTHREAD_MUTEX_INITIALIZER}};
/* Also held while a profiler is attached. */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

static struct range_request request;
static bool is_on, has_begun, has_seen_range;
static uint64_t max_ranges, measured_ranges;
static unsigned resets;

static _Thread_local bool is_calling;
static _Thread_local uint64_t launched_in;              /* a bit for each place in `contexts` */
static _Thread_local struct counted_context *launching; /* whose lock this thread then holds */
static _Thread_local uint32_t launching_correlation;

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

static void add_past_limit(void) {
    message("GPU counters have measured their %" PRIu64 " ranges; later ones are only counted. "
            "Raise CUPTI_PROFILER_MAX_RANGES",
            max_ranges);
    gpu_store_add_loss(GPU_RANGES_PAST_LIMIT, 1);
}

static bool is_from_before_reset(const struct range *range) {
    return range->resets != LOAD(resets);
}

static void add_values(void *taker, const double *values) {
    const struct range *range = taker;
    if (is_from_before_reset(range))
        return;
    if (__atomic_fetch_add(&measured_ranges, 1, __ATOMIC_RELAXED) >= max_ranges) {
        add_past_limit();
        return;
    }
    if (!gpu_store_lock())
        return;
    double flops = 0;
    if (metric_list_flops(&request.metrics, values, &flops))
        gpu_store_add_metric(range->node, GPU_FLOPS, flops);
    for (size_t at = 0; at < request.metrics.names.count; at++)
        gpu_store_add_metric(range->node, request.metrics.names.items[at], values[at]);
    gpu_store_unlock();
}

static void lose_range(struct range *range) {
    gpu_store_add_loss(GPU_RANGES_LOST, range->is_open && range->is_measured && range->has_work &&
                                            !is_from_before_reset(range));
    range->is_open = false;
}

/* The functions from here to open_range need the context to be locked and current. */
static void detach(struct counted_context *place) {
    range_profiler_detach(place->profiler);
    place->profiler = NULL;
}

static bool attach(struct counted_context *place) {
    if (place->profiler)
        return true;
    pthread_mutex_lock(&table_lock);
    if (counters_are_on() && !(place->profiler = range_profiler_attach(place->context, &request)))
        STORE(is_on, false);
    pthread_mutex_unlock(&table_lock);
    return place->profiler;
}

static void switch_off(struct counted_context *place) {
    STORE(is_on, false);
    detach(place);
}

static void finish_range(struct counted_context *place) {
    struct range *range = &place->range;
    struct range_count count = {0};
    if (range->is_open && range->is_measured) {
        /* A kernel's own range ends with it. A section's work may be on any stream. */
        if (!request.per_kernel)
            driver_wait();
        if (!range_profiler_end(place->profiler, add_values, range, &count))
            switch_off(place);
    }
    gpu_store_add_loss(GPU_RANGES_LOST, count.dropped);
    range->is_open &= !count.read && !count.dropped;
    lose_range(range);
}

static uint32_t node_for(const struct counted_launch *launch) {
    if (!request.per_kernel)
        return launch->sections;
    return recorder->node(
        launch->sections,
        recorder->name(launch->kernel ? launch->kernel : "(graph)", KIND_GPU_KERNEL));
}

static void open_range(struct counted_context *place, const struct counted_launch *launch) {
    STORE(has_seen_range, true);
    place->range = (struct range){.is_measured = LOAD(measured_ranges) < max_ranges,
                                  .node = node_for(launch),
                                  .resets = LOAD(resets)};
    if (!place->range.is_measured) {
        /* Kernels may have no time while it is attached. */
        detach(place);
        add_past_limit();
    } else if (attach(place)) {
        if (!request.per_kernel)
            driver_wait();
        if (!range_profiler_begin(place->profiler))
            switch_off(place);
    }
    place->range.is_open = !place->range.is_measured || place->profiler;
}

static struct counted_context *place_of(CUcontext context) {
    for (struct counted_context *place = contexts; place < contexts + MOST_CONTEXTS; place++)
        if (LOAD(place->context) == context)
            return place;
    return NULL;
}

/* NULL if there are too many. */
static struct counted_context *place_for(CUcontext context) {
    struct counted_context *place = place_of(context);
    if (place)
        return place;
    pthread_mutex_lock(&table_lock);
    if (!(place = place_of(context)) && (place = place_of(NULL)))
        STORE(place->context, context);
    pthread_mutex_unlock(&table_lock);
    return place;
}

static uint64_t bit_of(const struct counted_context *place) {
    return UINT64_C(1) << (place - contexts);
}

/* False if this thread is inside the tool already: a signal handler's calls can get here. */
static bool enter(struct guard *guard) {
    if (is_calling || launching || gpu_store_is_held())
        return false;
    guard_enter(guard);
    is_calling = true;
    return true;
}

static void leave(struct guard *guard) {
    is_calling = false;
    guard_leave(guard);
}

static void begin_launch(struct counted_context *place, const struct counted_launch *launch) {
    /* At the first launch, in a section or not, so that a refusal comes at the start. */
    if (!__atomic_exchange_n(&has_begun, true, __ATOMIC_RELAXED)) {
        note_settings();
        attach(place);
    }
    struct range *range = &place->range;
    if (range->node != launch->sections || is_from_before_reset(range))
        finish_range(place);
    if (counters_are_on() && !range->is_open && (request.per_kernel || launch->sections))
        open_range(place, launch);
    range->launcher = &launched_in;
    launching = place;
    launching_correlation = launch->correlation;
}

void counters_enter_launch(const struct counted_launch *launch) {
    struct guard guard;
    if (!launch->context || !enter(&guard))
        return;
    struct counted_context *place = place_for(launch->context);
    if (place) {
        launched_in |= bit_of(place);
        pthread_mutex_lock(&place->lock);
        if (counters_are_on() && !driver_is_capturing())
            begin_launch(place, launch);
        else
            pthread_mutex_unlock(&place->lock);
    } else {
        gpu_store_add_loss(GPU_RANGES_LOST, request.per_kernel || launch->sections);
    }
    leave(&guard);
}

void counters_leave_launch(uint32_t correlation, bool succeeded) {
    struct counted_context *place = launching;
    if (!place || launching_correlation != correlation)
        return;
    struct guard guard;
    guard_enter(&guard);
    is_calling = true;
    launching = NULL;
    place->range.has_work |= succeeded;
    if (request.per_kernel)
        finish_range(place);
    pthread_mutex_unlock(&place->lock);
    leave(&guard);
}

/* With counters off, launches no longer end ranges, so one that is still open holds others' work.
 */
static bool may_drive(const struct counted_context *place) {
    return launched_in & bit_of(place) && counters_are_on() && !driver_is_capturing();
}

/* A range that another thread's stop has ended stays open until the next launch in its context. */
void counters_end_ranges(void) {
    struct guard guard;
    if (request.per_kernel || !launched_in || !enter(&guard))
        return;
    for (struct counted_context *place = contexts; place < contexts + MOST_CONTEXTS; place++) {
        if (!may_drive(place))
            continue;
        pthread_mutex_lock(&place->lock);
        if (may_drive(place) && place->range.is_open && place->range.launcher == &launched_in &&
            driver_push(place->context)) {
            finish_range(place);
            driver_pop();
        }
        pthread_mutex_unlock(&place->lock);
    }
    leave(&guard);
}

void counters_await_quiet(void) {
    struct guard guard;
    if (!counters_are_on() || !enter(&guard))
        return;
    for (struct counted_context *place = contexts; place < contexts + MOST_CONTEXTS; place++) {
        pthread_mutex_lock(&place->lock);
        pthread_mutex_unlock(&place->lock);
    }
    leave(&guard);
}

void counters_leave_context(CUcontext context) {
    struct counted_context *place = context ? place_of(context) : NULL;
    struct guard guard;
    if (!place || !enter(&guard))
        return;
    pthread_mutex_lock(&place->lock);
    if (may_drive(place)) {
        finish_range(place);
        detach(place);
    }
    pthread_mutex_unlock(&place->lock);
    leave(&guard);
}

void counters_forget_context(CUcontext context) {
    struct counted_context *place = context ? place_of(context) : NULL;
    struct guard guard;
    if (!place || !enter(&guard))
        return;
    pthread_mutex_lock(&place->lock);
    lose_range(&place->range);
    detach(place);
    pthread_mutex_lock(&table_lock);
    STORE(place->context, NULL);
    pthread_mutex_unlock(&table_lock);
    pthread_mutex_unlock(&place->lock);
    leave(&guard);
}

void counters_reset(void) {
    __atomic_add_fetch(&resets, 1, __ATOMIC_RELAXED);
    STORE(measured_ranges, 0);
}

void counters_finish(bool may_end_ranges) {
    struct guard guard;
    bool has_entered = enter(&guard);
    for (struct counted_context *place = contexts; place < contexts + MOST_CONTEXTS; place++) {
        /* Its holder may be waiting for a kernel that never ends. */
        if (pthread_mutex_trylock(&place->lock) != 0) {
            gpu_store_add_loss(GPU_RANGES_LOST, 1);
            continue;
        }
        if (has_entered && may_end_ranges && place->profiler && may_drive(place) &&
            driver_push(place->context)) {
            finish_range(place);
            detach(place);
            driver_pop();
        }
        lose_range(&place->range);
        pthread_mutex_unlock(&place->lock);
    }
    if (counters_are_on() && !LOAD(has_seen_range) && !request.per_kernel)
        message("GPU counters measured nothing, as no kernel was launched inside a section. Add "
                "sections, or set CUPTI_PROFILER_ENABLE_PER_KERNEL=true");
    STORE(is_on, false);
    if (has_entered)
        leave(&guard);
}
