/* The tool's records of this process and of its threads. */
#ifndef LAPSE_MPI_STATE_H
#define LAPSE_MPI_STATE_H

#include "format/mpi_records.h"
#include "recorder/recorder.h"
#include "support/map.h"

#include <pthread.h>

enum {
    CACHED_COMMUNICATORS = 8
};

/* It is never freed. When its thread ends, a later one takes it over. */
struct mpi_thread {
    struct spool_mpi_thread *record;
    uintptr_t frame; /* of the call that it is in, or 0 */
    bool has_span;   /* that call has */
    bool has_polled; /* its last call was a test or a probe */
    bool is_vacant;
    uint32_t wait_capacity;
    struct communicator *communicators[CACHED_COMMUNICATORS];
    /* The channel that was used last, by its key. */
    uint64_t last_key;
    struct spool_mpi_channel *last_channel;
    struct map channels;
    struct mpi_thread *next;
};

struct mpi_state {
    const struct recorder *recorder;
    const ptrdiff_t *mirror;
    struct spool_mpi_process *process;
    struct spool_mpi_pauses *pauses;
    bool is_recording;
    bool is_paused;
    bool is_described; /* from the return of a known MPI's MPI_Init to its MPI_Finalize */
    bool is_threaded;  /* MPI_THREAD_MULTIPLE */
    pthread_mutex_t lock;
};

extern HIDDEN struct mpi_state mpi;
extern HIDDEN __thread struct mpi_thread *own_thread __attribute__((tls_model("initial-exec")));

#define SET(place, value) RECORD_SET(*mpi.mirror, place, value)

/* Starts the recording, if this is the process's first call. NULL if nothing is recorded. */
struct mpi_thread *state_add_thread(void);
/* As much as it can. */
void state_make_room_for_waits(struct mpi_thread *thread, uint32_t count);
/* `scope` is where the MPI_Init that has returned was found. */
void state_note_init(struct mpi_thread *thread, void *scope, uint64_t tick);
/* NULL without memory. A reset clears its bytes. */
struct spool_mpi_channel *state_add_channel(struct spool_mpi_channel body);
void state_set_flag(enum mpi_process_flag flag);

/* For the tables that threads share. Below MPI_THREAD_MULTIPLE, the program orders its calls. */
static inline void state_lock(void) {
    if (mpi.is_threaded)
        pthread_mutex_lock(&mpi.lock);
}

static inline void state_unlock(void) {
    if (mpi.is_threaded)
        pthread_mutex_unlock(&mpi.lock);
}

#endif
