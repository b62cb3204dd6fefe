#include "output/text/mpi_notes.h"

#include "support/number_set.h"

static void print_unseen_ranks(const struct profile *profile, FILE *out) {
    struct number_set unseen = {0};
    const struct mpi_rank *seen = profile->mpi.ranks.items;
    const struct mpi_rank *end = seen + profile->mpi.ranks.count;
    VECTOR_EACH (process, profile->processes) {
        while (seen < end && seen->rank < process->identity.rank)
            seen++;
        if (seen == end || seen->rank != process->identity.rank)
            number_set_add(&unseen, process->identity.rank, process->identity.rank);
    }
    if (unseen.count)
        display_sentence(out, "These figures leave out %s, where no MPI_Init was seen to return.",
                         number_set_named(&unseen, "rank").text);
}

static bool has_mpi_calls(const struct profile *profile) {
    VECTOR_EACH (row, profile->tables[PROFILE_FLAT].list)
        if (row->kind == KIND_MPI)
            return true;
    return false;
}

void mpi_print_footing(const struct profile *profile, FILE *out) {
    if (profile->rank_count > 1 && !has_mpi_calls(profile))
        display_sentence(out, "MPI: no call was seen. That takes `lapse run` with its mpi tool, "
                              "and a shared MPI library.");
}

void mpi_print_summary(const struct profile *profile, FILE *out) {
    struct efficiency efficiency = mpi_efficiency(&profile->mpi);
    if (efficiency.run_s <= 0)
        return;
    bool has_finalized = true;
    bool has_paused = false;
    VECTOR_EACH (rank, profile->mpi.ranks) {
        has_finalized &= rank->has_finalized;
        has_paused |= rank->paused_s > 0;
    }
    display_sentence(out, "MPI takes %s of the %s %s%s.",
                     display_share(efficiency.mpi_share, 1).text,
                     display_seconds(efficiency.run_s).text,
                     has_finalized ? "between MPI_Init and MPI_Finalize" : "since MPI_Init",
                     has_paused ? ", without pauses" : "");
    if (!mpi_pauses_agree(&profile->mpi))
        display_sentence(out, "The ranks paused for different times, so their balance is unknown.");
    else if (profile->mpi.ranks.count > 1)
        display_sentence(out, "Parallel efficiency is %s: load balance %s times communication %s.",
                         display_share(efficiency.parallel, 1).text,
                         display_share(efficiency.load_balance, 1).text,
                         display_share(efficiency.communication, 1).text);
    if (profile->mpi.ranks.count < (size_t)profile->rank_count)
        print_unseen_ranks(profile, out);
}

typedef VECTOR(const struct traffic *) traffic_list;

static void fill_traffic(const void *context, size_t index, struct table_line *line) {
    const struct traffic *traffic = ((const traffic_list *)context)->items[index];
    snprintf(line->made.text, sizeof line->made.text, "%d -> %d", traffic->from, traffic->to);
    line->cells[0] = display_bytes((double)traffic->bytes);
}

static int by_bytes(const void *left, const void *right) {
    const struct traffic *a = *(const struct traffic *const *)left;
    const struct traffic *b = *(const struct traffic *const *)right;
    return a->bytes != b->bytes ? (a->bytes < b->bytes ? 1 : -1) : (a > b) - (a < b);
}

static void print_traffic(const struct page *page) {
    const struct mpi_figures *mpi = &page->profile->mpi;
    size_t shown = table_shown_of(page->view.all, mpi->traffic.count, MINOR_ROWS);
    traffic_list list = {0};
    if (!shown || !VECTOR_EXTEND(list, shown + 1))
        return;
    /* A few of millions are picked without sorting them all. */
    double hidden_bytes = 0;
    list.count = 0;
    VECTOR_EACH (traffic, mpi->traffic) {
        size_t at = list.count++;
        for (; shown < mpi->traffic.count && at && list.items[at - 1]->bytes < traffic->bytes; at--)
            list.items[at] = list.items[at - 1];
        list.items[at] = traffic;
        if (list.count > shown)
            hidden_bytes += (double)list.items[--list.count]->bytes;
    }
    qsort(list.items, list.count, sizeof *list.items, by_bytes);
    table_print(&(struct table){"Between ranks", {"bytes"}, list.count, fill_traffic, &list},
                page->view.width, page->out);
    table_print_rest(mpi->traffic.count - shown, display_bytes(hidden_bytes).text, "report",
                     page->out);
    VECTOR_FREE(list);
}

/* Real codes call dozens of functions a few times each. */
static size_t count_large_calls(const struct page *page) {
    size_t count = 0;
    VECTOR_EACH (row, page->profile->tables[PROFILE_FLAT].list)
        count += row->kind == KIND_MPI && row->total >= 0.002 * page->profile->summed_wall_s;
    return count < MINOR_ROWS ? MINOR_ROWS : count < SECTION_ROWS ? count : SECTION_ROWS;
}

void mpi_print_tables(const struct page *page) {
    struct listing calls = page_is_merged(page)
                               ? LISTING(page, "MPI calls, per rank", RANK_COLUMNS, COLUMN_METRIC)
                               : LISTING(page, "MPI calls", COLUMN_CALLS, COLUMN_TOTAL,
                                         COLUMN_SHARE, COLUMN_MEAN, COLUMN_MAX, COLUMN_METRIC);
    calls.metrics = &(struct metric_column){page_is_merged(page) ? "all bytes" : "bytes", "bytes",
                                            display_bytes};
    page_print_top(page, &calls, PROFILE_FLAT, KIND_MPI, rows_by_total, count_large_calls(page));
    print_traffic(page);
}
