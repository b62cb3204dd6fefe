/* What differs between the binary interfaces of MPI libraries. The tool includes no mpi.h. */
#ifndef LAPSE_MPI_ABI_H
#define LAPSE_MPI_ABI_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>

/* Any argument: each is an integer or a pointer, and so travels in one register or stack slot. An
 * int's upper half is junk. */
typedef uintptr_t mpi_word;

enum handle_kind {
    HANDLE_COMMUNICATOR,
    HANDLE_WINDOW,
    HANDLE_FILE,
    HANDLE_TYPE,
    HANDLE_REQUEST,
    HANDLE_OPERATION,
    HANDLE_KINDS
};

enum {
    KEPT_FORTRAN_HANDLES = 128
};

struct abi {
    bool has_int_handles; /* but for files */
    mpi_word world, null_communicator, null_type, null_request, no_operation, in_place;
    int any_source, any_tag, no_process, root, thread_multiple, cartesian, graph;
    mpi_word fortran_in_place[2]; /* by whether integers are wide */
    /* Where predefined handles lie, at least those of types. The program has copies of some of Open
     * MPI's. */
    struct handle_range {
        mpi_word start, size;
    } predefined[2];
    mpi_word (*from_fortran[HANDLE_KINDS])(int64_t); /* NULL where the handle is the same */

    /* These are PMPI functions, so other tools do not see them. */
    int (*initialized)(int *flag);
    int (*query_thread)(int *level);
    int (*type_size)(mpi_word type, int64_t *size);
    int (*comm_rank)(mpi_word communicator, int *rank);
    int (*comm_size)(mpi_word communicator, int *size);
    int (*comm_remote_size)(mpi_word communicator, int *size);
    int (*comm_test_inter)(mpi_word communicator, int *flag);
    int (*comm_group)(mpi_word communicator, mpi_word *group);
    int (*comm_remote_group)(mpi_word communicator, mpi_word *group);
    int (*win_get_group)(mpi_word window, mpi_word *group);
    int (*group_size)(mpi_word group, int *size);
    int (*group_translate_ranks)(mpi_word group, int count, const int *ranks, mpi_word other,
                                 int *into);
    int (*group_free)(mpi_word *group);
    int (*topo_test)(mpi_word communicator, int *topology);
    int (*cartdim_get)(mpi_word communicator, int *dimensions);
    int (*graph_neighbors_count)(mpi_word communicator, int rank, int *count);
    int (*dist_graph_neighbors_count)(mpi_word communicator, int *in, int *out, int *weighted);
};

/* The MPI that the process has initialized, if it is a known one. */
extern HIDDEN struct abi abi;

/* `scope` is a handle for dlsym. False, with `abi` as it was, if no known MPI is there and
 * initialized. */
bool abi_detect(void *scope);
/* Whether the MPI in `scope` is that one. */
bool abi_serves(void *scope);
/* Whether the Fortran bindings in `scope` take integers of eight bytes. */
bool abi_has_wide_fortran(void *scope);

static inline bool abi_is_predefined(mpi_word handle) {
    return handle - abi.predefined[0].start < abi.predefined[0].size ||
           handle - abi.predefined[1].start < abi.predefined[1].size;
}

/* What Fortran's small handles stand for, where that is predefined and so cannot change. */
extern HIDDEN mpi_word abi_kept_handles[HANDLE_KINDS][KEPT_FORTRAN_HANDLES];

ALWAYS_INLINE mpi_word abi_from_fortran(enum handle_kind kind, int fortran) {
    if (kind == HANDLE_REQUEST || (unsigned)fortran >= KEPT_FORTRAN_HANDLES)
        return abi.from_fortran[kind](fortran);
    mpi_word handle = LOAD(abi_kept_handles[kind][fortran]);
    if (UNLIKELY(!handle) && abi_is_predefined(handle = abi.from_fortran[kind](fortran)))
        STORE(abi_kept_handles[kind][fortran], handle);
    return handle;
}

#endif
