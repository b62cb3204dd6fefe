#include "recorder/store/header.h"

#include "support/hash.h"
#include "support/thread_table.h"

static struct spool_header before_spool;

enum spool_phase spool_phase;
struct spool_header *spool_head = &before_spool;
ptrdiff_t spool_mirror;

static size_t own_stripe(void) {
    return hash_word(thread_identity()) % SPOOL_DROP_STRIPES;
}

void spool_count_dropped(uint64_t events) {
    spool_add_to(&spool_head->dropped[own_stripe()].events, events);
}

void spool_count_untraced(uint64_t events) {
    spool_add_to(&spool_head->dropped[own_stripe()].timeline_events, events);
}

void spool_count_folded(void) {
    spool_add_to(&spool_head->folded, 1);
}
