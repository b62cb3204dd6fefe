/* Remembers launches until their work is reported, in bounded memory. Call these with the store's
 * lock held. */
#ifndef LAPSE_CUPTI_LAUNCHES_H
#define LAPSE_CUPTI_LAUNCHES_H

#include <stdint.h>

struct launch {
    uint32_t node;
    uint32_t epoch;
    uint64_t start;
};

void launches_add(uint32_t correlation, struct launch launch);
/* NULL if it is unknown. Valid until the next call of either. */
const struct launch *launches_find(uint32_t correlation);

#endif
