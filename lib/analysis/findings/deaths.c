#include "analysis/findings/deaths.h"

#include "support/display.h"

bool process_was_killed(const struct process *process) {
    return !process->complete && !process->replaced && process->liveness == LIVENESS_DEAD;
}

/* A forked child does not count, as its death does not end a job. NULL if none died. */
static const struct process *first_to_die(const struct profile *profile,
                                          const struct process *except) {
    const struct process *first = NULL;
    VECTOR_EACH (process, profile->processes)
        if (process_was_killed(process) && !process->identity.forked && process->end_unix_ns &&
            (!except || process->identity.rank != except->identity.rank) &&
            (!first || process->end_unix_ns < first->end_unix_ns))
            first = process;
    return first;
}

/* The innermost region of its first thread that has one open; or else a section; or NULL. */
static const char *last_place(const struct profile *profile, const struct process *process) {
    VECTOR_EACH (thread, profile->threads) {
        if (thread->rank != process->identity.rank || thread->pid != process->identity.pid)
            continue;
        const char *place = NULL;
        VECTOR_EACH (span, thread->open)
            if (!place || (span->kind != KIND_SECTION && span->kind != KIND_LAP))
                place = span->name;
        if (place)
            return place;
    }
    return NULL;
}

void deaths_print(const struct profile *profile, FILE *out) {
    const struct process *first = first_to_die(profile, NULL);
    const struct process *next = first ? first_to_die(profile, first) : NULL;
    /* Copied files show only when each rank last recorded, and a rank that hangs falls silent. */
    if (!next || !next->watched || first->stalled)
        return;
    double lead_s = (double)(next->end_unix_ns - first->end_unix_ns) * 1e-9;
    if (lead_s < CLEAR_LEAD_S + first->flush_s)
        return;
    const char *place = last_place(profile, first);
    display_sentence(out, "Rank %d died first, %s%s before the rest%s%s%s.", first->identity.rank,
                     first->buffered ? "about " : "", display_seconds(lead_s).text,
                     place ? ", in \"" : "", display_label(place ? place : "", 40).text,
                     place ? "\"" : "");
}
