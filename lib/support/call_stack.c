#include "support/call_stack.h"

#include "support/loaded_object.h"
#include "support/own_stack.h"
#include "support/signal_lock.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <unwind.h>

extern void *glibc_malloc(size_t size) __asm__("__libc_malloc");

enum {
    /* glibc's allocator has no symbols for its inner functions, but all lie this near to malloc. */
    ALLOCATOR_REACH = 32 * 1024
};

struct walk {
    bool has_left_library, is_back, has_earlier_call, has_signal_handler, is_in_malloc;
};

static _Unwind_Reason_Code see_frame(struct _Unwind_Context *frame, void *context) {
    struct walk *walk = context;
    int was_interrupted = 0;
    uintptr_t code = _Unwind_GetIPInfo(frame, &was_interrupted);
    bool is_ours = is_own_code(code);
    walk->has_signal_handler |= was_interrupted != 0;
    walk->is_in_malloc |= walk->has_signal_handler && code - ((uintptr_t)malloc - ALLOCATOR_REACH) <
                                                          2 * (uintptr_t)ALLOCATOR_REACH;
    /* One frame late: where the library is linked statically, the program's entry is ours too. */
    walk->has_earlier_call |= walk->is_back && code;
    walk->is_back = is_ours && walk->has_left_library;
    walk->has_left_library |= !is_ours;
    return _URC_NO_REASON;
}

static void walk_stack(void *walk) {
    /* A handler that jumped out of the unwinder would leave its locks held. */
    sigset_t before;
    signals_hold_off(&before);
    _Unwind_Backtrace(see_frame, walk);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool call_stack_is_in_malloc(void) {
    struct walk walk = {0};
    own_stack_run(walk_stack, &walk);
    return walk.is_in_malloc ||
           (walk.has_signal_handler && (uintptr_t)malloc != (uintptr_t)glibc_malloc);
}

bool call_stack_is_in_handler(void) {
    struct walk walk = {0};
    own_stack_run(walk_stack, &walk);
    return walk.has_signal_handler;
}

bool call_stack_has_earlier_call(void) {
    int saved_errno = errno;
    struct walk walk = {0};
    walk_stack(&walk);
    errno = saved_errno;
    return walk.has_earlier_call;
}
