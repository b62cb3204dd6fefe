#include "recorder/store/flush.h"

#include "recorder/store/chunks.h"
#include "recorder/store/lock.h"
#include "recorder/store/spool_file.h"
#include "support/arena.h"
#include "support/files.h"
#include "support/hash.h"

#include <sys/stat.h>
#include <unistd.h>

enum {
    BATCH_BYTES = 2 * BACKLOG_TO_WRITE,
    /* Unchanged bytes that are cheaper to write again than to skip by a further call. */
    LARGEST_GAP = 64 * 1024
};

/* Pages that follow each other in the file. */
static struct batch {
    char *bytes;
    uint64_t offset;
    size_t size, changed; /* the last changed page ends at `changed` */
    int fd;
    unsigned calls;
    bool has_failed;
} batch;

static bool has_failed_before;

#define EACH_CHUNK(chunk)                                                                          \
    for (struct chunk * (chunk) = chunks.first; (chunk); (chunk) = LOAD_ACQUIRE((chunk)->next))

static bool holds_events(const struct chunk *chunk) {
    return chunk->head.kind == SPOOL_CHUNK_EVENTS;
}

static bool is_full(const struct chunk *chunk) {
    return LOAD_ACQUIRE(chunk->is_full);
}

static bool write_batch(void) {
    if (batch.changed && !batch.has_failed) {
        batch.calls++;
        if ((batch.has_failed = !file_write_at(batch.fd, batch.bytes, batch.changed, batch.offset)))
            spool_file_complain();
    }
    batch.size = batch.changed = 0;
    return !batch.has_failed;
}

static void add_to_batch(struct chunk *chunk, bool is_whole) {
    for (size_t at = 0; at < chunk->head.size; at += CHUNK_PAGE_BYTES) {
        if (!batch.changed || batch.offset + batch.size != chunk->offset + at ||
            batch.size == BATCH_BYTES || batch.size - batch.changed > LARGEST_GAP) {
            write_batch();
            batch.offset = chunk->offset + at;
        }
        char *page = batch.bytes + batch.size;
        chunk_copy(page, chunk->memory + at, CHUNK_PAGE_BYTES);
        batch.size += CHUNK_PAGE_BYTES;
        uint64_t hash = hash_bytes(page, CHUNK_PAGE_BYTES, 0);
        if (is_whole || hash != chunk->page_hashes[at / CHUNK_PAGE_BYTES])
            batch.changed = batch.size;
        chunk->page_hashes[at / CHUNK_PAGE_BYTES] = hash;
    }
}

/* A chunk that was full before it was copied is done with, once that copy is written. */
static void copy_chunk(struct chunk *chunk, bool is_whole) {
    chunk->is_settled = is_full(chunk);
    add_to_batch(chunk, is_whole);
}

/* The file must end with a whole chunk. */
static void take_back_unwritten(void) {
    struct stat status;
    uint64_t written = fstat(batch.fd, &status) == 0 ? (uint64_t)status.st_size : 0;
    uint64_t old_size = chunks.file_size;
    EACH_CHUNK (chunk) {
        uint64_t end = chunk->offset + chunk->head.size;
        if (!chunk->is_in_file || end <= old_size)
            continue;
        chunk->is_in_file = end <= written;
        chunk->is_settled &= chunk->is_in_file;
        chunks.file_size = chunk->is_in_file ? end : chunks.file_size;
    }
    (void)!ftruncate(batch.fd, (off_t)chunks.file_size);
}

/* Chunks get their place only now, so that a failure leaves no hole. Returns whether all did. */
static bool append_new(void) {
    bool is_short = false;
    uint64_t wanted = 0;
    EACH_CHUNK (chunk)
        wanted += chunk->is_in_file ? 0 : chunk->head.size;
    bool all_fit = !wanted || file_has_room(batch.fd, wanted);
    uint64_t end = chunks.file_size;
    EACH_CHUNK (chunk) {
        if (chunk->is_in_file)
            continue;
        if (!all_fit && !file_has_room(batch.fd, end - chunks.file_size + chunk->head.size)) {
            spool_file_complain();
            is_short = true;
            break;
        }
        chunk->is_in_file = true;
        chunk->offset = end;
        end += chunk->head.size;
        copy_chunk(chunk, true);
    }
    if (write_batch())
        chunks.file_size = end;
    else
        take_back_unwritten();
    return !is_short && !batch.has_failed;
}

static void rewrite_changed(uint64_t old_size, bool with_figures) {
    batch.has_failed = false;
    batch.calls = 0;
    EACH_CHUNK (chunk) {
        bool is_wanted =
            with_figures ||
            (holds_events(chunk) ? is_full(chunk)
                                 : chunk->head.kind && chunk->head.tag != CHUNK_FIGURES);
        if (is_wanted && chunk->is_in_file && !chunk->is_settled &&
            (chunk->offset < old_size || !chunk->head.kind))
            copy_chunk(chunk, has_failed_before);
    }
    has_failed_before = !write_batch() || (has_failed_before && !with_figures);
    EACH_CHUNK (chunk)
        chunk->is_settled &= !batch.has_failed;
}

static void remove_written_events(void) {
    for (struct chunk *before = chunks.first, *chunk; (chunk = LOAD_ACQUIRE(before->next));) {
        if (!holds_events(chunk) || !chunk->is_settled) {
            before = chunk;
            continue;
        }
        memset(chunk->memory, 0, chunk->head.size);
        chunk->is_settled = false;
        record_lock_for_free();
        chunks_remove(before, chunk);
        record_unlock();
    }
}

static uint64_t count_events(const struct chunk *chunk) {
    chunk_copy(batch.bytes, chunk->memory, chunk->head.size);
    uint64_t count = 0;
    uint32_t word = 0;
    for (size_t at = sizeof chunk->head;
         at < chunk->head.size && (memcpy(&word, batch.bytes + at, sizeof word), word);) {
        uint32_t operation = word >> EVENT_OPERATION_SHIFT;
        uint32_t type = word >> EVENT_FIELD_BITS;
        count += chunk->event_bytes || operation == EVENT_BEGIN || operation == EVENT_END ||
                 (type >= LONG_BEGIN && type <= LONG_INSTANT);
        at += chunk->event_bytes
                  ? chunk->event_bytes
                  : sizeof word + (operation == EVENT_LONG ? sizeof(struct spool_long_event) : 0);
    }
    return count;
}

static unsigned flush(bool with_figures, bool is_last) {
    if (!spool_file_path() || (!batch.bytes && !(batch.bytes = arena_pages(BATCH_BYTES))))
        return 0;
    batch = (struct batch){batch.bytes, .fd = spool_file_descriptor()};
    if (batch.fd < 0) {
        spool_file_complain();
        SPOOL_SET(spool_head->stalled, 1);
        return 0;
    }
    uint64_t old_size = chunks.file_size;
    bool has_all = append_new();
    bool lacks_records = false;
    EACH_CHUNK (chunk) {
        lacks_records |= !has_all && !chunk->is_in_file && !holds_events(chunk);
        if (is_last && !chunk->is_in_file && holds_events(chunk))
            spool_count_untraced(count_events(chunk));
    }
    SPOOL_SET(spool_head->stalled, lacks_records);
    rewrite_changed(old_size, with_figures);
    /* The header may have been written, and must not vouch for the rest. */
    if (batch.has_failed) {
        SPOOL_SET(spool_head->stalled, 1);
        chunk_copy(batch.bytes, spool_head, sizeof *spool_head);
        file_write_at(batch.fd, batch.bytes, sizeof *spool_head, 0);
    }
    remove_written_events();
    return batch.calls;
}

unsigned flush_all(void) {
    return flush(true, false);
}

void flush_backlog(void) {
    flush(false, false);
}

void flush_for_last_time(void) {
    flush(true, true);
}

uint64_t flush_fingerprint(void) {
    uint64_t hash = 0;
    char page[CHUNK_PAGE_BYTES];
    EACH_CHUNK (chunk) {
        bool holds_figures = chunk->head.kind == SPOOL_CHUNK_RECORDS && chunk->head.tag;
        for (size_t at = 0; holds_figures && at < chunk->head.size; at += sizeof page) {
            chunk_copy(page, chunk->memory + at, sizeof page);
            hash = hash_bytes(page, sizeof page, hash);
        }
    }
    return hash;
}
