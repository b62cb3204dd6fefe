/* Every option, declared once: X(id, variable, type, default, choices, users, help).
 * The variable is also the config key and, as --lower-case-with-dashes less "LAPSE_", the flag. */
#ifndef LAPSE_SUPPORT_OPTION_TABLE_H
#define LAPSE_SUPPORT_OPTION_TABLE_H

/* clang-format off */
#define OPTION_TABLE(X)                                                                            \
    X(TOOLS, "KOKKOS_TOOLS_LIBS", TEXT, NULL, NULL, FOR_HOST,                                      \
      "tools to load, separated by ';': paths or short names")                                     \
    X(TOOL_ARGS, "KOKKOS_TOOLS_ARGS", TEXT, NULL, NULL, FOR_HOST,                                  \
      "arguments for the tools")                                                                   \
    X(PROFILING, "LAPSE_PROFILING", BOOLEAN, NULL, NULL, FOR_HOST,                                 \
      "0: off; 1: on, with the timer if no tool is named; unset: on if a tool is named")           \
    X(CONFIG, "LAPSE_CONFIG", TEXT, NULL, NULL, FOR_HOST | FOR_RECORDERS | FOR_NVTX,               \
      "a file of KEY = value lines")                                                               \
    X(OUTPUT_DIR, "LAPSE_OUTPUT_DIR", TEXT, "lapse-out", NULL, FOR_RECORDERS,                      \
      "folder for spools and results")                                                             \
    X(RUN, "LAPSE_RUN", TEXT, NULL, NULL, FOR_RECORDERS,                                           \
      "identifies the run that this process belongs to; `lapse run` sets it")                      \
    X(LABELS, "LAPSE_LABELS", TEXT, NULL, NULL, FOR_RECORDERS,                                     \
      "KEY=VALUE pairs for the metadata, separated by ';'; `lapse run --label` adds to it")        \
    X(SPOOL, "LAPSE_SPOOL", CHOICE, "auto", "auto|map|write", FOR_RECORDERS,                       \
      "map the spool, or write it every few seconds; auto maps on local file systems")             \
    X(CLOCK, "LAPSE_CLOCK", CHOICE, "auto", "auto|monotonic", FOR_RECORDERS,                       \
      "auto reads the cycle counter where the kernel trusts it")                                   \
    X(TABLE, "LAPSE_TABLE", BOOLEAN, "yes", NULL, FOR_TIMER | FOR_CUPTI,                           \
      "print the table at exit (rank 0 only)")                                                     \
    X(TRACE_LIMIT, "LAPSE_TRACE_LIMIT", BYTES, "4G", NULL, FOR_TRACE | FOR_CUPTI,                  \
      "stop recording when a process's spool reaches this size")                                   \
    X(TRACE_INCLUDE, "LAPSE_TRACE_INCLUDE", TEXT, NULL, NULL, FOR_TRACE,                           \
      "trace only names that match one of these comma-separated shell patterns")                   \
    X(TRACE_EXCLUDE, "LAPSE_TRACE_EXCLUDE", TEXT, NULL, NULL, FOR_TRACE,                           \
      "leave out names that match one of these comma-separated shell patterns")                    \
    X(TRACE_WINDOW, "LAPSE_TRACE_WINDOW", WINDOW, NULL, NULL, FOR_TRACE,                           \
      "trace only during occurrences N to M of a name, counted from 1")                            \
    X(NVTX_DOMAIN, "LAPSE_NVTX_DOMAIN", TEXT, NULL, NULL, FOR_NVTX,                                \
      "NVTX domain to use in place of the default one")                                            \
    X(CUPTI_METRICS, "CUPTI_PROFILER_METRICS", TEXT, NULL, NULL, FOR_CUPTI,                        \
      "hardware metrics to collect, separated by commas")                                          \
    X(CUPTI_PER_KERNEL, "CUPTI_PROFILER_ENABLE_PER_KERNEL", BOOLEAN, "no", NULL, FOR_CUPTI,        \
      "measure each kernel in place of each section")                                              \
    X(CUPTI_MAX_RANGES, "CUPTI_PROFILER_MAX_RANGES", COUNT, NULL, NULL, FOR_CUPTI,                 \
      "most ranges to measure; unset: 10 sections or 1500 kernels")
/* clang-format on */

#endif
