/* The verdict of --fail-above. A gate must not pass on what it has not seen. */
#ifndef LAPSE_ANALYSIS_COMPARE_GATE_H
#define LAPSE_ANALYSIS_COMPARE_GATE_H

#include "analysis/compare/diff.h"

enum gate_outcome {
    GATE_NONE, /* there is no limit */
    GATE_PASSED,
    GATE_FAILED,
    GATE_TOO_NOISY,
    GATE_CANNOT_JUDGE
};

struct gate {
    enum gate_outcome outcome;
    char text[512]; /* whole sentences */
};

struct gate gate_judge(const struct diff *diff);
/* What the set lacks, as the end of a sentence that begins with "the run". NULL if nothing. */
const char *run_set_shortfall(const struct run_set *set);

#endif
