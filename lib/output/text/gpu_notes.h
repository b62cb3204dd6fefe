/* What a report says of a GPU: times, hardware counters, totals and losses. */
#ifndef LAPSE_OUTPUT_TEXT_GPU_NOTES_H
#define LAPSE_OUTPUT_TEXT_GPU_NOTES_H

#include "output/text/report_page.h"

/* These print nothing for a profile without such figures. */
void gpu_print_tables(const struct page *page);
void gpu_print_footing(const struct profile *profile, FILE *out);

#endif
