/* Writes Protocol Buffers fields. Each function returns the end of what it wrote at `at`. */
#ifndef LAPSE_OUTPUT_TIMELINE_PROTOBUF_H
#define LAPSE_OUTPUT_TIMELINE_PROTOBUF_H

#include "support/compiler.h"

#include <endian.h>
#include <stdint.h>
#include <string.h>

enum protobuf_wire_type {
    WIRE_VARINT,
    WIRE_FIXED_64,
    WIRE_SIZED
};

ALWAYS_INLINE char *protobuf_varint(char *at, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *at++ = (char)(number | 0x80);
    *at = (char)number;
    return at + 1;
}

ALWAYS_INLINE char *protobuf_tag(char *at, unsigned field, enum protobuf_wire_type type) {
    return protobuf_varint(at, field << 3 | type);
}

ALWAYS_INLINE char *protobuf_number(char *at, unsigned field, uint64_t number) {
    return protobuf_varint(protobuf_tag(at, field, WIRE_VARINT), number);
}

ALWAYS_INLINE char *protobuf_double(char *at, unsigned field, double value) {
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    bits = htole64(bits);
    return mempcpy(protobuf_tag(at, field, WIRE_FIXED_64), &bits, sizeof bits);
}

ALWAYS_INLINE char *protobuf_text(char *at, unsigned field, const char *text) {
    size_t size = strlen(text);
    return mempcpy(protobuf_varint(protobuf_tag(at, field, WIRE_SIZED), size), text, size);
}

/* Begins a nested message, with one byte for its size. Give the result to protobuf_end. */
ALWAYS_INLINE char *protobuf_begin(char *at, unsigned field) {
    return protobuf_tag(at, field, WIRE_SIZED) + 1;
}

/* A long message is moved to make room for its size, so end inner ones first. */
ALWAYS_INLINE char *protobuf_end(char *start, char *end) {
    size_t size = (size_t)(end - start);
    size_t extra = 0;
    if (UNLIKELY(size >= 0x80)) {
        extra = (size_t)(63 - __builtin_clzll(size)) / 7;
        memmove(start + extra, start, size);
    }
    protobuf_varint(start - 1, size);
    return end + extra;
}

#endif
