/* A small job to report on. Usage: report_job STEPS FORCE_MS [hang] */
#include <lapse/lapse.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void work(const char *name, long milliseconds) {
    LAPSE_REGION(name);
    usleep((useconds_t)milliseconds * 1000);
}

static void *hang(void *barrier) {
    lapse_thread_name("worker");
    LAPSE_REGION("pool");
    LAPSE_REGION("wait for task");
    pthread_barrier_wait(barrier);
    pause();
    return NULL;
}

static void hang_with_workers(void) {
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 4);
    for (int i = 0; i < 3; i++)
        pthread_create(&(pthread_t){0}, NULL, hang, &barrier);
    LAPSE_REGION("allreduce");
    pthread_barrier_wait(&barrier);
    puts("hung");
    fflush(stdout);
    for (;;)
        pause();
}

int main(int argc, char **argv) {
    long steps = argc > 2 ? strtol(argv[1], NULL, 10) : 0;
    lapse_metadata("steps", argv[1]);
    LAPSE_SECTION(solve, "solve");
    LAPSE_REGION("step");
    for (long step = 0; step < steps; step++) {
        LAPSE_LAP(step);
        lapse_section_start(solve);
        work("force", strtol(argv[2], NULL, 10));
        if (argc > 3 && step == steps - 1)
            hang_with_workers();
        lapse_section_stop(solve);
        work("output", 1);
    }
    return 0;
}
