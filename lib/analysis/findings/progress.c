#include "analysis/findings/progress.h"

#include "analysis/findings/trend.h"

enum {
    RECENT_POINTS = 3
};

static bool add(struct profile *profile, struct latest latest, double value) {
    spread_add(&latest.value, profile->processes.items->identity.rank, value);
    latest.sum = value;
    return latest_join(&profile->latest, &latest, latest.name);
}

static bool add_laps(struct profile *profile, const struct row *row) {
    const struct lap_list *last = &row->laps->last;
    struct latest latest = {.name = profile_step_of(profile, row)->name, .kind = KIND_LAP};
    double seconds = 0;
    for (size_t at = 0; at < last->count; at++)
        seconds += last->items[at].seconds;
    const struct lap *newest = &last->items[last->count - 1];
    spread_add(&latest.iteration, newest->rank, (double)newest->iteration);
    return add(profile, latest, seconds / (double)last->count);
}

/* Without laps, the steps are those that MPI calls mark, or else the largest row's calls. */
static bool add_calls(struct profile *profile) {
    struct series pace;
    bool is_pace = trend_pace(profile, &pace);
    const struct series *steps = is_pace ? &pace : NULL;
    VECTOR_EACH (series, profile->series)
        if (!is_pace && series_is_timed(series) && series->kind != KIND_MPI &&
            (!steps || series_whole(series).sum > series_whole(steps).sum))
            steps = series;
    if (!steps)
        return true;
    struct point recent = {0};
    for (size_t at = steps->length, taken = 0; at-- > 0 && taken < RECENT_POINTS;) {
        taken += steps->points[at].count > 0;
        point_add(&recent, &steps->points[at]);
    }
    return add(profile,
               (struct latest){.name = steps->name, .kind = steps->kind, .is_pace = is_pace},
               point_mean(&recent));
}

bool progress_find(struct profile *profile) {
    bool sound = true;
    VECTOR_EACH (row, profile->tables[PROFILE_NODES].list)
        if (row->laps && row->laps->last.count)
            sound = sound && add_laps(profile, row);
    sound = sound && (profile->latest.count || add_calls(profile));
    VECTOR_EACH (row, profile->tables[PROFILE_COUNTERS].list)
        sound = sound && add(profile, (struct latest){.name = row->name, .kind = KIND_COUNTER},
                             row_metric(row, "last"));
    return sound;
}
