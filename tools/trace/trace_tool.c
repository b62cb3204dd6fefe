/* trace_tool: a timeline for Perfetto. */
#include "recording/results.h"
#include "recording/tool.h"

const struct recorder_tool this_tool = {.name = "trace_tool",
                                        .content = SPOOL_TRACE,
                                        .option_users = FOR_TRACE,
                                        .publish = results_publish_trace};
