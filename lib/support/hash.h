/* Hashes for in-memory tables. They are never stored. */
#ifndef LAPSE_SUPPORT_HASH_H
#define LAPSE_SUPPORT_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t hash_fold(uint64_t a, uint64_t b) {
    __extension__ unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static inline uint64_t hash_word(uint64_t word) {
    return hash_fold(word ^ 0x243f6a8885a308d3U, 0x9e3779b97f4a7c15U);
}

static inline uint64_t hash_load_(const char *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    return word;
}

/* The last step overlaps the one before it, so no byte past the end is read. */
static inline uint64_t hash_bytes(const void *data, size_t size, uint64_t seed) {
    const char *bytes = (const char *)data;
    const uint64_t salt = 0xa4093822299f31d0U;
    uint64_t state = hash_word(seed + (size << 32));
    uint64_t first = 0;
    uint64_t last = 0;
    if (size > 16) {
        /* Each step has a key of its own and is only added, so that the steps overlap. */
        uint64_t key = state;
        for (size_t at = 0; at + 16 < size; at += 16, key += salt)
            state +=
                hash_fold(hash_load_(bytes + at, 8) ^ salt, hash_load_(bytes + at + 8, 8) ^ key);
        first = hash_load_(bytes + size - 16, 8);
        last = hash_load_(bytes + size - 8, 8);
    } else if (size >= 8) {
        first = hash_load_(bytes, 8);
        last = hash_load_(bytes + size - 8, 8);
    } else if (size >= 4) {
        first = hash_load_(bytes, 4);
        last = hash_load_(bytes + size - 4, 4);
    } else if (size > 0) {
        first = hash_load_(bytes, 1) | hash_load_(bytes + size / 2, 1) << 8;
        last = hash_load_(bytes + size - 1, 1);
    }
    return hash_word(hash_fold(first ^ salt, last ^ state));
}

static inline uint64_t hash_text(const char *text, uint64_t seed) {
    return hash_bytes(text, strlen(text), seed);
}

#endif
