/* Jumps, raw forks, and trouble with the spool or its disk. The first argument names one. */
#include "faulty_disk.h"
#include "scenarios.h"

#include <fcntl.h>
#include <glob.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

static sigjmp_buf landing;

static void jump(int signal_number) {
    siglongjmp(landing, signal_number); /* NOLINT(bugprone-signal-handler): that is the test */
}

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *record_after(void *count) {
    LAPSE_SECTION(after, "after");
    for (long i = 0; i < *(long *)count; i++) {
        lapse_section_start(after);
        pairs("work", 1);
        lapse_section_stop(after);
    }
    return NULL;
}

/* New names keep the calls on their slow paths too. */
static void jumps_out_of_calls(long count) {
    static volatile long jumps, names;
    lapse_section *busy = lapse_section_create("busy");
    signal(SIGALRM, jump);
    sigsetjmp(landing, 1);
    if (jumps++ < 300) {
        setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 20 + jumps % 50}}, NULL);
        for (char name[32] = "name ";;) {
            name[5] = (char)('a' + names++ % 7);
            lapse_section_start(busy);
            pairs(name, 1);
            lapse_section_stop(busy);
            lapse_section_destroy(lapse_section_create(name));
        }
    }
    record_after(&count);
    in_threads(1, record_after, &count);
}

static void forks_without_the_library(long count) {
    pairs("work", count);
    for (int records = 0; records < 2; records++) {
        pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
        if (!child) {
            pairs("in the child", records);
            exit(0);
        }
        int status = 0;
        REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    }
    pairs("work", count);
}

static void record_and_exit(void) {
    pairs("work", 5000);
    exit(0);
}

static void lives_on_a_small_stack(long bytes) {
    const size_t gap = 1 << 20;
    char *pages = mmap(NULL, gap + (size_t)bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(pages + gap, (size_t)bytes, PROT_READ | PROT_WRITE) == 0);
    ucontext_t fiber;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = pages + gap, .ss_size = (size_t)bytes};
    makecontext(&fiber, record_and_exit, 0);
    setcontext(&fiber);
}

static int open_spool(void) {
    glob_t found;
    REQUIRE(glob("lapse-out/*.spool", 0, NULL, &found) == 0);
    int fd = open(found.gl_pathv[0], O_WRONLY);
    globfree(&found);
    return fd;
}

static void truncates_the_spool(long count) {
    pairs("work", count);
    REQUIRE(ftruncate(open_spool(), 0) == 0);
    pairs("work", count);
}

static void overwrites_the_spool(long count) {
    pairs("work", count);
    static char garbage[65536];
    REQUIRE(write(open_spool(), memset(garbage, 0xa5, sizeof garbage), sizeof garbage) > 0);
    pairs("work", count);
}

static void read_past_the_end_of_a_file(void) {
    int fd = open("empty", O_RDWR | O_CREAT, 0600);
    (void)*(volatile char *)mmap(NULL, 1, PROT_READ, MAP_SHARED, fd, 0);
}

static void handles_its_own_bus_error(long count) {
    signal(SIGBUS, jump);
    pairs("work", count);
    if (!sigsetjmp(landing, 1)) {
        read_past_the_end_of_a_file();
        abort();
    }
    pairs("work", count);
}

static void dies_of_its_own_bus_error(long count) {
    pairs("work", count);
    read_past_the_end_of_a_file();
}

/* Across the first few flushes. */
static void counts_on_the_lowest_descriptor(long count) {
    pairs("work", 2 * count);
    int lowest = dup(STDOUT_FILENO);
    for (double end = seconds() + 0.5; seconds() < end;)
        REQUIRE(close(lowest) == 0 && dup(STDOUT_FILENO) == lowest);
}

static void await_a_fault_of_the_disk(void) {
    for (double end = seconds() + 60; !disk_faults(); usleep(1000))
        REQUIRE(seconds() < end);
}

static void meets_a_stalled_disk(long count) {
    pairs("work", count);
    disk_set(DISK_STALLS);
    await_a_fault_of_the_disk();
    char name[32];
    for (int i = 0; i < 2000; i++) {
        snprintf(name, sizeof name, "name %d", i);
        pairs(name, 1);
    }
    pairs("work", count);
    disk_set(DISK_WORKS);
}

static void meets_a_full_disk_that_recovers(long count) {
    pairs("before", 1);
    disk_set(DISK_IS_FULL);
    pairs("work", count);
    await_a_fault_of_the_disk();
    disk_set(DISK_WORKS);
    usleep(150000);
    pairs("after", count);
}

static int has_ended;

/* On this thread, any other system call ends the process. */
static void *record_with_no_system_call(void *unused) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_gettime, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clock_nanosleep, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    struct sock_fprog filter = {sizeof steps / sizeof *steps, steps};
    double end = seconds() + 0.3;
    for (int round = 0; round < 200 || seconds() < end; round++) {
        if (round == 100)
            REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
        lapse_region_push("step");
        pairs("work", 1);
        lapse_kernel_end(lapse_kernel_begin(LAPSE_PARALLEL_FOR, "kernel", 0));
        lapse_region_pop();
    }
    __atomic_store_n(&has_ended, 1, __ATOMIC_RELEASE);
    for (;;)
        usleep(100000);
    return unused;
}

static void forbids_system_calls(long unused) {
    (void)unused;
    pthread_create(&(pthread_t){0}, NULL, record_with_no_system_call, NULL);
    while (!__atomic_load_n(&has_ended, __ATOMIC_ACQUIRE))
        usleep(1000);
}

/* Prints how many writes there were while it was busy, and then hangs. */
static void is_busy_then_hangs(long milliseconds) {
    pairs("work", 1);
    usleep(200000);
    long before = disk_writes();
    for (double end = seconds() + 1e-3 * (double)milliseconds; seconds() < end; usleep(1000))
        pairs("work", 1);
    lapse_region_push("stuck");
    printf("%ld writes\n", disk_writes() - before);
    fflush(stdout);
    pause();
}

const struct scenario scenarios[] = {
    SCENARIO(jumps_out_of_calls),
    SCENARIO(forks_without_the_library),
    SCENARIO(lives_on_a_small_stack),
    SCENARIO(truncates_the_spool),
    SCENARIO(overwrites_the_spool),
    SCENARIO(handles_its_own_bus_error),
    SCENARIO(dies_of_its_own_bus_error),
    SCENARIO(counts_on_the_lowest_descriptor),
    SCENARIO(meets_a_stalled_disk),
    SCENARIO(meets_a_full_disk_that_recovers),
    SCENARIO(forbids_system_calls),
    SCENARIO(is_busy_then_hangs),
    {NULL, NULL},
};
