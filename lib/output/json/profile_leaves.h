/* Every value of a profile's JSON that is no plain figure of a row, so that the CSV holds it too.
 */
#ifndef LAPSE_OUTPUT_JSON_PROFILE_LEAVES_H
#define LAPSE_OUTPUT_JSON_PROFILE_LEAVES_H

#include "analysis/profile/profile.h"

struct json_leaf {
    const char *table; /* a top-level array's key; "run" for the rest; "nodes_detail" in a node */
    double index;      /* in that array, or NAN */
    const char *path;  /* keys and positions below that, such as "open.0.name" */
    const char *text;  /* NULL for a number */
    double number;
};

/* Leaves out by_rank, and a row's laps, threads and ranks. False without memory. */
bool profile_each_leaf(const struct profile *profile,
                       void (*see)(void *context, const struct json_leaf *leaf), void *context);

#endif
