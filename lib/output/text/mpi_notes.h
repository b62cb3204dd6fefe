/* What a report says about MPI, beyond the rows of its calls. */
#ifndef LAPSE_OUTPUT_TEXT_MPI_NOTES_H
#define LAPSE_OUTPUT_TEXT_MPI_NOTES_H

#include "output/text/report_page.h"

/* The share of time in MPI and the efficiencies. */
void mpi_print_summary(const struct profile *profile, FILE *out);
/* For several ranks, says if MPI was not seen. */
void mpi_print_footing(const struct profile *profile, FILE *out);
/* The calls by function, and the bytes between ranks. */
void mpi_print_tables(const struct page *page);

#endif
