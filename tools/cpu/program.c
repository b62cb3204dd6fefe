#include "cpu/program.h"

#include "cpu/ring.h"
#include "cpu/sampler.h"
#include "recording/tool.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/kernel.h"
#include "support/quiet_thread.h"
#include "support/thread_table.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LEAST_NS = 100000000,
    /* Most helpers end sooner, and so never cost the kernel's set-up of perf events. */
    FIRST_WAIT_MS = 4,
    LONGEST_WAIT_MS = 250,
};

enum stage {
    LEFT_ALONE,
    SCOUTED,
    FOUND,
    ENDED
};

static struct program {
    pid_t pid;
    uint64_t start_ns;
    enum stage stage;
    pid_t scout; /* 0 until it runs */
    bool has_scout;
    uint32_t stops; /* a futex */
} program;

/* Its destructor runs if the thread that started the scout calls pthread_exit. */
static pthread_key_t starter_key;

/* ThreadSanitizer kills a child that starts a thread, if its parent had several at the fork. */
extern void tsan_init(void) __asm__("__tsan_init") __attribute__((weak));

bool program_may_have_threads(void) {
    return !tsan_init;
}

/* clang-format off */
static const char *const launchers[] = {
    "lapse", "mpirun*", "mpiexec*", "orte[dr]*", "prte", "prte[dr]*", "prun", "hydra_*", "srun",
    "slurmstepd", "aprun", "jsrun", "palsd", "flux", "flux-*", NULL};
static const char *const other_wrappers[] = {
    "sh", "[abckz]sh", "[bd]ash", "[tm][ck]sh", "ksh93", "fish", "busybox", "salloc", "ssh", "nsys",
    "ncu", "perf", "gdb", "strace", "make", "ctest", "apptainer", "singularity", NULL};
/* clang-format on */

/* `link` is a process's executable in /proc. */
static bool is_one_of(const char *link, const char *const *patterns) {
    char path[PATH_MAX] = "";
    if (readlink(link, path, sizeof path - 1) <= 0)
        return false;
    while (*patterns && fnmatch(*patterns, basename(path), 0) != 0)
        patterns++;
    return *patterns;
}

static bool is_wrapper(void) {
    return is_one_of("/proc/self/exe", launchers) || is_one_of("/proc/self/exe", other_wrappers);
}

static bool has_worked(void) {
    return sampler_cpu_ns() >= LEAST_NS;
}

/* A launcher's own command that ran no other is the program, also if it has mostly waited. */
static bool was_the_command(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    if (clock_nanoseconds(CLOCK_MONOTONIC) - program.start_ns < LEAST_NS ||
        (uint64_t)children.ru_minflt > ring_probe_faults() ||
        waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
        return false;
    char parent[32];
    snprintf(parent, sizeof parent, "/proc/%d/exe", getppid());
    return is_one_of(parent, launchers);
}

static bool sleep_unless_stopped(long ms) {
    futex_wait(&program.stops, 0, (uint64_t)ms * 1000000);
    return !LOAD_ACQUIRE(program.stops);
}

static void wake_scout(void) {
    STORE_RELEASE(program.stops, 1);
    futex_wake(&program.stops);
}

static void *scout(void *unused) {
    STORE(program.scout, own_tid());
    prctl(PR_SET_NAME, "lapse");
    if (!sleep_unless_stopped(FIRST_WAIT_MS) || !quiet_thread_take_descriptors())
        return unused;
    struct guard guard;
    guard_enter(&guard);
    long wait_ms = FIRST_WAIT_MS;
    do {
        sampler_gather();
        if (has_worked()) {
            if (!recorder->begin())
                program_has_ended();
            break;
        }
        wait_ms = wait_ms < LONGEST_WAIT_MS ? wait_ms * 3 / 2 : wait_ms;
    } while (sleep_unless_stopped(wait_ms));
    return unused;
}

void program_start_scout(void) {
    int saved_errno = errno;
    STORE(program.stops, 0);
    STORE(program.scout, 0);
    pthread_t thread;
    if (LOAD(program.stage) == SCOUTED && quiet_thread_start(&thread, scout)) {
        pthread_detach(thread);
        pthread_setspecific(starter_key, &program);
        STORE_RELEASE(program.has_scout, true);
    }
    errno = saved_errno;
}

/* Not pthread_join, which returns before the kernel has let go of the thread. */
bool program_stop_scout(void) {
    if (program.pid != getpid() ||
        !__atomic_exchange_n(&program.has_scout, false, __ATOMIC_ACQ_REL))
        return false;
    int saved_errno = errno;
    wake_scout();
    for (unsigned tries = 0;
         (!LOAD(program.scout) || syscall(SYS_tgkill, program.pid, LOAD(program.scout), 0) == 0) &&
         thread_pause_briefly(&tries);)
        continue;
    errno = saved_errno;
    return true;
}

/* The scout must not keep a process alive whose own threads have all ended. */
static void end_starter(void *unused) {
    (void)unused;
    wake_scout();
}

static void notice_fork(void) {
    if (program.pid == getpid())
        return;
    enum stage stage = program.stage == FOUND ? SCOUTED : program.stage;
    program = (struct program){.pid = getpid(), .start_ns = program.start_ns, .stage = stage};
    sampler_forget();
}

static void after_fork_in_child(void) {
    notice_fork();
    if (program_may_have_threads())
        program_start_scout();
}

void program_start(void) {
    int saved_errno = errno;
    program.pid = getpid();
    program.start_ns = clock_nanoseconds(CLOCK_MONOTONIC);
    sampler_start();
    pthread_atfork(NULL, NULL, after_fork_in_child);
    if (pthread_key_create(&starter_key, end_starter) == 0 && program_may_have_threads() &&
        !is_wrapper()) {
        program.stage = SCOUTED;
        program_start_scout();
    }
    errno = saved_errno;
}

bool program_is_sampled(void) {
    if (!program.pid)
        return false;
    notice_fork();
    enum stage stage = LOAD(program.stage);
    return stage == SCOUTED || stage == FOUND;
}

bool program_is_wanted(void) {
    return program.pid == getpid() && LOAD(program.stage) != LEFT_ALONE &&
           (has_worked() || was_the_command());
}

void program_is_found(void) {
    notice_fork();
    STORE(program.stage, FOUND);
    wake_scout();
}

void program_has_ended(void) {
    STORE(program.stage, ENDED);
    wake_scout();
}
