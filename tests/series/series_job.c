/* Takes a step for each number in the file "steps", which lasts so many microseconds. Its arguments
 * are words that say how. Time passes on a clock of its own, so every figure is exact. */
#include <lapse/lapse.h>

#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static char **words;
static uint64_t now_ns = 1000000000;
static int is_clock_real;

__attribute__((visibility("default"))) int clock_gettime(clockid_t clock_id, struct timespec *tp) {
    if (clock_id != CLOCK_MONOTONIC || is_clock_real)
        return (int)syscall(SYS_clock_gettime, clock_id, tp);
    uint64_t now = __atomic_load_n(&now_ns, __ATOMIC_RELAXED);
    *tp = (struct timespec){(time_t)(now / 1000000000), (long)(now % 1000000000)};
    return 0;
}

/* A real wait for a CPU has no place on that clock. The C library declares this as variadic. */
__attribute__((visibility("default"))) int open_file(const char *path, int flags,
                                                     int mode) __asm__("open");
int open_file(const char *path, int flags, int mode) {
    bool is_hidden = !is_clock_real && strstr(path, "/schedstat");
    return (int)syscall(SYS_openat, AT_FDCWD, is_hidden ? "" : path, flags, mode);
}

/* Before Lapse is loaded. */
static void choose_clock(int count, char **arguments) {
    is_clock_real = count > 1 && strcmp(arguments[1], "real") == 0;
}
__attribute__((section(".preinit_array"), used)) static void (*const early)(int,
                                                                            char **) = choose_clock;

static int has(const char *word) {
    char **at = words;
    while (*at && strcmp(*at, word) != 0)
        at++;
    return *at != NULL;
}

/* All threads do this on one CPU. */
static void spin(long microseconds) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    for (long end = time.tv_sec * 1000000 + time.tv_nsec / 1000 + microseconds;
         time.tv_sec * 1000000 + time.tv_nsec / 1000 < end;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
}

static void kernel(const char *name, long microseconds) {
    lapse_kernel span = lapse_kernel_begin(LAPSE_PARALLEL_FOR, name, 0);
    if (has("spin"))
        spin(microseconds);
    else if (is_clock_real)
        usleep((useconds_t)microseconds);
    __atomic_add_fetch(&now_ns, 1000 * (uint64_t)microseconds, __ATOMIC_RELAXED);
    lapse_kernel_end(span);
}

static void add_small_rows(int count) {
    for (int at = 0; at < count; at++) {
        char name[32];
        snprintf(name, sizeof name, "small %d", at);
        kernel(name, 1);
    }
}

static void take_step(long step, long microseconds) {
    static char *volatile leaked[1000];
    const size_t leak = 1 << 20;
    if (has("laps"))
        lapse_lap_push(has("tens") ? 1000 + 10 * step : step);
    kernel("solve", microseconds);
    if (has("crowd"))
        add_small_rows(100);
    if (has("levels")) {
        lapse_counter("energy", -1.0 / (double)(step + 1));
        lapse_allocated("Host", "history", (char *)4096 + step, 1000);
    }
    if (has("leak") && (leaked[step] = malloc(leak)))
        memset(leaked[step], 1, leak);
    if (has("laps"))
        lapse_region_pop();
}

static void *take_steps(void *unused) {
    FILE *steps = fopen("steps", "r");
    char line[32];
    lapse_region_push("loop");
    for (long step = 0; steps && fgets(line, sizeof line, steps); step++) {
        long microseconds = strtol(line, NULL, 10);
        if (microseconds < 0)
            lapse_reset();
        else
            take_step(step, microseconds);
    }
    if (has("kill"))
        raise(SIGKILL);
    if (has("hang")) {
        lapse_lap_push(-1);
        puts("hanging");
        fflush(stdout);
        pause();
    }
    lapse_region_pop();
    if (steps)
        fclose(steps);
    return unused;
}

int main(int count, char **arguments) {
    (void)count;
    words = arguments;
    for (int round = 0; has("crowd") && round < 100; round++)
        add_small_rows(100);
    cpu_set_t one_cpu = {0};
    CPU_SET(sched_getcpu(), &one_cpu);
    if (has("spin") && sched_setaffinity(0, sizeof one_cpu, &one_cpu) != 0)
        abort();
    pthread_t workers[3];
    int worker_count = has("team") ? 3 : has("worker");
    for (int at = 0; at < worker_count; at++)
        if (pthread_create(&workers[at], NULL, take_steps, NULL) != 0)
            abort();
    for (int at = 0; at < worker_count; at++)
        pthread_join(workers[at], NULL);
    if (!worker_count)
        take_steps(NULL);
    return 0;
}
