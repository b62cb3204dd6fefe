/* The spool as a file: its name and its descriptor. One thread at a time calls these, in a guard:
 * Lapse's own while it writes the spool, and else the holder of the record lock. */
#ifndef LAPSE_RECORDER_STORE_SPOOL_FILE_H
#define LAPSE_RECORDER_STORE_SPOOL_FILE_H

#include "format/file_names.h"

/* Does the folder's file system take a shared mapping without stalls? It makes the folder. */
bool spool_folder_suits_mapping(const char *directory);
/* Creates an empty spool whose name, and whose results' names, no other process has taken.
 * `directory` must last. If it cannot, it has that said later. */
bool spool_file_create(const char *directory);
/* NULL if there is no file. Any thread may ask. */
const char *spool_file_path(void);

/* The program may close or reuse the descriptor at any time, so it is checked, and the file opened
 * again if need be. -1 if it is out of reach. */
int spool_file_descriptor(void);
/* The calling thread has a descriptor table of its own from now on; or the one that had, is done.
 */
void spool_file_keep_private(bool is_private);
/* On another thread, before that end: the file through that thread's descriptor, or -1. That works
 * also if the file has been moved or removed. */
int spool_file_borrow(void);
void spool_file_adopt(int fd);

/* Has the cause in errno said later, once. */
void spool_file_complain(void);
/* If the spool has been moved or removed, its name may be another process's by now. This picks a
 * free one for the results. */
void spool_file_settle_name(void);
/* Leaves the file where it is, unless `remove`. */
void spool_file_close(bool remove);

#endif
