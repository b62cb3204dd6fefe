/* Names with a fixed meaning in a GPU spool and in its profile. docs/gpu.md describes them. */
#ifndef LAPSE_FORMAT_GPU_NAMES_H
#define LAPSE_FORMAT_GPU_NAMES_H

/* Of KIND_COUNTER: what was lost. */
#define GPU_DROPPED_RECORDS "dropped_records"
#define GPU_UNATTRIBUTED "unattributed_records"
#define GPU_RANGES_PAST_LIMIT "ranges_past_limit"
#define GPU_RANGES_LOST "ranges_without_values"

/* Of KIND_METRIC: Lapse's own sum of the nine instruction counts. */
#define GPU_FLOPS "flops"
#define GPU_FLOP_FORMULA "add + mul + 2 x fma instructions, in half, single and double precision"

#endif
