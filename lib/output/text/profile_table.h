/* A profile as text for a terminal. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_TABLE_H
#define LAPSE_OUTPUT_TEXT_PROFILE_TABLE_H

#include "analysis/profile/profile.h"

/* All zero is the short report: a tree for one rank, a flat table for several. */
struct view {
    bool tree, flat;
    bool all;     /* every row, and the metadata */
    bool threads; /* each thread's part under its row */
    size_t width; /* of tables; 0 for DISPLAY_COLUMNS */
};

void profile_print(const struct profile *profile, struct view view, FILE *out);
/* The short table, for the end of a program and for lapse_report(). */
void profile_print_table(const struct profile *profile, FILE *out);

#endif
