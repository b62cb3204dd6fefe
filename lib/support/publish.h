/* Writes a result so that it is there whole or not at all: under a temporary name, then renamed. */
#ifndef LAPSE_SUPPORT_PUBLISH_H
#define LAPSE_SUPPORT_PUBLISH_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

typedef bool publish_writer(FILE *out, void *context);

struct part_path {
    char text[PATH_MAX];
};

/* For a tool in a program. It leaves the reserve of file_has_room, and fails with EEXIST in place
 * of replacing a file. `out` has no descriptor. False, with errno set, leaves nothing behind. */
bool publish(const char *path, publish_writer *write, void *context);

/* A temporary name beside `path` that no other process will choose. */
struct part_path publish_part_path(const char *path);
/* For a file that the user named: it is replaced, and may fill the disk. */
bool publish_replacing(const char *path, const struct part_path *part, publish_writer *write,
                       void *context);

#endif
