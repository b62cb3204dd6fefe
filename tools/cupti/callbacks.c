#include "cupti/callbacks.h"

#include "cupti/counters.h"
#include "cupti/driver.h"
#include "cupti/gpu_store.h"
#include "cupti/session.h"
#include "recording/tool.h"
#include "support/message.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <errno.h>

enum role {
    ROLE_NONE,
    ROLE_KERNEL,
    ROLE_GRAPH,
    ROLE_COPY,
    ROLE_BEGIN_CAPTURE,
    ROLE_END_CAPTURE,
    ROLE_END_CONTEXT
};

/* The driver's functions, which the CUDA runtime and every library go through. They are chosen by
 * name, so that those of a CUPTI newer than our headers are among them. */
static const struct {
    const char *prefix;
    enum role role;
} prefixes[] = {
    {"cuLaunchHostFunc", ROLE_NONE},
    {"cuLaunch", ROLE_KERNEL},
    {"cuGraphLaunch", ROLE_GRAPH},
    {"cuMemcpy", ROLE_COPY},
    {"cuMemset", ROLE_COPY},
    {"cuStreamBeginCapture", ROLE_BEGIN_CAPTURE},
    {"cuStreamEndCapture", ROLE_END_CAPTURE},
    {"cuCtxDestroy", ROLE_END_CONTEXT},
    {"cuDevicePrimaryCtxReset", ROLE_END_CONTEXT},
    {"cuDevicePrimaryCtxRelease", ROLE_END_CONTEXT},
};

static uint8_t roles[CUPTI_DRIVER_TRACE_CBID_SIZE + 512];
static CUpti_SubscriberHandle subscriber;

static void enter_launch(const CUpti_CallbackData *call, enum role role) {
    session_note_launch();
    struct thread_place place = recorder->place_with_sections(true, false);
    uint64_t start = gpu_store_now();
    if (gpu_store_lock()) {
        driver_add_context(call->context);
        gpu_store_add_launch(call->correlationId, place.sections, start,
                             role == ROLE_KERNEL && !driver_is_capturing());
        gpu_store_unlock();
        *call->correlationData = start;
    }
    if (place.thread && role != ROLE_COPY && counters_are_on())
        counters_enter_launch(&(struct counted_launch){
            call->context, call->correlationId, recorder->place_with_sections(false, true).sections,
            role == ROLE_GRAPH ? NULL
            : call->symbolName ? call->symbolName
                               : ""});
}

static void leave_launch(const CUpti_CallbackData *call, bool succeeded) {
    uint64_t end = gpu_store_now();
    counters_leave_launch(call->correlationId, succeeded);
    uint64_t start = *call->correlationData;
    uint32_t thread = start ? recorder->place().thread : 0;
    if (start && start <= end && gpu_store_lock()) {
        if (!succeeded)
            gpu_store_fail_launch(call->correlationId);
        gpu_store_add_call(call->functionName, call->correlationId, thread, start, end);
        gpu_store_unlock();
    }
}

/* The resource callback comes too late to flush, and may not wait for the GPU. */
static void before_context_ends(const CUpti_CallbackData *call) {
    if (call->callbackSite != CUPTI_API_ENTER || !session_is_live())
        return;
    counters_leave_context(call->context);
    session_flush();
}

static void on_driver_call(const CUpti_CallbackData *call, enum role role) {
    bool is_entry = call->callbackSite == CUPTI_API_ENTER;
    const CUresult *result = is_entry ? NULL : call->functionReturnValue;
    bool succeeded = !result || *result == CUDA_SUCCESS;
    if (role == ROLE_END_CONTEXT) {
        before_context_ends(call);
    } else if (role == ROLE_BEGIN_CAPTURE) {
        if (is_entry || !succeeded)
            driver_note_capture(is_entry);
        if (is_entry)
            counters_await_quiet();
    } else if (role == ROLE_END_CAPTURE) {
        if (!is_entry)
            driver_note_capture(false);
    } else if (!is_entry) {
        leave_launch(call, succeeded);
    } else {
        *call->correlationData = 0;
        if (session_is_live())
            enter_launch(call, role);
    }
}

static void on_context_destroy(CUcontext context) {
    counters_forget_context(context);
    if (gpu_store_lock()) {
        driver_remove_context(context);
        gpu_store_unlock();
    }
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data) {
    (void)unused;
    if (session_is_in_child() && domain == CUPTI_CB_DOMAIN_DRIVER_API)
        message_once(
            "GPU work is not recorded in a forked child, as CUPTI does not survive a fork. "
            "Start the child with exec (in Python, multiprocessing's \"spawn\")");
    /* The range profiler makes CUDA calls of its own. */
    if (session_is_in_child() || counters_are_calling())
        return;
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API && id < COUNT_OF(roles) && roles[id])
        on_driver_call(data, roles[id]);
    else if (domain == CUPTI_CB_DOMAIN_RUNTIME_API)
        before_context_ends(data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        on_context_destroy(((const CUpti_ResourceData *)data)->context);
#if CUDA_VERSION >= 12040
    else if (domain == CUPTI_CB_DOMAIN_STATE)
        session_abandon(((const CUpti_StateData *)data)->notification.message);
#endif
    errno = saved_errno;
}

static enum role role_of(CUpti_CallbackId id) {
    const char *name = NULL;
    if (cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) == CUPTI_SUCCESS && name)
        for (size_t at = 0; at < COUNT_OF(prefixes); at++)
            if (strncmp(name, prefixes[at].prefix, strlen(prefixes[at].prefix)) == 0)
                return prefixes[at].role;
    return ROLE_NONE;
}

bool callbacks_start(const char *outcome) {
    /* Not cuptiSubscribe_v2: from 13.3, its subscribers cannot use the activity functions that all
     * versions have. */
    if (!CUPTI_CALL(outcome, cuptiSubscribe, &subscriber, on_callback, NULL))
        return false;
    bool enabled =
        CUPTI_CALL(outcome, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                   CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) &&
        CUPTI_CALL(outcome, cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API,
                   CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020);
    for (CUpti_CallbackId id = 1; enabled && id < COUNT_OF(roles); id++) {
        roles[id] = (uint8_t)role_of(id);
        if (!roles[id])
            continue;
        CUptiResult result =
            cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
        /* A function that this driver lacks cannot be called either. */
        enabled = id != CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ||
                  cuda_check(result, "cuptiEnableCallback", outcome);
    }
#if CUDA_VERSION >= 12040
    cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
#endif
    if (!enabled)
        callbacks_stop();
    return enabled;
}

void callbacks_stop(void) {
    cuda.cuptiUnsubscribe(subscriber);
}
