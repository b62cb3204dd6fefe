/* `mismatch`: ranks have begun different collectives at one place in a communicator's sequence. */
#include "analysis/findings/finder.h"
#include "analysis/findings/verdict_kinds.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_FUNCTIONS = 8
};

/* Members that have begun equally many collectives. */
struct place_in_sequence {
    const struct member *first, *end;
};

/* NULL for a member that is busy, and so may have been read between two stores. */
static const char *function_of(const struct member *member) {
    return member->snapshot->is_dead || member->snapshot->outside_s >= SETTLED_S / 2
               ? snapshot_function(member->snapshot, member->communicator->function)
               : NULL;
}

static bool is_waiting_there(const struct member *member) {
    VECTOR_EACH (wait, member->snapshot->waits)
        if (wait->kind >= MPI_WAIT_COLLECTIVE && wait->communicator == member->communicator->id &&
            wait->ordinal == member->communicator->collectives)
            return true;
    return false;
}

/* NULL unless they differ, and one of them is still in its call. */
static const char *commonest_of_several(struct place_in_sequence place) {
    struct {
        const char *function;
        size_t count;
    } seen[MOST_FUNCTIONS] = {{0}};
    size_t best = 0;
    bool is_waited_for = false;
    for (const struct member *member = place.first; member < place.end; member++) {
        const char *function = function_of(member);
        size_t at = 0;
        while (function && at < MOST_FUNCTIONS && seen[at].count &&
               strcmp(seen[at].function, function) != 0)
            at++;
        if (!function || at == MOST_FUNCTIONS)
            continue;
        seen[at].function = function;
        best = ++seen[at].count > seen[best].count ? at : best;
        is_waited_for |= is_waiting_there(member);
    }
    return is_waited_for && seen[1].count ? seen[best].function : NULL;
}

static bool add_mismatch(struct profile *profile, struct place_in_sequence place,
                         const char *commonest) {
    struct finding verdict = {.kind = "mismatch"};
    rank_list majority = {0};
    bool is_mixed = false;
    bool sound = true;
    for (const struct member *member = place.first; sound && member < place.end; member++) {
        const char *function = function_of(member);
        bool is_odd = function && strcmp(function, commonest) != 0;
        verdict.name = is_odd && !verdict.name ? function : verdict.name;
        is_mixed |= is_odd && strcmp(function, verdict.name) != 0;
        rank_list *side = is_odd ? &verdict.ranks : &majority;
        sound = !function || VECTOR_APPEND(*side, member->snapshot->rank);
    }
    const struct spool_mpi_communicator *communicator = place.first->communicator;
    profile->verdict = verdict;
    sound = sound &&
            finding_word(
                profile, &profile->verdict,
                "Mismatch: %s called %s%s where %s called %s, as collective %" PRIu64 " on %s.",
                rank_list_named(&verdict.ranks).text, verdict.name, is_mixed ? " or another" : "",
                rank_list_named(&majority).text, commonest, communicator->collectives,
                snapshot_communicator(place.first->snapshot, communicator->id).text);
    VECTOR_FREE(majority);
    return sound;
}

bool mismatch_find(struct profile *profile, const struct job_state *job) {
    struct place_in_sequence place = {job->members.items, job->members.items};
    for (size_t at = 1; at <= job->members.count; at++) {
        place.end = job->members.items + at;
        if (at < job->members.count &&
            place.end->communicator->id == place.first->communicator->id &&
            place.end->communicator->collectives == place.first->communicator->collectives)
            continue;
        const char *commonest = commonest_of_several(place);
        if (commonest)
            return add_mismatch(profile, place, commonest);
        place.first = place.end;
    }
    return true;
}
