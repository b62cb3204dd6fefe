#include "recorder/store/chunks.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_file.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/message.h"
#include "support/options.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

static struct spool_header header_in_memory;
struct spool_header *spool_head = &header_in_memory;

static struct chunks {
    struct chunk header; /* the first in the list */
    struct chunk *last;
    uint64_t file_size;
    bool writable, growing, mapped;
    /* In write mode. */
    pthread_mutex_t writing; /* keeps writes in the order of their copies; after the record lock */
    char *copies[2]; /* room for a chunk: one for the record lock's holder, one for the flusher */
} spool;

/* Writers publish a record by its first word, so a copy in ascending order never holds that word
 * without the rest. The race is by design. */
__attribute__((no_sanitize("thread"))) static void copy_live(void *to, const void *from,
                                                             size_t size) {
    typedef uint64_t __attribute__((may_alias)) word;
    for (size_t i = 0; i < size / sizeof(word); i++) {
        ((word *)to)[i] = ((const volatile word *)from)[i];
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
    }
}

static void stall(void) {
    message_once("cannot write more to %s: %m. The program runs on, what is there stays readable, "
                 "and dropped events are counted. Make room, raise `ulimit -f` or set "
                 "LAPSE_OUTPUT_DIR",
                 spool_file_path());
    spool.growing = false;
    STORE(spool_head->stalled, 1);
}

static char *map_piece(uint64_t offset, size_t size) {
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, spool_file_descriptor(),
                        (off_t)offset);
    if (memory == MAP_FAILED)
        return NULL;
    /* Take the page faults now, not inside the program's regions. Older kernels refuse. */
    madvise(memory, size, MADV_POPULATE_WRITE);
    return memory;
}

static void list(struct chunk *chunk) {
    if (!chunk->listed && spool.last)
        spool.last->next = chunk;
    if (!chunk->listed)
        spool.last = chunk;
    chunk->listed = true;
}

void chunks_start(const struct spool_header *header) {
    header_in_memory = *header;
    header_in_memory.size = SPOOL_HEADER_PAGES * (uint32_t)getpagesize();
    spool.header = (struct chunk){.memory = (char *)&header_in_memory, .size = sizeof *header};
    list(&spool.header);
    if (!spool_file_path())
        return;
    spool.file_size = header_in_memory.size;
    if (!spool_file_append(&header_in_memory, sizeof *header, spool.file_size, 0)) {
        stall();
        spool_file_close(true);
        return;
    }
    spool.writable = spool.growing = spool.header.in_file = true;
    bool wanted = option_is(OPTION_SPOOL, "map") ||
                  (option_is(OPTION_SPOOL, "auto") && spool_file_suits_mapping());
    char *mapping = wanted ? map_piece(0, sizeof *header) : NULL;
    if (mapping) {
        spool.header.memory = mapping;
        spool_head = (struct spool_header *)mapping;
        spool_head->mapped = spool.mapped = true;
    }
}

static bool extend_file(const struct spool_chunk *head, uint64_t limit) {
    if (!spool.growing)
        return false;
    bool is_events = head->kind == SPOOL_CHUNK_EVENTS;
    if (is_events && spool.file_size + head->size > limit) {
        message_once("the trace has reached its limit of %s and stops; later events are counted. "
                     "Raise LAPSE_TRACE_LIMIT, or record less with LAPSE_TRACE_EXCLUDE",
                     option_text(OPTION_TRACE_LIMIT));
        return false;
    }
    if ((is_events && !file_has_room(spool_file_descriptor(), head->size)) ||
        !spool_file_append(head, sizeof *head, head->size, spool.file_size)) {
        stall();
        return false;
    }
    spool.file_size += head->size;
    return true;
}

bool chunk_acquire(struct chunk *chunk, const struct spool_chunk *head, uint64_t limit) {
    chunk->offset = spool.file_size;
    chunk->size = head->size;
    chunk->holds_events = head->kind == SPOOL_CHUNK_EVENTS;
    chunk->in_file = extend_file(head, limit);
    if (chunk->in_file && spool.mapped &&
        !(chunk->memory = map_piece(chunk->offset, chunk->size))) {
        stall();
        chunk->in_file = false;
    }
    if (!chunk->memory && (chunk->in_file || !chunk->holds_events) &&
        (chunk->memory = arena_pages(chunk->size))) {
        madvise(chunk->memory, chunk->size, MADV_POPULATE_WRITE);
        memcpy(chunk->memory, head, sizeof *head);
    }
    if (chunk->memory)
        list(chunk);
    return chunk->memory;
}

static bool write_out(const struct chunk *chunk, const char *bytes, bool lets_go) {
    int fd = spool_file_descriptor();
    size_t size = chunk->size;
    uint64_t offset = chunk->offset;
    pthread_mutex_lock(&spool.writing);
    if (lets_go)
        record_unlock();
    bool written = fd >= 0 && file_write_at(fd, bytes, size, offset);
    if (!written)
        message_once("cannot bring the spool up to date: %m. Lapse will try again; until it can, a "
                     "kill loses more than usual. Check the file system under LAPSE_OUTPUT_DIR");
    pthread_mutex_unlock(&spool.writing);
    if (lets_go)
        record_lock_for_free();
    return written;
}

static bool flush(struct chunk *chunk, bool lets_go) {
    if (!chunk->memory || !chunk->in_file || !spool.writable || spool.mapped)
        return true;
    char **copy = &spool.copies[lets_go];
    if (!*copy && !(*copy = arena_pages(SPOOL_MAX_CHUNK_BYTES)))
        return false;
    copy_live(*copy, chunk->memory, chunk->size);
    uint64_t hash = hash_bytes(*copy, chunk->size, chunk->offset);
    if (hash == chunk->written_hash)
        return true;
    chunk->written_hash = hash;
    chunk->has_new_records = false;
    /* A failure may pass, so the piece stays due. */
    bool written = write_out(chunk, *copy, lets_go);
    if (!written)
        chunk->written_hash = 0;
    return written;
}

bool chunk_release(struct chunk *chunk) {
    if (!chunk->memory)
        return true;
    if (spool.writable && !spool.mapped) {
        /* Events in the file must find their names there. */
        for (struct chunk *other = spool.header.next; other; other = other->next)
            if (other->has_new_records)
                flush(other, false);
        if (!write_out(chunk, chunk->memory, false))
            return false;
    }
    munmap(chunk->memory, chunk->size);
    chunk->memory = NULL;
    return true;
}

static void flush_all(bool lets_go) {
    bool is_whole = true;
    for (struct chunk *chunk = spool.header.next; chunk; chunk = chunk->next)
        is_whole &= flush(chunk, lets_go);
    if (!is_whole && spool_head->end_tick)
        STORE(spool_head->stalled, 1);
    /* The header goes last, since it vouches for the rest. */
    if (is_whole || spool_head->end_tick)
        flush(&spool.header, lets_go);
}

void chunks_flush(void) {
    flush_all(true);
}

char *chunks_snapshot(size_t *size) {
    *size = sizeof *spool_head;
    for (const struct chunk *chunk = spool.header.next; chunk; chunk = chunk->next)
        *size += chunk->holds_events ? 0 : chunk->size;
    char *copy = malloc(*size);
    if (!copy)
        return NULL;
    char *end = copy;
    /* Bounded, since the program's malloc may itself have recorded something. */
    for (const struct chunk *chunk = &spool.header; chunk && end < copy + *size;
         chunk = chunk->next) {
        if (chunk->holds_events)
            continue;
        copy_live(end, chunk->memory, chunk->size);
        end += chunk->size;
    }
    /* The copy lacks the header's padding, and nothing that the file may. */
    struct spool_header *header = (struct spool_header *)copy;
    header->size = sizeof *header;
    header->stalled = 0;
    return copy;
}

void chunks_stop(void) {
    /* What the flusher is writing may yet fail, so nothing counts as written. */
    for (struct chunk *chunk = &spool.header; chunk; chunk = chunk->next)
        chunk->written_hash = 0;
    flush_all(false);
    spool.writable = spool.growing = false;
}

void chunks_forget(void) {
    /* Covered, not unmapped: a signal handler may have forked in the middle of a hook. */
    for (const struct chunk *chunk = &spool.header; chunk; chunk = chunk->next)
        if (chunk->memory && chunk->memory != (char *)&header_in_memory)
            (void)!mmap(chunk->memory, chunk->size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    spool_file_close(false);
    spool_head = &header_in_memory;
    spool = (struct chunks){0};
}
