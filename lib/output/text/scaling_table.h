/* Runs side by side, as a table and as CSV. */
#ifndef LAPSE_OUTPUT_TEXT_SCALING_TABLE_H
#define LAPSE_OUTPUT_TEXT_SCALING_TABLE_H

#include "analysis/compare/scaling.h"

/* Unless `all`, only the rows that lose the most. */
void scaling_print(const struct scaling *scaling, bool all, FILE *out);
void scaling_print_csv(const struct scaling *scaling, FILE *out);

#endif
