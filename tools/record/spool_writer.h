/* This process's spool: its start and finish, its clock, and the records in it. */
#ifndef LAPSE_RECORD_SPOOL_WRITER_H
#define LAPSE_RECORD_SPOOL_WRITER_H

#include "record/chunks.h"

/* Counts the spools of this process and those it was forked from; 0 is none. */
extern HIDDEN uint32_t spool_generation;

/* These five need a guard and the record lock. */
void spool_start(enum spool_content content);
void spool_note_alive(void);
/* That, and notes what the process weighs, and brings the file up to date. */
void spool_sync(void);
void spool_finish(void);
void spool_forget(void);

/* Appends `body`, the `size` bytes of a record's struct, with its header filled in. Returns the
 * record, which stays writable for ever, or NULL if memory has run out. A record that will change
 * is `live`, and gets cache lines of its own. */
void *spool_add(enum spool_record_type type, const void *body, size_t size, bool live);
/* The same for a struct that ends with one text, or two; `second` may be NULL. */
bool spool_add_texts(enum spool_record_type type, const void *body, size_t size, const char *first,
                     const char *second);

/* Replaces the piece that `chunk` holds, if any, by a larger one. For events, `head` has its kind,
 * lane and tick set. */
bool spool_next_chunk(struct chunk *chunk, struct spool_chunk head, size_t least_size);

/* A call was lost, or folded into another because of a limit. */
void spool_count_dropped(uint32_t stripe);
void spool_count_folded(void);

#endif
