/* What a diff needs to tell whether two runs can be compared. Arguments and other variables are
 * left out, as they may hold secrets. */
#ifndef LAPSE_RECORDER_PROCESS_RUN_FACTS_H
#define LAPSE_RECORDER_PROCESS_RUN_FACTS_H

/* Once the spool has begun, without the record lock: the CPU model, the program's build id, the
 * known settings and the labels, as metadata. */
void run_facts_note_start(void);
/* At its end, with the lock: how the machine treated the process. */
void run_facts_note_end(void);

#endif
