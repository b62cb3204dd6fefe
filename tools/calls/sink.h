/* tools/calls decides what a program's calls mean, and a tool's sink records the outcome. The
 * folder is compiled into each tool with LAPSE_SINK naming that tool's header, so that the sink is
 * inlined.
 *
 * That header defines three structs, which start zeroed: sink_thread, sink_row (one thread's state
 * for one name) and sink_frame (an open region, kernel, copy or fence). It also defines these, for
 * the event path. They read the clock themselves.
 *
 *   bool sink_shows(struct sink_row *)      Asked at each begin and value; false leaves it out.
 *   bool sink_begin(struct sink_thread *, struct sink_row *, const struct sink_frame *parent,
 *                   struct sink_frame *, const uint64_t *value)
 *                                           False if it was dropped. `value` is a lap's iteration
 *                                           or a copy's bytes, else NULL. The root frame is zero.
 *   void sink_end(struct sink_thread *, struct sink_row *, struct sink_frame *, bool unfinished)
 *   uint64_t sink_start(struct sink_thread *, struct sink_row *)
 *                                           A section's only open start. Returns its tick.
 *   void sink_stop(struct sink_thread *, struct sink_row *)
 *                                           Ends that start, on its own thread.
 *   void sink_effort(struct sink_thread *, enum effort)
 *                                           For a tool that estimates its own overhead.
 */
#ifndef LAPSE_CALLS_SINK_H
#define LAPSE_CALLS_SINK_H

#include "recorder/store/names.h"

#include <lapse/tool.h>

/* What work costs beyond two clock reads for each call that is timed, in eighths of those reads.
 * The benchmark's `accuracy` group checks these. */
enum effort {
    EFFORT_KERNEL = 2,
    EFFORT_LAP = 2,
    EFFORT_VALUE = 7,
    EFFORT_SECTION_LIFE = 8,
    EFFORT_LOCKED_START = 8,
    EFFORT_HASHED_NAME = 12,
    EFFORT_COPY = 16,
    EFFORT_MEMORY = 16,
};

#include LAPSE_SINK

/* The end of a section's start, in every case but sink_stop's. */
struct closing {
    uint32_t thread;    /* that started it */
    uint64_t began;     /* as sink_start or sink_start_again returned it */
    uint64_t origin;    /* where its interval began */
    bool is_interval;   /* false if it lies inside another start of the name */
    bool is_unfinished; /* closed by a destroy */
    bool is_cross_thread;
    uint32_t remaining;        /* open starts of this name on that thread */
    uint64_t remaining_origin; /* of the oldest of those, unless they are ranges */
};

extern HIDDEN const struct sink {
    const char *name;
    enum spool_content content;
    unsigned option_users;
    /* Waits for the device around GPU kernels, so that their spans are execution times. */
    bool fences;
    /* For a tool with a source besides the program's calls; else NULL. Both are called in a guard,
     * with no lock held. `connect` comes at each host's init. If it fails, and in a forked child,
     * the tool stays idle and leaves no files. `disconnect` comes before the spool is finished. */
    bool (*connect)(void);
    void (*disconnect)(void);
} sink;

/* Before the first event, with the options final, in a guard. Again in a forked child. */
void sink_prepare(void);
/* Adds the tool's own callbacks. */
void sink_attach(lapse_callbacks *callbacks);
/* Makes results of the finished spool, in a guard. Returns whether the spool can go. */
bool sink_publish(void);

/* After many threads, a new one takes over an ended one's sink_thread and rows. */
void sink_thread_start(struct sink_thread *thread, uint32_t id);
void sink_thread_end(struct sink_thread *thread);
/* False if memory has run out. */
bool sink_row_init(struct sink_thread *thread, struct sink_row *row, struct name *name);
/* Must sink_shows be asked for this section? It then leaves the fast path. */
bool sink_row_is_filtered(const struct sink_row *row);

/* A further start of a section, or any start of a range. */
uint64_t sink_start_again(struct sink_thread *thread, struct sink_row *row);
/* `thread` is the caller's. `row` may be another thread's, which keeps off it meanwhile. */
void sink_close(struct sink_thread *thread, struct sink_row *row, const struct closing *closing);
void sink_unmatched_stop(struct sink_row *row);
/* A mark (0), a counter's value, added seconds, or a memory space's live bytes. */
void sink_value(struct sink_thread *thread, struct sink_row *row, double value);

#endif
