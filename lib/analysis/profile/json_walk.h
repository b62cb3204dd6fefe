/* Reads a large JSON object a piece at a time, so that cJSON never holds more than one row. */
#ifndef LAPSE_ANALYSIS_PROFILE_JSON_WALK_H
#define LAPSE_ANALYSIS_PROFILE_JSON_WALK_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>

/* Returns false to end the walk. */
typedef bool json_visitor(void *context, const char *key, const cJSON *value, bool is_element);

/* Visits each member's value or, if that is an array, each of its elements. `text` has a NUL after
 * its `size` bytes. True if all of it was visited, and it is one JSON object. */
bool json_walk(const char *text, size_t size, json_visitor *visit, void *context);
/* Reads up to `limit` bytes of a regular file, and adds a NUL. The caller frees it. Says what is
 * wrong and returns NULL. */
char *json_load(const char *path, size_t limit, size_t *size);

#endif
