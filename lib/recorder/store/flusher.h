/* The one thread that Lapse starts, and only in write mode. It sleeps with its signals blocked, and
 * syncs the spool every SPOOL_FLUSH_SECONDS while any thread that has recorded is alive.
 * Call these with the record lock held. */
#ifndef LAPSE_RECORDER_STORE_FLUSHER_H
#define LAPSE_RECORDER_STORE_FLUSHER_H

void flusher_thread_started(void);
void flusher_thread_ended(void);
void flusher_forget(void);

#endif
