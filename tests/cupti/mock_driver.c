/* libcuda.so.1, as far as the tool calls it. */
#include "mock_gpu.h"

CUresult cuCtxPushCurrent(CUcontext ctx) {
    mock_push_context(ctx);
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    *pctx = mock_current_context();
    mock_pop_context();
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    mock_wait();
    return CUDA_SUCCESS;
}
