#include "recorder/calls/tallies.h"

#include "recorder/store/lock.h"
#include "recorder/store/records.h"

#include <string.h>

static unsigned number_of(const struct histogram_page *page) {
    return (unsigned)page->bins.first_bucket / BUCKETS_PER_PAGE + 1;
}

/* A page enters the spool when the first interval falls in it. */
COLD static struct histogram_page *add_page(struct section_tally *tally, unsigned number) {
    const struct spool_figures *figures = &tally->figures.common;
    struct histogram_page empty = {.bins = {.thread = figures->thread,
                                            .name = figures->subject,
                                            .first_bucket = (number - 1) * BUCKETS_PER_PAGE}};
    record_lock();
    struct histogram_page *page = records_add(RECORD_HISTOGRAM, &empty, sizeof empty, true);
    if (page && tally->page) {
        page->next = tally->page->next;
        tally->page->next = page;
    } else if (page) {
        tally->page = page->next = page;
    }
    record_unlock();
    return page;
}

bool section_turn_to_page(struct section_tally *tally, unsigned number) {
    struct histogram_page *page = tally->page;
    while (page && number_of(page) != number)
        page = page->next == tally->page ? NULL : page->next;
    if (!page && !(page = add_page(tally, number)))
        return false;
    STORE(tally->page_number, 0);
    STORE_RELEASE(tally->page, page);
    STORE_RELEASE(tally->page_number, (uint16_t)number);
    return true;
}

static void set_lap(struct spool_lap *lap, int64_t iteration, uint64_t ticks) {
    SPOOL_SET(lap->iteration, iteration);
    SPOOL_SET(lap->ticks, ticks);
}

void node_add_lap(struct node_tally *node, int64_t iteration, uint64_t ticks) {
    struct spool_laps *laps = node->laps;
    if (laps->count < LAPS_AT_EACH_END)
        set_lap(&laps->first[laps->count], iteration, ticks);
    set_lap(&laps->last[laps->count % LAPS_AT_EACH_END], iteration, ticks);
    struct spool_lap *quickest = &laps->slowest[laps->count < LAPS_SLOWEST ? laps->count : 0];
    for (size_t i = 1; laps->count >= LAPS_SLOWEST && i < LAPS_SLOWEST; i++)
        if (laps->slowest[i].ticks < quickest->ticks)
            quickest = &laps->slowest[i];
    if (laps->count < LAPS_SLOWEST || ticks > quickest->ticks)
        set_lap(quickest, iteration, ticks);
    SPOOL_SET(laps->count, laps->count + 1);
}

/* The epoch comes last: until then a reader takes all these for zero. */
static void start_over(struct spool_figures *figures) {
    SPOOL_SET(figures->calls, figures->open);
    SPOOL_SET(figures->total, 0);
    SPOOL_SET(figures->min, UINT64_MAX);
    SPOOL_SET(figures->max, 0);
    SPOOL_SET(figures->epoch, (uint32_t)LOAD(spool_head->epoch));
}

void node_start_over(struct node_tally *node) {
    SPOOL_SET(node->figures.bytes, 0);
    SPOOL_SET(node->figures.unfinished, 0);
    if (node->flags & TALLY_HAS_LAPS)
        SPOOL_SET(node->laps->count, 0);
    if (node->figures.common.open)
        node->flags |= TALLY_SPANS_RESET;
    start_over(&node->figures.common);
}

void section_start_over(struct section_tally *tally) {
    struct spool_section_figures *figures = &tally->figures;
    size_t size = sizeof *figures - sizeof figures->common;
    record_mirror(spool_mirror, memset((char *)figures + sizeof figures->common, 0, size), size);
    for (struct histogram_page *page = tally->page; page;
         page = page->next == tally->page ? NULL : page->next)
        record_mirror(spool_mirror, memset(page->bins.counts, 0, sizeof page->bins.counts),
                      sizeof page->bins.counts);
    SPOOL_SET(figures->common.stamp, since_reset(figures->common.stamp));
    start_over(&figures->common);
}
