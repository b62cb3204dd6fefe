/* The spool's layout, shared by its writer and its reader. docs/formats.md describes it.
 * A header is followed by chunks. A chunk holds either records or one stream's events.
 *
 * The format grows without a new version: a reader skips the chunks, streams, records and long
 * events that it does not know, and the end of a record or header that is longer than it knows. */
#ifndef LAPSE_FORMAT_SPOOL_FORMAT_H
#define LAPSE_FORMAT_SPOOL_FORMAT_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SPOOL_MAGIC "LAPSESPL"

enum {
    SPOOL_VERSION = 2,
    SPOOL_FLUSH_SECONDS = 2, /* in a small job */
    SPOOL_HEADER_PAGES = 2,  /* as written; a reader goes by the header's size */
    SPOOL_MAX_CHUNK_BYTES = 1 << 20,
    SPOOL_DROP_STRIPES = 16,
};

/* What a reader can make of a spool. One of version 1 has a single content. */
enum spool_content {
    SPOOL_TIMER = 1,
    SPOOL_TRACE,
    SPOOL_GPU
};

/* Which process of which run wrote a spool. Texts end with a NUL and may hold any other byte. */
struct identity {
    char run[128];
    char host[72];
    char program[64];
    char pid_space[64]; /* boot id and pid namespace: where `pid` has its meaning */
    uint64_t birth;     /* the kernel's start time of the process, which tells reused pids apart */
    int32_t pid;
    int32_t rank;   /* 0 without a launcher */
    int32_t ranks;  /* 1 without a launcher; 0 if the launcher does not say */
    int32_t forked; /* 1 in a child that a process of this run and rank forked */
};

struct spool_header {
    char magic[8];
    uint32_t version;
    uint32_t size;    /* where the first chunk starts */
    uint32_t content; /* enum spool_content: the least that it has */
    uint16_t mapped;  /* 0: written every flush_ms */
    uint16_t counter; /* 1: ticks are the cycle counter's; 0: nanoseconds of CLOCK_MONOTONIC */
    struct identity process;
    uint64_t start_tick;
    int64_t start_unix_ns; /* at start_tick */
    double pair_ticks;     /* what timing one call costs */
    /* The rest changes while the process runs. */
    double ns_per_tick;
    uint64_t alive_tick;
    uint64_t end_tick;   /* 0 until the recording is finished */
    uint64_t epoch;      /* resets so far; a record from an earlier epoch counts as zero */
    uint64_t epoch_tick; /* the last reset; before any, when Lapse was loaded */
    uint64_t slow_ticks; /* spent on slow paths, such as a new name's */
    uint64_t peak_resident_bytes;
    uint64_t unmatched_ends; /* pops and kernel, copy or fence ends with no begin */
    uint64_t folded;         /* calls past a limit on names, nodes or nesting */
    uint64_t fenced;         /* 1 once a GPU kernel has been fenced */
    uint64_t stalled;        /* 1 if the file lacks records, or their later changes */
    /* Striped, so that threads do not contend. */
    struct {
        uint64_t events;          /* calls that nothing has a record of */
        uint64_t timeline_events; /* in the tallies, but in no stream */
        uint64_t padding[6];
    } dropped[SPOOL_DROP_STRIPES];
    /* Version 1 ends here. */
    uint32_t contents; /* bit 1 << content for each */
    uint32_t flush_ms; /* between writes, if it is not mapped */
    /* These are 0 until the end, and where they are not known. */
    uint64_t cpu_wait_ns; /* that the first thread spent in the queue for a CPU */
    uint64_t cpu_speed;   /* dependent multiplications a second, if that thread was mostly busy */
};

enum spool_chunk_kind {
    SPOOL_CHUNK_RECORDS = 0x43455221,
    SPOOL_CHUNK_EVENTS = 0x54564521
};

enum spool_chunk_tag {
    /* Of records. Definitions never change, and a reader takes them before all others. */
    CHUNK_DEFINITIONS = 0,
    CHUNK_FIGURES = 1,
    /* Of events. Version 1 has no tags, and goes by its content. */
    CHUNK_THREAD_EVENTS = 0,
    CHUNK_GPU_EVENTS = 1,
};

struct spool_chunk {
    uint32_t kind;
    uint32_t size;   /* with this header */
    uint32_t stream; /* events only */
    uint32_t tag;
    uint64_t tick; /* events only: the first event's step counts from here */
};

/* ---- Records. Sizes are multiples of 8. `type` is written last, and 0 ends the chunk. ---- */

enum spool_record_type {
    RECORD_PADDING = 1,
    RECORD_NAME,            /* spool_name */
    RECORD_THREAD,          /* spool_text: id from 1; value is the kernel's tid; text its name */
    RECORD_THREAD_NAME,     /* spool_text: a later name for thread `id` */
    RECORD_CATEGORY,        /* spool_text: value is ARGB */
    RECORD_METADATA,        /* spool_text: key, NUL, value; the last for a key holds */
    RECORD_NODE,            /* spool_node */
    RECORD_NODE_TALLY,      /* spool_tally: subject is a node */
    RECORD_SECTION_TALLY,   /* spool_tally: subject is a name */
    RECORD_HISTOGRAM,       /* spool_histogram */
    RECORD_LAPS,            /* spool_laps */
    RECORD_VALUES,          /* spool_values */
    RECORD_SPACE,           /* spool_bytes */
    RECORD_LABEL,           /* spool_bytes */
    RECORD_GPU_TALLY,       /* spool_gpu_tally */
    RECORD_EFFORT,          /* spool_effort */
    RECORD_NODE_FIGURES,    /* spool_node_figures */
    RECORD_SECTION_FIGURES, /* spool_section_figures */
    RECORD_OPEN_SPAN,       /* spool_open_span */
    RECORD_BINS,            /* spool_bins */
    RECORD_TYPE_END,
    /* Each source numbers its own types from here, in a header of its own. */
    RECORDS_OF_MPI = 0x100,
    RECORDS_OF_CPU = 0x200,
    RECORDS_OF_SERIES = 0x300,
};

struct spool_record {
    uint32_t type;
    uint32_t size; /* with this header */
};

enum name_kind {
    KIND_REGION = 1,
    KIND_LAP,
    KIND_PARALLEL_FOR,
    KIND_PARALLEL_REDUCE,
    KIND_PARALLEL_SCAN,
    KIND_LAUNCH, /* a GPU kernel that was not fenced */
    KIND_COPY,   /* named "Source -> Destination" after the memory spaces */
    KIND_FENCE,
    KIND_SECTION,
    KIND_MARK,
    KIND_COUNTER,
    KIND_ADDED_TIME,
    KIND_SPACE,
    KIND_LABEL,
    KIND_FILE,
    KIND_GPU_KERNEL, /* as it ran on the device */
    KIND_GPU_COPY,   /* a copy or a fill, likewise */
    KIND_GPU_CALL,   /* the CUDA call that launched either */
    KIND_METRIC,     /* a GPU's hardware counter */
    KIND_FILL,       /* a deep_copy of one value to a whole view */
    KIND_MPI,        /* a call to MPI */
    KIND_PROCESS,    /* a series of the process itself; no name has it */
    KIND_END
};

/* One text can have several ids, which differ in kind, category or place. */
struct spool_name {
    struct spool_record record;
    uint32_t id; /* from 1, perhaps with gaps */
    uint32_t kind;
    uint32_t category; /* or 0 */
    uint32_t file;     /* a name of KIND_FILE, or 0 */
    uint32_t line;
    char text[]; /* any bytes, then a NUL */
};

struct spool_text {
    struct spool_record record;
    uint32_t id;
    uint32_t value;
    char text[];
};

/* A place in the call tree, for all threads. It comes after its parent and before its tallies. */
struct spool_node {
    struct spool_record record;
    uint32_t id;     /* from 1, without gaps */
    uint32_t parent; /* or 0 */
    uint32_t name;
    uint32_t reserved;
};

/* One thread's figures for a node or a section name, in ticks. They change in place, so a reader
 * can catch them half updated. In an old epoch only `open` and `stamp` hold, from the reset on.
 * Version 1 stores this. The reader gives it in place of the three records after it. */
struct spool_tally {
    struct spool_record record;
    uint32_t epoch;
    uint32_t open;  /* starts not yet ended */
    uint64_t calls; /* counted at the start, so open ones too */
    uint64_t total; /* of ended outermost intervals */
    uint64_t stamp; /* if open, when the outermost interval began; else when the last one ended */
    uint64_t last;  /* 1 + the latest interval, or 0. It is in total, but not in min, max or bins */
    uint64_t min;   /* UINT64_MAX before the first */
    uint64_t max;
    uint32_t thread;
    uint32_t subject;
    uint64_t nested;       /* ended calls that lay inside another, and so are no interval */
    uint64_t unfinished;   /* closed by a destroy, a thread's exit or an enclosing span's end */
    uint64_t unmatched;    /* stops with no start */
    uint64_t cross_thread; /* starts that another thread stopped */
    uint64_t bytes;        /* or what spool_node_figures has in its place */
    uint64_t range_starts; /* if not 0, the open starts are ranges, and this is their ticks' sum */
};

/* What every call changes, in one cache line. The members mean what they do in spool_tally. */
struct spool_figures {
    struct spool_record record;
    uint32_t epoch, open;
    uint64_t calls, total, stamp, min, max;
    uint32_t thread, subject;
};

enum {
    UNBINNED_INTERVALS = 7
};

/* These two are followed by bytes that mean nothing to a reader. */
struct spool_node_figures {
    struct spool_figures common;
    union {
        uint64_t bytes; /* of a copy or an MPI call */
        uint64_t
            outlasting; /* of any other: the ticks of its total that followed its parent's end */
    };
    uint32_t unfinished;
    uint32_t token; /* the writer's own */
};

struct spool_section_figures {
    struct spool_figures common;
    uint64_t nested, unfinished, unmatched, cross_thread;
    uint16_t unbinned[UNBINNED_INTERVALS]; /* the buckets of intervals that no histogram has yet */
    uint8_t unbinned_count;
    uint8_t flags; /* the writer's own */
};

/* An open call that no tally counts yet: a range, or a span that has outlasted its parent. */
struct spool_open_span {
    struct spool_record record;
    uint32_t thread;
    uint32_t name; /* a range's, else 0 */
    uint32_t node;
    uint32_t reserved;
    uint64_t began; /* 0 while the record is not in use */
};

/* The same record, where it is a node's. */
struct spool_loose_span {
    struct spool_open_span open;
    uint64_t orphaned; /* when its parent ended; 0 before that */
};

enum {
    BUCKETS_PER_OCTAVE = 8,
    BUCKETS_PER_PAGE = 16,
    BUCKET_PAGES = 30,
    BUCKET_TOTAL = BUCKETS_PER_PAGE * BUCKET_PAGES,
};

/* Lengths below 16 ticks have a bucket each. From there on an octave has eight. The last
 * ends at 2^62 ticks, which is decades. */
static inline unsigned bucket_of(uint64_t ticks) {
    unsigned shift = 60U - (unsigned)__builtin_clzll(ticks | 8);
    return shift * BUCKETS_PER_OCTAVE + (unsigned)(ticks >> shift);
}

/* The least length in a bucket; `bucket` may be BUCKET_TOTAL. */
static inline uint64_t bucket_floor(unsigned bucket) {
    if (bucket < BUCKETS_PER_OCTAVE)
        return bucket;
    return (uint64_t)(BUCKETS_PER_OCTAVE + bucket % BUCKETS_PER_OCTAVE)
           << (bucket / BUCKETS_PER_OCTAVE - 1);
}

/* Some bins of a section tally's intervals. It comes after the tally and shares its epoch.
 * Version 1 stores this, and later ones the next. */
struct spool_histogram {
    struct spool_record record;
    uint32_t thread;
    uint32_t name;
    uint64_t first_bucket;
    uint64_t counts[BUCKETS_PER_PAGE];
};

enum {
    BINS_PER_RECORD = 40
};

/* A tally's records may overlap, and then add up. */
struct spool_bins {
    struct spool_record record;
    uint32_t thread;
    uint32_t name;
    uint64_t first_bucket;
    uint64_t next; /* the writer's own */
    uint32_t counts[BINS_PER_RECORD];
};

enum {
    LAPS_AT_EACH_END = 8,
    LAPS_SLOWEST = 4
};

struct spool_lap {
    int64_t iteration;
    uint64_t ticks;
};

/* Ended laps of a node tally. It comes after the tally and shares its epoch. Each array holds
 * min(count, its length) laps. Lap n, from 0, is last[n % LAPS_AT_EACH_END]; slowest is unsorted.
 */
struct spool_laps {
    struct spool_record record;
    uint32_t thread;
    uint32_t node;
    uint64_t count;
    int64_t open_iteration; /* of the lap that began last */
    struct spool_lap first[LAPS_AT_EACH_END], last[LAPS_AT_EACH_END], slowest[LAPS_SLOWEST];
};

/* One thread's marks (count alone), counter values or added seconds for a name. */
struct spool_values {
    struct spool_record record;
    uint32_t thread;
    uint32_t name;
    uint64_t epoch;
    uint64_t count;
    uint64_t stamp; /* of the last */
    double sum, min, max, last;
};

enum {
    EFFORT_PER_PAIR = 8
};

/* What a thread's calls cost beyond a pair of clock reads each, in parts of such a pair. */
struct spool_effort {
    struct spool_record record;
    uint32_t thread;
    uint32_t epoch;
    uint64_t parts;
};

/* Bytes allocated in a memory space, or under one label in it. A space's record comes before its
 * labels'. At the space's peak, a label held `peak` bytes if the two serials are equal, and
 * otherwise what it holds now. */
struct spool_bytes {
    struct spool_record record;
    uint32_t space;
    uint32_t label; /* 0 in RECORD_SPACE */
    uint64_t live;
    uint64_t peak;
    uint64_t serial;
};

/* For GPU work a path of nodes is the regions that were open at a launch, then the sections, then
 * the kernel or copy, or a metric, or a kernel and a metric. A loss is a root of KIND_COUNTER. Only
 * such last nodes have a tally. It is for all threads, and in nanoseconds or the metric's unit. */
struct spool_gpu_tally {
    struct spool_record record;
    uint32_t node;
    uint32_t epoch;
    uint64_t count;
    uint64_t untimed; /* in count, but not in sum, min or max */
    uint64_t bytes;
    double sum, min, max;
};

/* Chunks of CHUNK_GPU_EVENTS hold these in place of words, in no order of time. */
struct spool_gpu_event {
    uint32_t name;        /* written last; 0 ends the chunk */
    uint32_t correlation; /* shared by a call and the work that it launched; 0 if unknown */
    uint32_t device;
    uint32_t queue;            /* a stream; or, for KIND_GPU_CALL, a thread */
    uint64_t begin_ns, end_ns; /* since start_tick */
    uint64_t bytes;
};

/* ---- Events. A stream is a series of chunks that one thread at a time appends 32-bit words to.
 * ---- A word is, from the top: 2 bits of operation, 15 of operand, 15 of ticks since the last
 * event. A zero word ends the chunk. */

enum event_operation {
    EVENT_LONG,    /* operand: enum long_event_type. A spool_long_event follows, written first */
    EVENT_BEGIN,   /* operand: name */
    EVENT_END,     /* operand: name. Ends the thread's newest open span of that name */
    EVENT_ADVANCE, /* the low 30 bits, times 2^15, are added to the time */
};

enum {
    EVENT_FIELD_BITS = 15,
    EVENT_FIELD_LIMIT = 1 << EVENT_FIELD_BITS,
    EVENT_OPERATION_SHIFT = 2 * EVENT_FIELD_BITS,
};

enum long_event_type {
    LONG_THREAD = 1,     /* `thread` writes the stream from here on */
    LONG_BEGIN,          /* value: a lap's iteration or a copy's bytes */
    LONG_END,            /* as EVENT_END */
    LONG_END_UNFINISHED, /* the same, for a span that was closed for the program */
    LONG_STOP,           /* ends the span of this name that `thread` began at tick `value` */
    LONG_STOP_UNFINISHED,
    LONG_INSTANT, /* value: a counter's, added time's or memory space's value, as a double */
    LONG_FULL,    /* the chunk is full. If the stream has no other, its later events were dropped */
    LONG_GAP,     /* events were dropped here, so what is open has no known end */
    LONG_TICK,    /* value: the time, whatever the steps before have added up to */
    LONG_PAYLOAD, /* for the thread's newest open span: name is a peer, thread a tag, value bytes */
    LONG_TYPE_END
};

struct spool_long_event {
    uint32_t name;
    uint32_t thread;
    uint64_t value;
};

static_assert(offsetof(struct spool_header, contents) == 1512, "the header is a released format");
static_assert(sizeof(struct spool_chunk) == 24, "chunks are a released format");
static_assert(sizeof(struct spool_tally) == 120, "tallies are a released format");
static_assert(sizeof(struct spool_figures) == 64, "figures are a released format");
static_assert(sizeof(struct spool_gpu_event) == 40, "GPU events are a released format");
static_assert(sizeof(struct spool_long_event) == 16, "events are a released format");

#endif
