/* The keys of a profile's JSON, shared by its writer and its reader. */
#ifndef LAPSE_ANALYSIS_PROFILE_PROFILE_SCHEMA_H
#define LAPSE_ANALYSIS_PROFILE_PROFILE_SCHEMA_H

#include "analysis/profile/profile.h"
#include "analysis/spool/json_fields.h"

#define PROFILE_FORMAT "lapse-profile"

enum {
    PROFILE_VERSION = 1
};

struct table_schema {
    const char *key;
    enum name_kind kind; /* of every row, unless they name their own */
    bool has_kinds, has_parents;
    const struct json_field *fields; /* of a struct row */
    const struct json_field *ranks;  /* of a struct spread, or NULL */
    const char *usual_metrics[4];    /* written as 0 for a row that lacks them */
    bool is_optional;                /* left out when it has no rows */
    /* A row's `parent` is a row of PROFILE_NODES, or NO_ROW, and is written as "node". Such a table
     * is no tree, and comes after PROFILE_NODES. */
    bool has_nodes;
    const char *value_key; /* of a row's `value`, or NULL */
};

/* A top-level key that is no table and no plain member. One that follows from the others is not
 * read. A long array has no `write`, as the writer streams it. */
struct profile_key {
    const char *key;
    /* Gets the value, or each element of an array in turn. False if it is not valid. */
    bool (*read)(struct profile *profile, const cJSON *value);
    /* Adds the key to `top`, if the profile has it. False without memory. */
    bool (*write)(const struct profile *profile, cJSON *top);
};

extern const struct table_schema table_schemas[PROFILE_TABLES];
extern const struct profile_key profile_keys[]; /* ends with a NULL key */
extern const struct json_field profile_fields[], thread_fields[], span_fields[];

#endif
