/* Writes rising numbers as ranges, such as "0-3,7". */
#ifndef LAPSE_SUPPORT_NUMBER_SET_H
#define LAPSE_SUPPORT_NUMBER_SET_H

#include "support/display.h"

#include <stdbool.h>

/* All zero is empty. */
struct number_set {
    uint64_t count;
    int64_t first, last; /* the range that is not yet in `done` */
    struct cell done;    /* ends with "..." once it is full */
};

/* Numbers that are not above all earlier ones are ignored. */
void number_set_add(struct number_set *set, int64_t first, int64_t last);
struct cell number_set_text(const struct number_set *set);
/* "rank 3" or "ranks 0-2,5". */
struct label number_set_named(const struct number_set *set, const char *noun);

#endif
