/* File operations. Each returns false, or -1, with errno set. In a program, call them in a guard.
 */
#ifndef LAPSE_SUPPORT_FILES_H
#define LAPSE_SUPPORT_FILES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* open() with O_CLOEXEC, on a descriptor that a program with closed standard streams cannot mistake
 * for one of them. */
int file_open(const char *path, int flags);
bool file_write(int fd, const void *data, size_t size);
bool file_write_at(int fd, const void *data, size_t size, uint64_t offset);
/* Reads the start of a small file, such as one in /proc, and ends it with a NUL. Returns the
 * length.
 */
long file_read_start(const char *path, char *text, size_t capacity);
/* False, with ENOSPC, if `bytes` more would eat the last of the disk, which is the program's. */
bool file_has_room(int fd, uint64_t bytes);
bool make_directories(const char *path);
/* `path` if it is absolute, else `directory`/`path`. The caller frees it. NULL without memory. */
char *path_from(const char *directory, const char *path);

#endif
