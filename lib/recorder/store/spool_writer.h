/* This process's spool: its start and finish, its clock, and the records in it. */
#ifndef LAPSE_RECORDER_STORE_SPOOL_WRITER_H
#define LAPSE_RECORDER_STORE_SPOOL_WRITER_H

#include "recorder/store/chunks.h"

/* Counts the spools of this process and those it was forked from; 0 is none. */
extern HIDDEN uint32_t spool_generation;

/* These four need a guard and the record lock. */
void spool_start(enum spool_content content);
void spool_note_alive(void);
void spool_finish(void);
void spool_forget(void);

/* Notes that the process lives, what it weighs, and its clock's rate: what a reader will go by if
 * it is killed. */
void spool_refresh(void);

extern HIDDEN uint64_t spool_refresh_tick;

ALWAYS_INLINE void spool_keep_time(uint64_t now) {
    if (UNLIKELY(now > LOAD(spool_refresh_tick)))
        spool_refresh();
}

/* Appends `body`, the `size` bytes of a record's struct, with its header filled in. Returns the
 * record, which stays writable for ever, or NULL if memory has run out. A record that will change
 * is `live`, and gets cache lines of its own. */
void *spool_add(enum spool_record_type type, const void *body, size_t size, bool live);
/* The same for a struct that ends with text. `text_size` counts its last NUL. */
void *spool_add_text(enum spool_record_type type, const void *body, size_t size, const char *text,
                     size_t text_size);

/* Replaces the piece that `chunk` holds, if any, by a larger one. For events, `head` has its kind,
 * lane and tick set. */
bool spool_next_chunk(struct chunk *chunk, struct spool_chunk head, size_t least_size);

/* A call was lost, or folded into another because of a limit. */
void spool_count_dropped(uint32_t stripe);
void spool_count_folded(void);

#endif
