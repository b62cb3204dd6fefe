#include "recorder/store/snapshot.h"

#include "recorder/store/chunks.h"
#include "recorder/store/lock.h"
#include "support/arena.h"

#include <stdlib.h>
#include <string.h>

struct snapshot {
    struct spool_header header;
    bool consumes;
    uint64_t position, size;
    size_t count, current;
    struct piece {
        char *memory;
        uint64_t start, size;
    } pieces[];
};

static ssize_t read_snapshot(void *cookie, char *bytes, size_t size) {
    struct snapshot *snapshot = cookie;
    if (snapshot->position >= snapshot->size)
        return 0;
    struct piece *piece = &snapshot->pieces[snapshot->current];
    while (snapshot->position < piece->start)
        piece--;
    while (snapshot->position >= piece->start + piece->size)
        piece++;
    snapshot->current = (size_t)(piece - snapshot->pieces);
    size_t at = snapshot->position - piece->start;
    size = size < piece->size - at ? size : piece->size - at;
    size_t words = at % sizeof(uint64_t) ? 0 : size - size % sizeof(uint64_t);
    chunk_copy(bytes, piece->memory + at, words);
    memcpy(bytes + words, piece->memory + at + words, size - words);
    snapshot->position += size;
    /* The first page stays, as a reader looks at each chunk's head before it reads the rest. */
    if (snapshot->consumes && at + size == piece->size)
        arena_release(piece->memory + 1, piece->size - 1);
    return (ssize_t)size;
}

static int seek_snapshot(void *cookie, off64_t *offset, int whence) {
    struct snapshot *snapshot = cookie;
    *offset += (off64_t)(whence == SEEK_END   ? snapshot->size
                         : whence == SEEK_CUR ? snapshot->position
                                              : 0);
    snapshot->position = (uint64_t)*offset;
    return 0;
}

static int close_snapshot(void *cookie) {
    free(cookie);
    return 0;
}

static void add_piece(struct snapshot *snapshot, char *memory, size_t size) {
    snapshot->pieces[snapshot->count++] = (struct piece){memory, snapshot->size, size};
    snapshot->size += size;
}

FILE *snapshot_open(bool consumes) {
    record_lock();
    /* One spare, since the program's malloc may itself record something. */
    size_t room = 2;
    for (const struct chunk *chunk = chunks.first; chunk; chunk = chunk->next)
        room++;
    struct snapshot *snapshot = calloc(1, sizeof *snapshot + room * sizeof *snapshot->pieces);
    if (snapshot) {
        /* The copy lacks the header's padding, and nothing that the file may. */
        chunk_copy(&snapshot->header, spool_head, sizeof *spool_head);
        snapshot->header.size = sizeof *spool_head;
        snapshot->header.stalled = 0;
        snapshot->consumes = consumes;
        add_piece(snapshot, (char *)&snapshot->header, sizeof *spool_head);
    }
    for (struct chunk *chunk = chunks.first; snapshot && chunk; chunk = chunk->next) {
        if (chunk->head.kind != SPOOL_CHUNK_RECORDS || snapshot->count == room)
            continue;
        add_piece(snapshot, chunk->memory, chunk->head.size);
        if (consumes && chunk->mapping.start)
            arena_release(chunk->mapping.start, chunk->head.size);
    }
    record_unlock();
    FILE *file = snapshot ? fopencookie(snapshot, "r",
                                        (cookie_io_functions_t){read_snapshot, NULL, seek_snapshot,
                                                                close_snapshot})
                          : NULL;
    if (!file)
        free(snapshot);
    return file;
}
