/* The tool holds no copy of the recorder, so that it costs nothing in shells and launchers. At the
 * first MPI call it loads the timer, and the trace if that is among the chosen tools. */
#ifndef LAPSE_MPI_RECORDER_LOADER_H
#define LAPSE_MPI_RECORDER_LOADER_H

#include "recorder/recorder.h"

/* Says what is wrong and returns NULL. */
const struct recorder *load_recorder(void);

#endif
