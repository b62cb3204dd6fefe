#include "analysis/findings/slowdown.h"

#include "analysis/findings/finder.h"

#include <math.h>
#include <string.h>

/* Of lost time. A few delays by the scheduler come to less. */
static const double LEAST_LOST_SHARE = 0.05;
static const double LEAST_LOST_S = 0.03;
/* A row that took less of the time before was not yet the program's step. */
static const double LEAST_USUAL_SHARE = 0.03;
static const double CAUSE_SHARE = 0.6;
static const double NOTABLE_CROWDING = 1.1;
/* Of the MPI calls in a step, the part that may go to other functions when steps slow down. */
static const double MOST_CHANGED_CALLS = 0.15;

enum {
    MOST_FINDINGS = 4
};

static struct period period_of(const struct series *series, struct stretch stretch) {
    if (series->kind != KIND_LAP)
        return (struct period){(double)stretch.first * series->width,
                               (double)(stretch.last + 1) * series->width};
    const struct point *last = &series->points[stretch.last];
    /* Several threads' laps overlap. */
    double laps = fmin(last->count, series->width);
    return (struct period){series->points[stretch.first].start_s,
                           last->start_s + laps * point_mean(last)};
}

static void number_laps(struct slowdown *found, const struct series *laps) {
    const struct point *points = laps->points;
    struct stretch slow = found->trend.slow;
    double step = (points[1].iteration - points[0].iteration) / laps->width;
    bool is_regular = step > 0 && step == floor(step);
    for (size_t at = 1; at < laps->length; at++)
        is_regular &= points[at].iteration - points[at - 1].iteration == step * laps->width;
    double first = (double)slow.first * laps->width;
    double last = (double)slow.last * laps->width + fmin(points[slow.last].count, laps->width) - 1;
    found->first_lap = is_regular ? points->iteration + first * step : first;
    found->last_lap = is_regular ? points->iteration + last * step : last;
}

/* Replaces `found` if this series lost more time. */
static void examine(struct slowdown *found, const struct series *series, bool is_pace) {
    struct trend trend = trend_find(series, found->trend.lost_s);
    if (!trend.shape)
        return;
    struct period usual = period_of(series, trend.usual);
    if (series->kind != KIND_LAP && series_between(series, usual.from_s, usual.to_s).sum <
                                        LEAST_USUAL_SHARE * (usual.to_s - usual.from_s))
        return;
    *found = (struct slowdown){.name = series->name,
                               .kind = series->kind,
                               .is_pace = is_pace,
                               .trend = trend,
                               .usual = usual,
                               .slow = period_of(series, trend.slow)};
    if (series->kind == KIND_LAP)
        number_laps(found, series);
}

/* Of the rows that have most of the lost time, the smallest lies deepest. */
static void find_cause(struct slowdown *found, const struct profile *rank) {
    double slow_s = found->slow.to_s - found->slow.from_s;
    double lost_s = slow_s * (1 - found->trend.usual.seconds / found->trend.slow.seconds);
    double least_total = INFINITY;
    VECTOR_EACH (series, rank->series) {
        if (!series_is_of_calls(series))
            continue;
        struct point usual = series_between(series, found->usual.from_s, found->usual.to_s);
        struct point slow = series_between(series, found->slow.from_s, found->slow.to_s);
        double total = series_whole(series).sum;
        if (slow.sum - slow.count * point_mean(&usual) >= CAUSE_SHARE * lost_s &&
            total < least_total) {
            found->cause = series->name;
            found->cause_is_mpi = series->kind == KIND_MPI;
            least_total = total;
        }
    }
    if (found->cause == found->name && !found->is_pace)
        found->cause = NULL;
}

static double calls_in(const struct series *series, struct period period) {
    return series->kind == KIND_MPI && !mpi_is_poll(series->name)
               ? series_between(series, period.from_s, period.to_s).count
               : 0;
}

/* Slower steps make the same MPI calls, further apart. Another mix of calls is another phase of the
 * program, such as a solve after its set-up. */
static bool is_another_phase(const struct slowdown *found, const struct profile *rank) {
    double usual = 0;
    double slow = 0;
    VECTOR_EACH (series, rank->series) {
        usual += calls_in(series, found->usual);
        slow += calls_in(series, found->slow);
    }
    double changed = 0;
    VECTOR_EACH (series, rank->series)
        changed += fabs(calls_in(series, found->usual) / fmax(usual, 1) -
                        calls_in(series, found->slow) / fmax(slow, 1)) /
                   2;
    return changed > MOST_CHANGED_CALLS;
}

bool slowdown_add_rank(slowdown_list *list, struct texts *texts, const struct profile *rank) {
    struct slowdown found = {.trend.lost_s = fmax(LEAST_LOST_SHARE * rank->wall_s, LEAST_LOST_S)};
    /* The program's own steps have the last word, where they cover the run. */
    double laps_s = 0;
    VECTOR_EACH (series, rank->series) {
        if (series->kind == KIND_LAP && series_filled(series) >= TREND_LEAST_POINTS) {
            examine(&found, series, false);
            laps_s = fmax(laps_s, series_whole(series).sum);
        }
    }
    bool has_steps = found.name || laps_s >= rank->wall_s / 2;
    /* An MPI call that takes longer shows only that some other rank is late. */
    VECTOR_EACH (series, rank->series)
        if (!has_steps && series_is_of_calls(series) && series->kind != KIND_MPI)
            examine(&found, series, false);
    struct series pace;
    if (!has_steps && !found.name && trend_pace(rank, &pace))
        examine(&found, &pace, true);
    if (!found.name || (found.is_pace && is_another_phase(&found, rank)))
        return true;
    find_cause(&found, rank);
    found.rank = rank->processes.items->identity.rank;
    found.has_mpi = rank->mpi.ranks.count;
    VECTOR_EACH (process, rank->processes)
        found.main_cpu_wait_s = fmax(found.main_cpu_wait_s, process->main_cpu_wait_s);
    return (found.name = texts_get(texts, found.name)) &&
           (!found.cause || (found.cause = texts_get(texts, found.cause))) &&
           VECTOR_APPEND(*list, found);
}

/* The share of that time in which the rank that was worst off had a CPU. NAN if it is not known. */
static double cpu_share(const struct series *waits, struct period period) {
    double sum = 0;
    double count = 0;
    for (size_t at = 0; waits && at < waits->length; at++) {
        double from_s = (double)at * waits->width;
        if (waits->points[at].count > 0 && from_s < period.to_s &&
            from_s + waits->width > period.from_s) {
            sum += waits->points[at].max;
            count++;
        }
    }
    return count > 0 ? fmax(1 - sum / count, 0.01) : NAN;
}

/* By what factor longer waits for a CPU stretched the slow steps. 1 if it is not known. */
static double crowding_of(const struct slowdown *found, const struct series *waits) {
    return fmax(fmin(cpu_share(waits, found->usual), 1) / cpu_share(waits, found->slow), 1);
}

/* Steps also slow down when other programs take the CPU. A rank that loses it holds up the others,
 * so in an MPI job that costs far more than the time it was away. */
static bool is_the_programs(const struct slowdown *found, const struct series *waits) {
    const struct trend *trend = &found->trend;
    double slow_share = cpu_share(waits, found->slow);
    if (isnan(slow_share)) {
        /* With no series of it, all of the wait may have fallen in the slow steps. */
        double from_s = trend->shape == TREND_RISE ? found->usual.to_s : found->slow.from_s;
        slow_share = 1 - found->main_cpu_wait_s / fmax(found->slow.to_s - from_s, trend->lost_s);
        return !trend->spares_quickest &&
               trend->slow.seconds * slow_share >= trend->least_ratio * trend->usual.seconds;
    }
    if (trend->spares_quickest && slow_share < 0.95)
        return false;
    return trend->slow.seconds >= trend->least_ratio *
                                      pow(crowding_of(found, waits), found->has_mpi ? 3 : 1.5) *
                                      trend->usual.seconds;
}

static struct label subject_of(const struct slowdown *found) {
    struct label subject;
    snprintf(subject.text, sizeof subject.text, "%s \"%.200s\"",
             found->kind == KIND_LAP ? "laps of"
             : found->is_pace        ? "the intervals between calls of"
                                     : "calls of",
             finding_name(found->name).text);
    return subject;
}

static struct cell when_of(const struct slowdown *found) {
    bool is_lap = found->kind == KIND_LAP;
    struct cell from =
        is_lap ? display_format("lap %.0f", found->first_lap) : display_seconds(found->slow.from_s);
    struct cell to =
        is_lap ? display_format("%.0f", found->last_lap) : display_seconds(found->slow.to_s);
    return found->trend.shape == TREND_RISE   ? display_format("over the run")
           : found->trend.shape == TREND_STEP ? display_format("from %s on", from.text)
                                              : display_format("from %s to %s", from.text, to.text);
}

/* Takes over the ranks. */
static bool add_finding(struct profile *profile, const struct slowdown *worst, rank_list ranks,
                        const struct series *waits) {
    const struct trend *trend = &worst->trend;
    double ratio = trend->slow.seconds / trend->usual.seconds;
    double own_ratio = ratio / crowding_of(worst, waits);
    double own_s = trend->lost_s * (own_ratio - 1) / (ratio - 1);
    struct label own = {""};
    if (ratio >= NOTABLE_CROWDING * own_ratio)
        snprintf(own.text, sizeof own.text,
                 " Without longer waits for a CPU, it would be about %.1f times and %.16s.",
                 own_ratio, display_seconds(own_s).text);
    bool is_rise = trend->shape == TREND_RISE;
    bool has_ranks = profile->rank_count > 1;
    struct label where = rank_list_named(&ranks);
    struct cell example =
        ranks.count > 1 ? display_format(" On rank %d they", worst->rank) : display_format(" They");
    return finding_add(
        profile,
        (struct finding){.kind = "slowdown", .name = worst->name, .ranks = ranks, .gain_s = own_s},
        "Slowdown%s%s: %s %s %s %s.%s took %.1f times as long%s, %s against %s, which cost "
        "%s.%s%s%s%s",
        has_ranks ? " on " : "", has_ranks ? where.text : "", subject_of(worst).text,
        is_rise ? "grew steadily" : "were", worst->is_pace ? "longer" : "slower",
        when_of(worst).text, example.text, ratio, is_rise ? " at the end" : "",
        display_seconds(trend->slow.seconds).text, display_seconds(trend->usual.seconds).text,
        display_seconds(trend->lost_s).text, worst->cause ? " Most of that is in \"" : "",
        worst->cause ? finding_name(worst->cause).text : "", worst->cause ? "\"." : "", own.text);
}

/* A rank that lost the time in its own work tells more than one that waited for it. */
static bool tells_more(const struct slowdown *one, const struct slowdown *other) {
    return !other ||
           (one->cause_is_mpi != other->cause_is_mpi ? other->cause_is_mpi
                                                     : one->trend.lost_s > other->trend.lost_s);
}

bool slowdown_report(struct profile *profile, const slowdown_list *list) {
    const struct series *waits = series_find(
        &profile->series, profile_find_text(profile, SERIES_CPU_WAIT), KIND_PROCESS, NO_ROW);
    const char *told[MOST_FINDINGS] = {0};
    bool sound = true;
    for (size_t count = 0; sound && count < MOST_FINDINGS; count++) {
        const struct slowdown *worst = NULL;
        VECTOR_EACH (found, *list) {
            size_t at = 0;
            while (at < count && told[at] != found->name)
                at++;
            if (at == count && tells_more(found, worst) && is_the_programs(found, waits))
                worst = found;
        }
        if (!worst)
            break;
        told[count] = worst->name;
        rank_list ranks = {0};
        VECTOR_EACH (found, *list)
            if (found->name == worst->name && is_the_programs(found, waits))
                sound = sound && VECTOR_APPEND(ranks, found->rank);
        sound = add_finding(profile, worst, ranks, waits) && sound;
    }
    return sound;
}

bool slowdown_find(struct profile *profile) {
    slowdown_list list = {0};
    bool sound =
        slowdown_add_rank(&list, &profile->texts, profile) && slowdown_report(profile, &list);
    VECTOR_FREE(list);
    return sound;
}
