#include "recorder/calls/sections.h"

#include "recorder/calls/ranges.h"
#include "recorder/store/names.h"
#include "recorder/store/records.h"
#include "support/bounds.h"

void sections_forget(void) {
    ranges_forget();
    pairing_forget();
}

ALWAYS_INLINE uint32_t create(const char *text, const lapse_attributes *attributes, bool is_range) {
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return NO_SECTION;
    thread_add_effort(thread, EFFORT_SECTION_LIFE);
    const struct spool_name *file = NULL;
    const struct spool_name *name =
        attributes ? thread_name_with(thread, text, KIND_SECTION, attributes, &file)
                   : thread_name_for(thread, text, KIND_SECTION);
    struct section_tally *tally = name ? tally_for(thread, name, thread->tallies_id) : NULL;
    struct section *section =
        tally ? handle_take(&thread->head.spare_slots, sizeof *section) : NULL;
    uint32_t id = NO_SECTION;
    if (LIKELY(section)) {
        section->name = name;
        section->creator = is_range ? NULL : thread;
        section->tally = tally;
        STORE(section->is_shared, false);
        STORE(section->began, 0);
        id = (uint32_t)handle_open(&section->slot);
    } else if (tally) {
        spool_count_dropped(1);
    }
    thread_exit_hook(thread);
    return id;
}

void section_create(const char *text, uint32_t *id) {
    *id = create(text, NULL, false);
}

void section_create_with(const char *text, const lapse_attributes *attributes, uint32_t *id) {
    *id = create(text, attributes, false);
}

void range_create(const char *text, const lapse_attributes *attributes, uint32_t *id) {
    *id = create(text, attributes, true);
}

/* Past the nesting limit a repeated start is folded into the last. */
COLD static bool fold_start(struct thread *thread, const struct section_tally *tally, uint32_t id) {
    struct open_start *repeated = open_starts_newest(&thread->head.starts, id);
    if (repeated) {
        message_once("section \"%.80s\" is started more than 4,096 times over; further starts are "
                     "folded into the last. Check that each start has its stop",
                     tally->name->text);
        repeated->flags += repeated->flags < UINT32_MAX - START_EXCESS ? START_EXCESS : 0;
        spool_count_folded();
    }
    return repeated;
}

ALWAYS_INLINE void note_start(struct thread *thread, struct section_tally *tally, uint32_t id,
                              uint32_t flags, uint64_t now) {
    struct open_start *start = &thread->head.starts.items[thread->head.starts.count];
    start->id = id;
    start->subject = tally;
    start->thread = thread->id;
    start->flags = flags;
    start->time = start->value = now;
    open_starts_add(&thread->head.starts);
}

static void start_with(struct thread *thread, struct section_tally *tally, uint32_t id) {
    struct spool_figures *figures = &tally->figures.common;
    uint32_t open = figures->open;
    if (UNLIKELY(open >= MAX_NESTING) && fold_start(thread, tally, id))
        return;
    if (UNLIKELY(!open_starts_next(&thread->head.starts))) {
        spool_count_dropped(1);
        return;
    }
    bool traced = is_traced(thread, tally);
    uint64_t now = read_start(thread, tally, traced);
    note_start(thread, tally, id,
               (open ? 0 : START_IS_OUTERMOST) | (traced ? 0 : START_IS_UNTRACED), now);
    if (LIKELY(!open)) {
        figures_open(thread->mirror, figures, now);
    } else {
        SPOOL_SET(figures->calls, figures->calls + 1);
        SPOOL_SET(figures->open, open + 1);
    }
}

/* Any start. `thread` is the caller's if it is inside already, else NULL. */
NOINLINE static void start_slowly(struct thread *thread, uint32_t id) {
    if (!thread && !(thread = thread_enter()))
        return;
    struct section *section = section_of(id);
    struct section_tally *tally = section && section->creator == thread ? section->tally : NULL;
    if (!tally && section && section->creator) {
        if (UNLIKELY(!LOAD(section->is_shared)))
            STORE(section->is_shared, true);
        tally = tally_for(thread, section->name, thread->tallies_id);
    } else if (!tally && section) {
        start_range(thread, section);
    }
    if (tally)
        start_with(thread, tally, id);
    thread_exit_hook(thread);
}

ALWAYS_INLINE void start_quickly(struct thread *thread, struct section_tally *tally, uint32_t id,
                                 bool traced) {
    struct spool_figures *figures = &tally->figures.common;
    /* With many sections these have left the cache, and the stop will want them. */
    __builtin_prefetch((char *)&tally->figures.flags + thread->mirror, 1);
    if (LIKELY(tally->bins))
        __builtin_prefetch(tally->bins, 1);
    uint64_t now = thread_now_for_trace(thread, traced);
    note_start(thread, tally, id, START_IS_OUTERMOST | (traced ? 0 : START_IS_UNTRACED), now);
    figures_open(thread->mirror, figures, now);
    thread_finish_event(thread, traced, EVENT_BEGIN, figures->subject, now);
}

/* The usual start makes no call but its last, and so saves no register. */
EVENT_PATH void section_start(uint32_t id) {
    struct thread *thread = thread_enter_at_once();
    const struct section *section = LIKELY(thread) ? handle_find_id(id, sizeof *section) : NULL;
    if (UNLIKELY(!section || section->creator != thread)) {
        start_slowly(thread, id);
        return;
    }
    struct section_tally *tally = section->tally;
    bool traced = LOAD(thread->is_tracing);
    if (UNLIKELY(tally->figures.common.open || tally->figures.flags || !thread->has_counter ||
                 thread->head.starts.count == thread->head.starts.capacity ||
                 (traced && !stream_has_room(&thread->stream))))
        start_slowly(thread, id);
    else if (LIKELY(traced))
        start_quickly(thread, tally, id, true);
    else
        start_quickly(thread, tally, id, false);
}

uint32_t sections_node(struct thread *thread, uint32_t parent, bool watches) {
    const struct open_starts *set = &thread->head.starts;
    for (const struct open_start *start = set->items; start && start < set->items + set->count;
         start++) {
        if (!start->id || !(start->flags & START_IS_OUTERMOST))
            continue;
        struct section_tally *tally = start->subject;
        const struct spool_name *name = tally->name;
        uint32_t child = node_intern(parent, &name);
        parent = child ? child : parent;
        tally->figures.flags |= watches ? TALLY_IS_WATCHED : 0;
    }
    return parent;
}

void sections_repair(struct thread *thread) {
    TABLE_EACH (struct section_tally, tally, thread->sections) {
        tally->figures.common.open = 0;
        if (tally->figures.unbinned_count == UNBINNED_INTERVALS)
            section_bin_intervals(tally);
    }
    const struct open_starts *set = &thread->head.starts;
    /* The outermost start of a name is the one whose interval began first. */
    for (uint32_t at = 0; at < set->count; at++) {
        struct spool_figures *figures = set->items[at].subject;
        if (!figures->open++ || set->items[at].value < figures->stamp)
            figures->stamp = set->items[at].value;
    }
    for (uint32_t at = 0; at < set->count; at++) {
        const struct spool_figures *figures = set->items[at].subject;
        set->items[at].flags &= ~(uint32_t)START_IS_OUTERMOST;
        set->items[at].flags |= set->items[at].value == figures->stamp ? START_IS_OUTERMOST : 0;
    }
    TABLE_EACH (struct section_tally, tally, thread->sections) {
        if (tally->figures.common.open)
            tally->figures.common.stamp = since_reset(tally->figures.common.stamp);
        record_mirror(thread->mirror, &tally->figures, sizeof tally->figures);
    }
}
