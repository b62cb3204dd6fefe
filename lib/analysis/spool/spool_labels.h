/* What a spool's ids are called in a timeline. */
#ifndef LAPSE_ANALYSIS_SPOOL_SPOOL_LABELS_H
#define LAPSE_ANALYSIS_SPOOL_SPOOL_LABELS_H

#include "analysis/spool/timeline.h"
#include "support/compiler.h"

struct spool_labels {
    const struct spool *spool;
    struct timeline_name *names; /* by id, made when first used; 0 stands for unknown ones */
    size_t name_count;
    struct map threads, thread_names, categories; /* id -> struct spool_text */
};

/* These fail only for want of memory, or because the sink does. Close it whatever this returns. */
bool labels_open(struct spool_labels *labels, const struct spool *spool);
void labels_close(struct spool_labels *labels);
bool labels_make_name(struct spool_labels *labels, uint32_t id);
bool labels_send_metadata(const struct spool_labels *labels, struct timeline_sink *sink);
bool labels_send_thread(const struct spool_labels *labels, uint32_t thread,
                        struct timeline_sink *sink);
int32_t labels_tid(const struct spool_labels *labels, uint32_t thread);

ALWAYS_INLINE const struct timeline_name *labels_name(struct spool_labels *labels, uint32_t id) {
    id = id < labels->name_count ? id : 0;
    return LIKELY(labels->names[id].text) || labels_make_name(labels, id) ? &labels->names[id]
                                                                          : NULL;
}

#endif
