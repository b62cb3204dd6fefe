/* Copies a name. Most are short, and for those a call to memcpy costs more than the copy. */
#ifndef LAPSE_API_COPY_H
#define LAPSE_API_COPY_H

#include "support/compiler.h"

#include <string.h>

/* The first and the last `part` bytes, which may overlap. */
ALWAYS_INLINE void copy_ends(char *to, const char *from, size_t length, size_t part) {
    memcpy(to, from, part);
    memcpy(to + length - part, from + length - part, part);
}

/* Writes length + 1 bytes. */
ALWAYS_INLINE void copy_terminated(char *to, const char *from, size_t length) {
    if (length > 32) {
        /* Hides the caller's bound, from which gcc would choose the slow-starting `rep movs`. */
        __asm__("" : "+r"(length));
        memcpy(to, from, length);
    } else if (length >= 16) {
        copy_ends(to, from, length, 16);
    } else if (length >= 8) {
        copy_ends(to, from, length, 8);
    } else if (length >= 4) {
        copy_ends(to, from, length, 4);
    } else if (length) {
        copy_ends(to, from, length, 1);
        to[length / 2] = from[length / 2];
    }
    to[length] = '\0';
}

#endif
