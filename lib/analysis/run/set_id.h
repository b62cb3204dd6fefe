/* The runs of `lapse run --repeat N` form a set. Their ids say so, as in "BASE@3of7", so a set
 * needs no file of its own, and a run that is missing from it shows. */
#ifndef LAPSE_ANALYSIS_RUN_SET_ID_H
#define LAPSE_ANALYSIS_RUN_SET_ID_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SET_ID_FORMAT "%s@%dof%d"

enum {
    MOST_RUNS_IN_SET = 10000
};

struct set_place {
    size_t base_length;
    int32_t number, size; /* the number is from 1. Both are 0 for a run that is of no set */
};

struct set_place set_place_of(const char *run_id);
bool ids_share_a_set(const char *a, const char *b);

#endif
