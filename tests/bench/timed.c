/* Runs a command, and prints its time and peak memory. A child's peak starts from its parent's,
 * which is why this is a small program of its own. */
#include "sampler.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
    double floors[5];
    for (int i = 0; i < 5; i++)
        floors[i] = bench_floor_ns();
    pid_t child;
    int status;
    struct rusage usage;
    double began = bench_now_ns();
    if (argc < 2 || posix_spawnp(&child, argv[1], NULL, NULL, argv + 1, environ) != 0 ||
        wait4(child, &status, 0, &usage) < 0) {
        fputs("cannot run the command\n", stderr);
        return 1;
    }
    double seconds = (bench_now_ns() - began) / 1e9;
    if (bench_setting("BENCH_CPU_TIME", 0))
        seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                  (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
    printf("\nseconds=%g began_ns=%.0f peak_mb=%g floor=%g\n", seconds, began,
           (double)usage.ru_maxrss * 1024 / 1e6, bench_quantile(floors, 5, 0.5));
    return status != 0;
}
