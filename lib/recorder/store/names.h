/* Names, each stored once for the process and written once to its spool. */
#ifndef LAPSE_RECORDER_STORE_NAMES_H
#define LAPSE_RECORDER_STORE_NAMES_H

#include "format/spool_format.h"

#include <stdbool.h>
#include <stddef.h>

/* A tag is an enum name_kind with these added. */
enum {
    TAG_KIND_MASK = 0xff,
    TAG_ATTRIBUTES = 0x100,
    TAG_RANGE = 0x200, /* a section whose overlapping starts are not recursion */
};

struct name_key {
    const char *text;
    struct name *file;
    uint32_t tag, category, line;
};

struct row;

struct name {
    uint64_t hash;
    struct name_key key;
    uint32_t id;
    uint32_t generation; /* of the spool that holds it */
    bool is_other;
    struct row *section_rows; /* of every thread that may have this section open */
};

static inline enum name_kind name_kind(const struct name *name) {
    return (enum name_kind)(name->key.tag & TAG_KIND_MASK);
}

uint64_t name_hash(const struct name_key *key);
bool name_matches(const struct name *name, const struct name_key *key, uint64_t hash);
/* Past a limit, the "(other)" of its kind. NULL if memory has run out. */
struct name *name_intern(const struct name_key *key, uint64_t hash);
struct name *name_other(enum name_kind kind);
/* Makes sure that the current spool holds the name, which a forked child's does not at first. */
bool name_write(struct name *name);

#endif
