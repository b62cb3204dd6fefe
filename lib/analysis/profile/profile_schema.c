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
    ROW("nested", COUNT, UNLESS_ZERO, nested),
    {0},
};

static const struct json_field node_fields[] = {
    ROW("calls", COUNT, NEEDED, calls),        ROW("total_s", AMOUNT, NEEDED, total),
    ROW("self_s", AMOUNT, WRITTEN, self),      ROW("min_s", AMOUNT, WRITTEN, min),
    ROW("max_s", AMOUNT, WRITTEN, max),        ROW("unfinished", COUNT, WRITTEN, unfinished),
    ROW("nested", COUNT, UNLESS_ZERO, nested), {0},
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
    ROW("count", COUNT, NEEDED, calls),
    ROW("sum", NUMBER, WRITTEN, total),
    ROW("min", NUMBER, WRITTEN, min),
    ROW("max", NUMBER, WRITTEN, max),
    {0},
};

static const struct json_field mark_fields[] = {ROW("count", COUNT, NEEDED, calls), {0}};

static const struct json_field gpu_charge_fields[] = {
    ROW("kernels", COUNT, NEEDED, calls),
    ROW("total_s", AMOUNT, NEEDED, total),
    ROW("self_s", AMOUNT, UNLESS_ZERO, self),
    {0},
};

static const struct json_field gpu_kernel_fields[] = {
    ROW("calls", COUNT, NEEDED, calls),
    ROW("total_s", AMOUNT, NEEDED, total),
    ROW("min_s", AMOUNT, WRITTEN, min),
    ROW("max_s", AMOUNT, WRITTEN, max),
    {0},
};

static const struct json_field gpu_metric_fields[] = {
    ROW("ranges", COUNT, NEEDED, calls),
    ROW("sum", NUMBER, WRITTEN, total),
    ROW("min", NUMBER, WRITTEN, min),
    ROW("max", NUMBER, WRITTEN, max),
    {0},
};

static const struct json_field function_fields[] = {
    ROW("samples", COUNT, NEEDED, calls),
    ROW("cpu_s", AMOUNT, NEEDED, total),
    {0},
};

static const struct json_field no_fields[] = {{0}};

#define RANK_FIELDS(unit)                                                                          \
    {                                                                                              \
        SPREAD("count", INT32, count), SPREAD("min_" unit, NUMBER, min),                           \
            SPREAD("min_rank", INT32, min_at), SPREAD("max_" unit, NUMBER, max),                   \
            SPREAD("max_rank", INT32, max_at), {0},                                                \
    }

static const struct json_field rank_seconds[] = RANK_FIELDS("s");
static const struct json_field rank_bytes[] = RANK_FIELDS("bytes");

#define TREE .has_kinds = true, .has_parents = true
#define GPU_CHARGE                                                                                 \
    .fields = gpu_charge_fields, .ranks = rank_seconds,                                            \
    .usual_metrics = {"copies", "copy_s", "bytes"}, .is_optional = true

const struct table_schema table_schemas[PROFILE_TABLES] = {
    [PROFILE_SECTIONS] = {"sections", KIND_SECTION, .fields = section_fields, .ranks = rank_seconds,
                          .usual_metrics = {"unmatched"}},
    [PROFILE_NODES] = {"nodes", KIND_REGION, TREE, .fields = node_fields, .ranks = rank_seconds},
    [PROFILE_FLAT] = {"flat", KIND_REGION, .has_kinds = true, .fields = node_fields,
                      .ranks = rank_seconds},
    [PROFILE_ADDED_TIMES] = {"added_times", KIND_ADDED_TIME, .fields = added_time_fields,
                             .ranks = rank_seconds},
    [PROFILE_MEMORY] = {"memory", KIND_SPACE, TREE, .fields = memory_fields, .ranks = rank_bytes},
    [PROFILE_COUNTERS] = {"counters", KIND_COUNTER, .fields = counter_fields,
                          .usual_metrics = {"last"}},
    [PROFILE_MARKS] = {"marks", KIND_MARK, .fields = mark_fields},
    [PROFILE_GPU_SECTIONS] = {"gpu_sections", KIND_SECTION, GPU_CHARGE},
    [PROFILE_GPU_NODES] = {"gpu_nodes", KIND_REGION, TREE, GPU_CHARGE},
    [PROFILE_GPU_KERNELS] = {"gpu_kernels", KIND_GPU_KERNEL, .has_kinds = true,
                             .fields = gpu_kernel_fields, .ranks = rank_seconds,
                             .usual_metrics = {"untimed"}, .is_optional = true},
    [PROFILE_GPU_METRICS] = {"gpu_metrics", KIND_METRIC, TREE, .fields = gpu_metric_fields,
                             .is_optional = true},
    [PROFILE_GPU_LOSSES] = {"gpu_losses", KIND_COUNTER, .fields = mark_fields, .is_optional = true},
    [PROFILE_FUNCTIONS] = {"functions", .fields = function_fields, .ranks = rank_seconds,
                           .is_optional = true, .has_nodes = true, .value_key = "source"},
    [PROFILE_SYMBOLS] = {"symbols", .fields = no_fields, .is_optional = true, .value_key = "place"},
    [PROFILE_METADATA] = {"metadata", .fields = no_fields, .value_key = "value"},
};
