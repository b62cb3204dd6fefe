/* Which file's code lay at an address, at a given time. For one thread at a time. */
#ifndef LAPSE_CPU_MAPPINGS_H
#define LAPSE_CPU_MAPPINGS_H

#include "support/vector.h"

#include <stdint.h>

struct mapping {
    uint64_t start, end, offset;
    uint64_t inode; /* 0 unless it is a file's */
    uint64_t time;  /* on the samples' clock; 0 if it was there before they began */
    char *path;
    struct module *module; /* NULL until a sample falls in it */
};

typedef VECTOR(struct mapping) mapping_list;

/* Adds a mapping with a copy of `path`, unless memory has run out. */
void mapping_list_add(mapping_list *list, struct mapping mapping, const char *path);
/* Moves all of `from` to the end of `list`. */
void mapping_list_take(mapping_list *list, mapping_list *from);
/* Adds those that the process has now and the list lacks, as made at `time`. */
void mapping_list_scan(mapping_list *list, uint64_t time);
/* NULL if none is known. */
struct mapping *mapping_list_find(const mapping_list *list, uint64_t address, uint64_t time);
/* Forgets those that a later one had replaced by `time`. */
void mapping_list_prune(mapping_list *list, uint64_t time);
/* Whether the process has it still, and its path still leads to its file. */
bool mapping_is_current(const struct mapping *mapping);

#endif
