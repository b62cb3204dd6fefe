/* Plays the scenarios that its arguments name. It is built with Lapse's calls, and without. */
#include "burn.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <lapse/lapse.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* clang-format off */
static BURNER(heavy)
static BURNER(light)
static BURNER(in_thread)
static BURNER(in_child)
    /* clang-format on */

    static __attribute__((noinline)) void brief_a(void) {
    OWN_CODE(brief_a);
    SPIN(1000);
}

static __attribute__((noinline)) void brief_b(void) {
    OWN_CODE(brief_b);
    SPIN(3000);
}

static void regions(void) {
    lapse_region_push("solve");
    heavy(0.3);
    lapse_region_pop();
    light(0.1);
}

/* Regions far shorter than the time between samples. */
static void alternate(void) {
    for (double end = thread_seconds() + 0.5; thread_seconds() < end;) {
        for (int i = 0; i < 1000; i++) {
            lapse_region_push("a");
            brief_a();
            lapse_region_pop();
            lapse_region_push("b");
            brief_b();
            lapse_region_pop();
        }
    }
}

static void empty_regions(void) {
    for (double end = thread_seconds() + 0.3; thread_seconds() < end;) {
        for (int i = 0; i < 10000; i++) {
            lapse_region_push("empty");
            lapse_region_pop();
        }
    }
}

static void *work(void *seconds) {
    in_thread(*(double *)seconds);
    return NULL;
}

static void threads(int rounds, int count, double seconds) {
    pthread_t started[8];
    while (rounds--) {
        for (int i = 0; i < count; i++)
            pthread_create(&started[i], NULL, work, &seconds);
        for (int i = 0; i < count; i++)
            pthread_join(started[i], NULL);
    }
}

static void bind_to_one_cpu(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
}

static void call_library(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    (*(void (**)(double))dlsym(library, "entry"))(0.06);
    dlclose(library);
}

static void fork_worker(void) {
    if (fork() == 0) {
        in_child(0.2);
        _exit(0);
    }
    wait(NULL);
}

static void reset_until_a_handler_exits(void) {
    signal(SIGALRM, exit); /* NOLINT(bugprone-signal-handler,cert-*): that is the test */
    ualarm(20000, 0);
    for (;;)
        lapse_reset();
}

static void cut_the_spool_under_an_own_handler(void) {
    signal(SIGBUS, _Exit);
    struct sigaction present = {.sa_handler = _Exit};
    for (int tries = 0; tries < 60000 && present.sa_handler == _Exit; tries++, usleep(1000))
        sigaction(SIGBUS, NULL, &present);
    if (system("truncate -s 0 lapse-out/*.spool") != 0) /* NOLINT(cert-env33-c): for the pattern */
        abort();
    lapse_region_pop();
}

/* As the filter of a container or a service does. */
static void run_without_perf(char **command, unsigned action) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, action),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, rules}) == 0)
        execv(command[0], command);
    exit(77);
}

/* Fails if any descriptor comes or goes meanwhile, besides that of the spool. */
static void watch_descriptors(void) {
    lapse_mark("begun");
    int first = open("/dev/null", O_RDONLY);
    for (double end = thread_seconds() + 0.3; thread_seconds() < end;) {
        char name[32];
        snprintf(name, sizeof name, "%f", thread_seconds());
        lapse_region_push(name);
        light(0.001);
        lapse_region_pop();
        close(first);
        if (open("/dev/null", O_RDONLY) != first || fcntl(first + 1, F_GETFD) >= 0)
            abort();
    }
}

int main(int argc, char **argv) {
#define IS(word) (strcmp(argv[i], word) == 0)
    for (int i = 1; i < argc; i++) {
        if (IS("regions")) {
            regions();
        } else if (IS("alternate")) {
            alternate();
        } else if (IS("empty_regions")) {
            empty_regions();
        } else if (IS("begin")) {
            lapse_region_push("all");
        } else if (IS("reset")) {
            lapse_reset();
        } else if (IS("pause")) {
            lapse_pause();
        } else if (IS("resume")) {
            lapse_resume();
        } else if (IS("resets")) {
            reset_until_a_handler_exits();
        } else if (IS("cut_spool")) {
            cut_the_spool_under_an_own_handler();
        } else if (IS("_exit_in_handler")) {
            signal(SIGTERM, _exit);
            raise(SIGTERM);
        } else if (IS("light")) {
            light(0.15);
        } else if (IS("short_threads")) {
            threads(10, 2, 0.02);
        } else if (IS("long_threads")) {
            threads(1, 3, 0.2);
        } else if (IS("one_cpu")) {
            bind_to_one_cpu();
        } else if (IS("library")) {
            call_library(argv[++i]);
        } else if (IS("fork")) {
            fork_worker();
        } else if (IS("without_perf")) {
            run_without_perf(argv + i + 1, SECCOMP_RET_ERRNO | EPERM);
        } else if (IS("killed_for_perf")) {
            run_without_perf(argv + i + 1, SECCOMP_RET_KILL_PROCESS);
        } else if (IS("descriptors")) {
            watch_descriptors();
        } else if (IS("alone")) {
            /* The kernel allows this only to a process of one thread. */
            puts(unshare(CLONE_THREAD) == 0 ? "alone" : strerror(errno));
        } else if (IS("pthread_exit")) {
            pthread_exit(NULL);
        } else if (IS("forever")) {
            heavy(0.5);
            puts("ready");
            fflush(stdout);
            heavy(1e9);
        } else {
            abort();
        }
    }
}
