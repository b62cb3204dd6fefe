/* `spread`: a row's time differs between ranks. It blames nobody, as a rank that is long in a row
 * may be working or waiting. */
#include "analysis/findings/comparison.h"
#include "analysis/findings/finder.h"
#include "support/numbers.h"

#include <math.h>

enum {
    MOST_ROWS = 2 /* often the work, and the wait for it */
};

struct extent {
    uint32_t row;
    size_t count;
    double least, most, sum;
};

static double seconds_in(const struct census *census, const struct census_rank *rank,
                         uint32_t row) {
    for (uint32_t at = 0; at < rank->time_count; at++)
        if (census->times.items[rank->first_time + at].row == row)
            return census->times.items[rank->first_time + at].seconds;
    return 0;
}

/* The census has no small times, and the merged row has the least of all ranks. */
static double exact_least(const struct comparison *comparison, const struct row *known,
                          double least) {
    const struct profile *profile = comparison->profile;
    const struct row *row = profile_row_like(profile, known);
    bool is_exact = row && row->ranks.count == profile->rank_count &&
                    row->ranks.min < NOTICEABLE_SHARE * profile->wall_s;
    return least == 0 && is_exact ? row->ranks.min : least;
}

static bool add_spread(const struct comparison *comparison, const struct extent *extent,
                       const char *why_no_blame) {
    const struct census *census = comparison->census;
    size_t count = comparison->ranks.count;
    double *sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return false;
    for (size_t at = 0; at < count; at++)
        sorted[at] = seconds_in(census, comparison->ranks.items[at], extent->row);
    double median = sort_for_median(sorted, count);
    free(sorted);
    double farthest = fmax(extent->most - median, median - extent->least);
    const struct row *row = &census->rows.list.items[extent->row];
    struct finding finding = {"spread", row->name, .gain_s = 0};
    VECTOR_EACH (rank, comparison->ranks) {
        if (fabs(seconds_in(census, *rank, extent->row) - median) >= 0.75 * farthest &&
            !VECTOR_APPEND(finding.ranks, (*rank)->rank)) {
            VECTOR_FREE(finding.ranks);
            return false;
        }
    }
    struct label who = {""};
    if (finding.ranks.count < count)
        snprintf(
            who.text, sizeof who.text, "; %.150s %s farthest from the median of %s%.16s",
            rank_list_named(&finding.ranks).text, finding.ranks.count == 1 ? "is" : "are",
            median > 0 ? "" : "under ",
            display_seconds(median > 0 ? median : NOTICEABLE_SHARE * comparison->profile->wall_s)
                .text);
    return finding_add(comparison->profile, finding, "\"%s\" takes from %s to %s per rank%s.%s%s",
                       finding_name(row->name).text,
                       display_seconds(exact_least(comparison, row, extent->least)).text,
                       display_seconds(extent->most).text, who.text, *why_no_blame ? " " : "",
                       why_no_blame);
}

static double width_of(const struct extent *extent) {
    return extent->most - extent->least;
}

/* Of rows that are much the same in width, the larger comes first: every rank works, but a late one
 * hardly waits. */
static const struct extent *take_widest(struct extent *extents, size_t count, double least_s) {
    double widest = 0;
    for (size_t at = 0; at < count; at++)
        if (extents[at].count && extents[at].most >= 1.25 * extents[at].least)
            widest = fmax(widest, width_of(&extents[at]));
    struct extent *best = NULL;
    for (struct extent *extent = extents; extent < extents + count; extent++)
        if (extent->count && extent->most >= 1.25 * extent->least &&
            width_of(extent) >= fmax(0.8 * widest, least_s) && (!best || extent->sum > best->sum))
            best = extent;
    if (best)
        best->count = 0;
    return best;
}

bool spread_find(const struct comparison *comparison, const char *why_no_blame) {
    const struct census *census = comparison->census;
    size_t count = census->rows.list.count;
    struct extent *extents = calloc(count + 1, sizeof *extents);
    if (!extents)
        return false;
    VECTOR_EACH (rank, comparison->ranks) {
        for (uint32_t at = 0; at < (*rank)->time_count; at++) {
            const struct row_time *time = &census->times.items[(*rank)->first_time + at];
            struct extent *extent = &extents[time->row];
            extent->row = time->row;
            extent->least = extent->count++ ? fmin(extent->least, time->seconds) : time->seconds;
            extent->most = fmax(extent->most, time->seconds);
            extent->sum += time->seconds;
        }
    }
    for (size_t at = 0; at < count; at++)
        extents[at].least = extents[at].count < comparison->ranks.count ? 0 : extents[at].least;
    const struct extent *chosen[MOST_ROWS + 1] = {0};
    double least_s = fmax(LEAST_SHARE * comparison->profile->wall_s, LEAST_SECONDS);
    for (size_t at = 0; at < MOST_ROWS && (chosen[at] = take_widest(extents, count, least_s)); at++)
        least_s = fmax(least_s, 0.5 * width_of(chosen[at]));
    bool sound = true;
    for (size_t at = 0; sound && chosen[at]; at++)
        sound = add_spread(comparison, chosen[at], chosen[at + 1] ? "" : why_no_blame);
    free(extents);
    return sound;
}
