/* What each thread has open, with threads that have the same open shown together. */
#ifndef LAPSE_OUTPUT_TEXT_STACKS_H
#define LAPSE_OUTPUT_TEXT_STACKS_H

#include "analysis/profile/profile.h"

/* The rarest stack comes first: in a hung job, that is the one the others wait for. Unless `all`,
 * many stacks or a deep one are cut short. Prints nothing if nothing is open. */
void stacks_print(const struct profile *profile, bool all, FILE *out);

#endif
