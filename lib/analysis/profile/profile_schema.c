#include "analysis/profile/profile_schema.h"

#define TOP(member, type, presence) JSON_FIELD(#member, type, presence, struct profile, member)
#define THREAD(member) JSON_FIELD(#member, INT32, WRITTEN, struct profile_thread, member)
#define ROW(key, type, presence, member) JSON_FIELD(key, type, presence, struct row, member)
#define SPREAD(key, type, member) JSON_FIELD(key, type, NEEDED, struct spread, member)

const struct json_field profile_fields[] = {
    TOP(complete, FLAG, WRITTEN),
    TOP(wall_s, AMOUNT, WRITTEN),
    TOP(summed_wall_s, AMOUNT, WRITTEN),
    TOP(uninstrumented_min_s, AMOUNT, WRITTEN),
    TOP(uninstrumented_max_s, AMOUNT, WRITTEN),
    TOP(overhead_s, AMOUNT, WRITTEN),
    TOP(overhead_share, AMOUNT, WRITTEN),
    {0},
};

const struct json_field thread_fields[] = {THREAD(id), THREAD(tid), THREAD(pid), THREAD(rank), {0}};

const struct json_field span_fields[] = {
    JSON_FIELD("age_s", AMOUNT, NEEDED, struct open_span, age_s),
    {0},
};

static const struct json_field section_fields[] = {
    ROW("calls", COUNT, NEEDED, calls),
    ROW("total_s", AMOUNT, NEEDED, total),
    ROW("min_s", AMOUNT, WRITTEN, min),
    ROW("max_s", AMOUNT, WRITTEN, max),
    ROW("unfinished", COUNT, WRITTEN, unfinished),
    ROW("unmatched", COUNT, WRITTEN, unmatched),
    ROW("nested", COUNT, UNLESS_ZERO, nested),
    ROW("cross_thread", COUNT, UNLESS_ZERO, cross_thread),
    {0},
};

static const struct json_field node_fields[] = {
    ROW("calls", COUNT, NEEDED, calls),
    ROW("total_s", AMOUNT, NEEDED, total),
    ROW("self_s", AMOUNT, WRITTEN, self),
    ROW("min_s", AMOUNT, WRITTEN, min),
    ROW("max_s", AMOUNT, WRITTEN, max),
    ROW("unfinished", COUNT, WRITTEN, unfinished),
    ROW("nested", COUNT, UNLESS_ZERO, nested),
    ROW("bytes", COUNT, UNLESS_ZERO, bytes),
    {0},
};

static const struct json_field added_time_fields[] = {
    ROW("calls", COUNT, NEEDED, calls),
    ROW("total_s", NUMBER, NEEDED, total),
    ROW("min_s", NUMBER, WRITTEN, min),
    ROW("max_s", NUMBER, WRITTEN, max),
    {0},
};

static const struct json_field memory_fields[] = {ROW("peak_bytes", AMOUNT, NEEDED, total), {0}};

static const struct json_field counter_fields[] = {
    ROW("count", COUNT, NEEDED, calls), ROW("sum", NUMBER, WRITTEN, total),
    ROW("min", NUMBER, WRITTEN, min),   ROW("max", NUMBER, WRITTEN, max),
    ROW("last", NUMBER, WRITTEN, last), {0},
};

static const struct json_field mark_fields[] = {ROW("count", COUNT, NEEDED, calls), {0}};

static const struct json_field gpu_charge_fields[] = {
    ROW("kernels", COUNT, NEEDED, calls),
    ROW("total_s", AMOUNT, NEEDED, total),
    ROW("self_s", AMOUNT, UNLESS_ZERO, self),
    ROW("copies", COUNT, WRITTEN, copies),
    ROW("copy_s", AMOUNT, WRITTEN, copy_total),
    ROW("bytes", COUNT, WRITTEN, bytes),
    {0},
};

static const struct json_field gpu_kernel_fields[] = {
    ROW("calls", COUNT, NEEDED, calls),
    ROW("total_s", AMOUNT, NEEDED, total),
    ROW("min_s", AMOUNT, WRITTEN, min),
    ROW("max_s", AMOUNT, WRITTEN, max),
    ROW("untimed", COUNT, WRITTEN, nested),
    ROW("bytes", COUNT, UNLESS_ZERO, bytes),
    {0},
};

static const struct json_field gpu_metric_fields[] = {
    ROW("ranges", COUNT, NEEDED, calls),
    ROW("sum", NUMBER, WRITTEN, total),
    ROW("min", NUMBER, WRITTEN, min),
    ROW("max", NUMBER, WRITTEN, max),
    {0},
};

static const struct json_field metadata_fields[] = {ROW("differs", FLAG, UNLESS_ZERO, differs),
                                                    {0}};

#define RANK_FIELDS(unit)                                                                          \
    {                                                                                              \
        SPREAD("count", INT32, count), SPREAD("min_" unit, NUMBER, min),                           \
            SPREAD("min_rank", INT32, min_at), SPREAD("max_" unit, NUMBER, max),                   \
            SPREAD("max_rank", INT32, max_at), {0},                                                \
    }

static const struct json_field rank_seconds[] = RANK_FIELDS("s");
static const struct json_field rank_bytes[] = RANK_FIELDS("bytes");

const struct table_schema table_schemas[PROFILE_TABLES] = {
    [PROFILE_SECTIONS] = {"sections", KIND_SECTION, false, false, section_fields, rank_seconds},
    [PROFILE_NODES] = {"nodes", KIND_REGION, true, true, node_fields, rank_seconds},
    [PROFILE_FLAT] = {"flat", KIND_REGION, true, false, node_fields, rank_seconds},
    [PROFILE_ADDED_TIMES] = {"added_times", KIND_ADDED_TIME, false, false, added_time_fields,
                             rank_seconds},
    [PROFILE_MEMORY] = {"memory", KIND_SPACE, true, true, memory_fields, rank_bytes},
    [PROFILE_COUNTERS] = {"counters", KIND_COUNTER, false, false, counter_fields, NULL},
    [PROFILE_MARKS] = {"marks", KIND_MARK, false, false, mark_fields, NULL},
    [PROFILE_GPU_SECTIONS] = {"gpu_sections", KIND_SECTION, false, false, gpu_charge_fields,
                              rank_seconds},
    [PROFILE_GPU_NODES] = {"gpu_nodes", KIND_REGION, true, true, gpu_charge_fields, rank_seconds},
    [PROFILE_GPU_KERNELS] = {"gpu_kernels", KIND_GPU_KERNEL, true, false, gpu_kernel_fields,
                             rank_seconds},
    [PROFILE_GPU_METRICS] = {"gpu_metrics", KIND_METRIC, true, true, gpu_metric_fields, NULL},
    [PROFILE_GPU_LOSSES] = {"gpu_losses", KIND_COUNTER, false, false, mark_fields, NULL},
    [PROFILE_METADATA] = {"metadata", 0, false, false, metadata_fields, NULL},
};
