/* Reads a call's arguments by their roles, whether C passed them or Fortran. */
#ifndef LAPSE_MPI_ARGUMENTS_H
#define LAPSE_MPI_ARGUMENTS_H

#include "mpi/binding.h"
#include "mpi/type_sizes.h"

struct arguments {
    const struct binding *binding;
    const mpi_word *words;
    /* A frequent function's row of the table and its form, so that the compiler leaves out what it
     * does not need. Else NULL, and the binding has the same. */
    const char *roles;
    enum action action;
    enum form form;
};

ALWAYS_INLINE unsigned position_of(struct arguments arguments, enum role role) {
    if (!arguments.roles)
        return arguments.binding->positions[role];
    const char *letter = __builtin_strchr(arguments.roles, ROLE_LETTERS[role]);
    return letter ? (unsigned)(letter - arguments.roles) + 1 : 0;
}

ALWAYS_INLINE enum action action_of(struct arguments arguments) {
    return arguments.roles ? arguments.action : arguments.binding->action;
}

ALWAYS_INLINE enum form form_of(struct arguments arguments) {
    return arguments.roles ? arguments.form : arguments.binding->form;
}

ALWAYS_INLINE bool has_argument(struct arguments arguments, enum role role) {
    return position_of(arguments, role);
}

ALWAYS_INLINE bool makes_request(struct arguments arguments) {
    return has_argument(arguments, NEW_REQUEST) || has_argument(arguments, NEW_PERSISTENT);
}

ALWAYS_INLINE bool is_fortran(struct arguments arguments) {
    return UNLIKELY(form_of(arguments) >= FORM_FORTRAN);
}

/* Of a wide integer, the lower half comes first. MPI itself uses no more. */
ALWAYS_INLINE bool is_wide(struct arguments arguments) {
    return is_fortran(arguments) && LOAD(arguments.binding->is_wide);
}

ALWAYS_INLINE int integer_at(struct arguments arguments, mpi_word array, int index) {
    return ((const int *)array)[index && is_wide(arguments) ? 2 * (ptrdiff_t)index : index];
}

ALWAYS_INLINE mpi_word argument_word(struct arguments arguments, enum role role) {
    return arguments.words[position_of(arguments, role) - 1];
}

ALWAYS_INLINE int argument_int(struct arguments arguments, enum role role) {
    mpi_word given = argument_word(arguments, role);
    return is_fortran(arguments) ? *(const int *)given : (int)given;
}

ALWAYS_INLINE int64_t argument_count(struct arguments arguments, enum role role) {
    return UNLIKELY(form_of(arguments) == FORM_LARGE_COUNT)
               ? (int64_t)argument_word(arguments, role)
               : argument_int(arguments, role);
}

ALWAYS_INLINE int64_t argument_count_at(struct arguments arguments, enum role role, int index) {
    mpi_word array = argument_word(arguments, role);
    return !array                                   ? 0
           : form_of(arguments) == FORM_LARGE_COUNT ? ((const int64_t *)array)[index]
                                                    : integer_at(arguments, array, index);
}

/* Of an array, or of a handle that is passed by reference. 0 if there is none. */
ALWAYS_INLINE mpi_word argument_handle_at(struct arguments arguments, enum role role,
                                          enum handle_kind kind, int index) {
    mpi_word array = argument_word(arguments, role);
    if (UNLIKELY(!array))
        return 0;
    if (is_fortran(arguments) && abi.from_fortran[kind])
        return abi_from_fortran(kind, integer_at(arguments, array, index));
    if (is_fortran(arguments) || (abi.has_int_handles && kind != HANDLE_FILE))
        return (uint32_t)integer_at(arguments, array, index);
    return ((const mpi_word *)array)[index];
}

ALWAYS_INLINE mpi_word argument_handle(struct arguments arguments, enum role role,
                                       enum handle_kind kind) {
    if (is_fortran(arguments))
        return argument_handle_at(arguments, role, kind, 0);
    mpi_word given = argument_word(arguments, role);
    return abi.has_int_handles && kind != HANDLE_FILE ? (uint32_t)given : given;
}

/* MPI may ignore a type, so it is not asked about one that moves nothing. */
ALWAYS_INLINE uint64_t bytes_of(int64_t count, mpi_word type) {
    return LIKELY(count > 0) ? (uint64_t)count * type_size(type) : 0;
}

ALWAYS_INLINE uint64_t argument_bytes(struct arguments arguments, enum role count, enum role type) {
    if (!has_argument(arguments, type))
        return 0;
    return bytes_of(has_argument(arguments, count) ? argument_count(arguments, count) : 1,
                    argument_handle(arguments, type, HANDLE_TYPE));
}

#endif
