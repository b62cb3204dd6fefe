/* Takes steps of 200 rows, with counters and allocations, until every series is full. With an
 * argument, it then says so and waits to be killed. */
#include <lapse/lapse.h>

#include <stdio.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void take_step(int step) {
    static const char *const counters[] = {"energy", "residual", "time step", "particles"};
    static char block;
    LAPSE_LAP(step);
    lapse_allocated("Host", "work", &block, 1000 + (uint64_t)step);
    for (int row = 0; row < 193; row++) {
        char name[32];
        snprintf(name, sizeof name, "Solver::part%03d", row);
        LAPSE_REGION(name);
    }
    for (int at = 0; at < 4; at++)
        lapse_counter(counters[at], at - 1.0 / (step + 1));
}

int main(int count, char **arguments) {
    (void)arguments;
    LAPSE_REGION("loop");
    double end = now() + 0.95;
    for (int step = 0; now() < end; step++)
        take_step(step);
    if (count > 1) {
        puts("waiting");
        fflush(stdout);
        pause();
    }
    return 0;
}
