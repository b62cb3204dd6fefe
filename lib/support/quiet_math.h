/* Brackets arithmetic on a program's thread: in a guard, or alone where that would cost too much.
 * Inside, nothing traps; afterwards the program's floating-point flags are as before. On x86-64 it
 * leaves out the x87 unit, so use no long double. */
#ifndef LAPSE_SUPPORT_QUIET_MATH_H
#define LAPSE_SUPPORT_QUIET_MATH_H

#if defined(__x86_64__)
typedef unsigned quiet_math;

static inline quiet_math quiet_math_begin(void) {
    const unsigned all_masked = 0x1f80;
    quiet_math saved = __builtin_ia32_stmxcsr();
    if ((saved & all_masked) != all_masked)
        __builtin_ia32_ldmxcsr(saved | all_masked);
    return saved;
}

static inline void quiet_math_end(quiet_math saved) {
    if (__builtin_ia32_stmxcsr() != saved)
        __builtin_ia32_ldmxcsr(saved);
}
#else
#include <fenv.h>

typedef fenv_t quiet_math;

static inline quiet_math quiet_math_begin(void) {
    quiet_math saved;
    feholdexcept(&saved);
    return saved;
}

static inline void quiet_math_end(quiet_math saved) {
    fesetenv(&saved);
}
#endif

#endif
