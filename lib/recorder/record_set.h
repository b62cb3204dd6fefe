/* How a record is changed. */
#ifndef LAPSE_RECORDER_RECORD_SET_H
#define LAPSE_RECORDER_RECORD_SET_H

#include <stddef.h>

/* A record lives in the process's own memory. A mapped spool has a copy, `mirror` bytes further on,
 * that the recorder never reads, so nothing done to the file can harm the program or its results.
 * Change a record only in this way. The stores keep their order, for the sake of a kill.
 * Without the variable `copy_`, newer Clangs take the address as unaligned and call libatomic. */
#define RECORD_SET(mirror, place, value)                                                           \
    do {                                                                                           \
        __typeof__(place) value_ = (value);                                                        \
        __typeof__(place) *copy_ = (void *)((char *)&(place) + (mirror));                          \
        __atomic_store(copy_, &value_, __ATOMIC_RELAXED);                                          \
        __atomic_store(&(place), &value_, __ATOMIC_RELAXED);                                       \
        __atomic_signal_fence(__ATOMIC_SEQ_CST);                                                   \
    } while (0)

/* The same for bytes that have been changed in the record already. */
static inline void record_mirror(ptrdiff_t mirror, void *place, size_t size) {
    if (mirror)
        __builtin_memcpy((char *)place + mirror, place, size);
}

#endif
