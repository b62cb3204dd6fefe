/* What the cpu tool's records add to a profile: functions, and a process's use of the CPU. */
#ifndef LAPSE_ANALYSIS_PROFILE_CPU_PROFILE_H
#define LAPSE_ANALYSIS_PROFILE_CPU_PROFILE_H

#include "analysis/profile/profile.h"
#include "format/cpu_records.h"

/* `row_of_node` gives the row in PROFILE_NODES for a node's id, or NO_ROW. False without memory. */
bool cpu_profile_from_spool(struct profile *profile, const struct spool *spool,
                            uint32_t (*row_of_node)(const void *context, uint32_t id),
                            const void *context);
/* The profile's own copy of a function's name, demangled if it can be. NULL without memory. */
const char *cpu_function_name(struct profile *profile, const char *symbol);
/* Adds to `sums` a row for each function's name, wherever it ran. False without memory. */
bool cpu_sum_functions(const struct profile *profile, struct rows *sums);

/* A spool's functions. All zero is empty. */
struct cpu_records {
    const struct spool_cpu_usage *usage; /* NULL if the tool did not run */
    struct map functions, modules;       /* by id */
};

/* False without memory. */
bool cpu_records_find(struct cpu_records *records, const struct spool *spool);
void cpu_records_free(struct cpu_records *records);
/* NULL if there is none with this id. */
const struct spool_cpu_function *cpu_records_function(const struct cpu_records *records,
                                                      uint64_t id);
/* An address in a function's file as "BUILD_ID 0xADDRESS PATH", with "-" for no build id. The
 * caller frees it. NULL if that is not known. */
char *cpu_records_place(const struct cpu_records *records,
                        const struct spool_cpu_function *function, uint64_t address);

#endif
