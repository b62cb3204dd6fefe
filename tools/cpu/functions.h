/* Names the function at an address while the program runs, and writes the name to the spool, where
 * neither a kill nor a rebuild can lose it. For one thread at a time. */
#ifndef LAPSE_CPU_FUNCTIONS_H
#define LAPSE_CPU_FUNCTIONS_H

#include "cpu/mappings.h"

enum code_kind {
    CODE_PROGRAM,
    CODE_MPI,
    CODE_OPENMP,
    CODE_LAPSE
};

struct code_place {
    enum code_kind kind;
    uint32_t function; /* but for MPI and OpenMP, a RECORD_CPU_FUNCTION's id; 0 without memory */
    uint64_t address;  /* in the module's file */
};

/* `mapping` is NULL if none is known. */
struct code_place functions_find(struct mapping *mapping, uint64_t address);
/* The calling thread makes the next calls. Only Lapse's own, whose descriptors the program cannot
 * see, keeps files open. */
void functions_use_thread(bool is_lapses);
/* For a forked child. */
void functions_forget(void);

#endif
