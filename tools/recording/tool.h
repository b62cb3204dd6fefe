/* What every recording tool is linked with: its exported hooks, and the making of its results. */
#ifndef LAPSE_RECORDING_TOOL_H
#define LAPSE_RECORDING_TOOL_H

#include "recorder/recorder.h"

/* Each tool defines this. */
extern HIDDEN const struct recorder_tool this_tool;
/* Set as the tool is loaded. */
extern HIDDEN const struct recorder *recorder;

#endif
