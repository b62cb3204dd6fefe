/* Each thread is a sequence of packets, with its own default track, clock and interned names, so
 * that the usual packet holds little more than a step in time. The importer does the sorting. */
#include "output/timeline/timeline_perfetto.h"

#include "output/timeline/out_buffer.h"
#include "output/timeline/perfetto_fields.h"
#include "output/timeline/perfetto_slice.h"
#include "output/timeline/protobuf.h"

#include <math.h>

enum {
    PACKETS_BYTES = 2048, /* what one call writes, less users' text */
    MOST_OWN_TRACKS = 256,
};

struct sequence {
    uint32_t id;
    int32_t tid;
    uint64_t track;
    int64_t clock_ns;
};

struct own_track {
    uint64_t uuid;
    int64_t busy_until_ns;
};

struct name_state {
    char *fields; /* from perfetto_put_name */
    size_t fields_size, texts_size;
    uint32_t last_sequence;          /* one that has interned it */
    VECTOR(struct own_track) tracks; /* a counter's one, or those for async spans */
};

struct writer {
    struct timeline_sink sink;
    struct out_buffer buffer;
    uint32_t last_sequence;
    uint64_t last_track;
    struct map process_tracks; /* by pid */
    /* Of the process in hand. */
    int32_t pid;
    uint64_t process_track;
    VECTOR(struct sequence) sequences;
    struct sequence *sequence;   /* the last used, or NULL */
    struct map sequence_numbers; /* by tid: an index from 1 */
    VECTOR(struct name_state) names;
    struct map interned; /* by sequence and name */
};

/* A packet, and the message in it that is being written. */
struct packet {
    char *start, *inner;
};

/* Returns where the inner message's fields go. */
static char *begin_packet(struct packet *packet, char *at, uint32_t sequence, unsigned field) {
    packet->start = protobuf_begin(at, TRACE_PACKET);
    at = protobuf_number(packet->start, PACKET_SEQUENCE, sequence);
    return packet->inner = protobuf_begin(at, field);
}

ALWAYS_INLINE char *end_packet(const struct packet *packet, char *at) {
    return protobuf_end(packet->start, protobuf_end(packet->inner, at));
}

static char *begin_track(struct packet *packet, char *at, uint64_t uuid) {
    return protobuf_number(begin_packet(packet, at, 1, PACKET_TRACK), TRACK_UUID, uuid);
}

static bool describe_process(struct writer *writer, unsigned field, const char *text) {
    struct packet packet;
    char *at = buffer_reserve(&writer->buffer, PACKETS_BYTES + strlen(text));
    if (!at)
        return false;
    char *process = protobuf_begin(begin_track(&packet, at, writer->process_track), TRACK_PROCESS);
    at = protobuf_text(protobuf_number(process, PROCESS_PID, (uint32_t)writer->pid), field, text);
    return buffer_commit(&writer->buffer, end_packet(&packet, protobuf_end(process, at)));
}

static void forget_process(struct writer *writer) {
    VECTOR_EACH (name, writer->names) {
        free(name->fields);
        VECTOR_FREE(name->tracks);
    }
    VECTOR_FREE(writer->names);
    VECTOR_FREE(writer->sequences);
    writer->sequence = NULL;
    map_free(&writer->sequence_numbers);
    map_free(&writer->interned);
}

static bool write_process(struct timeline_sink *sink, const struct process *process, int32_t pid) {
    struct writer *writer = (struct writer *)sink;
    forget_process(writer);
    writer->pid = pid;
    /* A second track with the same pid would be taken for a new process. */
    if ((writer->process_track = map_get(&writer->process_tracks, (uint32_t)pid)))
        return true;
    writer->process_track = ++writer->last_track;
    char title[TIMELINE_TITLE_BYTES];
    timeline_title(process, title);
    return map_put(&writer->process_tracks, (uint32_t)pid, writer->process_track) &&
           describe_process(writer, PROCESS_NAME, title);
}

static bool write_metadata(struct timeline_sink *sink, const char *key, const char *value) {
    char *label = NULL;
    if (asprintf(&label, "%s: %s", key, value) < 0)
        return false;
    bool written = describe_process((struct writer *)sink, PROCESS_LABEL, label);
    free(label);
    return written;
}

static char *put_reading(char *at, unsigned clock) {
    char *reading = protobuf_begin(at, SNAPSHOT_CLOCK);
    at = protobuf_number(protobuf_number(reading, READING_CLOCK, clock), READING_TIMESTAMP, 0);
    at = protobuf_number(at, READING_IS_INCREMENTAL, clock == INCREMENTAL_CLOCK);
    return protobuf_end(reading, at);
}

static char *open_sequence(char *at, const struct sequence *sequence) {
    struct packet packet;
    at = begin_packet(&packet, at, sequence->id, PACKET_DEFAULTS);
    char *defaults = protobuf_begin(protobuf_number(at, DEFAULTS_CLOCK, INCREMENTAL_CLOCK),
                                    DEFAULTS_TRACK_EVENT);
    at = protobuf_end(defaults, protobuf_number(defaults, SLICE_TRACK, sequence->track));
    at = protobuf_number(protobuf_end(packet.inner, at), PACKET_FLAGS, FLAG_STATE_CLEARED);
    packet.inner = protobuf_begin(at, PACKET_INTERNED);
    at = end_packet(&packet, perfetto_intern_arguments(packet.inner));
    at = begin_packet(&packet, at, sequence->id, PACKET_CLOCK_SNAPSHOT);
    at = put_reading(put_reading(at, ABSOLUTE_CLOCK), INCREMENTAL_CLOCK);
    return end_packet(&packet, protobuf_number(at, SNAPSHOT_PRIMARY_CLOCK, ABSOLUTE_CLOCK));
}

static bool write_thread(struct timeline_sink *sink, int32_t tid, const char *name) {
    struct writer *writer = (struct writer *)sink;
    size_t number = map_number(&writer->sequence_numbers, (uint32_t)tid);
    char *at = buffer_reserve(&writer->buffer, PACKETS_BYTES + strlen(name));
    if (!number || !at || !VECTOR_EXTEND(writer->sequences, number))
        return false;
    writer->sequence = &writer->sequences.items[number - 1];
    if (!writer->sequence->id) {
        *writer->sequence =
            (struct sequence){++writer->last_sequence, tid, ++writer->last_track, 0};
        at = open_sequence(at, writer->sequence);
    }
    struct packet packet;
    char *thread = protobuf_begin(begin_track(&packet, at, writer->sequence->track), TRACK_THREAD);
    at = protobuf_number(thread, THREAD_PID, (uint32_t)writer->pid);
    at = protobuf_text(protobuf_number(at, THREAD_TID, (uint32_t)tid), THREAD_NAME, name);
    return buffer_commit(&writer->buffer, end_packet(&packet, protobuf_end(thread, at)));
}

static bool move_to_thread(struct writer *writer, int32_t tid) {
    uint64_t number = map_get(&writer->sequence_numbers, (uint32_t)tid);
    if (number)
        writer->sequence = &writer->sequences.items[number - 1];
    return number || write_thread(&writer->sink, tid, "thread");
}

static bool introduce_name(struct writer *writer, struct name_state *state,
                           const struct timeline_name *name) {
    uint32_t sequence = state->last_sequence = writer->sequence->id;
    if (map_get(&writer->interned, map_pair(sequence, name->index)))
        return true;
    state->texts_size = strlen(name->text) + (name->category ? strlen(name->category) : 0) +
                        (name->file ? strlen(name->file) : 0);
    char *at = buffer_reserve(&writer->buffer, PACKETS_BYTES + state->texts_size);
    if (at && !state->fields) {
        state->fields_size = (size_t)(perfetto_put_name(at, name) - at);
        if ((state->fields = malloc(state->fields_size)))
            memcpy(state->fields, at, state->fields_size);
    }
    if (!at || !state->fields || !map_put(&writer->interned, map_pair(sequence, name->index), 1))
        return false;
    struct packet packet;
    at = perfetto_intern_name(begin_packet(&packet, at, sequence, PACKET_INTERNED), name);
    return buffer_commit(&writer->buffer, end_packet(&packet, at));
}

/* A track of the name's own that is free for the event; a new one is described at `*at`. 0 without
 * memory. */
static uint64_t own_track(struct writer *writer, struct name_state *state,
                          const struct timeline_event *event, char **at) {
    bool is_counter = !timeline_is_span(event->name);
    VECTOR_EACH (track, state->tracks) {
        if (is_counter || track->busy_until_ns < event->begin_ns) {
            track->busy_until_ns = event->end_ns;
            return track->uuid;
        }
    }
    uint64_t uuid = ++writer->last_track;
    struct own_track *track = state->tracks.count < MOST_OWN_TRACKS
                                  ? VECTOR_PUSH(state->tracks)
                                  : &state->tracks.items[uuid % MOST_OWN_TRACKS];
    if (!track)
        return 0;
    *track = (struct own_track){uuid, event->end_ns};
    struct packet packet;
    char *end = protobuf_text(begin_track(&packet, *at, uuid), TRACK_NAME, event->name->text);
    end = protobuf_number(end, TRACK_PARENT, writer->process_track);
    if (is_counter) {
        char *counter = protobuf_begin(end, TRACK_COUNTER);
        end = event->name->kind == KIND_SPACE ? protobuf_number(counter, COUNTER_UNIT, UNIT_BYTES)
                                              : counter;
        end = protobuf_end(counter, end);
    }
    *at = end_packet(&packet, end);
    return uuid;
}

/* A parent's begin comes after its children, and steps cannot go back, so it names its time whole.
 * A `track` of 0 is the thread's. */
ALWAYS_INLINE char *begin_edge(struct packet *packet, char *at, struct sequence *sequence,
                               int64_t ns, unsigned type, uint64_t track) {
    at = packet->start = protobuf_begin(at, TRACE_PACKET);
    if (ns >= sequence->clock_ns) {
        at = protobuf_number(at, PACKET_TIMESTAMP, (uint64_t)(ns - sequence->clock_ns));
        sequence->clock_ns = ns;
    } else {
        at = protobuf_number(at, PACKET_TIMESTAMP, (uint64_t)ns);
        at = protobuf_number(at, PACKET_CLOCK, ABSOLUTE_CLOCK);
    }
    at = protobuf_number(at, PACKET_SEQUENCE, sequence->id);
    packet->inner = protobuf_begin(at, PACKET_TRACK_EVENT);
    at = protobuf_number(packet->inner, SLICE_TYPE, type);
    return UNLIKELY(track) ? protobuf_number(at, SLICE_TRACK, track) : at;
}

static bool write_event(struct timeline_sink *sink, const struct timeline_event *event) {
    struct writer *writer = (struct writer *)sink;
    const struct timeline_name *name = event->name;
    if (UNLIKELY(!writer->sequence || writer->sequence->tid != event->tid) &&
        !move_to_thread(writer, event->tid))
        return false;
    if (UNLIKELY(name->index >= writer->names.count) &&
        !VECTOR_EXTEND(writer->names, (size_t)name->index + 1))
        return false;
    struct sequence *sequence = writer->sequence;
    struct name_state *state = &writer->names.items[name->index];
    if (UNLIKELY(state->last_sequence != sequence->id) && !introduce_name(writer, state, name))
        return false;
    char *at = buffer_reserve(&writer->buffer, PACKETS_BYTES + state->texts_size);
    bool is_span = timeline_is_span(name);
    bool is_counter =
        UNLIKELY(name->kind == KIND_COUNTER || name->kind == KIND_SPACE) && isfinite(event->value);
    uint64_t track = 0;
    if (UNLIKELY(!at) || (UNLIKELY(is_counter || (is_span && event->flags & TIMELINE_ASYNC)) &&
                          !(track = own_track(writer, state, event, &at))))
        return false;
    struct packet packet;
    unsigned type = LIKELY(is_span) ? TYPE_BEGIN : is_counter ? TYPE_COUNTER : TYPE_INSTANT;
    at = begin_edge(&packet, at, sequence, event->begin_ns, type, track);
    if (is_counter)
        at = protobuf_double(at, SLICE_COUNTER_VALUE, event->value);
    else
        at = perfetto_put_details(mempcpy(at, state->fields, state->fields_size), event,
                                  writer->pid);
    at = end_packet(&packet, at);
    if (LIKELY(is_span))
        at = end_packet(&packet, begin_edge(&packet, at, sequence, event->end_ns, TYPE_END, track));
    return buffer_commit(&writer->buffer, at);
}

static bool close_writer(struct timeline_sink *sink) {
    struct writer *writer = (struct writer *)sink;
    bool flushed = buffer_flush(&writer->buffer);
    forget_process(writer);
    map_free(&writer->process_tracks);
    VECTOR_FREE(writer->buffer.bytes);
    free(writer);
    return flushed;
}

struct timeline_sink *timeline_perfetto_open(FILE *out) {
    struct writer *writer = calloc(1, sizeof *writer);
    if (!writer)
        return NULL;
    writer->sink = (struct timeline_sink){write_process, write_metadata, write_thread, write_event,
                                          close_writer};
    writer->buffer.out = out;
    writer->last_sequence = 1; /* which describes the tracks */
    return &writer->sink;
}
