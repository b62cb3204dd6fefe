/* What a tool and the recorder hand each other. */
#ifndef LAPSE_RECORDER_SOURCE_H
#define LAPSE_RECORDER_SOURCE_H

#include "format/spool_format.h"
#include "recorder/record_set.h"
#include "support/compiler.h"

#include <lapse/tool.h>
#include <stdio.h>

/* Has `moved` called at the calling thread's next push or pop whenever `word` has changed, with the
 * node that was innermost until then. It runs inside the hook, and may add records. */
struct thread_watch {
    const uint64_t *word;
    void (*moved)(void *context, uint32_t node);
    void *context;
};

struct thread;

/* A tool is a switch on the recorder, and perhaps a source. Any function may be NULL. */
struct recorder_tool {
    const char *name;
    /* SPOOL_TIMER for a source that implies the timer. Of the tools with one content, only the
     * first is asked to report, query and publish. */
    enum spool_content content;
    unsigned option_users;

    /* For a tool that needs no host: whether it is on from the spool's beginning; and whether a
     * process that ends with no event is to be recorded all the same. Any context may call them. */
    bool (*joins)(void);
    bool (*wants_process)(void);
    /* At each host's init, in a guard. If it fails, the tool stays off. */
    bool (*connect)(void);
    /* With the recorder's locks held: the spool has begun, or a forked child's has. A child keeps
     * the names and nodes, and none of the other records. */
    void (*begin)(void);
    /* On the thread itself, with the thread table's lock, at its first event and at its end. One
     * tool may fill in `watch`. `thread` is for `glance`, until it ends. */
    void (*thread_started)(const struct thread *thread, struct thread_watch *watch);
    void (*thread_ended)(void);
    /* On Lapse's own thread, which has descriptors of its own and no stderr.
     * Returns the milliseconds until the next call. */
    unsigned (*poll)(void);
    /* The last open start of a section that place_with_sections has marked is closed. */
    void (*section_closed)(void);
    /* As in lapse_callbacks. It may repeat the present state. */
    void (*set_paused)(bool is_paused);

    /* These are called in a guard, with no lock held. */
    void (*reset)(void);    /* after the header's epoch has changed */
    void (*catch_up)(void); /* before a report in mid-run */
    void (*report)(void);
    bool (*query)(const char *name, lapse_figures *figures);
    /* Before the spool is finished. If `in_malloc`, the program is exiting from a signal handler
     * that may have interrupted malloc, which must then not be called. */
    void (*disconnect)(bool in_malloc);
    /* Makes results of the finished spool. Returns whether the spool can go. */
    bool (*publish)(void);
};

/* What a span has moved. `peer` and `tag` are for the trace, and negative if there is none. */
struct span_payload {
    uint64_t bytes;
    int32_t peer, tag;
};

/* Where a thread is. A node of 0 is the root. */
struct thread_place {
    uint32_t thread;   /* 0 if the call is ignored */
    uint32_t node;     /* of its innermost open span */
    uint32_t sections; /* its open sections, as a path of nodes below the one asked for */
};

/* Where another thread was a moment ago. */
struct thread_glance {
    uint32_t node;
    uintptr_t caller; /* that began its innermost span, if that is a source's; else 0 */
};

/* The room in a source's stream of events. All zero is a new stream. */
struct source_stream {
    char *cursor, *end;
    struct stream_store *store;
};

#endif
