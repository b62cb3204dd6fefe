/* The one reader of spools, for finished, running and dead processes alike.
 * It checks sizes and texts, so every record that it lists can be read as its type's struct. A type
 * from RECORD_TYPE_END on is listed unchecked, for a source's own reader to check its size.
 * Ids and figures inside records are as found: a damaged file can hold any value there. */
#ifndef LAPSE_ANALYSIS_SPOOL_SPOOL_H
#define LAPSE_ANALYSIS_SPOOL_SPOOL_H

#include "format/identity.h"
#include "format/spool_format.h"
#include "support/map.h"
#include "support/vector.h"

#include <stdio.h>

struct spool_extent {
    uint64_t offset; /* of the chunk's header */
    struct spool_chunk chunk;
};

struct spool {
    FILE *file;
    const char *path;           /* for messages; borrowed */
    struct spool_header header; /* its `content` is the one that was opened */
    enum liveness liveness;     /* LIVENESS_DEAD once the recording is finished */
    /* The recording's end; or now, if the process lives; or the last tick that the header vouches
     * for. A dead process's tallies and events may be later still. */
    uint64_t last_tick;
    bool damaged; /* only a part could be read, and a message has said so */
    VECTOR(const struct spool_record *) records; /* definitions first, then as written */
    VECTOR(struct spool_extent) event_chunks;    /* in the order written */
    VECTOR(const struct spool_name *) names;     /* by id, with gaps */
    VECTOR(char *) storage;
};

/* These say what is wrong, naming the file, and return false. They list only what belongs to one
 * content: the one asked for, or else the least that the spool has. */
bool spool_open(struct spool *spool, const char *path);
bool spool_open_as(struct spool *spool, const char *path, enum spool_content content);
/* Takes `file` over, also when it fails. */
bool spool_open_stream(struct spool *spool, FILE *file, const char *path,
                       enum spool_content content);
/* Reads only the header, which is enough to tell which run and process a spool belongs to. */
bool spool_peek(struct spool_header *header, const char *path);
/* From its writer's header, which may be newer than the file's. */
void spool_take_counts(struct spool *spool, const struct spool_header *newer);
void spool_close(struct spool *spool);
void spool_say_damaged(const struct spool *spool);

/* Never NULL: an id that the spool lacks gives a region named "(unknown)". */
const struct spool_name *spool_name_of(const struct spool *spool, uint32_t id);
/* The buckets of a section's intervals that are in no histogram. Returns their number. */
size_t spool_unbinned(const struct spool_tally *tally, unsigned buckets[UNBINNED_INTERVALS]);
/* The value in a RECORD_METADATA. */
const char *spool_metadata_value(const struct spool_text *metadata);
uint64_t spool_dropped_events(const struct spool_header *header);

/* The record if it is of this type and no shorter; or NULL. */
static inline const void *record_if(const struct spool_record *record, uint32_t type, size_t size) {
    return record->type == type && record->size >= size ? record : NULL;
}

static inline double spool_seconds(const struct spool *spool, uint64_t ticks) {
    return (double)ticks * spool->header.ns_per_tick * 1e-9;
}

#endif
