#include "analysis/spool/timeline.h"

void timeline_title(const struct process *process, char title[TIMELINE_TITLE_BYTES]) {
    const struct identity *identity = &process->identity;
    char rank[32] = "";
    if (identity->ranks != 1)
        snprintf(rank, sizeof rank, "rank %d: ", identity->rank);
    snprintf(title, TIMELINE_TITLE_BYTES, "%s%s (%s, pid %d%s%s)", rank, identity->program,
             identity->host, identity->pid, process->complete ? "" : ", ",
             process->complete ? "" : process_state(process));
}
