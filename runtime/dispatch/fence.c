#include "dispatch/fence.h"

#include "dispatch/thread.h"

#include <errno.h>

void fence_devices(uint32_t device) {
    void (*fence)(uint32_t) = LOAD_ACQUIRE(hearing.fence);
    struct thread *thread = thread_self();
    if (!fence || !thread || thread->fencing)
        return;
    int saved_errno = errno;
    /* The fence may wait for threads that are themselves waiting to report an event. */
    bool locked = lock_is_mine(&host_lock);
    thread->fencing = true;
    if (locked)
        lock_release(&host_lock);
    fence(device);
    if (locked)
        lock_take(&host_lock);
    thread->fencing = false;
    errno = saved_errno;
}
