/* Functions that use CPU time, however loaded the machine is. */
#ifndef LAPSE_TESTS_BURN_H
#define LAPSE_TESTS_BURN_H

#include <time.h>

static inline double thread_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#define SPIN(turns)                                                                                \
    for (long turn = 0; turn < (turns); turn++)                                                    \
    __asm__ volatile("")

/* The text keeps the compiler from merging equal functions. */
#define OWN_CODE(name) __asm__ volatile("/* " #name " */")

#define BURNER(name)                                                                               \
    __attribute__((noinline, used)) void name(double seconds) {                                    \
        OWN_CODE(name);                                                                            \
        for (double end = thread_seconds() + seconds; thread_seconds() < end;)                     \
            SPIN(500000);                                                                          \
    }

#endif
