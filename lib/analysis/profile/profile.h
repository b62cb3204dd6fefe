/* Where the time of one process, or of a whole run, went. docs/profile-format.md has its JSON.
 * Nothing here recurses, and a failed allocation is an error return, so it may run in a program. */
#ifndef LAPSE_ANALYSIS_PROFILE_PROFILE_H
#define LAPSE_ANALYSIS_PROFILE_PROFILE_H

#include "analysis/profile/finding.h"
#include "analysis/profile/latest.h"
#include "analysis/profile/mpi_figures.h"
#include "analysis/profile/rank_rows.h"
#include "analysis/profile/rows.h"
#include "analysis/profile/series.h"
#include "analysis/profile/snapshot.h"
#include "analysis/profile/texts.h"
#include "analysis/spool/process_json.h"

#include <lapse/types.h>

/* A new table needs a line here and one in table_schemas. It is then read, merged and written. */
enum profile_table {
    PROFILE_SECTIONS,
    PROFILE_NODES,
    PROFILE_FLAT, /* the nodes by name, wherever they were called */
    PROFILE_ADDED_TIMES,
    PROFILE_MEMORY, /* spaces, and under each the labels that were live at its peak */
    PROFILE_COUNTERS,
    PROFILE_MARKS,
    PROFILE_GPU_SECTIONS, /* GPU work, by where it was launched */
    PROFILE_GPU_NODES,
    PROFILE_GPU_KERNELS, /* and copies */
    PROFILE_GPU_METRICS, /* sections and kernels, and under each its hardware counters */
    PROFILE_GPU_LOSSES,
    PROFILE_FUNCTIONS, /* `calls` are samples, and a `value` is "FILE:LINE" */
    PROFILE_SYMBOLS,   /* where each function is: see cpu_records_place */
    PROFILE_METADATA,
    PROFILE_TABLES
};

static inline bool profile_table_is_gpu(enum profile_table table) {
    return table >= PROFILE_GPU_SECTIONS && table <= PROFILE_GPU_LOSSES;
}

struct open_span {
    const char *name;
    enum name_kind kind;
    double age_s;
    bool has_iteration;
    int64_t iteration; /* a lap's */
};

struct profile_thread {
    const char *name;
    int32_t id; /* in its process's spool */
    int32_t tid, pid, rank;
    VECTOR(struct open_span) open; /* regions outermost first, then sections */
};

/* All zero is empty. Figures are summed over threads and processes. */
struct profile {
    VECTOR(struct process) processes; /* by rank; at least one, once it is read */
    /* Once ranks are merged, only those with something open. */
    VECTOR(struct profile_thread) threads;
    struct rows tables[PROFILE_TABLES];
    series_list series;
    latest_list latest;        /* only in a status */
    bool complete;             /* every process finished, and nothing is missing */
    int32_t rank_count;        /* above 1, the rows' `ranks` hold */
    const char *missing_ranks; /* such as "2-5,9", or NULL */
    double wall_s;             /* the longest rank's, from its first start to its last end */
    int64_t end_unix_ns;       /* that end, while the processes of one rank are merged */
    double summed_wall_s;      /* what shares are shares of */
    /* Outside every region and section on a process's busiest thread. The timer does not know how
     * sections overlap, so with them this has two bounds. */
    double uninstrumented_min_s, uninstrumented_max_s;
    double overhead_s;
    double overhead_share;    /* of wall time, on a mean process's thread with the most calls */
    struct rank_rows by_rank; /* empty unless run_read_by_rank or a saved report gave it */
    struct mpi_figures mpi;
    VECTOR(struct snapshot *) snapshots; /* of the unfinished processes, if read from spools */
    /* These two are set when a whole run is read. */
    VECTOR(struct finding) findings;
    struct finding verdict;
    struct texts texts;
};

/* These say what is wrong, naming the file, and return false with `profile` empty. */
bool profile_from_spool(struct profile *profile, const struct spool *spool);
/* The same, but closes the spool as soon as it can, which lowers the peak of memory. */
bool profile_take_spool(struct profile *profile, struct spool *spool);
bool profile_read_json(struct profile *profile, const char *path);
/* `text` has a NUL after its `size` bytes. `path` is for messages. */
bool profile_parse_json(struct profile *profile, const char *text, size_t size, const char *path);
void profile_free(struct profile *profile);
void profile_free_findings(struct profile *profile);
void profile_free_snapshots(struct profile *profile);

/* The figures of the section of this name; or else of the regions, or else the kernels, wherever
 * they were called. False if none has been called. */
bool profile_query(const struct profile *profile, const char *name, lapse_figures *figures);

/* The profile's own copy of a text, as valid UTF-8. NULL without memory. */
const char *profile_text(struct profile *profile, const char *bytes);
/* That copy of a valid text, or NULL if the profile has none. */
const char *profile_find_text(const struct profile *profile, const char *text);
/* A row that has no parent, by a name that need not be the profile's own copy. NULL if there is
 * none. */
const struct row *profile_find_row(const struct profile *profile, enum profile_table table,
                                   const char *name, enum name_kind kind);
/* The table in which rows of this kind are timed by name. */
enum profile_table profile_table_of(enum name_kind kind);
/* The profile's timed row with the name and kind of another's, or NULL. */
const struct row *profile_row_like(const struct profile *profile, const struct row *named);
/* The node that a lap is a step of; any other node itself. */
const struct row *profile_step_of(const struct profile *profile, const struct row *node);
/* Laps of different steps share a name, so in the flat table a lap takes its step's as well. The
 * caller frees it. NULL for another node, or without memory. */
char *profile_lap_name(const struct profile *profile, const struct row *node);
/* Makes the flat table of one rank from its nodes, and finds "overlap_s". False without memory. */
bool profile_flatten(struct profile *profile);

#endif
