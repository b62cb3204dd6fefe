/* Stands in front of the C library's positioned writes, by which a spool is written. */
#ifndef LAPSE_TESTS_RECORDING_FAULTY_DISK_H
#define LAPSE_TESTS_RECORDING_FAULTY_DISK_H

enum disk_state {
    DISK_WORKS,
    DISK_IS_FULL,
    DISK_STALLS
};

void disk_set(enum disk_state state);
/* How many writes have failed or waited. */
long disk_faults(void);
/* How many have been made. */
long disk_writes(void);

#endif
