/* Value types that programs (lapse.h) and tools (tool.h) exchange. */
#ifndef LAPSE_TYPES_H
#define LAPSE_TYPES_H

#include <stddef.h>
#include <stdint.h>

/* What a section, region or mark may carry besides its name. Zero means "not given". */
typedef struct lapse_attributes {
    size_t size;       /* sizeof(lapse_attributes): the struct grows at its end */
    uint32_t category; /* numbered from 1 */
    uint32_t line;
    const char *file; /* borrowed for the call */
} lapse_attributes;

/* The figures of the sections, regions or kernels with one name, summed over threads. Only sections
 * have quantiles. */
typedef struct lapse_figures {
    size_t size; /* sizeof(lapse_figures), set by the caller: the struct grows at its end */
    uint64_t calls;
    uint64_t unfinished;
    double total_s;
    double mean_s;
    double min_s;
    double max_s;
    double median_s;
    double p99_s;
} lapse_figures;

#endif
