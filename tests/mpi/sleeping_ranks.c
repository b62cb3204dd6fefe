/* Open MPI yields while it waits. Sleeping in its place leaves the processors to other tests. */
#include <sched.h>
#include <unistd.h>

int sched_yield(void) {
    return usleep(500);
}
