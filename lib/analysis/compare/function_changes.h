/* How the functions' CPU time changed between two sets of runs. It explains, and fails no gate. */
#ifndef LAPSE_ANALYSIS_COMPARE_FUNCTION_CHANGES_H
#define LAPSE_ANALYSIS_COMPARE_FUNCTION_CHANGES_H

#include "analysis/compare/run_set.h"

/* The old side, then the new. */
struct function_change {
    const char *name;
    double seconds[2];   /* of a mean rank in a mean run */
    uint64_t samples[2]; /* of all ranks and runs */
    bool is_clear;       /* large enough to matter, and beyond the sampling error */
};

/* All zero is empty. */
struct function_changes {
    VECTOR(struct function_change) list; /* the clear ones first, and the largest change first */
    size_t clear_count;
    struct profile names;
};

/* Finds none unless both sides were sampled. False without memory. Free it either way. */
bool function_changes_find(struct function_changes *changes, const struct run_set *old,
                           const struct run_set *current);
void function_changes_free(struct function_changes *changes);

#endif
