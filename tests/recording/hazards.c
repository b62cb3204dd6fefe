/* Things that large programs do to their own process. The first argument names one. */
#include "scenarios.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static lapse_section *shared;
static int stopping;

static void *count_to(void *count) {
    for (long i = 0; i < *(long *)count; i++) {
        lapse_section_start(shared);
        pairs("inner", 1);
        lapse_section_stop(shared);
    }
    return NULL;
}

static void *record_until_stopped(void *unused) {
    char name[32];
    for (long i = 0; !__atomic_load_n(&stopping, __ATOMIC_RELAXED); i++) {
        snprintf(name, sizeof name, "parent %ld", i % 500);
        pairs(name, 1);
        if (i % 64 == 0)
            usleep(100);
    }
    return unused;
}

static void eight_threads(long count) {
    shared = lapse_section_create("shared");
    in_threads(8, count_to, &count);
}

static void *start_or_stop(void *count) {
    static long started, roles;
    long starts = __atomic_fetch_add(&roles, 1, __ATOMIC_RELAXED) % 2;
    for (long i = 0; i < *(long *)count; i++) {
        if (starts) {
            while (__atomic_load_n(&started, __ATOMIC_RELAXED) > 100)
                sched_yield();
            lapse_section_start(shared);
            __atomic_add_fetch(&started, 1, __ATOMIC_RELEASE);
            continue;
        }
        while (__atomic_sub_fetch(&started, 1, __ATOMIC_ACQUIRE) < 0) {
            __atomic_add_fetch(&started, 1, __ATOMIC_RELAXED);
            sched_yield();
        }
        lapse_section_stop(shared);
    }
    return NULL;
}

static void hand_offs(long count) {
    shared = lapse_section_create("shared");
    in_threads(4, start_or_stop, &count);
}

static void wait_for(pid_t child) {
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(long count) {
    shared = lapse_section_create("shared");
    lapse_metadata("mesh", "coarse");
    lapse_region_push("around fork");
    pthread_t recorder;
    pthread_create(&recorder, NULL, record_until_stopped, NULL);
    for (long i = 0; i < count; i++) {
        pid_t child = fork();
        if (!child) {
            lapse_region_pop();
            count_to(&(long){3});
            exit(0);
        }
        wait_for(child);
    }
    __atomic_store_n(&stopping, 1, __ATOMIC_RELAXED);
    pthread_join(recorder, NULL);
    lapse_region_pop();
}

static void runs_commands(long count) {
    shared = lapse_section_create("shared");
    pairs("work", count);
    lapse_region_push("around commands");
    REQUIRE(system("true") == 0);
    for (int execs = 0; execs < 2; execs++) {
        pid_t child = fork();
        if (!child && execs)
            execlp("true", "true", NULL);
        if (!child) {
            lapse_region_pop();

#ifndef BARE_HOST
            lapse_pause();
            lapse_resume();
#endif
            lapse_section_destroy(shared);
            exit(0);
        }
        wait_for(child);
    }
    lapse_region_pop();
    pairs("work", count);
}

static void exits_while_threads_record(long count) {
    for (int i = 0; i < 3; i++) {
        pthread_t recorder;
        pthread_create(&recorder, NULL, record_until_stopped, NULL);
        pthread_detach(recorder);
    }
    pairs("work", count);
    usleep(20000);
}

/* Enough new names and events that the spool must grow. */
static void grow(long count) {
    char name[32];
    for (int i = 0; i < 200; i++) {
        snprintf(name, sizeof name, "name %d", i);
        pairs(name, 1);
    }
    pairs("work", count);
}

static void reuses_descriptors(long count) {
    pairs("work", count);
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    int first = open("own", O_WRONLY | O_CREAT, 0600);
    for (int fd = first + 1; fd < 16; fd++)
        dup2(first, fd);
    grow(count);
    lapse_finalize();
    struct stat status;
    for (int fd = first; fd < 16; fd++)
        REQUIRE(fstat(fd, &status) == 0 && status.st_size == 0);
}

/* While a written spool is due a flush. */
static void runs_out_of_descriptors(long count) {
    pairs("work", 2 * count);
    struct rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){3, before.rlim_max});
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    usleep(400000);
    setrlimit(RLIMIT_NOFILE, &before);
}

static void has_no_standard_streams(long count) {
    for (int fd = 0; fd < 3; fd++)
        close(fd);
    pairs("work", count);
    for (int fd = 0; fd < 3; fd++)
        REQUIRE(fcntl(fd, F_GETFD) < 0);
    lapse_region_pop();
    grow(count);
}

static void has_a_broken_stderr(long count) {
    int ends[2];
    REQUIRE(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
    pairs("work", count);
    lapse_region_pop();
    grow(count);
}

static void changes_directory(long count) {
    REQUIRE(mkdir("elsewhere", 0700) == 0 && chdir("elsewhere") == 0);
    pairs("work", count);
    grow(count);
}

static void removes_the_output(long count) {
    pairs("work", count);
    REQUIRE(system("rm -r lapse-out") == 0);
    grow(count);
}

static void traps_floating_point(long count) {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
    pairs("work", count);
    grow(count);
#ifndef BARE_HOST
    const double samples[] = {0.1, 0.7, DBL_MAX, DBL_MAX, -INFINITY, NAN, DBL_TRUE_MIN};
    for (size_t i = 0; i < sizeof samples / sizeof *samples; i++)
        lapse_counter("counter", samples[i]);
#endif
    lapse_finalize();
    REQUIRE(!fetestexcept(FE_ALL_EXCEPT) && fegetround() == FE_UPWARD);
}

static void keeps_errno(long count) {
    errno = EDOM;
    pairs("work", count);
    lapse_region_pop();
    lapse_allocated("Host", "label", &count, 8);
    grow(count);
    lapse_finalize();
    REQUIRE(errno == EDOM);
}

static void uses_decimal_commas(long count) {
    REQUIRE(setlocale(LC_ALL, "") && *localeconv()->decimal_point == ',');
    pairs("work", count);
    grow(count);
}

static void *record_though_cancelled(void *count) {
    pthread_cancel(pthread_self());
    lapse_region_pop();
    grow(*(long *)count);
    pthread_testcancel();
    abort();
}

static void cancels_a_thread(long count) {
    in_threads(1, record_though_cancelled, &count);
    pairs("work", count);
}

static void *record_on_a_small_stack(void *count) {
    pairs("work", *(long *)count);
    lapse_region_pop();
    grow(*(long *)count);
    lapse_finalize();
    return NULL;
}

static void has_a_small_stack(long count) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 48 * 1024);
    pthread_t thread;
    pthread_create(&thread, &small, record_on_a_small_stack, &count);
    pthread_join(thread, NULL);
}

static void leaves_by_pthread_exit(long count) {
    pairs("work", count);
    grow(count);
    pthread_exit(NULL);
}

static void on_alarm(int signal_number) {
    (void)signal_number;
    pairs("handler", 1); /* NOLINT(bugprone-signal-handler): that it is safe is the test */
}

static void records_in_a_signal_handler(long count) {
    pairs("work", count);
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 50}, {0, 50}}, NULL);
    grow(count);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void exit_now(int signal_number) {
    (void)signal_number;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do this on SIGTERM */
}

/* New names keep the tools on their slow paths, where the signal is then likely to fall. */
static void exits_in_a_signal_handler(long count) {
    pairs("work", 2 * count);
    signal(SIGALRM, exit_now);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 2000}}, NULL);
    char name[32];
    for (long i = 0;; i++) {
        snprintf(name, sizeof name, "name %ld", i);
        pairs(name, 1);
    }
}

static void exits_while_in_malloc(long count) {
    pairs("work", 2 * count);
    signal(SIGALRM, exit_now);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 2000}}, NULL);
    static void *volatile blocks[16];
    for (size_t i = 0;; i++) {
        free(blocks[i % 16]);
        blocks[i % 16] = malloc(3000 + i % 4000);
    }
}

static void grows(long count) {
    pairs("work", count);
    grow(count);
}

static void runs_out_of_memory(long count) {
    pairs("work", count);
    struct rlimit before;
    getrlimit(RLIMIT_AS, &before);
    setrlimit(RLIMIT_AS, &(struct rlimit){0, before.rlim_max});
    char name[32];
    for (int i = 0; i < 20000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        LAPSE_SECTION(section, name);
        lapse_section_start(section);
        pairs(name, 1);
        lapse_section_stop(section);
    }
    /* A trace that has stopped tries again after a tenth of a second. */
    if (getenv("RECOVER") && setrlimit(RLIMIT_AS, &before) == 0)
        usleep(150000);
    pairs("work", count);
}

static void *count_in_file(void *progress) {
    for (long *finished = progress;; __atomic_store_n(finished, *finished + 1, __ATOMIC_RELEASE))
        count_to(&(long){1});
    return NULL;
}

/* The file "progress" holds how many rounds each thread has finished, for after the kill. */
static void records_until_killed(long threads) {
    int fd = open("progress", O_RDWR | O_CREAT | O_TRUNC, 0600);
    REQUIRE(ftruncate(fd, threads * (long)sizeof(long)) == 0);
    long *progress = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    shared = lapse_section_create("shared");
    count_to(&(long){1});
    progress[0] = 1;
    for (long i = 1; i < threads; i++)
        pthread_create(&(pthread_t){0}, NULL, count_in_file, &progress[i]);
    puts("recording");
    fflush(stdout);
    count_in_file(progress);
}

const struct scenario scenarios[] = {
    SCENARIO(eight_threads),
    SCENARIO(hand_offs),
    SCENARIO(forks),
    SCENARIO(runs_commands),
    SCENARIO(exits_while_threads_record),
    SCENARIO(reuses_descriptors),
    SCENARIO(runs_out_of_descriptors),
    SCENARIO(has_no_standard_streams),
    SCENARIO(has_a_broken_stderr),
    SCENARIO(changes_directory),
    SCENARIO(removes_the_output),
    SCENARIO(traps_floating_point),
    SCENARIO(keeps_errno),
    SCENARIO(uses_decimal_commas),
    SCENARIO(cancels_a_thread),
    SCENARIO(has_a_small_stack),
    SCENARIO(leaves_by_pthread_exit),
    SCENARIO(records_in_a_signal_handler),
    SCENARIO(exits_in_a_signal_handler),
    SCENARIO(exits_while_in_malloc),
    SCENARIO(grows),
    SCENARIO(runs_out_of_memory),
    SCENARIO(records_until_killed),
    {NULL, NULL},
};
