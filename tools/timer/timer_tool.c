/* timer_tool: a table and a profile of where the time went. */
#include "recording/results.h"
#include "recording/tool.h"

const struct recorder_tool this_tool = {.name = "timer_tool",
                                        .content = SPOOL_TIMER,
                                        .option_users = FOR_TIMER,
                                        .report = results_report,
                                        .query = results_query,
                                        .publish = results_publish_profile};
