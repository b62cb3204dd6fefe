/* A profile as one CSV table. docs/reports.md lists the columns. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_CSV_H
#define LAPSE_OUTPUT_TEXT_PROFILE_CSV_H

#include "analysis/profile/profile.h"

void profile_print_csv_heading(FILE *out);
/* With `by_thread`, each row is followed by one for each of its threads. */
void profile_print_csv(const struct profile *profile, bool by_thread, FILE *out);

#endif
