/* Metadata, categories and thread names. Programs repeat these, so each has one record, which a new
 * value overwrites where it fits. */
#ifndef LAPSE_RECORDER_STORE_FACTS_H
#define LAPSE_RECORDER_STORE_FACTS_H

#include "format/spool_format.h"

/* A fact is known by its type, id and `key`, which is NULL except for metadata. */
void fact_set(enum spool_record_type type, uint32_t id, const char *key, uint32_t value,
              const char *text);
/* In a new spool, with the record lock held: writes what a forked child's parent knew. */
void facts_inherit(void);

#endif
