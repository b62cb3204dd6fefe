/* Writes a result so that it is there whole or not at all. */
#ifndef LAPSE_SUPPORT_PUBLISH_H
#define LAPSE_SUPPORT_PUBLISH_H

#include <stdbool.h>
#include <stdio.h>

/* Has `write` fill "<path>.part", and renames that. False, with errno set, leaves nothing behind.
 */
bool publish(const char *path, bool (*write)(FILE *out, void *context), void *context);

#endif
