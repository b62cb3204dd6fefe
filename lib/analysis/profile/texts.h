/* A set of texts, each stored once as valid UTF-8, so that equal texts are equal pointers. */
#ifndef LAPSE_ANALYSIS_PROFILE_TEXTS_H
#define LAPSE_ANALYSIS_PROFILE_TEXTS_H

#include "support/vector.h"

/* All zero is empty. */
struct texts {
    const char **slots; /* a hash table */
    size_t count, slot_count;
    VECTOR(char *) blocks;
    size_t room; /* at the start of the last block */
};

/* Finds or adds. NULL without memory. */
const char *texts_get(struct texts *texts, const char *bytes);
/* NULL if it is not there. */
const char *texts_find(const struct texts *texts, const char *text);
void texts_free(struct texts *texts);

#endif
