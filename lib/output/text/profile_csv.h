/* A profile as one CSV table. docs/reports.md lists the columns. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_CSV_H
#define LAPSE_OUTPUT_TEXT_PROFILE_CSV_H

#include "analysis/profile/profile.h"

/* `whole` is the run's profile. Each of its metrics gets a column. False without memory. */
bool profile_print_csv_heading(const struct profile *whole, FILE *out);
/* `profile` is `whole`, or one of its ranks. With `by_thread`, each row is followed by one for each
 * of its threads. */
bool profile_print_csv(const struct profile *profile, const struct profile *whole, bool by_thread,
                       FILE *out);
/* A comma, and the number unless it is not finite. */
void csv_print_figure(double figure, FILE *out);

#endif
