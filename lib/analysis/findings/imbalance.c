#include "analysis/findings/imbalance.h"

#include "support/compiler.h"
#include "support/display.h"

#include <math.h>
#include <string.h>

/* "Clearly": this many times the others' mean, and by this much of the wall time and no less. */
#define LEAST_RATIO 1.25
#define LEAST_SHARE 0.05
#define LEAST_SECONDS 0.005

enum {
    NAME_COLUMNS = 36
};

struct ranks {
    const struct profile *profile;
    int32_t cut_short; /* died well before the rest, so that their times say nothing */
};

/* One rank's time in a row, against the mean of the other ranks. */
struct finding {
    const struct row *row;
    int32_t rank;
    double own, others;
};

/* A fast rank is slow where it waits for the rest. Only the name can tell such a place. */
static bool looks_like_waiting(const struct row *row) {
    static const char *const words[] = {"wait",      "barrier",  "sync",     "mpi_",  "mpi ",
                                        "allreduce", "gather",   "alltoall", "recv",  "bcast",
                                        "halo",      "exchange", "commun",   "comm_", "idle"};
    if (row->kind >= KIND_PARALLEL_FOR && row->kind <= KIND_FENCE)
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(row->name, words[i]))
            return true;
    return strcasecmp(row->name, "comm") == 0 || strcasecmp(row->name, "mpi") == 0 ||
           strcasecmp(row->name, "reduce") == 0;
}

static double gap_of(const struct finding *finding) {
    return fabs(finding->own - finding->others);
}

/* The rank that works longest in the row; or, in a place of waiting, the one that waits least. */
static struct finding examine(const struct ranks *ranks, const struct row *row, bool waiting) {
    const struct profile *profile = ranks->profile;
    const struct spread *spread = &row->ranks;
    bool is_everywhere = spread->count == profile->rank_count;
    if (!spread->count || (waiting && (!is_everywhere || ranks->cut_short)))
        return (struct finding){0};
    struct finding found = {row, waiting ? spread->min_at : spread->max_at,
                            waiting ? spread->min : spread->max, 0};
    /* The time of ranks that were cut short is put down to the others, which errs towards silence.
     */
    found.others =
        fmax(row_elapsed(row) - found.own, 0) / (profile->rank_count - 1 - ranks->cut_short);
    double opposite = waiting ? spread->max : is_everywhere ? spread->min : 0;
    bool stands_alone = ranks->cut_short || gap_of(&found) >= 1.5 * fabs(found.others - opposite);
    bool is_clear = gap_of(&found) >= fmax(LEAST_SHARE * profile->wall_s, LEAST_SECONDS) &&
                    (waiting ? found.others >= LEAST_RATIO * found.own
                             : found.own >= LEAST_RATIO * found.others);
    /* Of three or more, one that alone takes long is not waiting for the rest, whatever the name.
     */
    bool needs_name = waiting || profile->rank_count == 2 || ranks->cut_short;
    return stands_alone && is_clear && (!needs_name || looks_like_waiting(row) == waiting)
               ? found
               : (struct finding){0};
}

/* The widest gap. Of rows with much the same gap, the smallest names the cause best. */
static struct finding find(const struct ranks *ranks, bool waiting, int32_t but_rank) {
    static const enum profile_table tables[] = {PROFILE_SECTIONS, PROFILE_FLAT,
                                                PROFILE_ADDED_TIMES};
    struct finding widest = {0};
    struct finding best = {0};
    for (size_t pass = 0; pass < 2 * COUNT_OF(tables); pass++) {
        VECTOR_EACH (row, ranks->profile->tables[tables[pass % COUNT_OF(tables)]].list) {
            struct finding found = examine(ranks, row, waiting);
            if (!found.row || found.rank == but_rank)
                continue;
            if (pass < COUNT_OF(tables) && gap_of(&found) > gap_of(&widest))
                best = widest = found;
            else if (pass >= COUNT_OF(tables) && best.row && found.rank == widest.rank &&
                     gap_of(&found) >= 0.8 * gap_of(&widest) && row->total <= best.row->total)
                best = found;
        }
    }
    return best;
}

static struct label describe(const struct ranks *ranks, const struct finding *finding) {
    struct label label;
    snprintf(label.text, sizeof label.text, "\"%.150s\": %.12s, against %s%.12s %s",
             display_label(finding->row->name, NAME_COLUMNS).text,
             display_seconds(finding->own).text, ranks->cut_short ? "at most " : "",
             display_seconds(finding->others).text,
             ranks->profile->rank_count > 2 ? "on average elsewhere" : "on the other rank");
    return label;
}

void imbalance_print(const struct profile *profile, FILE *out) {
    struct ranks ranks = {profile, 0};
    VECTOR_EACH (process, profile->processes)
        ranks.cut_short += !process->complete && !process->identity.forked &&
                           process->wall_s < 0.9 * profile->wall_s;
    if (profile->rank_count - ranks.cut_short < 2)
        return;
    struct finding slow = find(&ranks, false, -1);
    if (!slow.row) {
        struct finding late = find(&ranks, true, -1);
        if (late.row)
            display_sentence(out, "Rank %d looks slower, as it waits least in %s.", late.rank,
                             describe(&ranks, &late).text);
        return;
    }
    struct finding rival = find(&ranks, false, slow.rank);
    if (!rival.row || gap_of(&rival) < 0.8 * gap_of(&slow)) {
        display_sentence(out, "Rank %d is slower in %s.", slow.rank, describe(&ranks, &slow).text);
        return;
    }
    /* One waits for the other, so the gaps are alike. Every rank works, but the slow one hardly
     * waits, which makes the work the larger row. */
    if (rival.row->total > slow.row->total) {
        struct finding swapped = slow;
        slow = rival;
        rival = swapped;
    }
    display_sentence(out,
                     "Rank %d is slower in %s. Rank %d spends about that much more in \"%s\", "
                     "perhaps waiting.",
                     slow.rank, describe(&ranks, &slow).text, rival.rank,
                     display_label(rival.row->name, NAME_COLUMNS).text);
}
