#include "calls/rows.h"

#include "calls/sections.h"
#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/annotations.h"

/* Matches nothing, and saves the event path a test for NULL. */
static struct row no_row = {.follower = &no_row};
static struct row *no_guesses = &no_row;

void rows_init(struct thread *thread) {
    thread->rows = table_empty();
    thread->rows_by_address = &no_guesses;
    thread->last_row = &no_row;
}

static bool add(struct thread *thread, struct row *row) {
    /* The guesses grow with the table, and must be there before it does. */
    size_t slots = table_slots_after_add(&thread->rows);
    struct row **guesses = thread->rows_by_address;
    if (slots > (size_t)thread->rows.mask + 1) {
        if (!(guesses = arena_allocate(slots * sizeof *guesses)))
            return false;
        for (size_t i = 0; i < slots; i++)
            guesses[i] = &no_row;
    }
    if (!table_add(&thread->rows, row))
        return false;
    thread->rows_by_address = guesses;
    return true;
}

COLD struct row *row_create(struct thread *thread, struct name *name) {
    /* Once, where each step would otherwise take it. */
    record_lock();
    struct row *row = name && name_write(name) ? arena_allocate(sizeof *row) : NULL;
    if (row) {
        *row = (struct row){
            .hash = name->hash,
            .name = name,
            .text = name->key.text,
            .follower = &no_row,
            /* A program's own "(other)" is a name like any other. */
            .tag = name->is_other ? 0 : name->key.tag,
            .is_hidden = name_kind(name) == KIND_FENCE && is_tool_fence(name->key.text),
            .thread = thread,
        };
    }
    bool is_made = row && sink_row_init(&thread->sink, &row->sink, name) && add(thread, row);
    record_unlock();
    if (!is_made) {
        spool_count_dropped(thread->id);
        return NULL;
    }
    if (name_kind(name) == KIND_SECTION)
        sections_add_row(row);
    return row;
}

static struct row *find(struct thread *thread, const struct name_key *key) {
    sink_effort(&thread->sink, EFFORT_HASHED_NAME);
    uint64_t hash = name_hash(key);
    struct row *row = NULL;
    TABLE_FIND(row, thread->rows, hash, row->hash == hash && name_matches(row->name, key, hash));
    if (LIKELY(row))
        return row;
    struct name *name = name_intern(key, hash);
    row = name ? row_of(thread, name) : NULL;
    return row ? row : row_create(thread, name);
}

static struct row *learn(struct thread *thread, struct row *row, const char *text) {
    if (!row)
        return NULL;
    if (thread->last_row != &no_row)
        thread->last_row->follower = row;
    row->address = text;
    *row_guess_by_address(thread, text) = row;
    thread->last_row = row;
    return row;
}

struct row *row_look_up(struct thread *thread, const char *text, uint32_t tag) {
    /* The right follower may only have come from another address. */
    struct row *row = thread->last_row->follower;
    if (row->address == text || row->tag != tag || strcmp(row->text, text) != 0)
        row = find(thread, &(struct name_key){.text = text, .tag = tag});
    return learn(thread, row, text);
}

struct row *row_with(struct thread *thread, const char *text, uint32_t tag,
                     const lapse_attributes *attributes) {
    if (!attributes || (!attributes->category && !attributes->file))
        return row_named(thread, text, tag);
    struct name_key key = {text, NULL, tag | TAG_ATTRIBUTES, attributes->category, 0};
    if (attributes->file) {
        const struct row *file = row_named(thread, attributes->file, KIND_FILE);
        key.file = file ? file->name : NULL;
        key.line = attributes->line;
    }
    struct row *row = row_guess(thread, text, key.tag);
    const struct name_key *found = row ? &row->name->key : NULL;
    if (!found || found->category != key.category || found->file != key.file ||
        found->line != key.line)
        row = find(thread, &key);
    return learn(thread, row, text);
}
