/* The life of a tool's recording: it begins at the first event, and ends at the last host's
 * finalize or at exit. A forked child has one of its own. */
#ifndef LAPSE_CALLS_RECORDING_H
#define LAPSE_CALLS_RECORDING_H

#include <lapse/tool.h>

void recording_attach(const lapse_host *host, lapse_callbacks *callbacks);
void recording_init(int position);
void recording_parse_arguments(int argc, char **argv);
void recording_finalize(void);

/* With the record lock held. False once the recording has ended. */
bool recording_begin(void);
bool recording_has_begun(void);
/* It has ended, or will never begin. */
bool recording_is_over(void);

#endif
