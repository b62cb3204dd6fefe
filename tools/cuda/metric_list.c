#include "cuda/metric_list.h"

#include "support/compiler.h"
#include "support/options.h"

#include <string.h>

enum {
    DEFAULT_SECTION_RANGES = 10,
    DEFAULT_KERNEL_RANGES = 1500
};

#define EXECUTED(operation) "smsp__sass_thread_inst_executed_op_" operation "_pred_on.sum"

static const struct {
    const char *name;
    double flops;
} flop_counts[] = {
    {EXECUTED("dadd"), 1}, {EXECUTED("dfma"), 2}, {EXECUTED("dmul"), 1},
    {EXECUTED("hadd"), 1}, {EXECUTED("hfma"), 2}, {EXECUTED("hmul"), 1},
    {EXECUTED("fadd"), 1}, {EXECUTED("ffma"), 2}, {EXECUTED("fmul"), 1},
};

/* The list's length if it lacks the name. */
static size_t place_of(const struct metric_list *list, const char *name) {
    size_t at = 0;
    while (at < list->names.count && strcmp(list->names.items[at], name) != 0)
        at++;
    return at;
}

static bool add_one(struct metric_list *list, const char *name) {
    if (place_of(list, name) < list->names.count)
        return true;
    char *copy = strdup(name);
    bool added = copy && VECTOR_APPEND(list->names, copy);
    if (!added)
        free(copy);
    return added;
}

static bool add_expanded(struct metric_list *list, const char *name) {
    if (strcmp(name, "kineto__tensor_core_insts") == 0)
        return add_one(list, "sm__inst_executed_pipe_tensor.sum");
    if (strcmp(name, "kineto__cuda_core_flops") != 0)
        return add_one(list, name);
    for (size_t at = 0; at < COUNT_OF(flop_counts); at++)
        if (!add_one(list, flop_counts[at].name))
            return false;
    return true;
}

bool metric_list_add(struct metric_list *list, const char *text) {
    char *copy = strdup(text ? text : "");
    bool added = copy;
    char *rest = copy;
    for (const char *name = NULL; added && (name = strsep(&rest, ", \t\r\n"));)
        added = !*name || add_expanded(list, name);
    free(copy);
    return added;
}

void metric_list_free(struct metric_list *list) {
    VECTOR_EACH (name, list->names)
        free((void *)*name);
    VECTOR_FREE(list->names);
}

bool metric_list_flops(const struct metric_list *list, const double *values, double *flops) {
    *flops = 0;
    for (size_t at = 0; at < COUNT_OF(flop_counts); at++) {
        size_t place = place_of(list, flop_counts[at].name);
        if (place == list->names.count)
            return false;
        *flops += flop_counts[at].flops * values[place];
    }
    return true;
}

uint64_t metric_max_ranges(void) {
    uint64_t given = option_number(OPTION_CUPTI_MAX_RANGES);
    return given                                    ? given
           : option_number(OPTION_CUPTI_PER_KERNEL) ? DEFAULT_KERNEL_RANGES
                                                    : DEFAULT_SECTION_RANGES;
}
