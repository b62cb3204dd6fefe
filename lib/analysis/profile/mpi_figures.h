/* What the mpi tool knows about each rank beyond its calls. */
#ifndef LAPSE_ANALYSIS_PROFILE_MPI_FIGURES_H
#define LAPSE_ANALYSIS_PROFILE_MPI_FIGURES_H

#include "analysis/spool/spool.h"

/* Times are those of the thread that spent the most in MPI. */
struct mpi_rank {
    int32_t rank;
    bool has_finalized;
    bool takes_any;         /* it received with MPI_ANY_SOURCE or MPI_ANY_TAG */
    double run_s;           /* from MPI_Init's return to MPI_Finalize, or to the recording's end */
    double paused_s;        /* between those too, and left out of run_s */
    double mpi_s;           /* of run_s */
    double open_s;          /* of mpi_s, in a call that has not returned */
    double polling_s;       /* outside MPI, between tests or probes that found nothing */
    double other_threads_s; /* in MPI on threads that did not call MPI_Init */
    uint64_t moved_bytes;   /* at most this much was sent or received */
};

/* Point-to-point and one-sided. */
struct traffic {
    int32_t from, to;
    uint64_t bytes;
};

/* All zero is empty. */
struct mpi_figures {
    VECTOR(struct mpi_rank) ranks;
    VECTOR(struct traffic) traffic;
};

struct efficiency {
    double parallel, load_balance, communication;
    double run_s;     /* the longest */
    double mpi_share; /* of all ranks' time */
};

/* These return false without memory. */
bool mpi_figures_from_spool(struct mpi_figures *figures, const struct spool *spool,
                            uint64_t last_tick);
bool mpi_figures_add(struct mpi_figures *into, const struct mpi_figures *from);
void mpi_figures_free(struct mpi_figures *figures);

/* Is this function a test or a probe, which a program may call any number of times as it waits? */
bool mpi_is_poll(const char *function);
double mpi_useful_seconds(const struct mpi_rank *rank);
/* If not, the ranks' times are of different parts of the run, and say nothing of its balance. */
bool mpi_pauses_agree(const struct mpi_figures *figures);
/* All zero if no rank has run under MPI. */
struct efficiency mpi_efficiency(const struct mpi_figures *figures);

#endif
