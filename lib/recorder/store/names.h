/* Names, and the nodes of the call tree. Each is stored once for the process, as its record.
 * Finding one takes no lock. */
#ifndef LAPSE_RECORDER_STORE_NAMES_H
#define LAPSE_RECORDER_STORE_NAMES_H

#include "format/spool_format.h"

struct name_key {
    const char *text;
    uint32_t kind, category;
    uint32_t file, line; /* a name of KIND_FILE, by its id */
};

/* Past a limit, the "(other)" of its kind. NULL if memory has run out. */
const struct spool_name *name_intern(const struct name_key *key);
bool name_is_other(const struct spool_name *name);

/* A parent of 0 is the root. Past the limit, the node of "(other)" under that parent, whose name
 * this stores in `*name`. 0 if there is none, or memory has run out. */
uint32_t node_intern(uint32_t parent, const struct spool_name **name);

/* Once the spool is finished. */
void names_release(void);

#endif
