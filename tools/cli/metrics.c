#include "cli/command.h"
#include "support/message.h"

#include <limits.h>

static const char *chip_flag;

#ifdef LAPSE_HAS_COUNTERS

#include "cuda/metric_plan.h"
#include "format/gpu_names.h"
#include "support/options.h"

#include <inttypes.h>
#include <strings.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define OUTCOME "cannot check metrics"

/* CUPTI's spelling of the chip, or NULL after a message. */
static const char *find_chip(const char *wanted) {
    static const char *const products[][2] = {
        {"V100", "GV100"}, {"A100", "GA100"},  {"H100", "GH100"},
        {"H200", "GH100"}, {"GH200", "GH100"}, {"B200", "GB100"},
    };
    for (size_t at = 0; wanted && at < COUNT_OF(products); at++)
        if (strcasecmp(wanted, products[at][0]) == 0)
            wanted = products[at][1];
    __auto_type chips = CUPTI_PARAMETERS(Profiler_Host_GetSupportedChips, .numChips = 0);
    if (!CUPTI_CALL(OUTCOME, cuptiProfilerHostGetSupportedChips, &chips))
        return NULL;
    char known[600] = "";
    for (size_t at = 0; at < chips.numChips; at++) {
        if (wanted && strcasecmp(wanted, chips.ppChipNames[at]) == 0)
            return chips.ppChipNames[at];
        size_t length = strlen(known);
        snprintf(known + length, sizeof known - length, " %s", chips.ppChipNames[at]);
    }
    if (wanted)
        message("CUPTI knows no chip \"%.40s\". Give --chip one of:%s", wanted, known);
    else
        message("say which GPU with --chip. CUPTI knows:%s", known);
    return NULL;
}

static bool list_metrics(const struct metric_plan *plan) {
    static const char *const suffixes[] = {
        [CUPTI_METRIC_TYPE_COUNTER] = ".sum",
        [CUPTI_METRIC_TYPE_RATIO] = ".ratio",
        [CUPTI_METRIC_TYPE_THROUGHPUT] = ".avg.pct_of_peak_sustained_elapsed",
    };
    puts("kineto__cuda_core_flops\tnine instruction counts, and their sum as " GPU_FLOPS "\n"
         "kineto__tensor_core_insts\twarp instructions on the tensor pipe");
    for (size_t type = 0; type < COUNT_OF(suffixes); type++) {
        __auto_type base = CUPTI_PARAMETERS(Profiler_Host_GetBaseMetrics, .pHostObject = plan->host,
                                            .metricType = (CUpti_MetricType)type);
        if (!CUPTI_CALL(OUTCOME, cuptiProfilerHostGetBaseMetrics, &base))
            return false;
        for (size_t at = 0; at < base.numMetrics; at++) {
            __auto_type metric =
                CUPTI_PARAMETERS(Profiler_Host_GetMetricProperties, .pHostObject = plan->host,
                                 .pMetricName = base.ppMetricNames[at]);
            cuda.cuptiProfilerHostGetMetricProperties(&metric);
            const char *words = metric.pDescription ? metric.pDescription : "";
            printf("%s%s\t%.*s\n", base.ppMetricNames[at], suffixes[type],
                   (int)strcspn(words, "\n"), words);
        }
    }
    return true;
}

static bool check_metrics(struct metric_plan *plan, char **words) {
    struct metric_list list = {0};
    bool sound = true;
    for (; sound && *words; words++)
        sound = metric_list_add(&list, *words);
    if (!sound || !list.names.count)
        message(OUTCOME ": %s", sound ? "the list is empty" : "not enough memory");
    sound = sound && list.names.count && metric_plan_make(plan, &list);
    if (sound) {
        VECTOR_EACH (name, list.names)
            puts(*name);
        bool is_single = plan->passes <= 1;
        printf("\n%zu pass%s on %s: %s\n", plan->passes, is_single ? "" : "es", plan->chip,
               is_single ? "fits sections and kernels."
                         : "too many for sections, which allow one.\nSet "
                           "CUPTI_PROFILER_ENABLE_PER_KERNEL=true, or split the list over runs.");
        options_load(".");
        printf("With the present settings, up to %" PRIu64 " ranges are measured, by %s.\n",
               metric_max_ranges(), option_number(OPTION_CUPTI_PER_KERNEL) ? "kernel" : "section");
    }
    metric_list_free(&list);
    return sound;
}

/* CUPTI 13.2 crashes at its first call if there is no driver, so a child makes one first. */
static bool cupti_runs_here(void) {
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0);
        cuda.cuptiGetTimestamp(&(uint64_t){0});
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status == 0)
        return true;
    message(OUTCOME ": CUPTI crashes on this machine, as version 13.2 does without an NVIDIA "
                    "driver. Run this on a GPU node, or with another version in LD_LIBRARY_PATH");
    return false;
}

static int run_metrics(int count, char **operands) {
    bool has_cupti = cuda_load_tracing(OUTCOME) && cuda_load_counters(OUTCOME) && cupti_runs_here();
    const char *chip = has_cupti ? find_chip(chip_flag) : NULL;
    struct metric_plan plan = {0};
    bool done = chip && metric_plan_open(&plan, chip, NULL, OUTCOME) &&
                (count ? check_metrics(&plan, operands) : list_metrics(&plan));
    metric_plan_close(&plan);
    return done ? 0 : EXIT_ERROR;
}

#else

static int run_metrics(int count, char **operands) {
    (void)count, (void)operands;
    message("this Lapse was built without CUPTI's range profiler, so it knows no metrics. Build it "
            "with CUDAToolkit_ROOT set to a CUDA Toolkit later than 12.6.1");
    return EXIT_ERROR;
}

#endif

const struct command metrics_command = {
    .name = "metrics",
    .operands = "[METRIC...]",
    .summary = "List a GPU's hardware metrics, or check some and count their passes",
    .details = "It needs CUPTI, but no GPU and no driver. Metrics may be separated by commas,\n"
               "as in CUPTI_PROFILER_METRICS. Without any, it lists all with their meaning.\n",
    .flags = {{"chip", 0, "CHIP", "the GPU, such as GH100, GA100 or H100", &chip_flag}},
    .most_operands = INT_MAX,
    .run = run_metrics,
};
