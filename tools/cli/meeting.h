/* Under `mpirun lapse run`, settles which rank prints the report, and when. The ranks meet in a
 * hidden folder, where each leaves a file once its program has ended. */
#ifndef LAPSE_CLI_MEETING_H
#define LAPSE_CLI_MEETING_H

#include "record/identity.h"

#include <limits.h>
#include <stdbool.h>

struct meeting {
    char folder[PATH_MAX];
    int32_t rank, ranks;
    int32_t arrived; /* the ranks below this have ended */
    double patience_s;
};

/* Before the program starts. False if this process is alone, or shares no run with other ranks. */
bool meeting_open(struct meeting *meeting, const char *directory, const struct identity *self,
                  double patience_s);
/* After it has ended. True for the one rank that is to print, which then calls meeting_close.
 * `has_failed` means that the launcher is about to end the whole job. */
bool meeting_attend(struct meeting *meeting, bool has_failed);
void meeting_close(const struct meeting *meeting);

#endif
