#ifndef LAPSE_MPI_ABSENT_MPI_H
#define LAPSE_MPI_ABSENT_MPI_H

#include "support/compiler.h"

#include <stdbool.h>

/* The process began without MPI. If it opens one and asks dlsym, it gets that one's MPI_Init. */
extern HIDDEN bool mpi_init_is_hidden;

#endif
