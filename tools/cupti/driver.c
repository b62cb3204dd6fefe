#include "cupti/driver.h"

#include "cupti/gpu_store.h"
#include "support/vector.h"

/* A destroyed one leaves a NULL, so that the others keep their places while they are waited for. */
static VECTOR(CUcontext) contexts;
static unsigned captures;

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
        if (context && driver_push(context)) {
            driver_wait();
            driver_pop();
        }
    }
}

bool driver_push(CUcontext context) {
    return cuda.cuCtxPushCurrent(context) == CUDA_SUCCESS;
}

void driver_pop(void) {
    cuda.cuCtxPopCurrent(&(CUcontext){NULL});
}

void driver_wait(void) {
    cuda.cuCtxSynchronize();
}

void driver_note_capture(bool begins) {
    /* One may have begun before the tool did. */
    unsigned seen = LOAD(captures);
    while ((begins || seen) &&
           !__atomic_compare_exchange_n(&captures, &seen, begins ? seen + 1 : seen - 1, false,
                                        __ATOMIC_SEQ_CST, __ATOMIC_RELAXED)) {
    }
}

bool driver_is_capturing(void) {
    return __atomic_load_n(&captures, __ATOMIC_SEQ_CST) != 0;
}
