#include "analysis/findings/balance.h"

#include "analysis/findings/comparison.h"

/* Its figures end early, and would make every other rank look slow. */
static bool was_cut_short(const struct profile *profile, const struct census_rank *rank) {
    return !rank->is_complete && rank->wall_s < 0.9 * profile->wall_s;
}

static bool compare(struct comparison *comparison) {
    bool polls = false;
    VECTOR_EACH (entry, comparison->ranks) {
        const struct mpi_rank *mpi = &(*entry)->mpi;
        if (!(*entry)->has_mpi)
            return spread_find(comparison, "With no MPI data, work and waiting look alike.");
        if (mpi->other_threads_s > LEAST_SHARE * mpi->run_s)
            return spread_find(comparison, "Several threads call MPI, so one may work while "
                                           "another waits.");
        polls |= mpi->polling_s > 2 * LEAST_SHARE * mpi->run_s;
    }
    size_t found = comparison->profile->findings.count;
    if (!imbalance_find(comparison))
        return false;
    return !polls || comparison->profile->findings.count > found || comparison->ranks.count < 2 ||
           spread_find(comparison, "Ranks poll, so work and waiting look alike.");
}

bool balance_find(struct profile *profile, const struct census *census) {
    if (!mpi_pauses_agree(&profile->mpi))
        return true;
    struct comparison comparison = {.profile = profile, .census = census};
    bool sound = VECTOR_EXTEND(comparison.ranks, census->ranks.count);
    for (uint32_t group = 0; sound && group < census->groups.count; group++) {
        comparison.ranks.count = 0;
        VECTOR_EACH (rank, census->ranks)
            if (rank->group == group && !was_cut_short(profile, rank))
                comparison.ranks.items[comparison.ranks.count++] = rank;
        int32_t launched = profile->processes.items->identity.ranks;
        comparison.is_whole_job = comparison.ranks.count == census->ranks.count &&
                                  (int64_t)census->ranks.count >= launched;
        sound = comparison.ranks.count < 2 || compare(&comparison);
    }
    VECTOR_FREE(comparison.ranks);
    return sound;
}
