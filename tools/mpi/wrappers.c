/* The exported functions, but for the frequent ones, which are in call.c. */
#include "mpi/wrapper.h"

#define SHARED(wrapper, symbol, Name, count, form)                                                 \
    wrapper(symbol, count,                                                                         \
            call_enter(&call, FUNCTION_##Name, form, words, __builtin_return_address(0)),          \
            call_leave(&call, words, result))

#define CALL(Name, name, count, action, roles)                                                     \
    static_assert(sizeof(roles) - 1 == (count), "each argument has a role");                       \
    SHARED(C_WRAPPER, MPI_##Name, Name, count, FORM_C)                                             \
    SHARED(FORTRAN_WRAPPER, mpi_##name##_, Name, count, FORM_FORTRAN)                              \
    SHARED(FORTRAN_WRAPPER, mpi_##name##_f08_, Name, count, FORM_FORTRAN_08)

#define DATA(Name, name, count, action, roles)                                                     \
    CALL(Name, name, count, action, roles)                                                         \
    LARGE_COUNT_OF_DATA(Name, count)

#define FREQUENT(row, Name, name, count, action, roles) LARGE_COUNT_OF_##row(Name, count)
#define LARGE_COUNT_OF_CALL(Name, count)
#define LARGE_COUNT_OF_DATA(Name, count)                                                           \
    SHARED(C_WRAPPER, MPI_##Name##_c, Name, count, FORM_LARGE_COUNT)

#include "mpi/functions.h"
