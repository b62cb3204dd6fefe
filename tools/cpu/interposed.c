/* The calls that the tool stands in front of when it is preloaded. */
#include "cpu/program.h"
#include "cpu/tasks.h"
#include "recording/tool.h"
#include "support/guard.h"
#include "support/loaded_object.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

/* The function that the program would have reached. */
#define NEXT(name) ((__typeof__(&(name)))next_function(&next_##name, #name))

static void *next_pthread_create, *next_unshare, *next_setns, *next__exit;
static pthread_key_t exit_key;
static bool wraps_threads;

static uintptr_t next_function(void **known, const char *name) {
    if (!LOAD(*known))
        STORE(*known, dlsym(RTLD_NEXT, name));
    return (uintptr_t)LOAD(*known);
}

static void end_thread(void *unused) {
    (void)unused;
    struct guard guard;
    guard_enter(&guard);
    program_is_sampled();
    tasks_end_own(false);
    guard_leave(&guard);
}

/* Now, since the loader cannot be called from a signal handler, or while a constructor waits. */
__attribute__((constructor)) static void prepare(void) {
    (void)NEXT(pthread_create), (void)NEXT(_exit);
    /* Behind a sanitizer, a new thread would run the tool's code before the sanitizer knows it. */
    bool is_first = is_own_code((uintptr_t)dlsym(RTLD_DEFAULT, "pthread_create"));
    STORE_RELEASE(wraps_threads, is_first && pthread_key_create(&exit_key, end_thread) == 0);
}

struct thread_start {
    void *(*body)(void *);
    void *argument;
};

static NOINLINE void add_thread(void) {
    struct guard guard;
    guard_enter(&guard);
    if (pthread_setspecific(exit_key, &exit_key) == 0)
        tasks_add_own();
    guard_leave(&guard);
}

static void *start_thread(void *allocated) {
    struct thread_start start = *(struct thread_start *)allocated;
    free(allocated);
    add_thread();
    return start.body(start.argument);
}

/* A thread would otherwise be found only at the next poll, which a short one does not live to see.
 */
EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            void *(*body)(void *), void *argument) {
    struct thread_start *start = LOAD_ACQUIRE(wraps_threads) && !is_own_code((uintptr_t)body) &&
                                         program_is_sampled() && tasks_want_new_thread()
                                     ? malloc(sizeof *start)
                                     : NULL;
    if (!start)
        return NEXT(pthread_create)(thread, attributes, body, argument);
    *start = (struct thread_start){body, argument};
    int error = NEXT(pthread_create)(thread, attributes, start_thread, start);
    if (error)
        free(start);
    return error;
}

/* These two refuse to enter a user or mount namespace while the process has another thread. */
EXPORTED int unshare(int flags) {
    bool had_scout = flags != CLONE_FILES && program_stop_scout();
    int result = NEXT(unshare)(flags);
    if (had_scout)
        program_start_scout();
    return result;
}

EXPORTED int setns(int fd, int type) {
    bool had_scout = program_stop_scout();
    int result = NEXT(setns)(fd, type);
    if (had_scout)
        program_start_scout();
    return result;
}

/* A forked worker, such as one of Python's multiprocessing, ends so, and has not died. */
EXPORTED void _exit(int status) {
    if (recorder)
        recorder->exit_at_once();
    NEXT(_exit)(status);
    __builtin_unreachable();
}
