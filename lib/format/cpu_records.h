/* The spool records of the cpu tool. docs/formats.md describes them. */
#ifndef LAPSE_FORMAT_CPU_RECORDS_H
#define LAPSE_FORMAT_CPU_RECORDS_H

#include "format/spool_format.h"

enum cpu_record_type {
    RECORD_CPU_USAGE = RECORDS_OF_CPU, /* spool_cpu_usage */
    RECORD_CPU_MODULE,   /* spool_text: id from 1; text is the build id in hex, NUL, the path */
    RECORD_CPU_FUNCTION, /* spool_cpu_function */
    RECORD_CPU_SAMPLES,  /* spool_cpu_samples */
};

enum {
    CPU_MASK_WORDS = 16
};

/* One for the process. The times and counts run from the last reset. */
struct spool_cpu_usage {
    struct spool_record record;
    uint64_t period_ns; /* of a thread's time in user space, from one sample to the next */
    uint64_t user_ns, system_ns;
    uint64_t queued_ns; /* that threads spent ready to run, without a CPU */
    uint64_t involuntary_switches;
    uint64_t mpi_samples, openmp_samples; /* in MPI and in an OpenMP runtime, and in no function */
    uint64_t lost_samples;
    uint32_t unsampled_threads;
    uint32_t refusal; /* the errno with which the kernel refused to sample those */
    /* The most threads that wanted a CPU at once, and the CPUs that they were allowed. */
    uint64_t threads;
    uint64_t cpus[CPU_MASK_WORDS];
    /* The function that has had most of the latest samples, and when it last had one. */
    uint64_t busy_function, busy_tick;
    /* Where an MPI call was made: a function, and the call's address in its file. */
    uint64_t caller_function, caller_address;
    uint64_t caller_tick; /* when that call was last seen to be open */
};

struct spool_cpu_function {
    struct spool_record record;
    uint32_t id; /* from 1 */
    uint32_t module;
    uint64_t address; /* as the module's file has it; 0 for code that has no symbol */
    char name[];      /* the symbol, or the module's name in brackets; then a NUL */
};

/* The samples of all threads in one function while one node was innermost. */
struct spool_cpu_samples {
    struct spool_record record;
    uint32_t function;
    uint32_t node; /* 0 outside every region */
    uint64_t epoch;
    uint64_t count;
};

#endif
