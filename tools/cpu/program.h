/* Tells the program from the shells, launchers and helpers that inherit LD_PRELOAD with it.
 * A process is recorded from its first event, or once it has used a tenth of a second of CPU time.
 * Until then a thread of Lapse's, the scout, keeps its samples in memory. */
#ifndef LAPSE_CPU_PROGRAM_H
#define LAPSE_CPU_PROGRAM_H

#include <stdbool.h>

/* As the tool is loaded. It leaves a shell or a launcher alone. */
void program_start(void);
/* Whether new threads are to be sampled. Call it first wherever the program enters the tool, since
 * it notices a fork that ran no handlers. */
bool program_is_sampled(void);
/* False if a thread of Lapse's could harm it. */
bool program_may_have_threads(void);
/* At its end: whether it is to be recorded, though it has made no event. */
bool program_is_wanted(void);
/* The spool has begun, or has ended. */
void program_is_found(void);
void program_has_ended(void);
/* Around a call that fails in a process with more than one thread. */
bool program_stop_scout(void);
void program_start_scout(void);

#endif
