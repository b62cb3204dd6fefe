/* The mpi tool's records in a spool. They change in place, so that a hung or killed rank shows what
 * it waits for. Ranks are those of MPI_COMM_WORLD, and functions are ids of names. */
#ifndef LAPSE_FORMAT_MPI_RECORDS_H
#define LAPSE_FORMAT_MPI_RECORDS_H

#include "format/spool_format.h"

enum {
    RECORD_MPI_PROCESS = RECORDS_OF_MPI,
    RECORD_MPI_THREAD,
    RECORD_MPI_COMMUNICATOR,
    RECORD_MPI_CHANNEL,
    RECORD_MPI_PAUSES,
};

enum {
    MPI_HEARTBEAT_MS = 500, /* between changes of the header's alive_tick */
    /* A peer or a tag. */
    MPI_PEER_ANY = -1,
    MPI_PEER_UNKNOWN = -2,
};

/* A communicator's id is the same on all its ranks. A window or a file counts as a communicator. */
enum {
    MPI_ID_NONE, /* its ranks cannot agree on an id without a message */
    MPI_ID_WORLD,
};

enum mpi_process_flag {
    MPI_THREADS_MAY_CALL = 1, /* MPI_THREAD_MULTIPLE */
    MPI_TAKES_ANY = 2,        /* it has received with MPI_ANY_SOURCE or MPI_ANY_TAG */
    MPI_MISCOUNTS = 4,        /* a call failed or was cancelled, so its channels prove nothing */
};

struct spool_mpi_process {
    struct spool_record record;
    int32_t rank, size; /* size is 0 until MPI_Init returns, and under an unknown MPI */
    uint32_t flags;
    uint32_t other_threads; /* started since MPI_Init, that have not called MPI */
    uint64_t start_tick;    /* MPI_Init's return, or a later reset; 0 before */
    uint64_t finalize_tick; /* MPI_Finalize's call, or 0 */
};

/* A call that begins in a pause adds to no time and no bytes. It still shows what it waits for. */
struct spool_mpi_pauses {
    struct spool_record record;
    uint64_t ticks; /* of those that have ended, between start_tick and finalize_tick */
    uint64_t since; /* 0 unless one is in force */
};

enum mpi_wait_kind {
    MPI_WAIT_UNKNOWN,
    MPI_WAIT_SEND,
    MPI_WAIT_RECEIVE,
    MPI_WAIT_COLLECTIVE, /* which may end before every member has entered it */
    MPI_WAIT_FOR_ALL,    /* a collective that cannot */
};

/* One thing that a call waits for. It may have happened already. */
struct spool_mpi_wait {
    uint64_t communicator;
    /* Its number on its channel, or 0 if the channel is shared; or the collective's number on its
     * communicator. Both count from 1. */
    uint64_t ordinal;
    int32_t peer, tag;
    uint32_t function; /* that posted it */
    uint16_t kind;
    uint16_t megabytes; /* of its buffer, rounded down */
};

enum mpi_call_state {
    MPI_STATE_OUTSIDE,
    MPI_STATE_WAITS_FOR_ALL, /* of its waits, which may be none */
    MPI_STATE_WAITS_FOR_ANY,
    MPI_STATE_POLLS,    /* its tests or probes have found nothing, with no other call between */
    MPI_STATE_ENDED,    /* the thread is gone, and a later one may take the record over */
    MPI_STATE_REPLACED, /* by a record with the same figures and more room for waits */
};

struct spool_mpi_thread {
    struct spool_record record;
    uint32_t state;
    uint32_t function;
    uint64_t since;       /* when the state began */
    uint64_t ticks;       /* in calls that have returned, less MPI_Init and MPI_Finalize */
    uint64_t moved_bytes; /* at most this much was sent or received */
    uint64_t last_poll;
    uint64_t polling_ticks; /* between polls: it may have been work, or sleep */
    uint32_t wait_count;
    uint32_t is_initial; /* it called MPI_Init */
    struct spool_mpi_wait waits[];
};

/* Some time after its communicator is freed, a record is used for another. */
struct spool_mpi_communicator {
    struct spool_record record;
    uint64_t id;
    uint64_t collectives; /* begun so far */
    uint32_t function;    /* of the last */
    uint32_t creator;     /* the function that made it */
    int32_t size;
    uint32_t reserved;
};

/* One thread's messages with one peer, tag and communicator. Past a limit, the rest with a peer
 * share a channel, whose tag is MPI_PEER_UNKNOWN; so does one-sided traffic, as bytes alone. */
struct spool_mpi_channel {
    struct spool_record record;
    uint64_t communicator;
    int32_t peer, tag;
    uint64_t sends, receives; /* posted so far */
    uint64_t bytes;           /* sent */
};

static_assert(sizeof(struct spool_mpi_wait) == 32, "waits are a released format");
static_assert(sizeof(struct spool_mpi_thread) == 64, "threads are a released format");

#endif
