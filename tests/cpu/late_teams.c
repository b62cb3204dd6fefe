/* A library that starts teams for long enough that Lapse's thread comes round to it. */
#include "burn.h"

#include <omp.h>
#include <stdlib.h>
#include <unistd.h>

/* clang-format off */
static BURNER(in_worker)
    /* clang-format on */

    static void run_teams(double seconds) {
    for (int step = 0; step < 20; step++) {
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num())
            in_worker(seconds / 2);
    }
}

__attribute__((constructor)) static void at_load(void) {
    if (!getenv("EXIT_AT_LOAD"))
        return;
    usleep(500000);
    exit(0);
}

void (*entry)(double) = run_teams;
