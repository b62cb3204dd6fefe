/* For suggesting what a user meant. */
#ifndef LAPSE_SUPPORT_SPELLING_H
#define LAPSE_SUPPORT_SPELLING_H

#include <stdbool.h>
#include <stddef.h>

enum {
    SPELLING_BYTES = 64
};

/* How many letters must be added, dropped or changed, or neighbours swapped, to make one text the
 * other. SIZE_MAX if either does not fit in SPELLING_BYTES. */
size_t spelling_slips(const char *a, const char *b);
/* Whether that number is 1. Quick for texts that are far apart. */
bool spelling_is_one_slip(const char *a, const char *b);

#endif
