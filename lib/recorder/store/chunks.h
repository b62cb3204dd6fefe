/* Pieces of the spool as memory: mapped from the file, or written to it from time to time, or, when
 * the file cannot grow, only memory. Call these in a guard, with the record lock held. */
#ifndef LAPSE_RECORDER_STORE_CHUNKS_H
#define LAPSE_RECORDER_STORE_CHUNKS_H

#include "format/spool_format.h"
#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>

struct chunk {
    struct chunk *next;
    char *memory; /* NULL while it holds no piece */
    size_t size;
    uint64_t offset;
    uint64_t written_hash;
    bool listed, in_file, holds_events;
    bool has_new_records; /* set by whoever appends one */
};

/* Never NULL. */
extern HIDDEN struct spool_header *spool_head;

/* Begins the spool with `header`, in the file if one has been created. */
void chunks_start(const struct spool_header *header);
/* Gives a zeroed or released `chunk` a new piece that begins with `head`. Events need the file, and
 * room within `limit`; records make do with memory. */
bool chunk_acquire(struct chunk *chunk, const struct spool_chunk *head, uint64_t limit);
/* False if the piece could not be written. It is then kept, for later flushes to try. */
bool chunk_release(struct chunk *chunk);
/* Brings the file up to date. It lets go of the record lock, which must be held just once, while it
 * writes, so that a slow file system holds up only those who need the file. */
void chunks_flush(void);
/* A copy of the header and all records, itself a valid spool. The caller frees it. */
char *chunks_snapshot(size_t *size);
/* After a last flush, the file takes nothing more. Memory stays valid, for threads that go on
 * recording. */
void chunks_stop(void);
/* In a forked child: lets go of the parent's spool. */
void chunks_forget(void);

#endif
