/* Writes a spool that is not mapped, with few file operations: only the pages that have changed,
 * and neighbours in one call. One thread at a time calls these, in a guard and with no lock held.
 */
#ifndef LAPSE_RECORDER_STORE_FLUSH_H
#define LAPSE_RECORDER_STORE_FLUSH_H

#include <stdbool.h>
#include <stdint.h>

/* Brings the file up to date. What cannot be written is tried again the next time. Returns the
 * number of calls that rewrote old chunks. */
unsigned flush_all(void);
/* The full chunks of events, and the names in them. */
void flush_backlog(void);
/* As flush_all, and counts the events that are not in the file as dropped. */
void flush_for_last_time(void);
/* Changes whenever the program records anything. */
uint64_t flush_fingerprint(void);

#endif
