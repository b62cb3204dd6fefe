/* The one recorder of a process, as its tools see it.
 *
 * Each recording tool's library holds a copy of the recorder, so that it works when copied alone.
 * The copy that is loaded first serves them all. So a tool calls the recorder through this table
 * alone, and includes nothing else of lib/recorder. docs/architecture.md shows how to add one. */
#ifndef LAPSE_RECORDER_RECORDER_H
#define LAPSE_RECORDER_RECORDER_H

#include "recorder/source.h"
#include "support/options.h"

struct recorder {
    /* The event hooks. A source may call them too, as a host does. */
    lapse_callbacks hooks;

    /* Life. A tool is on from its first init. The results are made at the last finalize, or at
     * exit. tools/recording/exports.c makes these calls for a tool that a host loads. */
    void (*loaded)(const struct recorder_tool *tool);
    /* Whether this tool is to give the host the event hooks. The first version of liblapse, which a
     * program may carry, would call them once for each tool, and knows no message key 0. */
    bool (*attach)(const lapse_host *host, bool is_first_version);
    void (*init)(const struct recorder_tool *tool);
    void (*parse_arguments)(int argc, char **argv);
    void (*finalize)(bool by_liblapse);
    /* For _exit: makes the results of a process that has had no event. */
    void (*exit_at_once)(void);
    /* Whether this tool is to pass on the events of a host other than liblapse. Such a host sends
     * each event to every tool that it has loaded, and the recorder wants it once. */
    bool (*claim_events)(const struct recorder_tool *tool);
    /* Options, as the recorder has them. A tool with a `connect` has a copy of its own too. */
    uint64_t (*option_number)(enum option option);
    bool (*claim_message)(uint64_t key);
    /* Begins the spool unless it has begun. False if it has ended, or never will begin. */
    bool (*begin)(void);
    /* NULL unless the spool has begun and is not finished. */
    const struct spool_header *(*live_header)(void);
    /* A tick of the spool's clock. */
    uint64_t (*now)(void);
    /* What CLOCK_MONOTONIC read at the header's start_tick. */
    uint64_t (*start_monotonic_ns)(void);
    /* A killed job has lived at least until now. No system call. */
    void (*note_alive)(void);
    /* For a tool that joins late. */
    bool (*is_paused)(void);
    /* The process's place in its job, for where the launcher has not told it. */
    void (*learn_rank)(int32_t rank, int32_t ranks);

    /* Names last as long as the process. These take a lock only for a name or node that is new.
     * They return NULL, or 0, if memory has run out or the tree is full. */
    const struct spool_name *(*name)(const char *text, enum name_kind kind);
    uint32_t (*node)(uint32_t parent, const struct spool_name *name);

    /* A span under the calling thread's innermost one. It returns the tick at which it began, or 0
     * if the call is ignored and must not be ended. One that is not `traced` is in the tallies
     * alone. `caller` is a return address in the program. `payload` may be NULL. The end returns
     * its tick. */
    uint64_t (*begin_span)(const struct spool_name *name, bool traced, const void *caller);
    uint64_t (*end_span)(const struct span_payload *payload);

    /* These are for the calling thread, and count as its first event. */
    struct thread_place (*place)(void);
    /* The same with `sections` set, below the innermost span or else below the root. If `watches`,
     * those sections are marked for section_closed. */
    struct thread_place (*place_with_sections)(bool below_span, bool watches);
    /* For any thread. */
    struct thread_glance (*glance)(const struct thread *thread);
    /* From `poll`: has the libraries that were loaded since the recorder searched for calls that
     * start an OpenMP team. */
    void (*find_teams)(void);

    /* Appends a copy of `body`, which begins with room for a struct spool_record, to a spool that
     * has begun. The record stays writable for ever. NULL if memory has run out. It takes the
     * record lock. One that is `hot` gets cache lines of its own. */
    void *(*add_record)(uint32_t type, const void *body, size_t size, bool hot);
    /* See RECORD_SET. */
    const ptrdiff_t *mirror;
    void (*count_dropped)(uint64_t events);

    /* Makes room at stream->cursor for one event of `size` bytes, whose first word is stored last
     * and is not 0. False, with the event counted as dropped, if there is none. */
    bool (*stream_room)(struct source_stream *stream, enum spool_chunk_tag tag, size_t size);

    /* For results. The records so far as a spool, from memory, and the spool's file. NULL, with
     * errno set, if they cannot be had. If `consumes`, nothing will read the records again. */
    FILE *(*open_records)(bool consumes);
    FILE *(*open_file)(void);
    /* The header, also once the spool is finished. */
    const struct spool_header *(*header)(void);
    /* NULL if there is no file. */
    const char *(*spool_path)(void);
};

const struct recorder *recorder_of_process(void);
/* The exported variable that holds it, for a tool that has no copy of its own. */
#define RECORDER_SYMBOL "lapse_recorder_" LAPSE_VERSION

#endif
