/* For the code that finds one kind of finding. */
#ifndef LAPSE_ANALYSIS_FINDINGS_FINDER_H
#define LAPSE_ANALYSIS_FINDINGS_FINDER_H

#include "analysis/profile/profile.h"
#include "support/compiler.h"
#include "support/display.h"

/* Takes over `finding.ranks`, and copies its texts. Users' text goes into the sentence through
 * finding_name. False without memory. */
bool finding_add(struct profile *profile, struct finding finding, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Gives a finding that the profile holds already its text, and copies its other texts. */
bool finding_word(struct profile *profile, struct finding *finding, const char *format, ...)
    PRINTF_LIKE(3, 4);
struct label finding_name(const char *name);

/* Also drops repeats. */
void rank_list_sort(rank_list *ranks);
/* "rank 3" or "ranks 0-2,5". */
struct label rank_list_named(const rank_list *ranks);
/* The same at the start of a sentence. */
struct label rank_list_capitalized(const rank_list *ranks);

#endif
