/* Remembers launches until their work is reported, in bounded memory. Call these with the store's
 * lock held. */
#ifndef LAPSE_CUPTI_LAUNCHES_H
#define LAPSE_CUPTI_LAUNCHES_H

#include <stdbool.h>
#include <stdint.h>

struct launch {
    uint32_t node;
    uint32_t epoch;
    uint64_t start;
    bool is_kernel; /* and so sure to yield a record */
};

void launches_add(uint32_t correlation, struct launch launch);
/* NULL if it is unknown. Valid until the next call of either. */
const struct launch *launches_find(uint32_t correlation);
/* The kernels that launches_find has not been asked for. */
uint64_t launches_count_missing(void);

#endif
