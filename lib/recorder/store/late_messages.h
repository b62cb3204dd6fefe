/* Messages for one of the program's threads to say, since Lapse's own thread has no stderr. */
#ifndef LAPSE_RECORDER_STORE_LATE_MESSAGES_H
#define LAPSE_RECORDER_STORE_LATE_MESSAGES_H

/* Keeps a copy. Any thread may call it. */
void say_later(const char *text);
/* Makes no system call unless something is waiting. */
void say_what_waits(void);

#endif
