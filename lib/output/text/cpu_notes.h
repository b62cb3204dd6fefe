/* The report's tables of functions, and its lines on the use of the CPU. */
#ifndef LAPSE_OUTPUT_TEXT_CPU_NOTES_H
#define LAPSE_OUTPUT_TEXT_CPU_NOTES_H

#include "output/text/report_page.h"

void cpu_print_functions(const struct page *page);
void cpu_print_footing(const struct profile *profile, FILE *out);

#endif
