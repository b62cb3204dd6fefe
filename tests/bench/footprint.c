/* bench_footprint WORKLOAD: what recording adds to a process's memory and to a file system's load.
 */
#include "sampler.h"

#include <lapse/lapse.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static long names;

static double figure_in(const char *path, const char *key) {
    char line[256];
    double figure = 0;
    FILE *file = fopen(path, "r");
    while (file && fgets(line, sizeof line, file))
        figure = strncmp(line, key, strlen(key)) == 0 ? strtod(line + strlen(key), NULL) : figure;
    if (file)
        fclose(file);
    return figure;
}

static double peak_bytes(void) {
    return 1024 * figure_in("/proc/self/status", "VmHWM:");
}

static void *use_names(void *unused) {
    char name[32];
    for (long i = 0; i < names; i++) {
        snprintf(name, sizeof name, "kernel %ld", i);
        LAPSE_REGION(name);
    }
    return unused;
}

/* The kernel counts every thread's calls of write and its kin. The first seconds are left out. */
static void count_writes(void) {
    use_names(NULL);
    double before = 0;
    long tenths = 10 * bench_setting("BENCH_SECONDS", 10);
    for (long tenth = -tenths / 10; tenth < tenths; tenth++) {
        before = tenth == 0 ? figure_in("/proc/self/io", "syscw:") : before;
        use_names(NULL);
        usleep(100000);
    }
    printf("writes=%g\n", figure_in("/proc/self/io", "syscw:") - before);
}

int main(int argc, char **argv) {
    names = bench_setting("BENCH_NAMES", 200);
    if (argc > 1 && strcmp(argv[1], "writes") == 0) {
        count_writes();
        return 0;
    }
    double before = peak_bytes();
    long threads = bench_setting("BENCH_THREADS", 0);
    for (long i = 0; i < threads; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, use_names, NULL) != 0 || pthread_join(thread, NULL) != 0)
            abort();
    }
    for (int round = 0; !threads && round < 2; round++)
        use_names(NULL);
    double running = peak_bytes();
    lapse_finalize();
    printf("before_bytes=%g running_bytes=%g exit_bytes=%g\n", before, running, peak_bytes());
    return 0;
}
