#include "recorder/store/records.h"

#include "recorder/store/chunks.h"
#include "recorder/store/lock.h"
#include "support/arena.h"
#include "support/guard.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* One for each tag. */
static struct cursor {
    struct chunk *chunk;
    size_t used;
} cursors[2];

static uint64_t total_bytes;
static const struct chunk *newest_figures;

/* Small at first, so that a short program takes little. */
static bool next_chunk(enum spool_chunk_tag tag, size_t least) {
    struct chunk *full = cursors[tag].chunk;
    size_t size = full ? 4 * (size_t)full->head.size : 0;
    size = size < LARGEST_CHUNK_BYTES ? size : LARGEST_CHUNK_BYTES;
    least += sizeof(struct spool_chunk);
    size = round_up(size > least ? size : least, (size_t)getpagesize());
    struct guard guard;
    guard_enter(&guard);
    struct chunk *chunk = size <= LARGEST_CHUNK_BYTES ? chunks_add_records(tag, size) : NULL;
    guard_leave(&guard);
    if (!chunk)
        return false;
    /* Nothing will touch these pages again, and the file keeps what they held. */
    if (full && tag == CHUNK_DEFINITIONS) {
        STORE_RELEASE(full->is_full, true);
        arena_release(full->mapping.start, full->mapping.start ? full->head.size : 0);
    }
    if (tag == CHUNK_FIGURES) {
        chunk->older = full;
        STORE_RELEASE(newest_figures, chunk);
    }
    cursors[tag] = (struct cursor){chunk, sizeof chunk->head};
    STORE(total_bytes, total_bytes + size);
    return true;
}

static struct spool_record *next_record(const struct cursor *cursor) {
    return (struct spool_record *)(cursor->chunk->memory + cursor->used);
}

static void publish(struct cursor *cursor, uint32_t type, size_t size) {
    struct spool_record *record = next_record(cursor);
    record->size = (uint32_t)size;
    record_mirror(spool_mirror, &record->size, size - sizeof record->type);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    SPOOL_SET(record->type, type);
    cursor->used += size;
}

static void *add(enum spool_chunk_tag tag, uint32_t type, const void *body, size_t size,
                 const char *text, size_t text_size, size_t alignment) {
    size_t padded = round_up(size + text_size, alignment);
    record_lock();
    struct cursor *cursor = &cursors[tag];
    struct spool_record *record = NULL;
    if ((cursor->chunk && round_up(cursor->used, alignment) + padded <= cursor->chunk->head.size) ||
        next_chunk(tag, padded + alignment)) {
        if (cursor->used % alignment)
            publish(cursor, RECORD_PADDING, round_up(cursor->used, alignment) - cursor->used);
        record = next_record(cursor);
        char *end =
            mempcpy(record + 1, (const struct spool_record *)body + 1, size - sizeof *record);
        if (text)
            memcpy(end, text, text_size);
        publish(cursor, type, padded);
    }
    record_unlock();
    return record;
}

void *records_add(uint32_t type, const void *body, size_t size, bool hot) {
    /* Processors fetch lines in pairs. */
    size_t alignment = !hot ? sizeof(uint64_t) : size == 2 * CACHE_LINE ? size : CACHE_LINE;
    return add(CHUNK_FIGURES, type, body, size, NULL, 0, alignment);
}

void *records_add_text(uint32_t type, const void *body, size_t size, const char *text,
                       size_t text_size) {
    return add(CHUNK_FIGURES, type, body, size, text, text_size, sizeof(uint64_t));
}

void *records_define(uint32_t type, const void *body, size_t size, const char *text,
                     size_t text_size) {
    return add(CHUNK_DEFINITIONS, type, body, size, text, text_size, sizeof(uint64_t));
}

size_t records_each_figure(record_visitor *visit, void *context) {
    size_t count = 0;
    for (const struct chunk *chunk = LOAD_ACQUIRE(newest_figures); chunk; chunk = chunk->older) {
        struct spool_record head;
        for (size_t at = sizeof chunk->head; at < chunk->head.size; at += head.size, count++) {
            chunk_copy(&head, chunk->memory + at, sizeof head);
            if (!head.type)
                break;
            visit(context, (const struct spool_record *)(chunk->memory + at));
        }
    }
    return count;
}

void records_copy(void *to, const struct spool_record *record, size_t size) {
    struct spool_record head;
    chunk_copy(&head, record, sizeof head);
    chunk_copy(to, record, head.size < size ? head.size : size);
}

uint64_t records_bytes(void) {
    return LOAD(total_bytes);
}

void records_forget(void) {
    cursors[CHUNK_FIGURES] = (struct cursor){0};
    newest_figures = NULL;
}
