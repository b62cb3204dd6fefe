/* How an exported function is defined. It passes its arguments on as it got them. */
#ifndef LAPSE_MPI_WRAPPER_H
#define LAPSE_MPI_WRAPPER_H

#include "mpi/call.h"

// clang-format off
#define EACH_1(F) F(0)
#define EACH_2(F) EACH_1(F), F(1)
#define EACH_3(F) EACH_2(F), F(2)
#define EACH_4(F) EACH_3(F), F(3)
#define EACH_5(F) EACH_4(F), F(4)
#define EACH_6(F) EACH_5(F), F(5)
#define EACH_7(F) EACH_6(F), F(6)
#define EACH_8(F) EACH_7(F), F(7)
#define EACH_9(F) EACH_8(F), F(8)
#define EACH_10(F) EACH_9(F), F(9)
#define EACH_11(F) EACH_10(F), F(10)
#define EACH_12(F) EACH_11(F), F(11)
#define EACH_13(F) EACH_12(F), F(12)
// clang-format on
#define PARAMETER(n) mpi_word argument_##n
#define ARGUMENT(n) argument_##n
#define STORED(n) words[n]

/* `enter` and `leave` are expressions, which may use `call` and `words`, and the latter `result`.
 */
// NOLINTBEGIN(bugprone-macro-parentheses): these are lists, which bring their own
#define WRAPPER(symbol, parameters, given, stored, enter, leave)                                   \
    __attribute__((visibility("default"))) int symbol parameters;                                  \
    int symbol parameters {                                                                        \
        const mpi_word words[] = {UNPACK given};                                                   \
        struct call call;                                                                          \
        mpi_function next = enter;                                                                 \
        int result = ((int(*) parameters)next)stored;                                              \
        return leave;                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define UNPACK(...) __VA_ARGS__

#define C_WRAPPER(symbol, count, enter, leave)                                                     \
    WRAPPER(symbol, (EACH_##count(PARAMETER)), (EACH_##count(ARGUMENT)), (EACH_##count(STORED)),   \
            enter, leave)

/* Fortran adds ierror, and the lengths of up to two strings. Words that were not passed are junk
 * that nobody reads. */
#define FORTRAN_WRAPPER(symbol, count, enter, leave)                                               \
    WRAPPER(symbol, (EACH_##count(PARAMETER), mpi_word error, mpi_word length, mpi_word other),    \
            (EACH_##count(ARGUMENT), error, length, other),                                        \
            (EACH_##count(STORED), STORED(count), STORED((count) + 1), STORED((count) + 2)),       \
            enter, leave)

#endif
