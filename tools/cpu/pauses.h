/* The program's latest pauses. Samples are counted some time after the kernel took them. */
#ifndef LAPSE_CPU_PAUSES_H
#define LAPSE_CPU_PAUSES_H

#include <stdbool.h>
#include <stdint.h>

enum pause_state {
    NOT_PAUSED,
    PAUSED,
    PAUSE_FORGOTTEN
};

/* It takes no lock, so that a signal handler may pause. */
void pauses_note(bool is_paused);
enum pause_state pauses_at(uint64_t monotonic_ns);

#endif
