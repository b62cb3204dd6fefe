#include "output/timeline/timeline_json.h"

#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"
#include "output/timeline/out_buffer.h"
#include "support/compiler.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    /* An event's line, less the parts that hold users' text. */
    LINE_BYTES = 512,
};

/* What all events of a name share, escaped once. */
struct fragments {
    char *head;      /* "name":"...","cat":"..." */
    char *arguments; /* "file":"...", and so on; or empty */
    size_t head_size, arguments_size;
};

struct writer {
    struct timeline_sink sink;
    struct out_buffer buffer;
    bool has_lines;
    VECTOR(struct fragments) names;
    int32_t pid, tid;
    char place[48]; /* ,"pid":1,"tid":2,"ts": */
    size_t place_size;
    uint64_t async_count;
    char digits[1001][4]; /* three digits, then how many are leading zeros; one spare row */
};

#define PUT(at, literal) ((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* Where a line of at most LINE_BYTES + `text_size` goes. */
ALWAYS_INLINE char *begin_line(struct writer *writer, size_t text_size) {
    char *at = buffer_reserve(&writer->buffer, LINE_BYTES + text_size);
    if (UNLIKELY(!at))
        return NULL;
    if (LIKELY(writer->has_lines))
        return PUT(at, ",\n");
    writer->has_lines = true;
    return PUT(at, "[\n");
}

/* These two may write one byte past what they return. */
ALWAYS_INLINE char *put_three(const struct writer *writer, char *at, uint64_t below_1000) {
    return (char *)memcpy(at, writer->digits[below_1000], 4) + 3;
}

ALWAYS_INLINE char *put_integer(const struct writer *writer, char *at, uint64_t number) {
    uint16_t groups[7];
    size_t count = 0;
    for (; number >= 1000; number /= 1000)
        groups[count++] = (uint16_t)(number % 1000);
    size_t zeros = (size_t)writer->digits[number][3];
    at = (char *)memcpy(at, (const char *)writer->digits + 4 * number + zeros, 4) + 3 - zeros;
    while (count)
        at = put_three(writer, at, groups[--count]);
    return at;
}

ALWAYS_INLINE char *put_microseconds(const struct writer *writer, char *at, int64_t nanoseconds) {
    at = put_integer(writer, at, (uint64_t)nanoseconds / 1000);
    *at++ = '.';
    return put_three(writer, at, (uint64_t)nanoseconds % 1000);
}

/* JSON has no NaN or infinity, so those become strings. */
static char *put_value(char *at, double value) {
    if (!isfinite(value))
        return stpcpy(at, isnan(value) ? "\"nan\"" : value > 0 ? "\"inf\"" : "\"-inf\"");
    return json_format_number(at, value);
}

/* Takes `object`, and returns its members as text, without the braces. */
static char *members_of(cJSON *object, bool is_whole) {
    char *printed = is_whole ? cJSON_PrintUnformatted(object) : NULL;
    char *members = printed ? strndup(printed + 1, strlen(printed) - 2) : NULL;
    cJSON_free(printed);
    cJSON_Delete(object);
    return members;
}

COLD static bool make_fragments(struct fragments *fragments, const struct timeline_name *name) {
    const char *kind = text_of_kind(name->kind);
    cJSON *head = cJSON_CreateObject();
    /* Regions, being the commonest, go without a category. */
    bool is_whole = cJSON_AddStringToObject(head, "name", name->text) &&
                    ((name->kind == KIND_REGION && !name->category) ||
                     cJSON_AddStringToObject(head, "cat", name->category ? name->category : kind));
    char *head_text = members_of(head, is_whole);

    char colour[16];
    snprintf(colour, sizeof colour, "#%08" PRIx32, name->argb);
    cJSON *arguments = cJSON_CreateObject();
    is_whole = (!name->category || (cJSON_AddStringToObject(arguments, "kind", kind) &&
                                    cJSON_AddStringToObject(arguments, "argb", colour))) &&
               (!name->file || (cJSON_AddStringToObject(arguments, "file", name->file) &&
                                json_put_number(arguments, "line", name->line)));
    char *arguments_text = members_of(arguments, is_whole);
    if (!head_text || !arguments_text) {
        free(head_text);
        free(arguments_text);
        return false;
    }
    *fragments =
        (struct fragments){head_text, arguments_text, strlen(head_text), strlen(arguments_text)};
    return true;
}

static void forget_names(struct writer *writer) {
    VECTOR_EACH (fragments, writer->names) {
        free(fragments->head);
        free(fragments->arguments);
    }
    VECTOR_FREE(writer->names);
}

static void move_to_thread(struct writer *writer, int32_t tid) {
    char *at = put_integer(writer, PUT(writer->place, ",\"pid\":"), (uint32_t)writer->pid);
    at = put_integer(writer, PUT(at, ",\"tid\":"), (uint32_t)tid);
    writer->place_size = (size_t)(PUT(at, ",\"ts\":") - writer->place);
    writer->tid = tid;
}

/* Up to and with the time. */
ALWAYS_INLINE char *begin_event(struct writer *writer, const struct fragments *name, char phase,
                                int64_t nanoseconds) {
    char *at = begin_line(writer, name->head_size + name->arguments_size);
    if (UNLIKELY(!at))
        return NULL;
    at = PUT(at, "{\"ph\":\"X\",");
    at[-3] = phase;
    at = mempcpy(at, name->head, name->head_size);
    memcpy(at, writer->place, sizeof writer->place);
    return put_microseconds(writer, at + writer->place_size, nanoseconds);
}

/* The arguments, if there are any, and the closing brace. */
static char *end_event(char *at, const struct fragments *name, const struct timeline_event *event) {
    char *start = PUT(at, ",\"args\":");
    char *end = start;
    enum name_kind kind = event->name->kind;
    if (kind == KIND_LAP || timeline_has_bytes(kind))
        end += sprintf(end, ",\"%s\":%" PRId64, kind == KIND_LAP ? "iteration" : "bytes",
                       event->integer);
    else if (kind != KIND_MARK && !timeline_is_span(event->name))
        end = put_value(stpcpy(end, kind == KIND_SPACE        ? ",\"bytes\":"
                                    : kind == KIND_ADDED_TIME ? ",\"seconds\":"
                                                              : ",\"value\":"),
                        event->value);
    if (kind == KIND_MPI && event->peer >= 0)
        end += sprintf(end, ",\"peer\":%d", event->peer);
    if (kind == KIND_MPI && event->tag >= 0)
        end += sprintf(end, ",\"tag\":%d", event->tag);
    if (event->flags & TIMELINE_UNFINISHED)
        end = PUT(end, ",\"unfinished\":true");
    if (event->flags & TIMELINE_CROSS_THREAD)
        end = PUT(end, ",\"cross_thread\":true");
    if (name->arguments_size)
        end = mempcpy(PUT(end, ","), name->arguments, name->arguments_size);
    if (end == start)
        return PUT(at, "}");
    *start = '{';
    return PUT(end, "}}");
}

static char *put_flow(const struct writer *writer, char *at, const struct timeline_event *event) {
    if (!(event->flags & (TIMELINE_FLOW_OUT | TIMELINE_FLOW_IN)))
        return at;
    return at + sprintf(at, ",\"bind_id\":\"0x%" PRIx64 "\",\"flow_%s\":true",
                        timeline_flow_id(writer->pid, event),
                        event->flags & TIMELINE_FLOW_OUT ? "out" : "in");
}

static bool write_async_edge(struct writer *writer, const struct fragments *name,
                             const struct timeline_event *event, bool is_begin) {
    char *at =
        begin_event(writer, name, is_begin ? 'b' : 'e', is_begin ? event->begin_ns : event->end_ns);
    if (!at)
        return false;
    /* A plain id would be global, and pair with another process's. */
    at = PUT(put_integer(writer, PUT(at, ",\"id2\":{\"local\":\""), writer->async_count), "\"}");
    return buffer_commit(&writer->buffer, is_begin ? end_event(at, name, event) : PUT(at, "}"));
}

static bool write_instant(struct writer *writer, const struct fragments *name,
                          const struct timeline_event *event) {
    enum name_kind kind = event->name->kind;
    bool is_counter = (kind == KIND_COUNTER || kind == KIND_SPACE) && isfinite(event->value);
    char *at = begin_event(writer, name, is_counter ? 'C' : 'i', event->begin_ns);
    return at && buffer_commit(&writer->buffer,
                               end_event(is_counter ? at : PUT(at, ",\"s\":\"t\""), name, event));
}

static bool write_event(struct timeline_sink *sink, const struct timeline_event *event) {
    struct writer *writer = (struct writer *)sink;
    size_t index = event->name->index;
    if (UNLIKELY(index >= writer->names.count) && !VECTOR_EXTEND(writer->names, index + 1))
        return false;
    struct fragments *name = &writer->names.items[index];
    if (UNLIKELY(!name->head) && !make_fragments(name, event->name))
        return false;
    if (UNLIKELY(event->tid != writer->tid))
        move_to_thread(writer, event->tid);
    if (UNLIKELY(!timeline_is_span(event->name)))
        return write_instant(writer, name, event);
    if (UNLIKELY(event->flags & TIMELINE_ASYNC)) {
        writer->async_count++;
        return write_async_edge(writer, name, event, true) &&
               write_async_edge(writer, name, event, false);
    }
    char *at = begin_event(writer, name, 'X', event->begin_ns);
    if (UNLIKELY(!at))
        return false;
    at = put_microseconds(writer, PUT(at, ",\"dur\":"), event->end_ns - event->begin_ns);
    bool is_plain = !event->flags && !name->arguments_size && event->name->kind != KIND_LAP &&
                    !timeline_has_bytes(event->name->kind);
    return buffer_commit(&writer->buffer,
                         LIKELY(is_plain) ? PUT(at, "}")
                                          : end_event(put_flow(writer, at, event), name, event));
}

/* Takes `arguments`. A `tid` of 0 is left out. */
static bool write_note(struct writer *writer, const char *name, int32_t tid, cJSON *arguments,
                       bool is_whole) {
    char *members = members_of(arguments, is_whole);
    char *at = members ? begin_line(writer, strlen(members)) : NULL;
    if (at) {
        at += sprintf(at, "{\"ph\":\"M\",\"name\":\"%s\",\"pid\":%u", name, (unsigned)writer->pid);
        at += tid ? sprintf(at, ",\"tid\":%u", (unsigned)tid) : 0;
        buffer_commit(&writer->buffer, at + sprintf(at, ",\"args\":{%s}}", members));
    }
    free(members);
    return at;
}

static bool write_pair(struct writer *writer, const char *name, int32_t tid, const char *key,
                       const char *value) {
    cJSON *arguments = cJSON_CreateObject();
    return write_note(writer, name, tid, arguments, cJSON_AddStringToObject(arguments, key, value));
}

static bool write_process(struct timeline_sink *sink, const struct process *process, int32_t pid) {
    struct writer *writer = (struct writer *)sink;
    forget_names(writer);
    writer->pid = pid;
    move_to_thread(writer, 0);
    char title[TIMELINE_TITLE_BYTES];
    timeline_title(process, title);
    cJSON *described = process_to_json(process);
    cJSON *order = NULL;
    return write_note(writer, "lapse_process", 0, described, described) &&
           write_pair(writer, "process_name", 0, "name", title) && (order = cJSON_CreateObject()) &&
           write_note(writer, "process_sort_index", 0, order,
                      json_put_number(order, "sort_index", process->identity.rank));
}

static bool write_metadata(struct timeline_sink *sink, const char *key, const char *value) {
    return write_pair((struct writer *)sink, "lapse_metadata", 0, key, value);
}

static bool write_thread(struct timeline_sink *sink, int32_t tid, const char *name) {
    return write_pair((struct writer *)sink, "thread_name", tid, "name", name);
}

static bool close_writer(struct timeline_sink *sink) {
    struct writer *writer = (struct writer *)sink;
    const char *ending = writer->has_lines ? "\n]\n" : "[]\n";
    bool closed = buffer_flush(&writer->buffer) && fputs(ending, writer->buffer.out) >= 0;
    forget_names(writer);
    VECTOR_FREE(writer->buffer.bytes);
    free(writer);
    return closed;
}

struct timeline_sink *timeline_json_open(FILE *out) {
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->sink = (struct timeline_sink){write_process, write_metadata, write_thread, write_event,
                                          close_writer};
    writer->buffer.out = out;
    for (int number = 0; number < 1000; number++) {
        char *digits = writer->digits[number];
        digits[0] = (char)('0' + number / 100);
        digits[1] = (char)('0' + number / 10 % 10);
        digits[2] = (char)('0' + number % 10);
        digits[3] = (char)((number < 100) + (number < 10));
    }
    return &writer->sink;
}
