#include "recorder/store/flusher.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_file.h"
#include "recorder/store/spool_writer.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/quiet_thread.h"

#include <errno.h>
#include <sys/prctl.h>
#include <unistd.h>

static unsigned live_threads;
static bool running;

static void *run(void *unused) {
    prctl(PR_SET_NAME, "lapse-flush");
    /* Sooner at first, since programs that crash often do so early. */
    unsigned wait_ms = 50;
    for (bool needed = true; needed;) {
        wait_ms = wait_ms < SPOOL_FLUSH_SECONDS * 500 ? 2 * wait_ms : SPOOL_FLUSH_SECONDS * 1000;
        usleep(wait_ms * 1000);
        struct guard guard;
        guard_enter(&guard);
        record_lock_for_free();
        if (!spool_head->end_tick) {
            spool_refresh();
            chunks_flush();
        }
        /* It must not keep alive a process whose main thread has left by pthread_exit. */
        needed = running = live_threads && !spool_head->end_tick;
        record_unlock();
        guard_leave(&guard);
    }
    return unused;
}

void flusher_thread_started(void) {
    live_threads++;
    if (running || spool_head->mapped || !spool_file_path())
        return;
    int saved_errno = errno;
    pthread_t thread;
    running = quiet_thread_start(&thread, run);
    if (running)
        pthread_detach(thread);
    else
        message_once("cannot start the thread that writes the spool: %m. A killed job may lose its "
                     "data. Raise `ulimit -u`, or set LAPSE_OUTPUT_DIR to a local disk");
    errno = saved_errno;
}

void flusher_thread_ended(void) {
    live_threads--;
}

void flusher_forget(void) {
    live_threads = 0;
    running = false;
}
