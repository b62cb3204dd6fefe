/* The shape of a series of times: a steady rise, a slow stretch, or spikes at a fixed period. */
#ifndef LAPSE_ANALYSIS_FINDINGS_TREND_H
#define LAPSE_ANALYSIS_FINDINGS_TREND_H

#include "analysis/profile/profile.h"

enum {
    TREND_LEAST_POINTS = 8
};

enum trend_shape {
    TREND_NONE,
    TREND_RISE,
    TREND_STRETCH, /* and then as before */
    TREND_STEP,    /* a stretch that lasts to the end */
};

/* Points from `first` to `last`, both of which have data. */
struct stretch {
    size_t first, last;
    double seconds; /* of a typical lap or call */
};

struct trend {
    enum trend_shape shape;
    struct stretch usual, slow; /* of a rise, its start and its end */
    double lost_s;              /* against the usual speed */
    /* The ratio of the two that it took to be believed. */
    double least_ratio;
    /* The quickest laps were as quick as before, as they are when other programs take the CPU. */
    bool spares_quickest;
};

/* Something must have been quicker before, so a slow start is no trend. Neither are spikes, nor
 * slow phases that keep coming back. Only one that lost more than `least_lost_s` is found. */
struct trend trend_find(const struct series *series, double least_lost_s);
/* Every so many laps, one takes far longer than the rest. 0 if that is not so. */
uint64_t trend_spike_period(const struct series *laps);
/* Where no lap or row covers the program's steps: the time from one call to the next, of the MPI
 * function that best keeps their pace. False if there is none. */
bool trend_pace(const struct profile *profile, struct series *pace);

#endif
