#include "dispatch/fence.h"

#include "dispatch/shield.h"
#include "dispatch/thread.h"

static void end_fencing(void *thread) {
    ((struct thread *)thread)->fencing = NULL;
}

static void fence_devices(uint32_t device, struct fencing fencing) {
    void (*fence)(uint32_t) = LOAD_ACQUIRE(dispatch.fence);
    struct thread *thread = fence ? thread_self() : NULL;
    if (!thread || thread->fencing)
        return;
    int saved_errno = errno;
    struct _pthread_cleanup_buffer on_jump;
    on_jump_begin(&on_jump, end_fencing, thread);
    fencing.for_tools = LOAD(dispatch.fence_is_kokkos) ? fencing.for_tools : 0;
    thread->fencing = &fencing;
    /* The fence may wait for threads that are themselves waiting to report an event. */
    bool locked = lock_is_mine(&host_lock);
    if (locked)
        lock_release(&host_lock);
    fence(device);
    while (locked && !lock_take(&host_lock)) {
    }
    on_jump_end(&on_jump, true);
    errno = saved_errno;
}

void fence_on_request(uint32_t device) {
    const struct tool *caller = lock_is_mine(&host_lock) ? shield_last_tool : NULL;
    fence_devices(device, (struct fencing){caller ? 1U << caller->index : 0, NULL});
}

void fence_before_hook(uint32_t device, unsigned for_tools) {
    fence_devices(device, (struct fencing){
                              for_tools,
                              "Kokkos::Tools::invoke_kokkosp_callback: Kokkos Profile Tool Fence"});
}
