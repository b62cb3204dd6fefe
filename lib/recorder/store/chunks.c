#include "recorder/store/chunks.h"

#include "recorder/store/late_messages.h"
#include "recorder/store/peak_memory.h"
#include "recorder/store/spool_file.h"
#include "support/arena.h"
#include "support/files.h"
#include "support/kernel.h"
#include "support/message.h"
#include "support/options.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#ifndef MADV_POPULATE_WRITE
#define MADV_POPULATE_WRITE 23
#endif

enum {
    /* Records are cut from the first half of a slab, and their mirrors lie over the second. */
    HALF_SLAB_BYTES = 1 << 20,
    /* What may wait for a file system that has stalled. */
    LARGEST_BACKLOG = 128 << 20
};

struct chunks chunks;

static struct {
    char *next;
    size_t room;
} slab;
static struct chunk *spare_chunks;

/* The race is by design. */
__attribute__((no_sanitize("thread"))) void chunk_copy(void *to, const void *from, size_t size) {
    typedef uint64_t __attribute__((may_alias)) word;
    for (size_t i = 0; i < size / sizeof(word); i++) {
        ((word *)to)[i] = ((const volatile word *)from)[i];
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
    }
}

/* Takes the page faults now, not inside the program's regions. Older kernels refuse. */
static char *populated(char *memory, size_t size) {
    if (memory) {
        madvise(memory, size, MADV_POPULATE_WRITE);
        arena_count((ptrdiff_t)size);
    }
    return memory;
}

static void drop_memory(struct chunk *chunk) {
    if (spool_mirror)
        mapping_close(&chunk->mapping);
    else
        munmap(chunk->memory, chunk->head.size);
    arena_count(-(ptrdiff_t)chunk->head.size);
    chunk->memory = NULL;
}

static void list(struct chunk *chunk) {
    STORE(chunk->next, NULL);
    STORE_RELEASE(*(chunks.last ? &chunks.last->next : &chunks.first), chunk);
    chunks.last = chunk;
}

/* Writing a chunk reserves its blocks. One call, so that the page cache can use large pages. */
static bool write_new(int fd, const struct chunk *chunk) {
    static char zeros[16 * 1024];
    struct iovec parts[1 + LARGEST_CHUNK_BYTES / sizeof zeros] = {
        {chunk->memory ? chunk->memory : (char *)&chunk->head,
         chunk->memory ? chunk->head.size : sizeof chunk->head}};
    int count = 1;
    for (size_t left = chunk->head.size - parts->iov_len; left; left -= parts[count++].iov_len)
        parts[count] = (struct iovec){zeros, left < sizeof zeros ? left : sizeof zeros};
    ssize_t written = pwritev(fd, parts, count, (off_t)chunks.file_size);
    /* A short write does not say why. */
    if (written >= 0 && written < chunk->head.size &&
        pwrite(fd, zeros, 1, (off_t)chunks.file_size + written) > 0)
        errno = EIO;
    return written == chunk->head.size;
}

/* `place` is as for mapping_open. */
static char *append_and_map(struct chunk *chunk, char *place) {
    if (!spool_file_path() || mappings_have_failed())
        return NULL;
    int fd = spool_file_descriptor();
    struct stat status;
    bool is_whole = fd >= 0 && fstat(fd, &status) == 0;
    if (is_whole && !(is_whole = (uint64_t)status.st_size == chunks.file_size))
        errno = ESTALE;
    char *mapped =
        is_whole && file_has_room(fd, chunk->head.size) && write_new(fd, chunk)
            ? mapping_open(&chunk->mapping, place, chunk->head.size, fd, chunks.file_size)
            : NULL;
    if (mapped) {
        chunk->is_in_file = true;
        chunks.file_size += chunk->head.size;
        return populated(mapped, chunk->head.size);
    }
    spool_file_complain();
    say_what_waits();
    if (is_whole)
        (void)!ftruncate(fd, (off_t)chunks.file_size);
    return NULL;
}

static void mirror(struct chunk *chunk) {
    if (!append_and_map(chunk, chunk->memory + HALF_SLAB_BYTES))
        SPOOL_SET(spool_head->stalled, 1);
}

static struct chunk *cut_from_slab(struct spool_chunk head) {
    if (head.size > slab.room) {
        slab.next = arena_pages(2 * (size_t)HALF_SLAB_BYTES);
        slab.room = slab.next ? HALF_SLAB_BYTES : 0;
    }
    struct chunk *chunk = slab.next ? arena_allocate(sizeof *chunk) : NULL;
    if (!chunk)
        return NULL;
    *chunk = (struct chunk){.memory = slab.next, .head = head};
    populated(slab.next, head.size);
    slab.next += head.size;
    slab.room -= head.size;
    return chunk;
}

bool chunks_start(const struct spool_header *header) {
    struct chunk *chunk = cut_from_slab((struct spool_chunk){.size = header->size});
    if (!chunk)
        return false;
    spool_head = memcpy(chunk->memory, header, sizeof *header);
    spool_mirror = header->mapped ? HALF_SLAB_BYTES : 0;
    chunk->next = chunks.first;
    chunks.first = chunk;
    chunks.last = chunks.last ? chunks.last : chunk;
    return true;
}

void chunks_map(void) {
    for (struct chunk *chunk = chunks.first; chunk; chunk = chunk->next) {
        mirror(chunk);
        if (!chunks.first->is_in_file)
            spool_file_close(true);
    }
}

struct chunk *chunks_add_records(enum spool_chunk_tag tag, size_t size) {
    peak_memory_note_growth();
    struct chunk *chunk =
        cut_from_slab((struct spool_chunk){SPOOL_CHUNK_RECORDS, (uint32_t)size, .tag = tag});
    if (!chunk)
        return NULL;
    memcpy(chunk->memory, &chunk->head, sizeof chunk->head);
    if (spool_mirror)
        mirror(chunk);
    list(chunk);
    return chunk;
}

void chunks_wake_flusher(void) {
    __atomic_add_fetch(&chunks.wakings, 1, __ATOMIC_RELEASE);
    futex_wake(&chunks.wakings);
}

static void give_up(struct chunk *chunk) {
    if (spool_mirror) {
        drop_memory(chunk);
        chunk->next = spare_chunks;
        spare_chunks = chunk;
        return;
    }
    STORE_RELEASE(chunk->is_full, true);
    STORE(chunks.backlog, chunks.backlog + chunk->head.size);
    if (chunks.backlog >= BACKLOG_TO_WRITE)
        chunks_wake_flusher();
}

static bool has_room_for(const struct spool_chunk *head) {
    if (chunks.event_bytes + head->size > option_number(OPTION_TRACE_LIMIT))
        message_once("the trace has reached its limit of %s and stops; later events are counted. "
                     "Raise LAPSE_TRACE_LIMIT, or record less with LAPSE_TRACE_EXCLUDE",
                     option_text(OPTION_TRACE_LIMIT));
    else if (chunks.backlog >= LARGEST_BACKLOG)
        message_once("128 MiB of the trace wait to be written. Until they are, events are counted "
                     "and dropped. Check the file system under LAPSE_OUTPUT_DIR");
    else
        return spool_is_live();
    return false;
}

/* A written chunk keeps its memory while it is spare, so that its pages need no new faults. */
static bool give_memory(struct chunk *chunk, struct spool_chunk head) {
    if (chunk->memory && chunk->head.size != head.size)
        drop_memory(chunk);
    chunk->head = head;
    chunk->is_in_file = chunk->is_full = false;
    if (spool_mirror)
        return (chunk->memory = append_and_map(chunk, NULL));
    if (!chunk->memory && !(chunk->memory = populated(arena_pages(head.size), head.size)))
        return false;
    memcpy(chunk->memory, &head, sizeof head);
    list(chunk);
    return true;
}

struct chunk *chunks_add_events(struct chunk *full, struct spool_chunk head, uint32_t event_bytes) {
    peak_memory_note_growth();
    if (full)
        give_up(full);
    say_what_waits();
    if (!has_room_for(&head) || (!spare_chunks && !(spare_chunks = arena_allocate(sizeof *full))))
        return NULL;
    struct chunk *chunk = spare_chunks;
    struct chunk *others = chunk->next;
    chunk->event_bytes = event_bytes;
    if (!give_memory(chunk, head))
        return NULL;
    spare_chunks = others;
    chunks.event_bytes += head.size;
    return chunk;
}

void chunks_remove(struct chunk *before, struct chunk *chunk) {
    before->next = chunk->next;
    chunks.last = chunks.last == chunk ? before : chunks.last;
    STORE(chunks.backlog, chunks.backlog - chunk->head.size);
    /* After a stall, memory goes back. */
    if (chunks.backlog > 2 * BACKLOG_TO_WRITE)
        drop_memory(chunk);
    chunk->next = spare_chunks;
    spare_chunks = chunk;
}

void chunks_forget(void) {
    mappings_cover_all();
    spool_file_close(false);
    peak_memory_forget();
    spool_mirror = 0;
    spare_chunks = NULL;
    struct chunk *chunk = chunks.first;
    chunks = (struct chunks){0};
    for (struct chunk *next = NULL; chunk; chunk = next) {
        next = chunk->next;
        chunk->is_in_file = chunk->is_settled = false;
        if (chunk->head.kind == SPOOL_CHUNK_RECORDS && chunk->head.tag == CHUNK_DEFINITIONS)
            list(chunk);
    }
}
