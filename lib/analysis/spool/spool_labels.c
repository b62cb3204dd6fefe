#include "analysis/spool/spool_labels.h"

#include "analysis/spool/name_text.h"
#include "support/utf8.h"

bool labels_open(struct spool_labels *labels, const struct spool *spool) {
    *labels = (struct spool_labels){.spool = spool, .name_count = spool->names.count + 1};
    labels->names = calloc(labels->name_count, sizeof *labels->names);
    VECTOR_EACH (record, spool->records) {
        uint32_t type = (*record)->type;
        struct map *map = type == RECORD_THREAD        ? &labels->threads
                          : type == RECORD_THREAD_NAME ? &labels->thread_names
                          : type == RECORD_CATEGORY    ? &labels->categories
                                                       : NULL;
        if (map && !map_put(map, ((const struct spool_text *)*record)->id, (uintptr_t)*record))
            return false;
    }
    return labels->names;
}

void labels_close(struct spool_labels *labels) {
    for (size_t id = 0; labels->names && id < labels->name_count; id++) {
        free((void *)labels->names[id].text);
        free((void *)labels->names[id].category);
        free((void *)labels->names[id].file);
    }
    free(labels->names);
    map_free(&labels->threads);
    map_free(&labels->thread_names);
    map_free(&labels->categories);
}

static const struct spool_text *text_in(const struct map *map, uint32_t id) {
    return (const struct spool_text *)(uintptr_t)map_get(map, id);
}

bool labels_make_name(struct spool_labels *labels, uint32_t id) {
    const struct spool_name *stored = spool_name_of(labels->spool, id);
    const struct spool_text *category = text_in(&labels->categories, stored->category);
    struct timeline_name *name = &labels->names[id];
    *name = (struct timeline_name){
        .index = id,
        .kind = (enum name_kind)stored->kind,
        .text = text_of_name(stored),
        .category = category ? text_valid_utf8(category->text) : NULL,
        .argb = category ? category->value : 0,
        .file = stored->file ? text_of_name(spool_name_of(labels->spool, stored->file)) : NULL,
        .line = stored->line,
    };
    return name->text && (name->category || !category) && (name->file || !stored->file);
}

bool labels_send_metadata(const struct spool_labels *labels, struct timeline_sink *sink) {
    bool sent = true;
    VECTOR_EACH (record, labels->spool->records) {
        if (!sent || (*record)->type != RECORD_METADATA)
            continue;
        const struct spool_text *metadata = (const struct spool_text *)*record;
        char *key = text_valid_utf8(metadata->text);
        char *value = text_valid_utf8(spool_metadata_value(metadata));
        sent = key && value && sink->metadata(sink, key, value);
        free(key);
        free(value);
    }
    return sent;
}

int32_t labels_tid(const struct spool_labels *labels, uint32_t thread) {
    const struct spool_text *record = text_in(&labels->threads, thread);
    uint32_t tid = (record ? record->value : thread) & INT32_MAX;
    return tid ? (int32_t)tid : 1;
}

bool labels_send_thread(const struct spool_labels *labels, uint32_t thread,
                        struct timeline_sink *sink) {
    const struct spool_text *record = text_in(&labels->thread_names, thread);
    record = record ? record : text_in(&labels->threads, thread);
    char *name = text_valid_utf8(record ? record->text : "thread");
    bool sent = name && sink->thread(sink, labels_tid(labels, thread), name);
    free(name);
    return sent;
}
