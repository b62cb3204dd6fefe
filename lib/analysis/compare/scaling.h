/* How the time of sets of runs changes with their size. */
#ifndef LAPSE_ANALYSIS_COMPARE_SCALING_H
#define LAPSE_ANALYSIS_COMPARE_SCALING_H

#include "analysis/compare/conditions.h"
#include "analysis/compare/estimate.h"
#include "analysis/compare/timed_rows.h"

/* A row has stopped scaling where its efficiency falls below this for good. */
#define SCALING_GOOD_EFFICIENCY 0.7

struct scaling_point {
    const char *path; /* as given; borrowed */
    struct run_set set;

    struct conditions conditions;
    double size; /* ranks times threads, or the metadata that was asked for */
    struct estimate wall;
    const char *shortfall;       /* or NULL */
    double speed_up, efficiency; /* NAN if it, or the first point, has no whole run */
};

struct scaling_row {
    const struct row *named; /* only its name and kind hold */
    double *seconds;         /* at each point; NAN where it is absent */
    double efficiency;       /* at the last whole point */
    double lost_s;           /* there, beyond its ideal time */
    double own_lost_s;       /* the part that no other row accounts for */
    double stops_at;         /* a size, or NAN */
};

/* All zero is empty. */
struct scaling {
    VECTOR(struct scaling_point) points; /* the smallest first, once found */
    bool is_weak;                        /* the work grows with the size */
    const char *size_key;                /* or NULL */

    const struct scaling_point *base, *last; /* the first and last with a whole run, or NULL */
    VECTOR(struct scaling_row) rows;         /* the greatest own loss first */
    VECTOR(const char *) differing_keys;     /* of metadata */
    struct timed_rows names;
};

/* From the points' paths and sets. Says what is wrong and returns false. */
bool scaling_find(struct scaling *scaling);
/* NAN unless both the point and the base are whole. */
double scaling_efficiency(const struct scaling *scaling, const struct scaling_point *point,
                          double base_s, double seconds);
void scaling_free(struct scaling *scaling);

#endif
