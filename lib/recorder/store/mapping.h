/* Shared mappings of the spool. A store to one raises SIGBUS if the file has been cut short, or if
 * a full disk cannot copy a shared block. A handler then lays plain memory over the mapping, and
 * the program goes on. Call these with the record lock held. */
#ifndef LAPSE_RECORDER_STORE_MAPPING_H
#define LAPSE_RECORDER_STORE_MAPPING_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero is unused. It must never be freed. */
struct mapping {
    char *start;
    size_t size;
    struct mapping *older;
    bool is_listed;
};

/* At `place`, over memory that is the caller's, or anywhere if that is NULL. NULL if it cannot. */
char *mapping_open(struct mapping *mapping, char *place, size_t size, int fd, uint64_t offset);
void mapping_close(struct mapping *mapping);
/* Sees to it that a fault on the calling thread reaches the handler. The program may have installed
 * one of its own since, which then gets every SIGBUS that is not Lapse's. */
void mappings_guard(void);
/* Whether the handler has had to step in. */
bool mappings_have_failed(void);
/* In a forked child: lets go of the parent's file. The memory stays, since a signal handler may
 * have forked in the middle of a hook. */
void mappings_cover_all(void);

#endif
