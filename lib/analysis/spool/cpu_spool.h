/* The cpu tool's records in a spool, with their sizes checked. */
#ifndef LAPSE_ANALYSIS_SPOOL_CPU_SPOOL_H
#define LAPSE_ANALYSIS_SPOOL_CPU_SPOOL_H

#include "analysis/spool/spool.h"
#include "format/cpu_records.h"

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

/* A symbol as outputs show it, demangled if it can be. The caller frees it. NULL without memory. */
char *cpu_function_text(const char *symbol);
/* Where the name of a compiler's clone or part of a function leaves that function's; else its end.
 */
const char *cpu_clone_suffix(const char *symbol);

#endif
