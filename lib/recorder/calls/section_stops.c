/* The ends of sections: stops, and destroys, which close what is still open. */
#include "recorder/calls/ranges.h"
#include "recorder/calls/sections.h"
#include "recorder/process/tools.h"

/* Among the other open starts of the name, the one whose interval began first. */
static struct open_start *next_outermost(const struct open_starts *set,
                                         const struct open_start *closed) {
    const struct section_tally *tally = closed->subject;
    bool is_in_order = !(tally->figures.flags & TALLY_HAS_HEIR);
    struct open_start *oldest = NULL;
    for (struct open_start *start = &set->items[is_in_order ? closed - set->items : 0];
         start < set->items + set->count && !(oldest && is_in_order); start++)
        if (start != closed && start->id && start->subject == tally &&
            (!oldest || start->value < oldest->value))
            oldest = start;
    return oldest;
}

/* A section's interval lasts until its last stop, so a later start of it inherits the interval. */
static bool pass_to_heir(const struct open_starts *set, const struct open_start *start) {
    struct section_tally *tally = start->subject;
    struct open_start *heir = tally->figures.common.open > 1 ? open_starts_newer(set, start) : NULL;
    while (heir && heir->subject != tally)
        heir = open_starts_newer(set, heir);
    if (heir) {
        heir->value = start->value;
        heir->flags |= start->flags & START_IS_OUTERMOST;
        tally->figures.flags |= TALLY_HAS_HEIR;
    }
    return heir;
}

static void close_start(struct open_starts *set, struct open_start *start, void *context) {
    struct ending *ending = context;
    if (start->flags >= START_EXCESS && !ending->is_unfinished) {
        start->flags -= START_EXCESS;
        return;
    }
    struct section_tally *tally = start->subject;
    struct spool_figures *figures = &tally->figures.common;
    bool is_last = set == &ending->caller->head.starts && start == &set->items[set->count - 1];
    if (!(start->flags & START_IS_UNTRACED) && is_last && !ending->is_unfinished) {
        stream_add(&ending->caller->stream, EVENT_END, figures->subject, ending->now);
        filter_end(tally->figures.flags & FILTER_MASK);
    } else if (!(start->flags & START_IS_UNTRACED)) {
        trace_stop(ending, tally, start->thread, start->time);
    }
    if (!pass_to_heir(set, start) && start->flags & START_IS_OUTERMOST) {
        struct open_start *next = figures->open > 1 ? next_outermost(set, start) : NULL;
        if (next)
            next->flags |= START_IS_OUTERMOST;
        SPOOL_SET(figures->stamp, next ? since_reset(next->value) : ending->now);
        section_add_interval(tally, ticks_between(since_reset(start->value), ending->now));
    } else {
        SPOOL_SET(tally->figures.nested, tally->figures.nested + 1);
    }
    count_closed(tally, ending, start->thread);
    SPOOL_SET(figures->open, figures->open - 1);
    open_starts_remove(set, start);
    if (!figures->open) {
        ending->was_watched |= tally->figures.flags & TALLY_IS_WATCHED;
        tally->figures.flags &= FILTER_MASK;
    }
}

static void stop_elsewhere(struct ending *ending, const struct section *section, uint32_t id) {
    threads_lock();
    /* Taken again, as the start may have come since. */
    ending->now = clock_now();
    if (!pairing_close_oldest(id, close_start, ending) && !thread_inherited_end()) {
        warn_unmatched_stop(section->name->text);
        struct section_tally *tally =
            tally_for(ending->caller, section->name, ending->caller->tallies_id);
        if (tally)
            SPOOL_SET(tally->figures.unmatched, tally->figures.unmatched + 1);
    }
    threads_unlock();
}

/* Any stop. `thread` is as for start_slowly. */
NOINLINE static void stop_slowly(struct thread *thread, uint32_t id) {
    if (!thread && !(thread = thread_enter_for(true)))
        return;
    struct ending ending = {thread, clock_now(), false, false};
    struct open_start *start = NULL;
    struct section *section = section_of(id);
    bool is_range = section && !section->creator;
    if (is_range)
        stop_range(section, &ending);
    else if (section && (start = open_starts_newest(&thread->head.starts, id)))
        close_start(&thread->head.starts, start, &ending);
    thread_add_effort(thread, EFFORT_RECURSION);
    thread_keep_time(thread, ending.now);
    thread_exit_hook(thread);
    if (section && !is_range && !start)
        stop_elsewhere(&ending, section, id);
    if (ending.was_watched)
        TELL_TOOLS(section_closed, ());
}

/* What is left of a stop whose interval has filled the tally. */
EVENT_PATH NOINLINE static void bin_and_finish(struct thread *thread, struct section_tally *tally,
                                               bool traced, uint64_t now) {
    section_bin_intervals(tally);
    thread_finish_event(thread, traced, EVENT_END, tally->figures.common.subject, now);
}

ALWAYS_INLINE void stop_quickly(struct thread *thread, struct section_tally *tally, bool traced) {
    struct spool_figures *figures = &tally->figures.common;
    ptrdiff_t mirror = thread->mirror;
    uint64_t now = clock_read(true);
    uint64_t ticks = ticks_between(figures->stamp, now);
    open_starts_drop_last(&thread->head.starts);
    /* First, so that the interval is never both in the total and still open. */
    RECORD_SET(mirror, figures->stamp, now);
    bool is_full = section_note_interval(mirror, tally, ticks);
    RECORD_SET(mirror, figures->open, 0);
    if (UNLIKELY(is_full))
        bin_and_finish(thread, tally, traced, now);
    else
        thread_finish_event(thread, traced, EVENT_END, figures->subject, now);
}

/* A destroy leaves no start open, so finding the start also proves that the section lives. */
EVENT_PATH void section_stop(uint32_t id) {
    struct thread *thread = thread_enter_at_once();
    const struct open_start *start =
        LIKELY(thread) ? open_starts_last(&thread->head.starts, id) : NULL;
    if (UNLIKELY(!start || start->flags >= START_EXCESS || !thread->has_counter)) {
        stop_slowly(thread, id);
        return;
    }
    struct section_tally *tally = start->subject;
    if (UNLIKELY(tally->figures.common.open != 1 || tally->figures.flags)) {
        stop_slowly(thread, id);
        return;
    }
    if (LIKELY(!(start->flags & START_IS_UNTRACED)))
        stop_quickly(thread, tally, true);
    else
        stop_quickly(thread, tally, false);
}

/* It leaves the thread. */
NOINLINE static void close_all_and_give_back(struct thread *thread, struct section *section,
                                             uint32_t id) {
    struct ending ending = {thread, clock_now(), true, false};
    bool is_elsewhere =
        section->creator && (section->creator != thread || LOAD(section->is_shared));
    if (!section->creator)
        stop_range(section, &ending);
    for (struct open_start *start; (start = open_starts_newest(&thread->head.starts, id));)
        close_start(&thread->head.starts, start, &ending);
    if (!is_elsewhere)
        handle_give_back(&thread->head.spare_slots, &section->slot);
    thread_exit_hook(thread);
    if (is_elsewhere) {
        threads_lock();
        pairing_close_all(id, close_start, &ending);
        handle_give_back(&thread->head.spare_slots, &section->slot);
        threads_unlock();
    }
    if (ending.was_watched)
        TELL_TOOLS(section_closed, ());
}

void section_destroy(uint32_t id) {
    struct thread *thread = thread_enter_at_once();
    /* A forked child that only runs its parent's destructors leaves no files. */
    if (UNLIKELY(!thread) &&
        (threads_notice_fork(false), !spool_is_live() || !(thread = thread_enter())))
        return;
    struct section *section = section_of(id);
    uint64_t handle = section ? LOAD(section->slot.handle) : 0;
    if (UNLIKELY((uint32_t)handle != id || !section || !handle_close(&section->slot, handle))) {
        thread_exit_hook(thread);
    } else if (section->creator == thread
                   ? LOAD(section->is_shared) || section->tally->figures.common.open
                   : section->creator || LOAD(section->began)) {
        close_all_and_give_back(thread, section, id);
    } else {
        handle_give_back(&thread->head.spare_slots, &section->slot);
        thread_exit_hook(thread);
    }
}
