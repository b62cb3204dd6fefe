#include "calls/thread.h"

#include "calls/recording.h"
#include "calls/rows.h"
#include "calls/sections.h"
#include "calls/spans.h"
#include "recorder/store/arena.h"
#include "recorder/store/flusher.h"
#include "recorder/store/last_touch.h"
#include "recorder/store/spool_writer.h"
#include "support/message.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* Later threads take over the state of ended ones, so that memory stays bounded. */
    THREADS_KEPT_APART = 16384,
    FIRST_FRAMES = 8
};

static struct thread unborn = {.busy = true};
static struct thread starting = {.busy = true};
_Thread_local struct thread *this_thread = &unborn;
static _Thread_local uint64_t open_at_fork;

static pthread_key_t exit_key;
static bool has_exit_key;
static struct threads {
    uint32_t started;
    struct thread *oldest_retired, *newest_retired;
} threads;

static void retire(void *state) {
    struct thread *thread = state;
    /* Go round once more, so that other libraries' destructors can still end their regions. */
    if (!thread->exiting) {
        thread->exiting = true;
        pthread_setspecific(exit_key, thread);
        return;
    }
    this_thread = &starting;
    spans_close_all(thread);
    sink_thread_end(&thread->sink);
    sections_retire(thread);
    bool adoptable = !sections_open_on(thread);
    record_lock();
    flusher_thread_ended();
    if (adoptable) {
        *(threads.oldest_retired ? &threads.newest_retired->next_retired
                                 : &threads.oldest_retired) = thread;
        threads.newest_retired = thread;
    }
    record_unlock();
    this_thread = &unborn;
}

static struct thread *adopt(void) {
    struct thread *thread = threads.oldest_retired;
    if (threads.started < THREADS_KEPT_APART || !thread)
        return NULL;
    threads.oldest_retired = thread->next_retired;
    thread->next_retired = NULL;
    thread->exiting = false;
    return thread;
}

static struct thread *create(void) {
    struct thread *thread = arena_allocate(sizeof *thread + FIRST_FRAMES * sizeof(struct frame));
    if (!thread)
        return NULL;
    thread->top = thread->frames = (struct frame *)(thread + 1);
    thread->last_frame = thread->frames + FIRST_FRAMES - 1;
    pthread_mutex_init(&thread->sections_lock, NULL);
    rows_init(thread);
    return thread;
}

static void announce(struct thread *thread) {
    char name[16] = "";
    prctl(PR_GET_NAME, name);
    struct spool_text record = {.id = thread->id, .value = (uint32_t)syscall(SYS_gettid)};
    spool_add_text(RECORD_THREAD, &record, sizeof record, name, strlen(name) + 1);
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, retire) == 0;
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    flusher_thread_started();
    last_touch_arm();
}

COLD struct thread *thread_first_event(bool is_end) {
    if (this_thread == &starting || recording_is_over())
        return NULL;
    if (this_thread != &unborn) {
        spool_count_dropped(this_thread->id);
        message_once(
            "a call came while its thread was inside Lapse, as from a signal handler or after "
            "a jump out of one; such calls are counted and dropped. Record outside handlers");
        return NULL;
    }
    /* A forked child that only ends what its parent began leaves no files. */
    if (is_end && open_at_fork && !recording_has_begun()) {
        open_at_fork--;
        return NULL;
    }
    this_thread = &starting;
    int saved_errno = errno;
    struct thread *thread = NULL;
    record_lock();
    if (recording_begin() && !(thread = adopt()) && !(thread = create()))
        spool_count_dropped(0);
    if (thread) {
        STORE(thread->busy, true);
        thread->id = ++threads.started;
        thread->last_token = (uint64_t)thread->id << 32;
        thread->inherited_ends = open_at_fork;
        announce(thread);
    }
    record_unlock();
    if (thread) {
        sections_take_over(thread);
        sink_thread_start(&thread->sink, thread->id);
    }
    errno = saved_errno;
    this_thread = thread ? thread : &unborn;
    return thread;
}

NOINLINE struct thread *thread_enter_out_of_line(void) {
    return thread_enter();
}

bool thread_inherited_end(struct thread *thread) {
    if (!thread->inherited_ends)
        return false;
    thread->inherited_ends--;
    return true;
}

void threads_forget(void) {
    const struct thread *thread = this_thread;
    if (thread->frames)
        open_at_fork = thread->inherited_ends + spans_depth(thread) + sections_open_on(thread);
    this_thread = &unborn;
    if (has_exit_key)
        pthread_setspecific(exit_key, NULL);
    threads = (struct threads){0};
    flusher_forget();
    last_touch_forget();
}
