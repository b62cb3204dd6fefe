#include "output/timeline/perfetto_slice.h"

#include "analysis/spool/name_text.h"
#include "output/timeline/perfetto_fields.h"
#include "output/timeline/protobuf.h"

#include <inttypes.h>

/* As the JSON names them. */
enum argument {
    ARGUMENT_ITERATION = 1,
    ARGUMENT_BYTES,
    ARGUMENT_VALUE,
    ARGUMENT_SECONDS,
    ARGUMENT_UNFINISHED,
    ARGUMENT_CROSS_THREAD,
    ARGUMENT_KIND,
    ARGUMENT_ARGB,
    ARGUMENT_FILE,
    ARGUMENT_LINE,
    ARGUMENT_PEER,
    ARGUMENT_TAG,
};

static char *intern(char *at, unsigned field, uint64_t id, const char *text) {
    char *entry = protobuf_begin(at, field);
    return protobuf_end(entry,
                        protobuf_text(protobuf_number(entry, ENTRY_ID, id), ENTRY_TEXT, text));
}

char *perfetto_intern_arguments(char *at) {
    static const char *const words[] = {"iteration",  "bytes",        "value", "seconds",
                                        "unfinished", "cross_thread", "kind",  "argb",
                                        "file",       "line",         "peer",  "tag"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        at = intern(at, INTERNED_ANNOTATION_NAME, ARGUMENT_ITERATION + i, words[i]);
    return at;
}

static const char *category_of(const struct timeline_name *name) {
    return name->category || name->kind == KIND_REGION ? name->category : text_of_kind(name->kind);
}

char *perfetto_intern_name(char *at, const struct timeline_name *name) {
    at = intern(at, INTERNED_NAME, name->index + 1, name->text);
    return category_of(name) ? intern(at, INTERNED_CATEGORY, name->index + 1, category_of(name))
                             : at;
}

/* Returns where the value goes, two bytes into the annotation. */
static char *begin_argument(char *at, enum argument argument) {
    return protobuf_number(protobuf_begin(at, SLICE_ANNOTATION), ANNOTATION_NAME_ID, argument);
}

static char *put_number(char *at, enum argument argument, unsigned field, uint64_t number) {
    char *value = begin_argument(at, argument);
    return protobuf_end(value - 2, protobuf_number(value, field, number));
}

static char *put_text(char *at, enum argument argument, const char *text) {
    char *value = begin_argument(at, argument);
    return protobuf_end(value - 2, protobuf_text(value, ANNOTATION_TEXT, text));
}

char *perfetto_put_name(char *at, const struct timeline_name *name) {
    at = protobuf_number(at, SLICE_NAME_ID, name->index + 1);
    if (category_of(name))
        at = protobuf_number(at, SLICE_CATEGORY_ID, name->index + 1);
    if (name->category) {
        char colour[16];
        snprintf(colour, sizeof colour, "#%08" PRIx32, name->argb);
        at = put_text(put_text(at, ARGUMENT_KIND, text_of_kind(name->kind)), ARGUMENT_ARGB, colour);
    }
    if (name->file)
        at = put_number(put_text(at, ARGUMENT_FILE, name->file), ARGUMENT_LINE, ANNOTATION_INTEGER,
                        name->line);
    return at;
}

/* The older kind of flow, since it alone lets arrows fan out from one launch. */
static char *put_flow(char *at, const struct timeline_event *event, int32_t pid) {
    char *legacy = protobuf_begin(at, SLICE_LEGACY);
    at = protobuf_number(legacy, LEGACY_BIND_ID, timeline_flow_id(pid, event));
    at = protobuf_number(at, LEGACY_FLOW_DIRECTION,
                         event->flags & TIMELINE_FLOW_OUT ? DIRECTION_OUT : DIRECTION_IN);
    return protobuf_end(legacy, at);
}

char *perfetto_put_details(char *at, const struct timeline_event *event, int32_t pid) {
    enum name_kind kind = event->name->kind;
    if (kind == KIND_LAP || timeline_has_bytes(kind)) {
        at = put_number(at, kind == KIND_LAP ? ARGUMENT_ITERATION : ARGUMENT_BYTES,
                        ANNOTATION_INTEGER, (uint64_t)event->integer);
    } else if (kind != KIND_MARK && !timeline_is_span(event->name)) {
        char *value = begin_argument(at, kind == KIND_SPACE        ? ARGUMENT_BYTES
                                         : kind == KIND_ADDED_TIME ? ARGUMENT_SECONDS
                                                                   : ARGUMENT_VALUE);
        at = protobuf_end(value - 2, protobuf_double(value, ANNOTATION_DOUBLE, event->value));
    }
    if (kind == KIND_MPI && event->peer >= 0)
        at = put_number(at, ARGUMENT_PEER, ANNOTATION_INTEGER, (uint64_t)event->peer);
    if (kind == KIND_MPI && event->tag >= 0)
        at = put_number(at, ARGUMENT_TAG, ANNOTATION_INTEGER, (uint64_t)event->tag);
    if (event->flags & TIMELINE_UNFINISHED)
        at = put_number(at, ARGUMENT_UNFINISHED, ANNOTATION_BOOLEAN, true);
    if (event->flags & TIMELINE_CROSS_THREAD)
        at = put_number(at, ARGUMENT_CROSS_THREAD, ANNOTATION_BOOLEAN, true);
    return event->flags & (TIMELINE_FLOW_OUT | TIMELINE_FLOW_IN) ? put_flow(at, event, pid) : at;
}
