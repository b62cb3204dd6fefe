#include "cupti/driver.h"

#include "cupti/gpu_store.h"
#include "support/vector.h"

/* A destroyed one leaves a NULL, so that the others keep their places while they are waited for. */
static VECTOR(CUcontext) contexts;

static CUcontext *place_of(CUcontext context) {
    VECTOR_EACH (known, contexts)
        if (*known == context)
            return known;
    return NULL;
}

void driver_add_context(CUcontext context) {
    if (!context || place_of(context))
        return;
    CUcontext *place = place_of(NULL);
    if (place || (place = VECTOR_PUSH(contexts)))
        *place = context;
}

void driver_remove_context(CUcontext context) {
    CUcontext *place = place_of(context);
    if (place)
        *place = NULL;
}

void driver_wait_for_all(void) {
    for (size_t at = 0, count = 1; at < count && gpu_store_lock(); at++) {
        count = contexts.count;
        CUcontext context = at < count ? contexts.items[at] : NULL;
        gpu_store_unlock();
        if (context)
            driver_run_in(context, driver_wait);
    }
}

void driver_run_in(CUcontext context, void (*action)(void)) {
    bool is_pushed = cuda.cuCtxPushCurrent(context) == CUDA_SUCCESS;
    action();
    if (is_pushed)
        cuda.cuCtxPopCurrent(&context);
}

void driver_wait(void) {
    cuda.cuCtxSynchronize();
}
