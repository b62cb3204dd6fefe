/* A trace as a stream. A source sends a process, then its metadata, threads and events, then the
 * next process. A thread comes before its events. Texts are valid UTF-8, and borrowed for the call.
 */
#ifndef LAPSE_ANALYSIS_SPOOL_TIMELINE_H
#define LAPSE_ANALYSIS_SPOOL_TIMELINE_H

#include "analysis/spool/process_json.h"

struct timeline_name {
    uint32_t index; /* small, and the name's own within its process, for sinks to cache by */
    enum name_kind kind;
    const char *text;
    const char *category; /* or NULL */
    uint32_t argb;        /* the category's colour */
    const char *file;     /* or NULL */
    uint32_t line;
};

enum timeline_flags {
    TIMELINE_ASYNC = 1, /* it does not nest on its thread */
    TIMELINE_UNFINISHED = 2,
    TIMELINE_CROSS_THREAD = 4,
    /* An arrow leads from the one span with FLOW_OUT to each with FLOW_IN and the same `flow`. They
     * come in any order, begin no earlier than it, and are never async. */
    TIMELINE_FLOW_OUT = 8,
    TIMELINE_FLOW_IN = 16,
};

/* A GPU's stream, or a thread's CUDA calls, is a thread with a tid from here on. */
enum {
    TIMELINE_FIRST_GPU_TID = 1000000000
};

/* A span if timeline_is_span, else an instant at begin_ns. A thread's spans come as they end,
 * children first, and no two of their edges coincide. */
struct timeline_event {
    const struct timeline_name *name;
    int32_t tid;
    uint32_t flags;
    int64_t begin_ns, end_ns; /* since the process's start_unix_ns; never negative */
    int64_t integer;          /* a lap's iteration, or a copy's bytes */
    int32_t peer, tag;        /* of KIND_MPI; negative if there is none */
    union {
        double value;  /* a counter's value, added seconds, or a memory space's live bytes */
        uint32_t flow; /* an arrow's own within its process */
    };
};

static inline bool timeline_is_span(const struct timeline_name *name) {
    return name->kind < KIND_MARK || name->kind >= KIND_GPU_KERNEL;
}

static inline bool timeline_has_bytes(enum name_kind kind) {
    return kind == KIND_COPY || kind == KIND_GPU_COPY || kind == KIND_MPI;
}

/* Viewers match arrows across processes, so an id in a file holds the pid that is shown. */
static inline uint64_t timeline_flow_id(int32_t pid, const struct timeline_event *event) {
    return map_pair((uint32_t)pid, event->flow);
}

enum {
    TIMELINE_TITLE_BYTES = 256
};

/* What a viewer calls the process. */
void timeline_title(const struct process *process, char title[TIMELINE_TITLE_BYTES]);

/* Each function returns false, with errno set, to stop the source. */
struct timeline_sink {
    /* `pid` is the one to show, which in a merged trace is not the process's own. */
    bool (*process)(struct timeline_sink *sink, const struct process *process, int32_t pid);
    bool (*metadata)(struct timeline_sink *sink, const char *key, const char *value);
    bool (*thread)(struct timeline_sink *sink, int32_t tid, const char *name);
    bool (*event)(struct timeline_sink *sink, const struct timeline_event *event);
    /* Finishes the output and frees the sink. Its owner calls it, not a source. */
    bool (*close)(struct timeline_sink *sink);
};

#endif
