/* Has the kernel note when a process with a mapped spool dies, so that a job which hung and was
 * then killed shows for how long, with no thread or signal handler. When a thread dies, the kernel
 * marks each robust mutex that it holds. One lies in the spool, on a page that must first be
 * faulted in, and that fault sets the file's modification time. Where it does not, as on tmpfs, the
 * last event stands. Call these with the record lock held. */
#ifndef LAPSE_RECORDER_PROCESS_LAST_TOUCH_H
#define LAPSE_RECORDER_PROCESS_LAST_TOUCH_H

/* The calling thread takes this on, if it has not and fewer than two living threads have. The
 * thread that loads Lapse does so at once: it mostly lives longest, and may never record. */
void last_touch_arm(void);
/* In a forked child. */
void last_touch_forget(void);

#endif
