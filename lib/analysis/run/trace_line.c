#include "analysis/run/trace_line.h"

#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"
#include "support/compiler.h"
#include "support/utf8.h"

#include <string.h>

#define IS_AT(at, literal) (memcmp(at, literal, sizeof(literal) - 1) == 0)
#define SKIP(at, literal) (IS_AT(at, literal) && ((at) += sizeof(literal) - 1))

ALWAYS_INLINE bool scan_whole(const char **at, uint64_t limit, uint64_t *number) {
    const char *next = *at;
    uint64_t sum = 0;
    for (unsigned digit = 0; (digit = (unsigned)(*next - '0')) < 10; next++)
        sum = sum * 10 + digit;
    bool is_sound = (size_t)(next - *at) - 1 < 19 && sum <= limit;
    *at = next;
    *number = sum;
    return is_sound;
}

ALWAYS_INLINE bool scan_id(const char **at, int32_t *id) {
    uint64_t number = 0;
    bool is_sound = scan_whole(at, INT32_MAX, &number);
    *id = (int32_t)(number & INT32_MAX);
    return is_sound;
}

ALWAYS_INLINE bool scan_microseconds(const char **at, int64_t *nanoseconds) {
    uint64_t whole = 0;
    if (!scan_whole(at, 2 * TRACE_LATEST_NS / 1000, &whole) || **at != '.')
        return false;
    const char *text = *at;
    unsigned digits[] = {(unsigned)(text[1] - '0'), (unsigned)(text[2] - '0'),
                         (unsigned)(text[3] - '0')};
    if (digits[0] > 9 || digits[1] > 9 || digits[2] > 9)
        return false;
    *nanoseconds = (int64_t)(whole * 1000 + digits[0] * 100 + digits[1] * 10 + digits[2]);
    *at += 4;
    return true;
}

/* NaN and the infinities are in quotes. Returns NULL if there is no number. */
static const char *scan_value(const char *at, double *value) {
    bool is_quoted = *at == '"';
    char *end = NULL;
    /* strtod would skip the newline, and read on in the next line. */
    if (at[is_quoted] <= ' ')
        return NULL;
    *value = strtod(at + is_quoted, &end);
    return end > at + is_quoted && (!is_quoted || *end == '"') ? end + is_quoted : NULL;
}

static const char *scan_integer(const char *at, int64_t *integer) {
    bool is_negative = SKIP(at, "-");
    uint64_t size = 0;
    if (!scan_whole(&at, (uint64_t)INT64_MAX + is_negative, &size))
        return NULL;
    *integer = (int64_t)(is_negative ? -size : size);
    return at;
}

/* A peer or a tag, which is -1 unless the line has it. */
static const char *scan_envelope(const char *at, bool is_there, int32_t *number) {
    uint64_t found = 0;
    if (is_there && !scan_whole(&at, INT32_MAX, &found))
        return NULL;
    *number = is_there ? (int32_t)found : -1;
    return at + (*at == ',');
}

static bool scan_arguments(struct trace_line *line, const char *at, const char *end) {
    struct timeline_event *event = &line->event;
    if (!SKIP(at, ",\"args\":{"))
        return false;
    if (SKIP(at, "\"iteration\":") || SKIP(at, "\"bytes\":") || SKIP(at, "\"value\":") ||
        SKIP(at, "\"seconds\":")) {
        bool is_instant = line->phase == 'i' || line->phase == 'C';
        if (!(at = is_instant ? scan_value(at, &event->value) : scan_integer(at, &event->integer)))
            return false;
        at += *at == ',';
    }
    bool has_peer = SKIP(at, "\"peer\":");
    if (!(at = scan_envelope(at, has_peer, &event->peer)))
        return false;
    bool has_tag = SKIP(at, "\"tag\":");
    if (!(at = scan_envelope(at, has_tag, &event->tag)))
        return false;
    event->flags |= SKIP(at, "\"unfinished\":true") ? TIMELINE_UNFINISHED : 0;
    at += *at == ',';
    event->flags |= SKIP(at, "\"cross_thread\":true") ? TIMELINE_CROSS_THREAD : 0;
    at += *at == ',';
    line->tail = (struct piece){at, (size_t)(end - 2 - at)};
    return end - at >= 2 && IS_AT(end - 2, "}}");
}

static const char *scan_flow(const char *at, struct timeline_event *event) {
    char *end = NULL;
    event->flow = (uint32_t)strtoull(at - strlen("0x"), &end, 16);
    at = end;
    event->flags = SKIP(at, "\",\"flow_out\":true")  ? TIMELINE_FLOW_OUT
                   : SKIP(at, "\",\"flow_in\":true") ? TIMELINE_FLOW_IN
                                                     : 0;
    return event->flags ? at : NULL;
}

/* What follows the time. Returns NULL if it does not suit the phase. */
ALWAYS_INLINE const char *scan_phase(struct trace_line *line, const char *at) {
    struct timeline_event *event = &line->event;
    int64_t duration = 0;
    switch (line->phase) {
    case 'X':
        if (!SKIP(at, ",\"dur\":") || !scan_microseconds(&at, &duration))
            return NULL;
        event->end_ns += duration;
        return UNLIKELY(*at != '}') && SKIP(at, ",\"bind_id\":\"0x") ? scan_flow(at, event) : at;
    case 'b':
    case 'e':
        event->flags = TIMELINE_ASYNC;
        return SKIP(at, ",\"id2\":{\"local\":\"") && scan_whole(&at, INT64_MAX, &(uint64_t){0}) &&
                       SKIP(at, "\"}")
                   ? at
                   : NULL;
    case 'i':
        return SKIP(at, ",\"s\":\"t\"") ? at : NULL;
    default:
        return line->phase == 'C' ? at : NULL;
    }
}

bool trace_line_scan(struct trace_line *line, const char *at, const char *end) {
    if (!SKIP(at, "{\"ph\":\"") || at >= end || !IS_AT(at + 1, "\",\"name\":\""))
        return false;
    *line = (struct trace_line){.phase = *at, .head.start = at + strlen("X\","), .tail.start = ""};
    at += strlen("X\",\"name\":\"");
    /* A quote inside a text is escaped, so no text can hold this. */
    do {
        at += IS_AT(at, ",\"cat\":\"") ? strlen(",\"cat\":\"") : 0;
        if (at >= end || !(at = memchr(at, '"', (size_t)(end - at))))
            return false;
    } while (at++, !IS_AT(at, ",\"pid\":"));
    line->head.size = (size_t)(at - line->head.start);
    struct timeline_event *event = &line->event;
    if (!SKIP(at, ",\"pid\":") || !scan_id(&at, &line->pid) || !SKIP(at, ",\"tid\":") ||
        !scan_id(&at, &event->tid) || !SKIP(at, ",\"ts\":") ||
        !scan_microseconds(&at, &event->begin_ns))
        return false;
    event->end_ns = event->begin_ns;
    at = scan_phase(line, at);
    return at && (LIKELY(at + 1 == end) ? *at == '}' : scan_arguments(line, at, end));
}

bool trace_line_name(const struct trace_line *line, struct timeline_name *name) {
    char *joined = NULL;
    if (asprintf(&joined, "{%.*s%s%.*s}", (int)line->head.size, line->head.start,
                 line->tail.size ? "," : "", (int)line->tail.size, line->tail.start) < 0)
        return false;
    cJSON *object = cJSON_Parse(joined);
    free(joined);
    const char *text = json_member_text(object, "name");
    const char *kind = json_member_text(object, "kind");
    const char *category = json_member_text(object, "cat");
    const char *colour = json_member_text(object, "argb");
    const char *file = json_member_text(object, "file");
    double number = cJSON_GetNumberValue(json_member(object, "line"));
    *name = (struct timeline_name){
        .kind = kind || category ? kind_of_text(kind ? kind : category) : KIND_REGION,
        .text = text ? text_valid_utf8(text) : NULL,
        .category = kind && category ? text_valid_utf8(category) : NULL,
        .argb = colour && *colour ? (uint32_t)strtoul(colour + 1, NULL, 16) : 0,
        .file = file ? text_valid_utf8(file) : NULL,
        .line = number >= 0 && number <= UINT32_MAX ? (uint32_t)number : 0,
    };
    cJSON_Delete(object);
    return name->kind && name->text && (name->category || !kind) && (name->file || !file);
}
