/* The records in the process's memory, as a spool that the reader can open. */
#ifndef LAPSE_RECORDER_STORE_SNAPSHOT_H
#define LAPSE_RECORDER_STORE_SNAPSHOT_H

#include <stdbool.h>
#include <stdio.h>

/* If it `consumes`, it gives each chunk's memory back once that has been read. NULL without memory.
 */
FILE *snapshot_open(bool consumes);

#endif
