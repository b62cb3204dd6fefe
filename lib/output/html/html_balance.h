/* Each rank's time in each row, which merging loses and the page's picture of balance needs. */
#ifndef LAPSE_OUTPUT_HTML_HTML_BALANCE_H
#define LAPSE_OUTPUT_HTML_HTML_BALANCE_H

#include "analysis/profile/profile.h"

#include <cjson/cJSON.h>

struct balance_sample {
    uint32_t row;  /* in `names` */
    uint32_t rank; /* an index into `ranks` */
    float seconds;
};

/* All zero is empty. */
struct balance {
    struct profile names; /* only its texts and its flat table are used */
    VECTOR(int32_t) ranks;
    VECTOR(struct balance_sample) samples;
    bool lacked_memory;
};

/* A run_reading's see_rank, with a struct balance as its context. */
void balance_see_rank(void *context, const struct profile *rank);
/* The ranks, and their times in the most uneven rows of `whole`. NULL without memory. */
cJSON *balance_to_json(const struct balance *balance, const struct profile *whole);
void balance_free(struct balance *balance);

#endif
