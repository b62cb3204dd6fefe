/* A diff, and a set of runs, as text. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_DIFF_H
#define LAPSE_OUTPUT_TEXT_PROFILE_DIFF_H

#include "analysis/compare/diff.h"

/* Unless `all`, only the largest changes of each kind, and those that fail. */
void diff_print(const struct diff *diff, bool all, FILE *out);
/* One sentence on a set's runs; nothing for a run by itself. */
void run_set_print(const struct run_set *set, FILE *out);

#endif
