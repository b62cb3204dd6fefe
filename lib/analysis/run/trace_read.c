#include "analysis/run/trace_read.h"

#include "analysis/run/trace_line.h"
#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"
#include "support/hash.h"
#include "support/message.h"
#include "support/utf8.h"

#include <inttypes.h>
#include <string.h>

enum {
    BLOCK_BYTES = 128 * 1024,
    LONGEST_LINE = 16 << 20,
};

struct known_name {
    struct timeline_name name;
    size_t head_size, tail_size;
    char pieces[]; /* as in its lines */
};

struct reader {
    FILE *file;
    struct timeline_sink *sink;
    VECTOR(char) buffer;
    size_t taken, filled;
    VECTOR(struct known_name *) names;
    struct map name_index;
    struct timeline_event async; /* has a name if the line before began it */
    int32_t pid;
    bool has_process, has_ended, failed;
    uint64_t lines, bad_lines, first_bad_line;
};

static bool refill(struct reader *reader) {
    size_t kept = reader->filled - reader->taken;
    /* What is left of a line too long to be ours is then a damaged line. */
    kept = kept > LONGEST_LINE ? 0 : kept;
    if (!VECTOR_EXTEND(reader->buffer, kept + BLOCK_BYTES + TRACE_LINE_SLACK)) {
        reader->failed = true;
        return false;
    }
    char *bytes = memmove(reader->buffer.items, reader->buffer.items + reader->taken, kept);
    size_t size = fread(bytes + kept, 1, BLOCK_BYTES, reader->file);
    if (!size && kept)
        bytes[kept + size++] = '\n';
    reader->taken = 0;
    reader->filled = kept + size;
    reader->failed |= ferror(reader->file) != 0;
    return size && !reader->failed;
}

/* Without its comma and line end. */
ALWAYS_INLINE bool next_line(struct reader *reader, const char **start, const char **end) {
    do {
        *start = reader->buffer.items + reader->taken;
        *end = memchr(*start, '\n', reader->filled - reader->taken);
    } while (UNLIKELY(!*end) && refill(reader));
    if (UNLIKELY(!*end))
        return false;
    reader->taken += (size_t)(*end - *start) + 1;
    reader->lines++;
    *end -= *end > *start && (*end)[-1] == '\r';
    *end -= *end > *start && (*end)[-1] == ',';
    return true;
}

static void free_name(struct known_name *known) {
    free((void *)known->name.text);
    free((void *)known->name.category);
    free((void *)known->name.file);
    free(known);
}

static void forget_names(struct reader *reader) {
    VECTOR_EACH (known, reader->names)
        free_name(*known);
    VECTOR_FREE(reader->names);
    map_free(&reader->name_index);
}

COLD static const struct timeline_name *learn_name(struct reader *reader,
                                                   const struct trace_line *line, uint64_t key) {
    struct known_name *known = calloc(1, sizeof *known + line->head.size + line->tail.size);
    if (!known) {
        reader->failed = true;
        return NULL;
    }
    bool is_sound = trace_line_name(line, &known->name);
    if (!is_sound || !VECTOR_APPEND(reader->names, known)) {
        free_name(known);
        reader->failed |= is_sound;
        return NULL;
    }
    known->name.index = (uint32_t)(reader->names.count - 1);
    known->head_size = line->head.size;
    known->tail_size = line->tail.size;
    memcpy(mempcpy(known->pieces, line->head.start, line->head.size), line->tail.start,
           line->tail.size);
    reader->failed |= !map_put(&reader->name_index, key, (uintptr_t)known);
    return &known->name;
}

ALWAYS_INLINE const struct timeline_name *name_of(struct reader *reader,
                                                  const struct trace_line *line) {
    struct piece head = line->head;
    struct piece tail = line->tail;
    uint64_t key = hash_bytes(head.start, head.size, 0);
    key = UNLIKELY(tail.size) ? hash_bytes(tail.start, tail.size, key) : key;
    for (;; key++) {
        const struct known_name *known = (void *)(uintptr_t)map_get(&reader->name_index, key);
        if (UNLIKELY(!known))
            return learn_name(reader, line, key);
        if (known->head_size == head.size && known->tail_size == tail.size &&
            memcmp(known->pieces, head.start, head.size) == 0 &&
            (!tail.size || memcmp(known->pieces + head.size, tail.start, tail.size) == 0))
            return &known->name;
    }
}

static void count_bad_line(struct reader *reader, uint64_t number) {
    if (!reader->bad_lines++)
        reader->first_bad_line = number;
}

/* These return whether the line is sound. */
ALWAYS_INLINE bool take_event(struct reader *reader, struct trace_line *line) {
    struct timeline_event *event = &line->event;
    if (UNLIKELY(!reader->has_process || line->pid != reader->pid))
        return false;
    if (UNLIKELY(line->phase == 'e')) {
        int64_t end_ns = event->end_ns;
        *event = reader->async;
        event->end_ns = end_ns;
        reader->async.name = NULL;
        if (!event->name || end_ns < event->begin_ns)
            return false;
    } else if (!(event->name = name_of(reader, line)) ||
               timeline_is_span(event->name) != (line->phase == 'X' || line->phase == 'b')) {
        return false;
    }
    if (UNLIKELY(line->phase == 'b'))
        reader->async = *event;
    else
        reader->failed |= !reader->sink->event(reader->sink, event);
    return true;
}

static int32_t id_in(const cJSON *object, const char *key) {
    double number = cJSON_GetNumberValue(json_member(object, key));
    return number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

static bool take_process(struct reader *reader, const cJSON *arguments, int32_t pid) {
    struct process process;
    if (pid < 0 || !process_from_json(&process, arguments))
        return false;
    forget_names(reader);
    reader->pid = pid;
    reader->has_process = true;
    reader->failed |= !reader->sink->process(reader->sink, &process, pid);
    return true;
}

/* A thread's name if `tid` is not negative; else metadata. */
static bool take_pair(struct reader *reader, const cJSON *pair, int32_t tid) {
    if (!cJSON_IsString(pair) || !pair->string)
        return false;
    struct timeline_sink *sink = reader->sink;
    char *key = text_valid_utf8(pair->string);
    char *value = text_valid_utf8(pair->valuestring);
    reader->failed |=
        !key || !value ||
        !(tid < 0 ? sink->metadata(sink, key, value) : sink->thread(sink, tid, value));
    free(key);
    free(value);
    return true;
}

static bool take_note(struct reader *reader, const cJSON *note) {
    const char *name = json_member_text(note, "name");
    const cJSON *arguments = json_member(note, "args");
    if (!name || !cJSON_IsObject(arguments))
        return false;
    if (strcmp(name, "lapse_process") == 0)
        return take_process(reader, arguments, id_in(note, "pid"));
    if (!reader->has_process || id_in(note, "pid") != reader->pid)
        return false;
    if (strcmp(name, "thread_name") == 0)
        return id_in(note, "tid") >= 0 && take_pair(reader, arguments->child, id_in(note, "tid"));
    /* The other notes follow from the process. */
    return strcmp(name, "lapse_metadata") != 0 || take_pair(reader, arguments->child, -1);
}

static bool take_rare_line(struct reader *reader, const char *start, size_t size) {
    static const char note_start[] = "{\"ph\":\"M\",";
    if (size <= 1) {
        reader->has_ended |= size && *start == ']';
        return !size || *start == '[' || *start == ']';
    }
    bool is_note = memcmp(start, note_start, sizeof note_start - 1) == 0;
    cJSON *note = is_note ? cJSON_ParseWithLength(start, size) : NULL;
    bool is_sound = take_note(reader, note);
    cJSON_Delete(note);
    return is_sound;
}

static void take_lines(struct reader *reader) {
    for (const char *start = NULL, *end = NULL;
         !reader->failed && next_line(reader, &start, &end);) {
        struct trace_line line;
        bool is_event = trace_line_scan(&line, start, end);
        if (UNLIKELY(reader->async.name) && !(is_event && line.phase == 'e')) {
            reader->async.name = NULL;
            count_bad_line(reader, reader->lines - 1);
        }
        reader->has_ended = false;
        if (LIKELY(is_event) ? take_event(reader, &line)
                             : take_rare_line(reader, start, (size_t)(end - start)))
            continue;
        count_bad_line(reader, reader->lines);
        if (!reader->has_process)
            return;
    }
}

enum trace_outcome trace_read(FILE *file, const char *path, struct timeline_sink *sink) {
    struct reader reader = {.file = file, .sink = sink};
    if (refill(&reader))
        take_lines(&reader);
    forget_names(&reader);
    VECTOR_FREE(reader.buffer);
    if (reader.failed)
        return TRACE_FAILED;
    if (!reader.has_process) {
        message("%s is not a trace as Lapse writes it, with one event on each line. If another "
                "program has rewritten it, export the original",
                path);
        return TRACE_REFUSED;
    }
    if (!reader.has_ended && (!reader.bad_lines || reader.first_bad_line == reader.lines))
        message("%s is cut short at line %" PRIu64 "; only its sound part is read", path,
                reader.lines);
    else if (reader.bad_lines)
        message("%s is damaged or rewritten in %" PRIu64 " of its lines, from line %" PRIu64
                " on; only its sound part is read",
                path, reader.bad_lines, reader.first_bad_line);
    return TRACE_READ;
}
