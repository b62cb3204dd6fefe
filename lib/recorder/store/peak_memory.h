/* The program's greatest resident size, without what the recorder holds. Both need a guard. */
#ifndef LAPSE_RECORDER_STORE_PEAK_MEMORY_H
#define LAPSE_RECORDER_STORE_PEAK_MEMORY_H

void peak_memory_note(void);
/* Under the record lock, before the recorder takes more. */
void peak_memory_note_growth(void);
/* In a forked child. */
void peak_memory_forget(void);

#endif
