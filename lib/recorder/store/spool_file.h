/* The spool as a file: its name, its descriptor and its growth. The program may close or reuse the
 * descriptor at any time. Call these in a guard, with the record lock held. */
#ifndef LAPSE_RECORDER_STORE_SPOOL_FILE_H
#define LAPSE_RECORDER_STORE_SPOOL_FILE_H

#include "format/spool_format.h"

#include <stdbool.h>
#include <stddef.h>

#define SPOOL_PROFILE_ENDING ".profile.json"
#define SPOOL_TRACE_ENDING ".trace.json"

/* Creates an empty spool whose name, and whose results' names, no other process has taken.
 * Says why if it cannot. */
bool spool_file_create(const char *directory, enum spool_content content,
                       const struct identity *process);
/* NULL if there is no file. */
const char *spool_file_path(void);
/* The path of a result with one of the endings above. The caller frees it. NULL without a file. */
char *spool_file_result_path(const char *ending);
/* -1 if the file is out of reach. */
int spool_file_descriptor(void);
/* Does the file system take a shared mapping without stalls, and without SIGBUS when it is full? */
bool spool_file_suits_mapping(void);
/* Writes `head` and then zeros, `size` bytes in all, which reserves their blocks. */
bool spool_file_append(const void *head, size_t head_size, size_t size, uint64_t offset);
/* Leaves the file where it is, unless `remove`. */
void spool_file_close(bool remove);

#endif
