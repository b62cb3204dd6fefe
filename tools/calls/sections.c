#include "calls/sections.h"

#include "calls/ranges.h"
#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/annotations.h"
#include "support/bounds.h"
#include "support/message.h"

/* Guards the lists of rows, and lets one thread at a time reach into others'. It comes before any
 * sections_lock. */
static struct quiet_lock crossing_lock;

void sections_lock_all(void) {
    quiet_lock_take(&crossing_lock);
}

void sections_unlock_all(void) {
    quiet_lock_release(&crossing_lock);
}

static void list_row(struct row *row) {
    if (row->is_listed)
        return;
    row->is_listed = true;
    row->next_of_name = row->name->section_rows;
    row->name->section_rows = row;
}

void sections_add_row(struct row *row) {
    row->starts = &row->first_start;
    row->start_capacity = 1;
    row->state = sink_row_is_filtered(&row->sink) || row_is_of_ranges(row) ? ROW_LOCKED : ROW_IDLE;
    sections_lock_all();
    list_row(row);
    sections_unlock_all();
}

void sections_take_over(struct thread *thread) {
    /* Each holds an id that belongs elsewhere, and so matches none. */
    for (uint32_t i = 0; i < RECENT_SECTIONS; i++)
        thread->recent_sections[i].key = i + 1;
    sections_lock_all();
    thread->retired = false;
    for (size_t i = 0; i <= thread->rows.mask; i++) {
        struct row *row = thread->rows.slots[i];
        if (row && row->starts)
            list_row(row);
    }
    sections_unlock_all();
}

void sections_retire(struct thread *thread) {
    sections_lock_all();
    thread->retired = true;
    sections_unlock_all();
    slots_give_back(thread);
}

uint64_t sections_open_on(const struct thread *thread) {
    uint64_t open = 0;
    for (size_t i = 0; i <= thread->rows.mask; i++) {
        const struct row *row = thread->rows.slots[i];
        uint32_t state = row ? LOAD(row->state) : ROW_IDLE;
        open += state == ROW_LOCKED ? LOAD(row->start_count) : state != ROW_IDLE;
    }
    return open;
}

/* Locks the row and moves its open start, if any, to the list. An idle row stays idle: only its own
 * thread may change that. Returns whether the list is now the caller's. */
static bool seize(struct row *row) {
    pthread_mutex_lock(&row->thread->sections_lock);
    uint32_t state = LOAD_ACQUIRE(row->state);
    while (state > ROW_LOCKED &&
           !__atomic_compare_exchange_n(&row->state, &state, ROW_LOCKED, false, __ATOMIC_ACQUIRE,
                                        __ATOMIC_ACQUIRE))
        continue;
    if (state > ROW_LOCKED) {
        row->starts[0] = (struct section_start){state, true, row->began, row->began, 0};
        STORE(row->start_count, 1);
    }
    return state != ROW_IDLE;
}

static void release(struct row *row, bool seized) {
    if (seized && !row->start_count && !sink_row_is_filtered(&row->sink))
        STORE_RELEASE(row->state, ROW_IDLE);
    pthread_mutex_unlock(&row->thread->sections_lock);
}

static struct section_start *newest_start(const struct row *row, uint32_t id) {
    for (uint32_t i = row->start_count; i-- > 0;)
        if (row->starts[i].id == id)
            return &row->starts[i];
    return NULL;
}

static struct section_start *oldest_start(const struct row *row, uint32_t id,
                                          struct section_start *from) {
    for (; from < row->starts + row->start_count; from++)
        if (from->id == id)
            return from;
    return NULL;
}

bool sections_recall(struct thread *thread, uint32_t id) {
    struct section_slot *slot = slot_of(id);
    if (UNLIKELY(!slot)) {
        if (id != NO_SECTION)
            warn_unknown_section();
        return false;
    }
    const struct thread *user = LOAD(slot->user);
    if (user && user != thread)
        STORE(slot->user, NULL);
    struct name *name = LOAD(slot->name);
    struct row *row = row_of(thread, name);
    if (UNLIKELY(!row) && !(row = row_create(thread, name)))
        return false;
    *recent_section(thread, id) = (struct recent_section){LOAD(slot->key), slot, row};
    return true;
}

static bool make_room(struct row *row) {
    if (row->start_count < row->start_capacity)
        return true;
    size_t size = row->start_capacity * sizeof *row->starts;
    struct section_start *starts = arena_grow(row->starts, size, 2 * size);
    if (!starts)
        return false;
    row->starts = starts;
    row->start_capacity *= 2;
    return true;
}

static void add_start(struct thread *thread, struct row *row, uint32_t id) {
    struct section_start *repeated = row->start_count >= MAX_NESTING ? newest_start(row, id) : NULL;
    if (repeated) {
        message_once("section \"%.80s\" is started more than 4,096 times over; further starts are "
                     "folded into the last. Check that each start has its stop",
                     row->text);
        repeated->excess++;
        spool_count_folded();
    } else if (make_room(row)) {
        struct section_start start = {.id = id, .is_shown = sink_shows(&row->sink)};
        if (start.is_shown)
            start.began = start.origin = row->start_count
                                             ? sink_start_again(&thread->sink, &row->sink)
                                             : sink_start(&thread->sink, &row->sink);
        row->starts[row->start_count] = start;
        STORE(row->start_count, row->start_count + 1);
    } else {
        spool_count_dropped(thread->id);
    }
}

void sections_start_slowly(struct thread *thread, struct row *row, uint32_t id) {
    sink_effort(&thread->sink, EFFORT_LOCKED_START);
    if (row_is_of_ranges(row)) {
        range_start(thread, row, recent_section(thread, id)->slot);
        return;
    }
    seize(row);
    STORE(row->state, ROW_LOCKED);
    add_start(thread, row, id);
    release(row, true);
}

static void close_start(struct thread *thread, struct row *row, struct section_start *start,
                        bool is_unfinished) {
    if (start->excess && !is_unfinished) {
        start->excess--;
        return;
    }
    struct closing closing = {
        .thread = row->thread->id,
        .began = start->began,
        .origin = start->origin,
        .is_interval = start == row->starts,
        .is_unfinished = is_unfinished,
        .is_cross_thread = row->thread != thread && !is_unfinished,
        .remaining = row->start_count - 1,
    };
    bool is_shown = start->is_shown;
    /* A section's interval lasts until its last stop, so a later start inherits it. */
    struct section_start *heir = oldest_start(row, start->id, start + 1);
    if (heir) {
        heir->origin = start->origin;
        *start = *heir;
        start = heir;
        closing.is_interval = false;
    }
    memmove(start, start + 1, (size_t)(row->starts + closing.remaining - start) * sizeof *start);
    STORE(row->start_count, closing.remaining);
    closing.remaining_origin = row->starts[0].origin;
    if (is_shown)
        sink_close(&thread->sink, &row->sink, &closing);
}

/* Steps through a name's rows, and drops those of ended threads that have nothing open. */
static struct row *next_in_use(struct row **link) {
    while (*link && (*link)->thread->retired && !LOAD((*link)->start_count) &&
           LOAD((*link)->state) <= ROW_LOCKED) {
        (*link)->is_listed = false;
        *link = (*link)->next_of_name;
    }
    return *link;
}

static struct row *row_with_oldest_start(struct name *name, uint32_t id) {
    struct row *oldest = NULL;
    uint64_t oldest_tick = UINT64_MAX;
    for (struct row *row = next_in_use(&name->section_rows); row;
         row = next_in_use(&row->next_of_name)) {
        uint32_t state = LOAD(row->state);
        if (state != id && state != ROW_LOCKED)
            continue;
        bool seized = seize(row);
        const struct section_start *start = seized ? oldest_start(row, id, row->starts) : NULL;
        if (start && start->began < oldest_tick) {
            oldest = row;
            oldest_tick = start->began;
        }
        release(row, seized);
    }
    return oldest;
}

static bool stop_elsewhere(struct thread *thread, struct name *name, uint32_t id) {
    bool stopped = false;
    sections_lock_all();
    /* The start that was found may be stopped by its own thread before it is seized again. */
    for (struct row *row = NULL; !stopped && (row = row_with_oldest_start(name, id));) {
        bool seized = seize(row);
        struct section_start *start = seized ? oldest_start(row, id, row->starts) : NULL;
        if (start)
            close_start(thread, row, start, false);
        stopped = start;
        release(row, seized);
    }
    sections_unlock_all();
    return stopped;
}

void sections_stop_slowly(struct thread *thread, struct row *row, uint32_t id) {
    if (row_is_of_ranges(row)) {
        range_stop(thread, recent_section(thread, id)->slot, false);
        return;
    }
    bool seized = seize(row);
    struct section_start *start = seized ? newest_start(row, id) : NULL;
    if (start)
        close_start(thread, row, start, false);
    release(row, seized);
    if (start || stop_elsewhere(thread, row->name, id) || thread_inherited_end(thread))
        return;
    warn_unmatched_stop(row->text);
    seized = seize(row);
    sink_unmatched_stop(&row->sink);
    release(row, seized);
}

static void close_all_of(struct thread *thread, struct row *row, uint32_t id) {
    uint32_t state = LOAD(row->state);
    if (LIKELY(state != id && state != ROW_LOCKED))
        return;
    bool seized = seize(row);
    for (struct section_start *start = NULL; seized && (start = newest_start(row, id));)
        close_start(thread, row, start, true);
    release(row, seized);
}

void sections_destroy(struct thread *thread, uint32_t id) {
    const struct recent_section *recent = recent_section(thread, id);
    if (!section_is_live(thread, id))
        return;
    struct section_slot *slot = recent->slot;
    uint64_t expected = recent->key;
    if (!__atomic_compare_exchange_n(&slot->key, &expected, 0, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_RELAXED))
        return;
    if (UNLIKELY(row_is_of_ranges(recent->row))) {
        range_stop(thread, slot, true);
    } else if (LIKELY(LOAD(slot->user) == thread)) {
        close_all_of(thread, recent->row, id);
    } else {
        sections_lock_all();
        for (struct row *row = next_in_use(&recent->row->name->section_rows); row;
             row = next_in_use(&row->next_of_name))
            close_all_of(thread, row, id);
        sections_unlock_all();
    }
    slot_release(thread, slot);
}
