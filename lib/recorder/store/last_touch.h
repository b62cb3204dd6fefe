/* Has the kernel note when a process with a mapped spool dies, so that a job which hung and was
 * then killed shows for how long, with no thread or signal handler. When a thread dies, the kernel
 * marks each robust mutex that it holds. One lies in the spool, on a page that must first be
 * faulted in, and that fault sets the file's modification time. Where it does not, as on tmpfs, the
 * last event stands. Call these with the record lock held. */
#ifndef LAPSE_RECORDER_STORE_LAST_TOUCH_H
#define LAPSE_RECORDER_STORE_LAST_TOUCH_H

/* The calling thread takes this on, unless a living one has. */
void last_touch_arm(void);
void last_touch_forget(void);

#endif
