/* Callbacks, contexts and waits. */
#include "mock_gpu.h"

#include <cupti_driver_cbid.h>
#include <cupti_runtime_cbid.h>
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEADLOCK_SECONDS = 120
};

static CUpti_CallbackFunc client;
static bool wanted_callbacks[CUPTI_CB_DOMAIN_SIZE][CUPTI_DRIVER_TRACE_CBID_SIZE];
static uint32_t last_correlation;
static unsigned waits, masks;
static bool is_capturing, is_gone, is_second_version;
static struct { bool is_destroyed; } devices[MOCK_DEVICES];
static struct {
    void *(*function)(void *);
    void *argument;
} host_call;
static _Thread_local CUcontext own_context, pushed_context;
static _Thread_local CUpti_CallbackDomain callback_domain;
static _Thread_local bool has_launched[MOCK_DEVICES], is_in_host_function;

CUptiResult mock_result(const char *function) {
    mock_require(!LOAD(is_gone), "no call after CUDA's exit handler or a fatal error");
    mock_require(!getenv("MOCK_STUB_DRIVER"), "no call without a driver: CUPTI 13.2 crashes");
    const char *failure = getenv("MOCK_FAIL");
    size_t length = strlen(function);
    if (!failure || strncmp(failure, function, length) != 0 || failure[length] != ':')
        return CUPTI_SUCCESS;
    return (CUptiResult)strtol(failure + length + 1, NULL, 10);
}

/* XLA's pull request 44322: from 13.3, they refuse a subscriber of the second version. */
CUptiResult mock_first_version_result(const char *function) {
    return is_second_version ? CUPTI_ERROR_NOT_COMPATIBLE : mock_result(function);
}

void *mock_real_function(const char *name) {
    dlopen(CUPTI_FOLDER "/libnvperf_host.so", RTLD_LAZY);
    void *real = dlopen(CUPTI_FOLDER "/" CUPTI_SONAME, RTLD_LAZY);
    mock_require(real, "the real CUPTI loads");
    return dlsym(real, name);
}

#define REAL(name) ((__typeof__(&(name)))mock_real_function(#name))

CUptiResult cuptiGetResultString(CUptiResult result, const char **str) {
    return REAL(cuptiGetResultString)(result, str);
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
    static __typeof__(&cuptiGetCallbackName) real;
    if (!LOAD(real))
        STORE(real, REAL(cuptiGetCallbackName));
    return real(domain, cbid, name);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata) {
    (void)userdata;
    mock_require(!client, "one subscription");
    *subscriber = (CUpti_SubscriberHandle)&client;
    if (mock_result(__func__) == CUPTI_SUCCESS)
        client = callback;
    return mock_result(__func__);
}

#ifdef CUpti_SubscriberParams_STRUCT_SIZE
CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                              void *userdata, CUpti_SubscriberParams *pParams) {
    (void)pParams;
    is_second_version = true;
    return cuptiSubscribe(subscriber, callback, userdata);
}
#endif

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
    mock_require(subscriber == (CUpti_SubscriberHandle)&client, "the handle is the subscription's");
    STORE(client, NULL);
    return mock_result(__func__);
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
    mock_require(subscriber && client, "subscribe first");
    if (cbid >= CUPTI_DRIVER_TRACE_CBID_SIZE)
        return CUPTI_ERROR_INVALID_PARAMETER;
    wanted_callbacks[domain][cbid] = enable;
    return mock_result(__func__);
}

static void call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    CUpti_CallbackFunc callback = LOAD(client);
    callback_domain = domain;
    if (callback && wanted_callbacks[domain][id])
        callback(NULL, domain, id, data);
    callback_domain = CUPTI_CB_DOMAIN_INVALID;
}

static void shut_down(void) {
    STORE(is_gone, true);
}

/* As the CUDA runtime does at its first call. */
static void register_shut_down(void) {
    atexit(shut_down);
}

void mock_call(CUpti_CallbackId id, const struct mock_work *works, size_t count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_shut_down);
    uint64_t data = 0xdeadbeef;
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData call = {
        .callbackSite = CUPTI_API_ENTER,
        .functionReturnValue = &result,
        .symbolName = id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel ? works->name : NULL,
        .context = mock_current_context(),
        .correlationData = &data,
        .correlationId = __atomic_add_fetch(&last_correlation, 1, __ATOMIC_RELAXED),
    };
    STORE(devices[mock_device_of(call.context)].is_destroyed, false);
    has_launched[mock_device_of(call.context)] |= count > 0;
    cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &call.functionName);
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
    if (id == CUPTI_DRIVER_TRACE_CBID_cuStreamBeginCapture_v2 ||
        id == CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture)
        STORE(is_capturing, id != CUPTI_DRIVER_TRACE_CBID_cuStreamEndCapture);
    for (size_t at = 0; at < count && !mock_is_capturing(); at++)
        mock_run(&works[at], call.correlationId);
    call.callbackSite = CUPTI_API_EXIT;
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, id, &call);
}

void mock_launch(const char *name, uint64_t microseconds) {
    struct mock_work work = {
        .kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, .name = name, .microseconds = microseconds};
    mock_call(CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &work, 1);
}

void mock_launch_host_function(void *(*function)(void *), void *argument) {
    host_call.argument = argument;
    STORE_RELEASE(host_call.function, function);
}

static void *be_drivers_thread(void *function) {
    is_in_host_function = true;
    return ((void *(*)(void *))function)(host_call.argument);
}

static void await_host_function(void) {
    void *(*function)(void *) = __atomic_exchange_n(&host_call.function, NULL, __ATOMIC_ACQUIRE);
    pthread_t thread;
    if (!function || pthread_create(&thread, NULL, be_drivers_thread, (void *)function) != 0)
        return;
    struct timespec deadline = {.tv_sec = time(NULL) + DEADLOCK_SECONDS};
    mock_require(pthread_timedjoin_np(thread, NULL, &deadline) == 0,
                 "who waits for the GPU holds no lock that a host function needs");
}

void mock_finish_work(void) {
    await_host_function();
    mock_end_work(false);
}

void mock_wait(void) {
    mock_result(__func__);
    mock_require(!mock_is_capturing(), "no wait while a stream is captured");
    __atomic_add_fetch(&waits, 1, __ATOMIC_RELAXED);
    await_host_function();
    for (bool is_endless = mock_end_work(true); is_endless;)
        is_endless = pause();
}

unsigned mock_waits(void) {
    return LOAD(waits);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved */
int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous) {
    __atomic_add_fetch(&masks, 1, __ATOMIC_RELAXED);
    return sigprocmask(how, set, previous);
}

unsigned mock_masks(void) {
    return LOAD(masks);
}

void mock_fail_fatally(void) {
#if CUDA_VERSION >= 12040
    CUpti_StateData state = {.notification = {CUPTI_ERROR_HARDWARE, "the GPU fell off the bus"}};
    call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &state);
#endif
    STORE(client, NULL);
    shut_down();
}

bool mock_is_capturing(void) {
    return LOAD(is_capturing);
}

bool mock_has_launched_in(CUcontext context) {
    return has_launched[mock_device_of(context)];
}

CUpti_CallbackDomain mock_callback_domain(void) {
    return callback_domain;
}

bool mock_is_in_host_function(void) {
    return is_in_host_function;
}

CUcontext mock_current_context(void) {
    return pushed_context ? pushed_context : own_context ? own_context : (CUcontext)devices;
}

uint32_t mock_device_of(CUcontext context) {
    return (uint32_t)((__typeof__(&*devices))context - devices);
}

void mock_set_device(uint32_t device) {
    own_context = (CUcontext)&devices[device % MOCK_DEVICES];
}

void mock_push_context(CUcontext context) {
    mock_require(!LOAD(devices[mock_device_of(context)].is_destroyed), "the context exists");
    pushed_context = context;
}

void mock_pop_context(void) {
    pushed_context = NULL;
}

/* NVIDIA's samples flush on entry to cudaDeviceReset, so what is not flushed then may be lost. */
void mock_destroy_context(bool by_reset) {
    CUcontext context = mock_current_context();
    if (by_reset)
        call_back(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_RUNTIME_TRACE_CBID_cudaDeviceReset_v3020,
                  &(CUpti_CallbackData){.callbackSite = CUPTI_API_ENTER, .context = context});
    call_back(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
              &(CUpti_ResourceData){.context = context});
    mock_check_profiler_left(context);
    mock_lose_records();
    mock_end_work(true);
    STORE(devices[mock_device_of(context)].is_destroyed, true);
}
