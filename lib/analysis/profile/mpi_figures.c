#include "analysis/profile/mpi_figures.h"

#include "analysis/spool/mpi_spool.h"
#include "support/clock.h"
#include "support/numbers.h"

#include <math.h>
#include <string.h>

static void add_thread(struct mpi_rank *rank, const struct spool *spool,
                       const struct spool_mpi_thread *thread, uint64_t start, uint64_t end) {
    uint64_t since = thread->since > start ? thread->since : start;
    double open_s = mpi_thread_waits(thread) ? spool_seconds(spool, ticks_between(since, end)) : 0;
    double mpi_s = fmin(spool_seconds(spool, thread->ticks) + open_s, rank->run_s);
    rank->moved_bytes += thread->moved_bytes;
    rank->other_threads_s += thread->is_initial ? 0 : mpi_s;
    if (mpi_s >= rank->mpi_s) {
        rank->mpi_s = mpi_s;
        rank->open_s = open_s;
        rank->polling_s = spool_seconds(spool, thread->polling_ticks);
    }
}

static int by_receiver(const void *left, const void *right) {
    const struct traffic *a = left;
    const struct traffic *b = right;
    return COMPARE(a->to, b->to);
}

static void add_bytes(void *into, const void *from) {
    ((struct traffic *)into)->bytes += ((const struct traffic *)from)->bytes;
}

/* Leaves one entry for each receiver, from `first` on. */
static void join_traffic(struct mpi_figures *figures, size_t first) {
    if (first < figures->traffic.count)
        figures->traffic.count =
            first + sort_and_join(figures->traffic.items + first, figures->traffic.count - first,
                                  sizeof(struct traffic), by_receiver, add_bytes);
}

bool mpi_figures_from_spool(struct mpi_figures *figures, const struct spool *spool,
                            uint64_t last_tick) {
    const struct spool_mpi_process *process = mpi_process_of(spool);
    if (!process || !process->start_tick)
        return true;
    struct mpi_rank *rank = VECTOR_PUSH(figures->ranks);
    if (!rank)
        return false;
    uint64_t end = process->finalize_tick ? process->finalize_tick : last_tick;
    uint64_t all_ticks = ticks_between(process->start_tick, end);
    struct spool_mpi_pauses pauses = mpi_pauses_of(spool);
    end = pauses.since ? smaller(pauses.since, end) : end;
    uint64_t run_ticks = ticks_between(pauses.ticks, ticks_between(process->start_tick, end));
    *rank = (struct mpi_rank){
        .rank = mpi_rank_of(spool, process),
        .has_finalized = process->finalize_tick,
        .takes_any = process->flags & MPI_TAKES_ANY,
        .run_s = spool_seconds(spool, run_ticks),
        .paused_s = spool_seconds(spool, all_ticks - run_ticks),
    };
    VECTOR_EACH (record, spool->records) {
        const struct spool_mpi_thread *thread = mpi_thread_in(*record);
        const struct spool_mpi_channel *channel = mpi_channel_in(*record);
        if (thread)
            add_thread(rank, spool, thread, process->start_tick, end);
        if (channel && channel->bytes &&
            !VECTOR_APPEND(figures->traffic,
                           (struct traffic){rank->rank, channel->peer, channel->bytes}))
            return false;
    }
    join_traffic(figures, 0);
    return true;
}

/* For programs that one rank ran in turn. */
static void add_to_rank(struct mpi_rank *into, const struct mpi_rank *from) {
    into->has_finalized &= from->has_finalized;
    into->takes_any |= from->takes_any;
    into->run_s += from->run_s;
    into->paused_s += from->paused_s;
    into->mpi_s += from->mpi_s;
    into->open_s += from->open_s;
    into->polling_s += from->polling_s;
    into->other_threads_s += from->other_threads_s;
    into->moved_bytes += from->moved_bytes;
}

bool mpi_figures_add(struct mpi_figures *into, const struct mpi_figures *from) {
    size_t first = into->traffic.count;
    VECTOR_EACH (traffic, from->traffic)
        if (!VECTOR_APPEND(into->traffic, *traffic))
            return false;
    VECTOR_EACH (rank, from->ranks) {
        struct mpi_rank *last =
            into->ranks.count ? &into->ranks.items[into->ranks.count - 1] : NULL;
        if (last && last->rank == rank->rank && from->ranks.count == 1) {
            add_to_rank(last, rank);
            while (first && into->traffic.items[first - 1].from == rank->rank)
                first--;
            join_traffic(into, first);
        } else if (!VECTOR_APPEND(into->ranks, *rank)) {
            return false;
        }
    }
    return true;
}

void mpi_figures_free(struct mpi_figures *figures) {
    VECTOR_FREE(figures->ranks);
    VECTOR_FREE(figures->traffic);
}

bool mpi_is_poll(const char *function) {
    return strncmp(function, "MPI_Test", strlen("MPI_Test")) == 0 ||
           strcmp(function, "MPI_Iprobe") == 0 || strcmp(function, "MPI_Improbe") == 0;
}

double mpi_useful_seconds(const struct mpi_rank *rank) {
    return fmax(rank->run_s - rank->mpi_s, 0);
}

bool mpi_pauses_agree(const struct mpi_figures *figures) {
    double least_s = INFINITY;
    double most_s = 0;
    double run_s = 0;
    VECTOR_EACH (rank, figures->ranks) {
        least_s = fmin(least_s, rank->paused_s);
        most_s = fmax(most_s, rank->paused_s);
        run_s = fmax(run_s, rank->run_s);
    }
    return most_s - least_s <= 0.05 * run_s;
}

struct efficiency mpi_efficiency(const struct mpi_figures *figures) {
    double most_useful = 0;
    double all_useful = 0;
    double all_run = 0;
    struct efficiency found = {0};
    VECTOR_EACH (rank, figures->ranks) {
        most_useful = fmax(most_useful, mpi_useful_seconds(rank));
        all_useful += mpi_useful_seconds(rank);
        all_run += rank->run_s;
        found.run_s = fmax(found.run_s, rank->run_s);
    }
    if (found.run_s > 0) {
        found.load_balance =
            most_useful > 0 ? all_useful / (double)figures->ranks.count / most_useful : 1;
        found.communication = most_useful / found.run_s;
        found.parallel = found.load_balance * found.communication;
        found.mpi_share = 1 - all_useful / all_run;
    }
    return found;
}
