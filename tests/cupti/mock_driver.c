/* libcuda.so.1, as far as the tool calls it. */
#include "mock_gpu.h"

#include <stdlib.h>

/* CUPTI's guide, "CUPTI Callback API": a callback may call no CUDA function, except that an API
 * callback may synchronise. cuLaunchHostFunc's manual forbids every call in a host function. */
static void check_caller(bool synchronises) {
    CUpti_CallbackDomain domain = mock_callback_domain();
    bool is_api = domain == CUPTI_CB_DOMAIN_DRIVER_API || domain == CUPTI_CB_DOMAIN_RUNTIME_API;
    mock_require(domain == CUPTI_CB_DOMAIN_INVALID || (synchronises && is_api),
                 "a callback calls no CUDA function");
    mock_require(!mock_is_in_host_function(), "a host function calls no CUDA function");
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = CUDA_VERSION;
    return getenv("MOCK_STUB_DRIVER") ? CUDA_ERROR_STUB_LIBRARY : CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
    check_caller(false);
    mock_push_context(ctx);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    check_caller(false);
    *pctx = mock_current_context();
    mock_pop_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    check_caller(true);
    mock_wait();
    return CUDA_SUCCESS;
}
