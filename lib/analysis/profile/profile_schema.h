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

extern const struct table_schema table_schemas[PROFILE_TABLES];
extern const struct json_field profile_fields[], thread_fields[], span_fields[];

#endif
