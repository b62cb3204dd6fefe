/* The tool's time as CUPTI's client: from the first host's init to the last finalize, or until the
 * process starts to exit. */
#ifndef LAPSE_CUPTI_SESSION_H
#define LAPSE_CUPTI_SESSION_H

#include <stdbool.h>

/* Once CUPTI's callbacks and activity records are on. `stop` ends the callbacks. */
void session_begin(void (*stop)(void));
/* In this process, not in one that it was forked from. */
bool session_has_begun(void);
/* Takes the records of work that has ended. */
void session_flush(void);
/* Repeatable. Waits for the GPU, for a bounded time, and takes the last records. */
void session_end(void);
/* CUPTI has shut itself down. */
void session_abandon(const char *reason);

bool session_is_live(void);
/* CUPTI's threads and locks do not survive a fork. */
bool session_is_in_child(void);
/* Before each launch. */
void session_note_launch(void);

#endif
