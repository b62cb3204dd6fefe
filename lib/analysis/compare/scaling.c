#include "analysis/compare/scaling.h"

#include "analysis/compare/gate.h"
#include "support/message.h"

#include <math.h>
#include <string.h>

static bool find_size(const struct scaling *scaling, struct scaling_point *point) {
    point->conditions = conditions_of(&point->set);
    /* A rank that left no file still took part. */
    int32_t launched = point->set.runs.items->processes.items->identity.ranks;
    if (launched > point->conditions.ranks)
        point->conditions.ranks = launched;
    point->size = (double)point->conditions.ranks * point->conditions.threads;
    if (!scaling->size_key)
        return true;
    const char *text = run_metadata(point->set.runs.items, scaling->size_key);
    char *end = NULL;
    point->size = text ? strtod(text, &end) : 0;
    if (end && point->size > 0 && isfinite(point->size) && !*end)
        return true;
    message("the run in %s has no metadata \"%s\" that is a number above 0. `lapse run --label "
            "KEY=VALUE` gives it one",
            point->path, scaling->size_key);
    return false;
}

/* Points of one size stay in the order given. */
static void sort_by_size(struct scaling *scaling) {
    VECTOR_EACH (point, scaling->points) {
        struct scaling_point moved = *point;
        struct scaling_point *to = point;
        for (; to > scaling->points.items && to[-1].size > moved.size; to--)
            *to = to[-1];
        *to = moved;
    }
}

static bool is_whole(const struct scaling_point *point) {
    return run_set_fastest(&point->set)->complete;
}

static double ideal_seconds(const struct scaling *scaling, const struct scaling_point *point,
                            double base_s) {
    return scaling->is_weak ? base_s : base_s * scaling->base->size / point->size;
}

double scaling_efficiency(const struct scaling *scaling, const struct scaling_point *point,
                          double base_s, double seconds) {
    return is_whole(point) && seconds > 0 ? ideal_seconds(scaling, point, base_s) / seconds : NAN;
}

static void measure_points(struct scaling *scaling, double *scratch) {
    VECTOR_EACH (point, scaling->points) {
        point->wall = estimate_of(&point->set, NULL, BASIS_TIME, scratch);
        point->shortfall = run_set_shortfall(&point->set);
        point->speed_up = point->efficiency = NAN;
        if (!is_whole(point))
            continue;
        scaling->base = scaling->base ? scaling->base : point;
        scaling->last = point;
        point->efficiency =
            scaling_efficiency(scaling, point, scaling->base->wall.seconds, point->wall.seconds);
        point->speed_up = point->efficiency * point->size / scaling->base->size;
    }
}

static bool measure_row(const struct scaling *scaling, struct scaling_row *row, double *scratch) {
    const struct scaling_point *points = scaling->points.items;
    if (!(row->seconds = calloc(scaling->points.count, sizeof *row->seconds)))
        return false;
    VECTOR_EACH (point, scaling->points)
        row->seconds[point - points] =
            estimate_of(&point->set, row->named, BASIS_TIME, scratch).seconds;
    row->efficiency = row->stops_at = NAN;
    if (scaling->base == scaling->last)
        return true;
    double base_s = fmax(row->seconds[scaling->base - points], 0);
    for (const struct scaling_point *point = scaling->base + 1; point <= scaling->last; point++) {
        row->efficiency = scaling_efficiency(scaling, point, base_s, row->seconds[point - points]);
        if (row->efficiency >= SCALING_GOOD_EFFICIENCY)
            row->stops_at = NAN;
        else if (isnan(row->stops_at) && !isnan(row->efficiency))
            row->stops_at = point->size;
    }
    row->lost_s = fmax(row->seconds[scaling->last - points], 0) -
                  ideal_seconds(scaling, scaling->last, base_s);
    return true;
}

static int by_own_loss(const void *left, const void *right) {
    const struct scaling_row *a = left;
    const struct scaling_row *b = right;
    if (a->own_lost_s != b->own_lost_s)
        return a->own_lost_s > b->own_lost_s ? -1 : 1;
    return a->named < b->named ? -1 : 1;
}

static bool find_rows(struct scaling *scaling, double *scratch) {
    const struct rows *names = timed_rows_of(&scaling->names);
    const struct scaling_point *last = scaling->last ? scaling->last : scaling->points.items;
    struct excess *losses = calloc(names->list.count + 1, sizeof *losses);
    bool sound = losses && VECTOR_EXTEND(scaling->rows, names->list.count);
    for (size_t at = 0; sound && at < names->list.count; at++) {
        struct scaling_row *row = &scaling->rows.items[at];
        row->named = &names->list.items[at];
        sound = measure_row(scaling, row, scratch);
        /* An added time may be simulated, and is then no part of the run's. */
        double seconds = sound ? row->seconds[last - scaling->points.items] : 0;
        if (seconds <= 2 * last->wall.seconds)
            losses[at] = (struct excess){fmax(row->lost_s, 0), seconds, 0};
    }
    sound = sound && timed_rows_find_causes(&scaling->names, run_set_fastest(&last->set), losses);
    for (size_t at = 0; sound && at < names->list.count; at++)
        scaling->rows.items[at].own_lost_s = losses[at].own_s;
    if (sound && scaling->rows.count)
        qsort(scaling->rows.items, scaling->rows.count, sizeof *scaling->rows.items, by_own_loss);
    free(losses);
    return sound;
}

/* True only at the first point that has the key, so that it is listed once. */
static bool begins_difference(const struct scaling *scaling, const struct scaling_point *point,
                              const struct row *fact) {
    bool differs = false;
    VECTOR_EACH (other, scaling->points) {
        const char *value = run_metadata(other->set.runs.items, fact->name);
        if (value && other < point)
            return false;
        differs |= !value || strcmp(value, fact->value) != 0;
    }
    return differs;
}

static bool find_differing_keys(struct scaling *scaling) {
    VECTOR_EACH (point, scaling->points) {
        VECTOR_EACH (fact, point->set.runs.items->tables[PROFILE_METADATA].list) {
            if (!begins_difference(scaling, point, fact))
                continue;
            if (!VECTOR_APPEND(scaling->differing_keys, fact->name))
                return false;
        }
    }
    return true;
}

bool scaling_find(struct scaling *scaling) {
    size_t runs = 1;
    bool sound = true;
    VECTOR_EACH (point, scaling->points) {
        if (!find_size(scaling, point))
            return false;
        runs += point->set.runs.count;
        sound = sound && timed_rows_add(&scaling->names, &point->set);
    }
    sort_by_size(scaling);
    double *scratch = sound ? calloc(runs, sizeof *scratch) : NULL;
    if (scratch)
        measure_points(scaling, scratch);
    sound = scratch && find_rows(scaling, scratch) && find_differing_keys(scaling);
    free(scratch);
    if (!sound)
        message("not enough memory to compare the runs");
    return sound;
}

void scaling_free(struct scaling *scaling) {
    VECTOR_EACH (point, scaling->points)
        run_set_free(&point->set);
    VECTOR_EACH (row, scaling->rows)
        free(row->seconds);
    VECTOR_FREE(scaling->points);
    VECTOR_FREE(scaling->rows);
    VECTOR_FREE(scaling->differing_keys);
    profile_free(&scaling->names.names);
}
