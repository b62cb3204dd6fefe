#include "analysis/profile/series.h"

#include <math.h>
#include <string.h>

enum {
    MOST_SERIES = 512
};

double point_mean(const struct point *point) {
    return point->count > 0 ? point->sum / point->count : NAN;
}

void point_add(struct point *into, const struct point *from) {
    if (!(from->count > 0))
        return;
    if (!(into->count > 0)) {
        *into = *from;
        return;
    }
    into->count += from->count;
    into->sum += from->sum;
    into->min = from->min < into->min ? from->min : into->min;
    if (from->max > into->max) {
        into->max = from->max;
        into->slowest = from->slowest;
    }
}

struct point series_whole(const struct series *series) {
    return series_between(series, 0, INFINITY);
}

struct point series_between(const struct series *series, double from_s, double to_s) {
    struct point sum = {0};
    for (size_t at = 0; at < series->length; at++) {
        double middle = ((double)at + 0.5) * series->width;
        if (middle >= from_s && middle <= to_s)
            point_add(&sum, &series->points[at]);
    }
    return sum;
}

size_t series_filled(const struct series *series) {
    size_t filled = 0;
    for (size_t at = 0; at < series->length; at++)
        filled += series->points[at].count > 0;
    return filled;
}

const char *series_unit(const struct series *series) {
    if (series->kind == KIND_PROCESS && strcmp(series->name, SERIES_CPU_WAIT) == 0)
        return "share";
    return series_is_timed(series) ? "s" : series->kind == KIND_COUNTER ? "" : "bytes";
}

struct series *series_find(const series_list *list, const char *name, enum name_kind kind,
                           uint32_t node) {
    VECTOR_EACH (series, *list)
        if (series->name == name && series->kind == kind && series->node == node)
            return series;
    return NULL;
}

/* `into` is at least as wide. */
static void add_points(struct series *into, const struct series *from) {
    int shift = ilogb(into->width) - ilogb(from->width);
    for (size_t at = 0; at < from->length; at++) {
        size_t to = shift < 8 ? at >> shift : 0;
        point_add(&into->points[to], &from->points[at]);
        into->length = to < into->length ? into->length : to + 1;
    }
}

static void add_series(struct series *into, const struct series *from) {
    if (into->width < from->width) {
        struct series narrow = *into;
        memset(into->points, 0, sizeof into->points);
        into->width = from->width;
        into->length = 0;
        add_points(into, &narrow);
    }
    add_points(into, from);
}

static double weight_of(const struct series *series) {
    struct point whole = series_whole(series);
    return series->kind == KIND_COUNTER ? whole.count * series->width
           : series_is_timed(series)    ? whole.sum
                                        : whole.sum * series->width;
}

bool series_join(series_list *list, const struct series *from, const char *name, uint32_t node,
                 enum series_joining joining) {
    struct series *into = series_find(list, name, from->kind, node);
    if (into && joining != SERIES_OF_NEW_PROCESS) {
        add_series(into, from);
        into->ranks += joining == SERIES_OF_NEW_RANK ? from->ranks : 0;
        return true;
    }
    if (into ? weight_of(into) >= weight_of(from) : list->count >= MOST_SERIES)
        return true;
    if (!name || (!into && !(into = VECTOR_PUSH(*list))))
        return false;
    *into = *from;
    into->name = name;
    into->node = node;
    return true;
}
