/* The kernel's ring of one thread's samples, and the regions that they fell in. */
#ifndef LAPSE_CPU_RING_H
#define LAPSE_CPU_RING_H

#include "cpu/mappings.h"

#include <sys/types.h>

enum {
    SAMPLE_PERIOD_NS = 5000000 /* on average over processes */
};

struct sample {
    uint64_t address, time;
    uint32_t node;
};

/* What has been taken out of rings, and is not yet counted. */
struct batch {
    VECTOR(struct sample) samples;
    mapping_list mappings;
    uint64_t lost;
};

struct ring;
struct thread;

/* The CPU time between two samples of a thread, in this process. */
uint64_t ring_period_ns(void);
/* Starts to sample a thread of this process. It keeps no descriptor and sends no signal. NULL, with
 * errno set, if the kernel refuses. */
struct ring *ring_open(pid_t tid);
/* The page faults of a child that ring_open has had to start, and that was not the program's. */
uint64_t ring_probe_faults(void);
void ring_close(struct ring *ring);
/* The word that changes with each sample. */
const uint64_t *ring_head(const struct ring *ring);
/* For the sampled thread: the samples so far fell in `node`. It takes no lock. */
void ring_leave_node(struct ring *ring, uint32_t node);
/* Empties the ring, on one thread at a time. `watched` is the sampled thread in the recorder, or
 * NULL if it has made no event. */
void ring_collect(struct ring *ring, const struct thread *watched, struct batch *batch);

#endif
