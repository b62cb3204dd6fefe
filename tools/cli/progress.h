/* A progress bar on standard error, for work that takes long enough to need one. */
#ifndef LAPSE_CLI_PROGRESS_H
#define LAPSE_CLI_PROGRESS_H

void progress_show(double fraction);
void progress_clear(void);

#endif
