/* Binds each exported symbol to the function that its caller would have reached without the tool:
 * the MPI library's, or another preloaded tool's. */
#ifndef LAPSE_MPI_BINDING_H
#define LAPSE_MPI_BINDING_H

#include "format/spool_format.h"
#include "mpi/abi.h"

#define CALL(Name, ...) FUNCTION_##Name,
#define DATA CALL
#define FREQUENT(row, ...) CALL(__VA_ARGS__)
enum function {
#include "mpi/functions.h"
    FUNCTION_COUNT
};
#undef CALL
#undef DATA
#undef FREQUENT

enum form {
    FORM_C,           /* MPI_Send */
    FORM_LARGE_COUNT, /* MPI_Send_c */
    FORM_FORTRAN,     /* mpi_send_ */
    FORM_FORTRAN_08,  /* mpi_send_f08_. MPICH's mpi_send_f08ts_ calls MPI_Send */
    FORM_COUNT
};

enum action {
    TIMED,
    INIT,
    FINALIZE,
    MESSAGE,
    BUFFERED, /* a send that waits for no receiver */
    PROBE,
    PROBE_AND_TAKE,
    START,
    CANCEL,
    WAIT,
    WAIT_ANY,
    FREE,
    ONE_SIDED,
    /* The rest are collectives. */
    COLLECTIVE,
    DUPLICATE, /* makes something with the same ranks in the same order */
    BARRIER,
    BROADCAST,
    REDUCE,
    ALLREDUCE,
    REDUCE_SCATTER,
    GATHER,
    SCATTER,
    ALLTOALL,
    NEIGHBOR_GATHER,
    NEIGHBOR_ALLTOALL,
};

/* What an argument is to the tool. */
#define ROLE_LETTERS "bctvTnuwUdgshrokfCWFqQPNX"
enum role {
    SEND_BUFFER,    /* b: it may be MPI_IN_PLACE */
    SEND_COUNT,     /* c */
    SEND_TYPE,      /* t */
    SEND_COUNTS,    /* v */
    SEND_TYPES,     /* T */
    RECEIVE_COUNT,  /* n */
    RECEIVE_TYPE,   /* u */
    RECEIVE_COUNTS, /* w */
    RECEIVE_TYPES,  /* U */
    DESTINATION,    /* d */
    SEND_TAG,       /* g */
    SOURCE,         /* s */
    RECEIVE_TAG,    /* h */
    ROOT,           /* r */
    OPERATION,      /* o: it may be MPI_NO_OP */
    REQUEST_COUNT,  /* k */
    FOUND,          /* f: set to 0 if a test or probe finds nothing */
    COMMUNICATOR,   /* C */
    WINDOW,         /* W */
    FILE_HANDLE,    /* F */
    REQUESTS,       /* q */
    NEW_REQUEST,    /* Q */
    NEW_PERSISTENT, /* P */
    NEW_OBJECT,     /* N: a communicator, a window or a file, as the function's name says */
    FREED_OBJECT,   /* X: likewise */
    ROLE_COUNT
};

typedef void (*mpi_function)(void); /* cast before it is called */

struct binding {
    mpi_function next;
    /* The calls that it is for, by their return address. Libraries that were opened with
     * RTLD_LOCAL can each have an MPI of their own. */
    uintptr_t callers_start, callers_size;
    const struct spool_name *name; /* set at the first call that is recorded */
    uint8_t positions[ROLE_COUNT]; /* from 1; 0 for a role that no argument has */
    uint8_t action, form, argument_count;
    uint8_t object_kind; /* of a NEW_OBJECT or FREED_OBJECT */
    bool is_prepared;    /* name and is_described are settled */
    bool is_described;   /* its MPI is that of `abi`, so its arguments can be read */
    bool is_wide;        /* Fortran's integers have eight bytes */
    void *scope;         /* for dlsym, to find that MPI */
    struct binding *other;
    char text[40];
};

extern HIDDEN struct binding *bindings[FUNCTION_COUNT][FORM_COUNT];

/* NULL if no library has the function, or memory has run out. */
struct binding *binding_make(enum function function, enum form form, const void *caller);

ALWAYS_INLINE struct binding *binding_find(enum function function, enum form form,
                                           const void *caller) {
    struct binding *binding = LOAD_ACQUIRE(bindings[function][form]);
    while (binding && UNLIKELY((uintptr_t)caller - binding->callers_start >= binding->callers_size))
        binding = binding->other;
    return LIKELY(binding) ? binding : binding_make(function, form, caller);
}

#endif
