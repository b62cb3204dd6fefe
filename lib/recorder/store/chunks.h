/* The pieces of the spool. Records are in the process's own memory, and a mapped spool mirrors
 * them. Events go straight into a mapping. If the spool is not mapped, flush.h writes both kinds
 * out. Call these in a guard, with the record lock held. */
#ifndef LAPSE_RECORDER_STORE_CHUNKS_H
#define LAPSE_RECORDER_STORE_CHUNKS_H

#include "recorder/store/header.h"
#include "recorder/store/mapping.h"

enum {
    CHUNK_PAGE_BYTES = 4096, /* the unit in which changes are written */
    LARGEST_CHUNK_BYTES = 256 * 1024,
    /* Full chunks of events are written as soon as this much waits. */
    BACKLOG_TO_WRITE = 1 << 20
};

struct chunk {
    struct chunk *next;
    const struct chunk *older; /* of figures: the one that was filled before it */
    char *memory;
    struct spool_chunk head; /* a kind of 0 is the spool's header */
    bool is_in_file;
    uint64_t offset;
    struct mapping mapping;
    /* For flush.h. */
    bool is_full, is_settled;
    uint32_t event_bytes; /* of each, or 0 for a thread's words */
    uint64_t page_hashes[LARGEST_CHUNK_BYTES / CHUNK_PAGE_BYTES];
};

extern HIDDEN struct chunks {
    /* The header comes first. Only the flusher takes a chunk out, so it may read the list with no
     * lock. A mapped spool's events are not in it. */
    struct chunk *first, *last;
    uint64_t file_size;
    uint64_t event_bytes; /* in all chunks so far */
    uint64_t backlog;     /* bytes in full chunks that wait to be written */
    uint32_t wakings;     /* a futex, for the flusher to sleep on */
} chunks;

/* Gives the spool a header in memory. False if memory has run out. */
bool chunks_start(const struct spool_header *header);
/* Once the file exists: maps the header, and the definitions that are older than the spool. */
void chunks_map(void);
/* NULL if memory has run out. */
struct chunk *chunks_add_records(enum spool_chunk_tag tag, size_t size);
/* Gives `full` up, if it is not NULL, and returns a stream's next chunk. NULL if there is no room.
 */
struct chunk *chunks_add_events(struct chunk *full, struct spool_chunk head, uint32_t event_bytes);
void chunks_wake_flusher(void);
/* For the flusher: takes a full chunk of events out of the list, once it is written. */
void chunks_remove(struct chunk *before, struct chunk *chunk);
/* In a forked child: keeps the definitions, in memory only. */
void chunks_forget(void);

/* Writers publish a record by its first word, so a copy in ascending order never holds that word
 * without the rest. */
void chunk_copy(void *to, const void *from, size_t size);

#endif
