#include "analysis/run/timeline_filter.h"

#include "analysis/run/trace_line.h"
#include "support/compiler.h"
#include "support/hash.h"

#include <string.h>

enum {
    EVENTS_PER_PULSE = 1 << 16
};

/* A counter's last value before the cut, which still holds at its start. */
struct held_counter {
    struct timeline_name name;
    struct timeline_event event;
};

struct filter {
    struct timeline_sink sink, *next;
    struct timeline_cut *cut;
    bool is_wanted; /* the process in hand */
    int64_t offset_ns;
    uint64_t events;
    struct map shown_pids; /* by a hash of the process, whose GPU's events come as a second one */
    struct map used_pids;
    int32_t spare_pid;
    struct map clipped_begins, clipped_ends; /* tid -> how many so far */
    VECTOR(struct held_counter) counters;    /* by the name's index */
};

bool timeline_cut_has_rank(const struct timeline_cut *cut, int32_t rank) {
    VECTOR_EACH (range, cut->ranks)
        if (rank >= range->first && rank <= range->last)
            return true;
    return !cut->ranks.count;
}

static bool hold_counter(struct filter *filter, const struct timeline_event *event) {
    const struct timeline_name *name = event->name;
    if (!VECTOR_EXTEND(filter->counters, (size_t)name->index + 1))
        return false;
    struct held_counter *held = &filter->counters.items[name->index];
    if (!held->name.text)
        held->name = (struct timeline_name){
            .index = name->index, .kind = name->kind, .text = strdup(name->text)};
    if (event->begin_ns >= held->event.begin_ns)
        held->event = *event;
    return held->name.text;
}

static bool end_process(struct filter *filter) {
    bool sent = true;
    VECTOR_EACH (held, filter->counters) {
        held->event.name = &held->name;
        held->event.begin_ns = held->event.end_ns = filter->cut->from_ns;
        if (sent && held->name.text && filter->cut->from_ns < filter->cut->latest_ns)
            sent = filter->next->event(filter->next, &held->event);
        free((void *)held->name.text);
    }
    VECTOR_FREE(filter->counters);
    map_free(&filter->clipped_begins);
    map_free(&filter->clipped_ends);
    return sent;
}

/* A process keeps its pid unless another has it, as happens across hosts. 0 without memory. */
static int32_t pid_to_show(struct filter *filter, const struct process *process, int32_t pid) {
    const struct identity *identity = &process->identity;
    uint64_t key = hash_word(map_pair((uint32_t)identity->rank, (uint32_t)pid)) + identity->birth;
    key = hash_text(identity->host, key);
    int32_t shown = (int32_t)map_get(&filter->shown_pids, key);
    if (shown)
        return shown;
    while (!pid || map_get(&filter->used_pids, (uint32_t)pid))
        pid = filter->spare_pid++;
    filter->cut->processes++;
    filter->cut->unfinished_processes += !process->complete;
    return map_put(&filter->used_pids, (uint32_t)pid, 1) &&
                   map_put(&filter->shown_pids, key, (uint32_t)pid)
               ? pid
               : 0;
}

static bool pass_process(struct timeline_sink *sink, const struct process *process, int32_t pid) {
    struct filter *filter = (struct filter *)sink;
    struct timeline_cut *cut = filter->cut;
    if (!end_process(filter))
        return false;
    filter->is_wanted = timeline_cut_has_rank(cut, process->identity.rank);
    if (!filter->is_wanted)
        return true;
    int64_t offset = process->start_unix_ns - cut->origin_unix_ns;
    filter->offset_ns = offset < 0 ? 0 : offset < TRACE_LATEST_NS ? offset : TRACE_LATEST_NS;
    cut->dropped_events += process->dropped_events;
    struct process moved = *process;
    moved.start_unix_ns -= filter->offset_ns;
    pid = pid_to_show(filter, process, pid);
    return pid && filter->next->process(filter->next, &moved, pid);
}

static bool pass_metadata(struct timeline_sink *sink, const char *key, const char *value) {
    const struct filter *filter = (struct filter *)sink;
    return !filter->is_wanted || filter->next->metadata(filter->next, key, value);
}

static bool pass_thread(struct timeline_sink *sink, int32_t tid, const char *name) {
    const struct filter *filter = (struct filter *)sink;
    return !filter->is_wanted || filter->next->thread(filter->next, tid, name);
}

/* Viewers nest by time alone, so each span that a cut crosses reaches a nanosecond further past it
 * than the one inside it. Moves `*edge` to there. */
static bool clip(struct map *clipped, const struct timeline_event *event, int64_t *edge,
                 int64_t limit) {
    if (event->flags & TIMELINE_ASYNC) {
        *edge = limit;
        return true;
    }
    int64_t inside = (int64_t)map_get(clipped, (uint32_t)event->tid);
    if (llabs(*edge - limit) > inside)
        *edge = *edge < limit ? limit - inside : limit + inside;
    return map_put(clipped, (uint32_t)event->tid, (uint64_t)inside + 1);
}

static bool pass_event(struct timeline_sink *sink, const struct timeline_event *given) {
    struct filter *filter = (struct filter *)sink;
    struct timeline_cut *cut = filter->cut;
    if (UNLIKELY(++filter->events % EVENTS_PER_PULSE == 0) && cut->pulse)
        cut->pulse(cut->context);
    if (UNLIKELY(!filter->is_wanted))
        return true;
    struct timeline_event event = *given;
    event.begin_ns += filter->offset_ns;
    event.end_ns += filter->offset_ns;
    cut->latest_ns = event.end_ns > cut->latest_ns ? event.end_ns : cut->latest_ns;
    if (event.begin_ns >= cut->to_ns)
        return true;
    if (event.end_ns <= cut->from_ns && cut->from_ns)
        return (event.name->kind != KIND_COUNTER && event.name->kind != KIND_SPACE) ||
               hold_counter(filter, &event);
    if (UNLIKELY(event.begin_ns <= cut->from_ns) &&
        !clip(&filter->clipped_begins, &event, &event.begin_ns, cut->from_ns))
        return false;
    if (UNLIKELY(event.end_ns >= cut->to_ns) &&
        !clip(&filter->clipped_ends, &event, &event.end_ns, cut->to_ns))
        return false;
    cut->kept_events++;
    return filter->next->event(filter->next, &event);
}

static bool close_filter(struct timeline_sink *sink) {
    struct filter *filter = (struct filter *)sink;
    bool ended = end_process(filter);
    bool closed = filter->next->close(filter->next);
    map_free(&filter->shown_pids);
    map_free(&filter->used_pids);
    free(filter);
    return ended && closed;
}

struct timeline_sink *timeline_filter_open(struct timeline_cut *cut, struct timeline_sink *next) {
    struct filter *filter = calloc(1, sizeof *filter);
    if (!filter)
        return NULL;
    filter->sink =
        (struct timeline_sink){pass_process, pass_metadata, pass_thread, pass_event, close_filter};
    filter->next = next;
    filter->cut = cut;
    filter->spare_pid = 5000000; /* above any that Linux gives */
    return &filter->sink;
}
