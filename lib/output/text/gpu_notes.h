/* What a report says of a GPU besides its times: hardware counters, totals and losses. */
#ifndef LAPSE_OUTPUT_TEXT_GPU_NOTES_H
#define LAPSE_OUTPUT_TEXT_GPU_NOTES_H

#include "output/text/profile_table.h"

/* These print nothing for a profile without such figures. */
void gpu_print_metrics(const struct profile *profile, struct view view, FILE *out);
void gpu_print_footing(const struct profile *profile, FILE *out);

#endif
