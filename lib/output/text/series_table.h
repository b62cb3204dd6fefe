/* The part of the text report that charts how figures changed over the run. */
#ifndef LAPSE_OUTPUT_TEXT_SERIES_TABLE_H
#define LAPSE_OUTPUT_TEXT_SERIES_TABLE_H

#include "output/text/report_page.h"

void series_print_table(const struct page *page);

#endif
