/* What large programs do to their own process, while threads report events to callbacks that count
 * them without any lock. Runs the function that its argument names. */
#include <errno.h>
#include <lapse/lapse.h>
#include <lapse/tool.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    THREADS = 8,
    ROUNDS = 5000
};

static long pushes, pops, starts, stops, creates, destroys, overlaps;
static volatile int inside;
static int stopping;
static lapse_section *shared;

static void count(long *counter) {
    overlaps += inside++ != 0;
    (*counter)++;
    pthread_testcancel();
    inside--;
}

static void on_push(const char *name) {
    (void)name;
    count(&pushes);
}

static void on_pop(void) {
    count(&pops);
}

static void on_create(const char *name, uint32_t *id) {
    (void)name, (void)id;
    count(&creates);
}

#define ON_ID(function, counter)                                                                   \
    static void function(uint32_t id) {                                                            \
        (void)id;                                                                                  \
        count(&(counter));                                                                         \
    }
ON_ID(on_start, starts)
ON_ID(on_stop, stops)
ON_ID(on_destroy, destroys)

static void on_finalize(void) {
    dprintf(1,
            "{\"pushes\": %ld, \"pops\": %ld, \"starts\": %ld, \"stops\": %ld, \"creates\": %ld, "
            "\"destroys\": %ld, \"overlaps\": %ld}\n",
            pushes, pops, starts, stops, creates, destroys, overlaps);
}

static lapse_callbacks counters = {.size = sizeof counters,
                                   .finalize_library = on_finalize,
                                   .push_profile_region = on_push,
                                   .pop_profile_region = on_pop,
                                   .create_profile_section = on_create,
                                   .start_profile_section = on_start,
                                   .stop_profile_section = on_stop,
                                   .destroy_profile_section = on_destroy};

static void one_round(void) {
    lapse_region_push("round");
    lapse_section *own = lapse_section_create("own");
    lapse_section_start(shared);
    lapse_section_start(own);
    lapse_section_stop(shared);
    lapse_section_stop(own);
    lapse_section_destroy(own);
    lapse_region_pop();
}

static void *fixed_rounds(void *unused) {
    for (int i = 0; i < ROUNDS; i++)
        one_round();
    return unused;
}

static void *two_rounds(void *unused) {
    one_round();
    one_round();
    return unused;
}

static void *rounds_until_stopped(void *unused) {
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
        one_round();
        pthread_testcancel();
    }
    return unused;
}

static pthread_t workers[THREADS];

static void start_workers(void *(*work)(void *)) {
    for (int i = 0; i < THREADS; i++)
        pthread_create(&workers[i], NULL, work, NULL);
    one_round();
}

static void join_workers(void) {
    __atomic_store_n(&stopping, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
}

static void threads(void) {
    start_workers(fixed_rounds);
    join_workers();
}

static void pauses(void) {
    start_workers(rounds_until_stopped);
    for (int i = 0; i < 200; i++) {
        lapse_pause();
        usleep(100);
        lapse_resume();
        usleep(100);
    }
    join_workers();
}

static void switches(void) {
    lapse_callbacks quiet = counters;
    quiet.finalize_library = NULL;
    lapse_set_callbacks(&quiet);
    start_workers(rounds_until_stopped);
    for (int i = 0; i < 300; i++) {
        lapse_set_callbacks(i % 2 ? &quiet : NULL);
        usleep(50);
    }
    join_workers();
    lapse_set_callbacks(&counters);
}

static void cancel(void) {
    start_workers(rounds_until_stopped);
    usleep(10000);
    for (int i = 0; i < THREADS; i++)
        pthread_cancel(workers[i]);
    join_workers();
    one_round();
}

static void exit_meanwhile(void) {
    start_workers(rounds_until_stopped);
    for (int i = 0; i < THREADS; i++)
        pthread_detach(workers[i]);
    usleep(10000);
}

static void wait_for(pid_t child) {
    int status = 0;
    if (waitpid(child, &status, 0) != child || status != 0)
        abort();
}

static void forks(void) {
    start_workers(rounds_until_stopped);
    for (int i = 0; i < 30; i++) {
        pid_t child = fork();
        if (child == 0) {
            one_round();
            _exit(0);
        }
        wait_for(child);
    }
    join_workers();
}

/* Only the second child, which has something to tell, is finalized. */
static void idle_child(void) {
    for (int rounds = 0; rounds < 2; rounds++) {
        pid_t child = fork();
        if (child == 0) {
            if (rounds)
                one_round();
            exit(0);
        }
        wait_for(child);
    }
}

static volatile sig_atomic_t alarms;

/* Lapse is meant to be called here. */
/* NOLINTBEGIN(bugprone-signal-handler) */
static void on_alarm(int number) {
    (void)number;
    lapse_pause();
    lapse_resume();
    lapse_region_push("handler");
    lapse_section_start(shared);
    lapse_section_stop(shared);
    lapse_region_pop();
    alarms++;
}
/* NOLINTEND(bugprone-signal-handler) */

static void signals(void) {
    /* A tool may allocate when it first meets a name, or a deeper recursion. */
    lapse_section_start(shared);
    on_alarm(0);
    lapse_section_stop(shared);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    while (alarms < 1000)
        one_round();
    signal(SIGALRM, SIG_IGN);
}

static sigjmp_buf time_limit;

static void jump_out(int number) {
    siglongjmp(time_limit, number);
}

/* After each jump, which may leave any call, only another thread calls Lapse. */
static void jumps(void) {
    signal(SIGALRM, jump_out);
    one_round();
    for (volatile int jump = 0; jump < 100; jump++) {
        if (!sigsetjmp(time_limit, true)) {
            ualarm(100, 0);
            for (;;) {
                lapse_region_push("search");
                lapse_section_start(shared);
                lapse_kernel_end(lapse_kernel_begin(LAPSE_PARALLEL_FOR, "kernel", 0));
                lapse_section_stop(shared);
                lapse_region_pop();
            }
        }
        inside = 0;
        pthread_create(workers, NULL, two_rounds, NULL);
        pthread_join(workers[0], NULL);
    }
    one_round();
}

/* The child gets no fork handler, and may find the lock taken by a thread that it lacks. */
static void raw_forks(void) {
    start_workers(rounds_until_stopped);
    for (int i = 0; i < 10; i++) {
        pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (child == 0)
            exit(0);
        wait_for(child);
    }
    join_workers();
}

static void allocate_and_finalize(void) {
    void *volatile block = malloc(5000);
    free(block);
}

static void leave(int number) {
    exit(number != SIGALRM); /* NOLINT(bugprone-signal-handler): as batch jobs do */
}

static void *idle(void *unused) {
    return unused;
}

static void exit_in_malloc(void) {
    counters.finalize_library = allocate_and_finalize;
    lapse_set_callbacks(&counters);
    /* With a second thread, malloc takes its lock. */
    pthread_create(workers, NULL, idle, NULL);
    pthread_join(workers[0], NULL);
    signal(SIGALRM, leave);
    ualarm(1000, 0);
    static void *volatile blocks[64];
    for (unsigned i = 0;; i++) {
        free(blocks[i % 64]);
        blocks[i % 64] = malloc(2000 + i % 5000);
    }
}

static void exit_in_wait(void) {
    signal(SIGALRM, leave);
    raise(SIGALRM);
}

static long resident_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void *destroy_all(void *sections) {
    for (int i = 0; i < 1000; i++)
        lapse_section_destroy(((lapse_section **)sections)[i]);
    return NULL;
}

/* Sections made here die on short-lived threads. */
static void churn(void) {
    static lapse_section *sections[1000];
    long before = 0;
    for (int round = 0; round < 500; round++) {
        before = round == 10 ? resident_kib() : before;
        for (int i = 0; i < 1000; i++)
            sections[i] = lapse_section_create("handed over");
        pthread_create(workers, NULL, destroy_all, sections);
        pthread_join(workers[0], NULL);
    }
    fprintf(stderr, "%ld", resident_kib() - before);
}

static void no_memory(void) {
    one_round();
    struct rlimit usual, none = {0, 0};
    getrlimit(RLIMIT_AS, &usual);
    none.rlim_max = usual.rlim_max;
    setrlimit(RLIMIT_AS, &none);
    static void *volatile hoard;
    for (void **block; (block = malloc(sizeof *block)); hoard = block)
        *block = hoard;
    errno = EXDEV;
    for (int i = 0; i < 2000; i++) {
        lapse_section *section =
            lapse_section_create("a name that is too long for the slot itself");
        lapse_pause();
        lapse_section_start(section);
        lapse_resume();
        lapse_section_start(section);
        lapse_region_push("deeper");
        lapse_category("category", 0);
        lapse_kernel_end(lapse_kernel_begin(LAPSE_PARALLEL_FOR, "kernel", 0));
    }
    for (int i = 0; i < 2000; i++)
        lapse_region_pop();
    if (errno != EXDEV)
        abort();
    setrlimit(RLIMIT_AS, &usual);
}

/* With a tool named, that tool is under test in place of the callbacks. */
int main(int argc, char **argv) {
    if (!getenv("KOKKOS_TOOLS_LIBS"))
        lapse_set_callbacks(&counters);
    shared = lapse_section_create("shared");
#define RUN(function)                                                                              \
    if (strcmp(argv[argc - 1], #function) == 0)                                                    \
    return function(), 0
    RUN(threads);
    RUN(pauses);
    RUN(switches);
    RUN(cancel);
    RUN(exit_meanwhile);
    RUN(forks);
    RUN(idle_child);
    RUN(signals);
    RUN(jumps);
    RUN(raw_forks);
    RUN(exit_in_malloc);
    RUN(exit_in_wait);
    RUN(churn);
    RUN(no_memory);
    return 1;
}
