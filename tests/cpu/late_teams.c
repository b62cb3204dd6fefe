/* A library that starts teams for long enough that Lapse's thread comes round to it. */
#include "burn.h"

#include <omp.h>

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

void (*entry)(double) = run_teams;
