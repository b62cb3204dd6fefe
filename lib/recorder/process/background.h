/* The one thread that Lapse starts: where the spool is written and not mapped, or a tool polls. It
 * has its signals blocked and a descriptor table of its own, so it cannot touch the program's.
 *
 * It must never be the last thread, on which the program's exit handlers would then run. So it runs
 * only while a thread lives whose end Lapse will hear of. Call these with the thread table's lock.
 */
#ifndef LAPSE_RECORDER_PROCESS_BACKGROUND_H
#define LAPSE_RECORDER_PROCESS_BACKGROUND_H

#include <stdbool.h>

/* At load, with no lock: counts the calling thread as such a one. */
void background_note_loader(void);
void background_thread_started(void);
void background_thread_ended(void);
/* Starts the thread if it is needed and not running. Unless it is NULL, the spool is to be written
 * to `directory`, and is created there by that thread. */
void background_start(const char *directory);
/* Stops the thread, and writes what is left. It calls no malloc. */
void background_finish(void);
/* On Lapse's thread, with no lock: has it redirect the team calls of libraries that are new. */
void background_find_teams(void);
/* In a forked child. */
void background_forget(void);

#endif
