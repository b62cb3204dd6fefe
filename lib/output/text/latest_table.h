/* The part of a status that shows how long steps take, and the counters' latest values. */
#ifndef LAPSE_OUTPUT_TEXT_LATEST_TABLE_H
#define LAPSE_OUTPUT_TEXT_LATEST_TABLE_H

#include "analysis/profile/profile.h"

void latest_print_table(const struct profile *profile, bool all, FILE *out);

#endif
