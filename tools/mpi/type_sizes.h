/* The sizes of MPI's types. Those of predefined ones are remembered; a derived type's handle can be
 * freed and given to another. */
#ifndef LAPSE_MPI_TYPE_SIZES_H
#define LAPSE_MPI_TYPE_SIZES_H

#include "mpi/abi.h"

enum {
    TYPE_SLOT_BITS = 8,
    TYPE_SIZE_BITS = 8,
};

/* A slot holds a handle above its size. It keeps the first predefined type that comes to it. */
extern HIDDEN uint64_t type_slots[1 << TYPE_SLOT_BITS];

uint64_t type_size_by_asking(mpi_word type, uint64_t *slot);

/* 0 for a null type. */
ALWAYS_INLINE uint64_t type_size(mpi_word type) {
    uint64_t *slot = &type_slots[type * 0x9e3779b97f4a7c15U >> (64 - TYPE_SLOT_BITS)];
    uint64_t size = LOAD(*slot) ^ type << TYPE_SIZE_BITS;
    return LIKELY(size < 1 << TYPE_SIZE_BITS) ? size : type_size_by_asking(type, slot);
}

#endif
