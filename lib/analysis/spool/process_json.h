/* A process and how its recording ended. Profiles and traces carry it as one JSON object. */
#ifndef LAPSE_ANALYSIS_SPOOL_PROCESS_JSON_H
#define LAPSE_ANALYSIS_SPOOL_PROCESS_JSON_H

#include "analysis/spool/spool.h"
#include "format/identity.h"

#include <cjson/cJSON.h>

/* All zero unless the cpu tool ran. */
struct cpu_usage {
    double user_s, system_s;
    double wait_s;          /* that threads spent ready to run, without a CPU */
    double mpi_s, openmp_s; /* of the samples that are in no function's row */
    uint64_t involuntary_switches, lost_samples;
    int32_t threads; /* the most that wanted a CPU at once */
    int32_t cpu_count;
    int32_t unsampled_threads, refusal; /* an errno */
    char cpus[40];                      /* that those threads were allowed */
};

struct process {
    struct identity identity; /* its texts are valid UTF-8 */
    int64_t start_unix_ns;
    int64_t end_unix_ns; /* the end, the last sign of life, or now; 0 if unknown */
    double wall_s;       /* since the start or the last reset */
    enum liveness liveness;
    bool complete; /* the recording was finished */
    /* These three are only for an unfinished one. */
    bool replaced; /* by exec */
    bool buffered; /* the spool is written every flush_s */
    bool watched;  /* end_unix_ns is when it last lived, not just when it last recorded */
    bool damaged, stalled, fenced;
    uint8_t contents; /* of its spool, as in the header; not in the JSON */
    int32_t flush_s;
    double
        idle_s; /* from the last event of an unfinished one to its end_unix_ns; not in the JSON */
    int32_t threads;        /* that recorded something; 0 if unknown */
    double main_cpu_wait_s; /* of the first thread; known without the cpu tool */
    uint64_t cpu_speed;     /* as in the header */
    uint64_t dropped_events, unmatched_ends, folded;
    uint64_t peak_resident_bytes; /* 0 if unknown */
    struct cpu_usage cpu;
};

/* Did its recording finish, with nothing lost? */
static inline bool process_is_whole(const struct process *process) {
    return process->complete && !process->damaged && !process->stalled && !process->dropped_events;
}

/* All but wall_s, end_unix_ns, liveness, watched and damaged, which take the whole spool. */
void process_from_header(struct process *process, const struct spool_header *header);
/* `last_tick` is spool->last_tick, or the latest tally or event if that is later. */
void process_from_spool(struct process *process, const struct spool *spool, uint64_t last_tick);
/* NULL without memory. */
cJSON *process_to_json(const struct process *process);
bool process_from_json(struct process *process, const cJSON *object);
/* "finished", "running", "killed", "replaced" or "unknown". */
const char *process_state(const struct process *process);

#endif
