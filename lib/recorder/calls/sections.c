#include "recorder/calls/sections.h"

#include "recorder/process/tools.h"
#include "recorder/store/lock.h"
#include "recorder/store/names.h"
#include "recorder/store/records.h"
#include "support/annotations.h"
#include "support/bounds.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/pairing.h"

/* The id of a section whose creation was ignored. Calls on it are too, without a word. */
#define NO_SECTION UINT32_MAX

struct section {
    struct handle_slot slot;
    const struct spool_name *name;
    struct thread *creator;      /* NULL for a range */
    struct section_tally *tally; /* the creator's */
    /* A range's. The record stays with the slot. */
    struct spool_open_span *open_range;
    uint64_t began;
    uint32_t starter;
    uint8_t generation; /* of the spool that holds the record */
    bool is_shared;     /* a thread other than its creator has started it */
    bool is_traced;
};

_Static_assert(sizeof(struct section) == CACHE_LINE, "a section is one line");

/* Of an open_start, whose subject is its tally, and whose value is where its interval began. */
enum start_flags {
    START_IS_OUTERMOST = 1,
    START_IS_UNTRACED = 2,
    START_EXCESS = 4 /* times the repeats past the nesting limit that are still open */
};

static uint8_t generation;

void sections_forget(void) {
    generation++;
    pairing_forget();
}

static uint64_t hash_of_tally(const void *entry) {
    const struct spool_figures *figures = entry;
    return hash_word(map_pair(figures->thread, figures->subject));
}

COLD static struct section_tally *add_tally(struct thread *thread, const struct spool_name *name,
                                            uint32_t owner) {
    const struct section_tally fresh = {
        .figures.common = {.epoch = (uint32_t)LOAD(spool_head->epoch),
                           .min = UINT64_MAX,
                           .thread = owner,
                           .subject = name->id},
        .name = name,
        .flags = (uint8_t)filter_for(name)};
    record_lock();
    struct section_tally *tally = records_add(RECORD_SECTION_FIGURES, &fresh, sizeof fresh, true);
    tally = tally && table_add(&thread->sections, tally, hash_of_tally) ? tally : NULL;
    record_unlock();
    if (!tally)
        spool_count_dropped(1);
    return tally;
}

/* A thread that ends another's range keeps a tally in that one's name, and so need not visit it. */
ALWAYS_INLINE struct section_tally *tally_for(struct thread *thread, const struct spool_name *name,
                                              uint32_t owner) {
    struct section_tally *tally = NULL;
    TABLE_FIND(tally, thread->sections, hash_word(map_pair(owner, name->id)),
               tally->name == name && tally->figures.common.thread == owner);
    return LIKELY(tally) ? tally : add_tally(thread, name, owner);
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

ALWAYS_INLINE struct section *section_of(uint32_t id) {
    struct section *section = handle_find_id(id, sizeof *section);
    if (UNLIKELY(!section) && id != NO_SECTION)
        warn_unknown_section();
    return section;
}

ALWAYS_INLINE bool is_traced(const struct thread *thread, const struct section_tally *tally) {
    return LOAD(thread->is_tracing) &&
           (LIKELY(!tally->flags) || filter_begin(tally->flags & FILTER_MASK));
}

ALWAYS_INLINE uint64_t read_start(struct thread *thread, const struct section_tally *tally,
                                  bool traced) {
    if (!traced)
        return clock_read(thread->has_counter);
    stream_prepare(&thread->stream);
    return stream_add(&thread->stream, EVENT_BEGIN, tally->figures.common.subject,
                      clock_read(thread->has_counter));
}

NOINLINE static void start_range(struct thread *thread, struct section *section) {
    struct section_tally *tally = tally_for(thread, section->name, thread->tallies_id);
    if (!section->open_range || section->generation != generation)
        section->open_range = records_add(RECORD_OPEN_SPAN, &(struct spool_open_span){0},
                                          sizeof *section->open_range, true);
    section->generation = generation;
    struct spool_open_span *record = section->open_range;
    if (!record)
        spool_count_dropped(1);
    if (!record || !tally || LOAD(section->began))
        return;
    section->starter = thread->id;
    section->is_traced = is_traced(thread, tally);
    SPOOL_SET(record->thread, thread->tallies_id);
    SPOOL_SET(record->name, section->name->id);
    SPOOL_SET(record->began, read_start(thread, tally, section->is_traced));
    STORE_RELEASE(section->began, record->began);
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

ALWAYS_INLINE void start(struct thread *thread, struct section_tally *tally, uint32_t id) {
    struct spool_figures *figures = &tally->figures.common;
    uint32_t open = figures->open;
    if (UNLIKELY(open >= MAX_NESTING) && fold_start(thread, tally, id))
        return;
    struct open_start *next = open_starts_next(&thread->head.starts);
    if (UNLIKELY(!next)) {
        spool_count_dropped(1);
        return;
    }
    bool traced = is_traced(thread, tally);
    next->id = id;
    next->subject = tally;
    next->thread = thread->id;
    next->flags = (open ? 0 : START_IS_OUTERMOST) | (traced ? 0 : START_IS_UNTRACED);
    next->time = next->value = read_start(thread, tally, traced);
    open_starts_add(&thread->head.starts);
    if (LIKELY(!open)) {
        figures_open(thread->mirror, figures, next->time);
    } else {
        SPOOL_SET(figures->calls, figures->calls + 1);
        SPOOL_SET(figures->open, open + 1);
    }
}

EVENT_PATH void section_start(uint32_t id) {
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return;
    struct section *section = section_of(id);
    struct section_tally *tally = NULL;
    if (LIKELY(section && section->creator == thread)) {
        tally = section->tally;
    } else if (section && section->creator) {
        if (UNLIKELY(!LOAD(section->is_shared)))
            STORE(section->is_shared, true);
        tally = tally_for(thread, section->name, thread->tallies_id);
    } else if (section) {
        start_range(thread, section);
    }
    if (LIKELY(tally))
        start(thread, tally, id);
    thread_exit_hook(thread);
}

/* The end of starts, by `caller`, which need not be the thread that made them. */
struct closing {
    struct thread *caller;
    uint64_t now;
    bool is_unfinished; /* closed by a destroy */
    bool was_watched;
};

static void trace_stop(const struct closing *closing, const struct section_tally *tally,
                       uint32_t starter, uint64_t began) {
    /* After its start even where two cores' clocks differ, since the reader goes by time. */
    stream_add_long(&closing->caller->stream,
                    closing->is_unfinished ? LONG_STOP_UNFINISHED : LONG_STOP,
                    closing->now > began ? closing->now : began + 1,
                    (struct spool_long_event){tally->name->id, starter, began});
    filter_end(tally->flags & FILTER_MASK);
}

static void count_closed(struct section_tally *tally, const struct closing *closing,
                         uint32_t starter) {
    if (closing->is_unfinished)
        SPOOL_SET(tally->figures.unfinished, tally->figures.unfinished + 1);
    else if (starter != closing->caller->id)
        SPOOL_SET(tally->figures.cross_thread, tally->figures.cross_thread + 1);
}

static void stop_range(struct section *section, const struct closing *closing) {
    uint64_t began =
        LOAD(section->began) ? __atomic_exchange_n(&section->began, 0, __ATOMIC_ACQUIRE) : 0;
    /* A forked child has no part in its parent's. */
    if (!began || section->generation != generation)
        return;
    SPOOL_SET(section->open_range->began, 0);
    struct section_tally *tally =
        tally_for(closing->caller, section->name, section->open_range->thread);
    if (!tally)
        return;
    if (section->is_traced)
        trace_stop(closing, tally, section->starter, began);
    struct spool_figures *figures = &tally->figures.common;
    SPOOL_SET(figures->calls, figures->calls + 1);
    if (!figures->open)
        SPOOL_SET(figures->stamp, closing->now);
    section_add_interval(spool_mirror, tally, ticks_between(since_reset(began), closing->now));
    count_closed(tally, closing, section->starter);
}

/* Among the other open starts of the name, the one whose interval began first. */
static struct open_start *next_outermost(const struct open_starts *set,
                                         const struct open_start *closed) {
    const struct section_tally *tally = closed->subject;
    bool is_in_order = !(tally->flags & TALLY_HAS_HEIR);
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
        tally->flags |= TALLY_HAS_HEIR;
    }
    return heir;
}

static void close_start(struct open_starts *set, struct open_start *start, void *context) {
    struct closing *closing = context;
    if (start->flags >= START_EXCESS && !closing->is_unfinished) {
        start->flags -= START_EXCESS;
        return;
    }
    struct section_tally *tally = start->subject;
    struct spool_figures *figures = &tally->figures.common;
    if (!(start->flags & START_IS_UNTRACED))
        trace_stop(closing, tally, start->thread, start->time);
    if (!pass_to_heir(set, start) && start->flags & START_IS_OUTERMOST) {
        struct open_start *next = figures->open > 1 ? next_outermost(set, start) : NULL;
        if (next)
            next->flags |= START_IS_OUTERMOST;
        SPOOL_SET(figures->stamp, next ? since_reset(next->value) : closing->now);
        section_add_interval(spool_mirror, tally,
                             ticks_between(since_reset(start->value), closing->now));
    } else {
        SPOOL_SET(tally->figures.nested, tally->figures.nested + 1);
    }
    count_closed(tally, closing, start->thread);
    SPOOL_SET(figures->open, figures->open - 1);
    open_starts_remove(set, start);
    if (!figures->open) {
        closing->was_watched |= tally->flags & TALLY_IS_WATCHED;
        tally->flags &= FILTER_MASK;
    }
}

static void stop_elsewhere(struct closing *closing, const struct section *section, uint32_t id) {
    threads_lock();
    /* Taken again, as the start may have come since. */
    closing->now = clock_now();
    if (!pairing_close_oldest(id, close_start, closing) && !thread_inherited_end()) {
        warn_unmatched_stop(section->name->text);
        struct section_tally *tally =
            tally_for(closing->caller, section->name, closing->caller->tallies_id);
        if (tally)
            SPOOL_SET(tally->figures.unmatched, tally->figures.unmatched + 1);
    }
    threads_unlock();
}

/* It leaves the thread. */
NOINLINE static void stop_slowly(struct thread *thread, uint32_t id) {
    struct closing closing = {thread, clock_now(), false, false};
    struct open_start *start = NULL;
    struct section *section = section_of(id);
    bool is_range = section && !section->creator;
    if (is_range)
        stop_range(section, &closing);
    else if (section && (start = open_starts_newest(&thread->head.starts, id)))
        close_start(&thread->head.starts, start, &closing);
    thread_add_effort(thread, EFFORT_RECURSION);
    thread_keep_time(thread, closing.now);
    thread_exit_hook(thread);
    if (section && !is_range && !start)
        stop_elsewhere(&closing, section, id);
    if (closing.was_watched)
        TELL_TOOLS(section_closed, ());
}

/* A destroy leaves no start open, so finding the start also proves that the section lives. */
EVENT_PATH void section_stop(uint32_t id) {
    struct thread *thread = thread_enter_for(true);
    if (UNLIKELY(!thread))
        return;
    const struct open_start *start = open_starts_last(&thread->head.starts, id);
    struct section_tally *tally = LIKELY(start) ? start->subject : NULL;
    if (UNLIKELY(!tally || tally->figures.common.open != 1 || tally->flags ||
                 start->flags >= START_EXCESS)) {
        stop_slowly(thread, id);
        return;
    }
    struct spool_figures *figures = &tally->figures.common;
    ptrdiff_t mirror = thread->mirror;
    uint64_t now = clock_read(thread->has_counter);
    if (!(start->flags & START_IS_UNTRACED))
        stream_add(&thread->stream, EVENT_END, figures->subject, now);
    uint64_t ticks = ticks_between(figures->stamp, now);
    open_starts_drop_last(&thread->head.starts);
    /* First, so that the interval is never both in the total and still open. */
    RECORD_SET(mirror, figures->stamp, now);
    section_add_interval(mirror, tally, ticks);
    RECORD_SET(mirror, figures->open, 0);
    thread_keep_time(thread, now);
    thread_exit_hook(thread);
}

/* It leaves the thread. */
NOINLINE static void close_all_and_give_back(struct thread *thread, struct section *section,
                                             uint32_t id) {
    struct closing closing = {thread, clock_now(), true, false};
    bool is_elsewhere =
        section->creator && (section->creator != thread || LOAD(section->is_shared));
    if (!section->creator)
        stop_range(section, &closing);
    for (struct open_start *start; (start = open_starts_newest(&thread->head.starts, id));)
        close_start(&thread->head.starts, start, &closing);
    if (!is_elsewhere)
        handle_give_back(&thread->head.spare_slots, &section->slot);
    thread_exit_hook(thread);
    if (is_elsewhere) {
        threads_lock();
        pairing_close_all(id, close_start, &closing);
        handle_give_back(&thread->head.spare_slots, &section->slot);
        threads_unlock();
    }
    if (closing.was_watched)
        TELL_TOOLS(section_closed, ());
}

void section_destroy(uint32_t id) {
    struct thread *thread = (struct thread *)thread_enter_quickly(&first_thread.head);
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
        tally->flags |= watches ? TALLY_IS_WATCHED : 0;
    }
    return parent;
}

void sections_repair(struct thread *thread) {
    TABLE_EACH (struct section_tally, tally, thread->sections)
        tally->figures.common.open = 0;
    const struct open_starts *set = &thread->head.starts;
    for (uint32_t at = 0; at < set->count; at++) {
        struct spool_figures *figures = set->items[at].subject;
        set->items[at].flags &= ~(uint32_t)START_IS_OUTERMOST;
        if (!figures->open++) {
            set->items[at].flags |= START_IS_OUTERMOST;
            figures->stamp = since_reset(set->items[at].value);
        }
    }
    TABLE_EACH (struct section_tally, tally, thread->sections)
        record_mirror(thread->mirror, &tally->figures, sizeof tally->figures);
}
