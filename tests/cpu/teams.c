/* Teams of four under two regions in turn. Without -fopenmp it makes the call that clang would. */
#include "burn.h"

#include <lapse/lapse.h>
#include <stdio.h>

/* clang-format off */
static BURNER(in_team)
    /* clang-format on */

    static void member(int is_annotated) {
    if (is_annotated)
        lapse_region_push("work");
    in_team(0.01);
    if (is_annotated)
        lapse_region_pop();
}

#ifdef _OPENMP
static long run_team(int is_annotated) {
    long sum = 0;
    if (is_annotated) {
#pragma omp parallel reduction(task, + : sum)
        {
            member(1);
            sum += 7;
        }
    } else {
#pragma omp parallel for schedule(dynamic, 1)
        for (int i = 0; i < 4; i++) {
            member(0);
#pragma omp atomic
            sum += 7;
        }
    }
    return sum;
}
#else
void kmpc_fork_call(const void *location, int count, void *body, ...) __asm__("__kmpc_fork_call");

/* Enough arguments for some to go on the stack. */
static void body(int *global_id, int *id, int *is_annotated, long *sum, long *a, long *b, long *c,
                 long *d, long *e, long *f) {
    (void)global_id, (void)id;
    member(*is_annotated);
    __atomic_fetch_add(sum, *a + *b + *c + *d + *e + *f, __ATOMIC_RELAXED);
}

static long run_team(int is_annotated) {
    static const struct {
        int words[4];
        const char *source;
    } location = {{0, 2}, ";unknown;unknown;0;0;;"};
    long sum = 0, one = 1, two = 2;
    kmpc_fork_call(&location, 8, (void *)body, &is_annotated, &sum, &one, &one, &one, &one, &one,
                   &two);
    return sum;
}
#endif

int main(void) {
    long sum = 0;
    for (int step = 0; step < 5; step++) {
        lapse_region_push("solve");
        sum += run_team(1);
        lapse_region_pop();
        lapse_region_push("update");
        sum += run_team(0);
        lapse_region_pop();
    }
    printf("%ld\n", sum);
}
