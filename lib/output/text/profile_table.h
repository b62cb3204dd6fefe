/* A profile as text for a terminal. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_TABLE_H
#define LAPSE_OUTPUT_TEXT_PROFILE_TABLE_H

#include "output/text/report_page.h"

void profile_print(const struct profile *profile, struct view view, FILE *out);
/* The short table, for the end of a program and for lapse_report(). */
void profile_print_table(const struct profile *profile, FILE *out);

#endif
