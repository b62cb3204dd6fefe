#include "analysis/findings/trend.h"

#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Least ratios of the slow time to the usual. The less of the run shows it, the more it takes. */
static const double RISE_RATIO = 1.2;
static const double STEP_RATIO = 1.3;
static const double STRETCH_RATIO = 1.5;
static const double BRIEF_RATIO = 2;
static const double SPIKE_RATIO = 3;
static const double LEAST_SPIKE_SCORE = 3;
/* Kendall's tau. Noise, or one step, gives at most about 0.5. */
static const double RISE_ORDER = 0.75;

enum {
    LEAST_STRETCH_POINTS = 3,
    LEAST_STRETCH_CALLS = 5,
    MOST_TRIED_SPIKES = 12
};

/* The points that have data. */
struct curve {
    size_t length;
    size_t places[SERIES_POINTS];
    double counts[SERIES_POINTS], means[SERIES_POINTS], lows[SERIES_POINTS];
    double times[SERIES_POINTS];  /* the means without each point's slowest lap */
    double smooth[SERIES_POINTS]; /* the median of three of those */
};

static double quantile(const double *values, size_t from, size_t to, double fraction) {
    double sorted[SERIES_POINTS] = {0};
    size_t count = to - from;
    qsort(memcpy(sorted, values + from, count * sizeof *sorted), count, sizeof *sorted,
          compare_doubles);
    return sorted[(size_t)(fraction * (double)(count - 1) + 0.5)];
}

static double median(const double *values, size_t from, size_t to) {
    return quantile(values, from, to, 0.5);
}

static double middle_of_three(const double *values) {
    double low = values[0] < values[1] ? values[0] : values[1];
    double high = values[0] < values[1] ? values[1] : values[0];
    return values[2] < low ? low : values[2] > high ? high : values[2];
}

static void make_curve(struct curve *curve, const struct series *series) {
    size_t length = 0;
    for (size_t at = 0; at < series->length; at++) {
        const struct point *point = &series->points[at];
        if (!(point->count > 0 && point->sum > 0))
            continue;
        bool is_trimmed = series->kind == KIND_LAP && point->count > 1 && point->sum > point->max;
        curve->places[length] = at;
        curve->counts[length] = point->count;
        curve->means[length] = point->sum / point->count;
        curve->lows[length] = point->min;
        curve->times[length] =
            is_trimmed ? (point->sum - point->max) / (point->count - 1) : curve->means[length];
        length++;
    }
    curve->length = length;
    for (size_t at = 0; length >= 3 && at < length; at++)
        curve->smooth[at] = middle_of_three(curve->times + (!at ? 0 : at - 1 - (at == length - 1)));
}

static struct stretch stretch_of(const struct curve *curve, size_t from, size_t to) {
    return (struct stretch){curve->places[from], curve->places[to - 1],
                            median(curve->means, from, to)};
}

/* The usual points are those before `usual_end`. No trend, if the slow ones differ too little. */
static struct trend trend_of(const struct curve *curve, enum trend_shape shape, size_t usual_end,
                             size_t from, size_t to, double least_ratio) {
    double usual = median(curve->times, 0, usual_end);
    struct trend trend = {
        .shape = shape,
        .usual = stretch_of(curve, 0, usual_end),
        .slow = stretch_of(curve, from, to),
        .least_ratio = least_ratio,
        .spares_quickest = median(curve->lows, from, to) <
                           (1 + least_ratio) / 2 * median(curve->lows, 0, usual_end),
    };
    for (size_t at = shape == TREND_RISE ? usual_end : from; at < to; at++)
        trend.lost_s += (curve->smooth[at] - usual) * curve->counts[at];
    bool is_large = median(curve->times, from, to) >= least_ratio * usual &&
                    trend.slow.seconds >= least_ratio * trend.usual.seconds;
    return is_large ? trend : (struct trend){0};
}

static struct trend find_rise(const struct curve *curve) {
    size_t length = curve->length;
    size_t end = length / 12 > LEAST_STRETCH_POINTS ? length / 12 : LEAST_STRETCH_POINTS;
    /* A few points can fall in order by chance. */
    struct trend rise =
        trend_of(curve, TREND_RISE, end, length - end, length,
                 length < 2 * (size_t)TREND_LEAST_POINTS ? BRIEF_RATIO : RISE_RATIO);
    long order = 0;
    for (size_t later = 1; rise.shape && later < length; later++)
        for (size_t earlier = 0; earlier < later; earlier++)
            order += curve->times[later] > curve->times[earlier] ? 1 : -1;
    return (double)order >= RISE_ORDER * (double)length * (double)(length - 1) / 2
               ? rise
               : (struct trend){0};
}

/* The points that stand out most from the rest, on a scale of ratios. A slow start is no part of
 * the rest, as it would hide them. */
static void find_best_stretch(const struct curve *curve, size_t *best_from, size_t *best_to) {
    size_t length = curve->length;
    double sums[SERIES_POINTS + 1] = {0};
    double least = INFINITY;
    double middle = median(curve->smooth, 0, length);
    for (size_t at = 0; at < length; at++) {
        least = curve->smooth[at] < least ? curve->smooth[at] : least;
        sums[at + 1] = sums[at] + log(least > middle ? middle : curve->smooth[at]);
    }
    double best = 0;
    for (size_t size = LEAST_STRETCH_POINTS; size + LEAST_STRETCH_POINTS <= length; size++) {
        double expected = sums[length] * (double)size / (double)length;
        double scale = 1 / sqrt((double)(size * (length - size)));
        for (size_t from = LEAST_STRETCH_POINTS; from + size <= length; from++) {
            double contrast = (sums[from + size] - sums[from] - expected) * scale;
            if (contrast > best) {
                best = contrast;
                *best_from = from;
                *best_to = from + size;
            }
        }
    }
}

static struct trend find_stretch(const struct curve *curve) {
    size_t from = 0;
    size_t to = 0;
    find_best_stretch(curve, &from, &to);
    if (!to || median(curve->times, from, to) < STEP_RATIO * median(curve->times, 0, from))
        return (struct trend){0};
    double border = sqrt(median(curve->times, 0, from) * median(curve->times, from, to));
    double calls = 0;
    size_t slow_inside = 0;
    size_t slow_elsewhere = 0;
    size_t slow_phases = 0;
    for (size_t at = 0; at < curve->length; at++) {
        bool is_inside = at >= from && at < to;
        calls += is_inside ? curve->counts[at] : 0;
        slow_inside += is_inside && curve->times[at] > border;
        slow_elsewhere += !is_inside && curve->smooth[at] > border;
        slow_phases += at && curve->smooth[at] > border && curve->smooth[at - 1] <= border;
    }
    size_t size = to - from;
    if (calls < LEAST_STRETCH_CALLS || 5 * slow_inside < 4 * size ||
        (slow_phases > 2 && 2 * slow_elsewhere > size) ||
        quantile(curve->times, from, to, 0.2) < 1.1 * quantile(curve->smooth, 0, from, 0.7))
        return (struct trend){0};
    bool lasts = to + 1 >= curve->length;
    bool is_brief =
        8 * size < curve->length || 8 * from < curve->length || size < TREND_LEAST_POINTS;
    return trend_of(curve, lasts ? TREND_STEP : TREND_STRETCH, from, from,
                    lasts ? curve->length : to,
                    is_brief ? BRIEF_RATIO
                    : lasts  ? STEP_RATIO
                             : STRETCH_RATIO);
}

struct trend trend_find(const struct series *series, double least_lost_s) {
    struct curve curve;
    make_curve(&curve, series);
    /* Most series are flat or small, and a run can have a million of them. */
    double most_lost_s = 0;
    double least = INFINITY;
    for (size_t at = 0; curve.length >= TREND_LEAST_POINTS && at < curve.length; at++) {
        least = curve.smooth[at] < least ? curve.smooth[at] : least;
        most_lost_s += (curve.smooth[at] - least) * curve.counts[at];
    }
    struct trend trend = {0};
    if (most_lost_s > least_lost_s && !(trend = find_rise(&curve)).shape)
        trend = find_stretch(&curve);
    return trend.lost_s > least_lost_s ? trend : (struct trend){0};
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

struct spike {
    uint64_t lap;
    double seconds;
};

struct spikes {
    struct spike items[SERIES_POINTS]; /* the highest first */
    size_t count;
    uint64_t width, end; /* in laps */
};

static int by_height(const void *left, const void *right) {
    const struct spike *a = left;
    const struct spike *b = right;
    return (a->seconds < b->seconds) - (a->seconds > b->seconds);
}

static void find_spikes(struct spikes *spikes, const struct series *laps,
                        const struct curve *curve) {
    *spikes = (struct spikes){.width = (uint64_t)laps->width};
    for (size_t at = 0; at < curve->length; at++) {
        const struct point *point = &laps->points[curve->places[at]];
        double first = (double)curve->places[at] * laps->width;
        /* Over several threads or ranks, `count` is more than the laps of one. */
        double end = first + ceil(fmin(point->count / curve->counts[0], 1) * laps->width);
        if (point->max >= SPIKE_RATIO * fmin(curve->smooth[at], 2 * curve->lows[at]) &&
            point->slowest >= first && point->slowest < first + laps->width) {
            spikes->items[spikes->count++] = (struct spike){(uint64_t)point->slowest, point->max};
            end = fmax(end, point->slowest + 1);
        }
        spikes->end = (uint64_t)end;
    }
    qsort(spikes->items, spikes->count, sizeof *spikes->items, by_height);
}

/* How unlikely it is by chance that so many spikes lie a multiple of `period` from this one. 0
 * unless that is where most spikes of its height lie, and most such places have one. */
static double score_of(const struct spikes *spikes, const struct spike *spike, uint64_t period) {
    if (period < 2)
        return 0;
    uint64_t phase = spike->lap % period;
    uint64_t hits = 0;
    size_t rivals = 0;
    for (; rivals < spikes->count && spikes->items[rivals].seconds >= spike->seconds / 2; rivals++)
        hits += spikes->items[rivals].lap % period == phase;
    uint64_t due = period < spikes->width ? spikes->end / spikes->width
                                          : (spikes->end - 1 - phase) / period + 1;
    double score = ((double)hits - 2) * log((double)period);
    return 4 * hits >= 3 * due && 3 * hits >= 2 * rivals && score > LEAST_SPIKE_SCORE ? score : 0;
}

static uint64_t laps_between(const struct spike *a, const struct spike *b) {
    return a->lap > b->lap ? a->lap - b->lap : b->lap - a->lap;
}

uint64_t trend_spike_period(const struct series *laps) {
    struct curve curve;
    make_curve(&curve, laps);
    if (laps->kind != KIND_LAP || curve.length < TREND_LEAST_POINTS || laps->width > 0x1p48)
        return 0;
    struct spikes spikes;
    find_spikes(&spikes, laps, &curve);
    const struct spike *end =
        spikes.items + (spikes.count < MOST_TRIED_SPIKES ? spikes.count : MOST_TRIED_SPIKES);
    uint64_t best = 0;
    double best_score = 0;
    /* A point shows only one of its spikes, so the period may be any divisor of their gaps. */
    for (const struct spike *one = spikes.items; one < end; one++) {
        for (const struct spike *other = one + 1; other + 1 < end; other++) {
            uint64_t period =
                common_divisor(laps_between(one, other), laps_between(one, other + 1));
            double score = score_of(&spikes, other + 1, period);
            best = score > best_score ? period : best;
            best_score = fmax(score, best_score);
        }
    }
    return best;
}

/* False unless the calls are spread evenly enough. */
static bool pace_of(const struct series *calls, struct series *pace) {
    *pace = *calls;
    memset(pace->points, 0, sizeof pace->points);
    /* Calls fill only a part of a point that lies next to an empty one. */
    for (size_t at = 1; at + 1 < calls->length; at++) {
        const struct point *point = &calls->points[at];
        double seconds = calls->width * calls->ranks;
        if (point[-1].count > 0 && point->count > 0 && point[1].count > 0)
            pace->points[at] = (struct point){point->count, seconds, .min = seconds / point->count,
                                              .max = seconds / point->count};
    }
    return series_filled(pace) >= TREND_LEAST_POINTS &&
           2 * series_filled(pace) >= series_filled(calls) &&
           series_whole(pace).count >= 4.0 * calls->ranks * (double)series_filled(pace);
}

bool trend_pace(const struct profile *profile, struct series *pace) {
    double most_calls = 0;
    VECTOR_EACH (series, profile->series) {
        if (!series_is_timed(series))
            continue;
        struct point whole = series_whole(series);
        if (series->kind != KIND_MPI && whole.sum >= profile->summed_wall_s / 2)
            return false;
        struct series tried;
        if (series->kind == KIND_MPI && whole.count > most_calls && !mpi_is_poll(series->name) &&
            pace_of(series, &tried)) {
            *pace = tried;
            most_calls = whole.count;
        }
    }
    return most_calls > 0;
}
