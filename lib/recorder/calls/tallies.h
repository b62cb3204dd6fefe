/* One thread's figures for a node of the call tree, or for a section's name. Each is a record of
 * two cache lines, which also holds all that the event path needs to know about it. They are
 * updated in an order that leaves true figures wherever a kill falls. */
#ifndef LAPSE_RECORDER_CALLS_TALLIES_H
#define LAPSE_RECORDER_CALLS_TALLIES_H

#include "recorder/calls/filter.h"
#include "recorder/store/header.h"

/* Any of these takes a call off the shortest path. The lowest two bits are an enum filter. */
enum tally_flags {
    TALLY_IS_UNTRACED = 4, /* a node's open call */
    TALLY_HAS_LAPS = 8,
    TALLY_SPANS_RESET = 16, /* a node's open call began before the last reset */
    TALLY_HAS_HEIR = 32,    /* a section's start has taken over the origin of an older one */
    TALLY_IS_WATCHED = 64,  /* see section_closed in recorder.h */
};

/* Added to a node's kind, where its text is not in the node. */
enum {
    KIND_BY_NAME = 0x40,
    KIND_WITH_ATTRIBUTES = 0x80
};

struct node_tally {
    struct spool_node_figures figures;
    struct node_tally *parent;
    /* What was begun first inside it last time, and what was begun after it. Never NULL. */
    struct node_tally *first_child, *next;
    uint32_t name_id;
    uint8_t kind; /* 0 if no call is to be taken for this node unasked */
    uint8_t flags;
    union {
        char text[16];
        struct {
            const struct spool_name *name;
            const struct spool_name *file; /* with KIND_WITH_ATTRIBUTES, or NULL */
        };
        struct {
            const struct spool_name *lap_name;
            struct spool_laps *laps;
        };
    };
};

struct section_tally {
    struct spool_section_figures figures;
    const struct spool_name *name;
    struct spool_bins *bins; /* the last used of a ring, or NULL */
};

_Static_assert(sizeof(struct node_tally) == 2 * CACHE_LINE, "a node is two lines");
_Static_assert(sizeof(struct section_tally) == 2 * CACHE_LINE, "a section's tally is two lines");

/* One thread's marks, counter values or added times for a name. */
struct value_tally {
    struct spool_values values; /* of a memory space, never counted */
    enum filter filter;
    bool is_counter;
};

static inline const char *node_text(const struct node_tally *node) {
    return !node->kind || node->kind & (KIND_BY_NAME | KIND_WITH_ATTRIBUTES) ? node->name->text
                                                                             : node->text;
}

ALWAYS_INLINE void figures_open(ptrdiff_t mirror, struct spool_figures *figures, uint64_t now) {
    RECORD_SET(mirror, figures->calls, figures->calls + 1);
    RECORD_SET(mirror, figures->stamp, now);
    RECORD_SET(mirror, figures->open, 1);
}

ALWAYS_INLINE void figures_add_interval(ptrdiff_t mirror, struct spool_figures *figures,
                                        uint64_t ticks) {
    RECORD_SET(mirror, figures->total, figures->total + ticks);
    if (UNLIKELY(ticks < figures->min))
        RECORD_SET(mirror, figures->min, ticks);
    if (UNLIKELY(ticks > figures->max))
        RECORD_SET(mirror, figures->max, ticks);
}

/* Intervals are binned several at a time, so that most calls touch no line of the histogram. If
 * this returns true, section_bin_intervals must follow. */
ALWAYS_INLINE bool section_note_interval(ptrdiff_t mirror, struct section_tally *tally,
                                         uint64_t ticks) {
    struct spool_section_figures *figures = &tally->figures;
    figures_add_interval(mirror, &figures->common, ticks);
    uint8_t count = figures->unbinned_count;
    RECORD_SET(mirror, figures->unbinned[count], (uint16_t)bucket_of(ticks));
    RECORD_SET(mirror, figures->unbinned_count, (uint8_t)(count + 1));
    return count + 1 == UNBINNED_INTERVALS;
}

void section_bin_intervals(struct section_tally *tally);

static inline void section_add_interval(struct section_tally *tally, uint64_t ticks) {
    if (section_note_interval(spool_mirror, tally, ticks))
        section_bin_intervals(tally);
}

void node_add_lap(struct node_tally *node, int64_t iteration, uint64_t now, uint64_t ticks);
/* Each starts again from the header's epoch, with only what is open. */
void node_start_over(struct node_tally *node);
void section_start_over(struct section_tally *tally);

/* A time that began at `tick` counts from here. */
static inline uint64_t since_reset(uint64_t tick) {
    uint64_t reset_tick = LOAD(spool_head->epoch_tick);
    return tick > reset_tick ? tick : reset_tick;
}

#endif
