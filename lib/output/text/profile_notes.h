/* The sentences above and below a profile's tables. */
#ifndef LAPSE_OUTPUT_TEXT_PROFILE_NOTES_H
#define LAPSE_OUTPUT_TEXT_PROFILE_NOTES_H

#include "analysis/profile/profile.h"
#include "support/display.h"

/* A file holds how many events were dropped, and not why. */
#define DROP_CAUSE "The program's standard error has the cause, unless memory ran out."

/* Such as "solver, 8 ranks" or "solver, rank 0 of 8". */
struct label profile_title(const struct profile *profile);
/* Damaged files, stalled or lagging spools, and ranks that left nothing. */
void profile_print_missing(const struct profile *profile, FILE *out);
/* What ran, what of it is unfinished or missing, and which rank is slow. */
void profile_print_heading(const struct profile *profile, FILE *out);
/* Time not covered, memory, what the recording lacks, and its cost. */
void profile_print_footing(const struct profile *profile, FILE *out);
void finding_print(const struct finding *finding, FILE *out);
/* Whether its call tree has no row that the program marked itself. */
bool profile_has_only_mpi_calls(const struct profile *profile);

#endif
