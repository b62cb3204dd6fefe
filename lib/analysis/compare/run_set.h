/* The runs of one `lapse run --repeat`, from their folder or from the JSON that was saved of them.
 * Any other run is a set of one. */
#ifndef LAPSE_ANALYSIS_COMPARE_RUN_SET_H
#define LAPSE_ANALYSIS_COMPARE_RUN_SET_H

#include "analysis/profile/profile.h"
#include "analysis/run/run_files.h"

/* Keys of a saved set, beside those of its last run. */
#define SET_SIZE_KEY "set_size"
#define SET_RUNS_KEY "earlier_runs"

/* All zero is empty. */
struct run_set {
    VECTOR(struct profile) runs; /* the last run first */
    size_t size;                 /* how many runs it was meant to have */
    bool has_unreadable;         /* a file among its own could not be read */
};

/* Takes over `last`, the profile of `run`, and reads the rest of its set unless `is_alone`. Says
 * what is wrong and returns false. Free the set either way. */
bool run_set_read(struct run_set *set, struct profile *last, const struct run *run, bool is_alone);
void run_set_free(struct run_set *set);
const struct profile *run_set_fastest(const struct run_set *set);

#endif
