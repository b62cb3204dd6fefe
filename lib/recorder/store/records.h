/* Appends records to the spool. Each takes a copy of `body`, which begins with room for a struct
 * spool_record. They return the record, which stays for ever, or NULL if memory has run out. */
#ifndef LAPSE_RECORDER_STORE_RECORDS_H
#define LAPSE_RECORDER_STORE_RECORDS_H

#include "recorder/store/header.h"

/* For what will change; see RECORD_SET. A `hot` record gets cache lines of its own. */
void *records_add(uint32_t type, const void *body, size_t size, bool hot);
/* For a struct that ends with text. `text_size` counts its last NUL. */
void *records_add_text(uint32_t type, const void *body, size_t size, const char *text,
                       size_t text_size);
/* For a name or node, which never changes, and which a forked child keeps. */
void *records_define(uint32_t type, const void *body, size_t size, const char *text,
                     size_t text_size);

/* These two take no lock, and race with the threads that change the records. */
typedef void record_visitor(void *context, const struct spool_record *record);
/* Visits the records that can change, and returns their number. */
size_t records_each_figure(record_visitor *visit, void *context);
/* Copies its first `size` bytes, or all if it has fewer. */
void records_copy(void *to, const struct spool_record *record, size_t size);

uint64_t records_bytes(void);
/* In a forked child. */
void records_forget(void);

#endif
