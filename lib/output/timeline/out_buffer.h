/* A buffer that a timeline's writer fills in place. */
#ifndef LAPSE_OUTPUT_TIMELINE_OUT_BUFFER_H
#define LAPSE_OUTPUT_TIMELINE_OUT_BUFFER_H

#include "support/compiler.h"
#include "support/numbers.h"
#include "support/vector.h"

#include <stdio.h>

enum {
    FLUSH_BYTES = 256 * 1024
};

struct out_buffer {
    FILE *out;
    VECTOR(char) bytes;
    size_t used;
};

static inline bool buffer_flush(struct out_buffer *buffer) {
    size_t size = buffer->used;
    buffer->used = 0;
    return !size || fwrite(buffer->bytes.items, size, 1, buffer->out);
}

/* Room for `size` bytes, or NULL. The buffer starts small, since touching all of it would take
 * longer than a short trace does. */
ALWAYS_INLINE char *buffer_reserve(struct out_buffer *buffer, size_t size) {
    if (UNLIKELY(buffer->used + size > buffer->bytes.count) &&
        (!buffer_flush(buffer) ||
         !VECTOR_EXTEND(buffer->bytes,
                        smaller(2 * buffer->bytes.count + 2048, FLUSH_BYTES) + size)))
        return NULL;
    return buffer->bytes.items + buffer->used;
}

ALWAYS_INLINE bool buffer_commit(struct out_buffer *buffer, const char *end) {
    buffer->used = (size_t)(end - buffer->bytes.items);
    return true;
}

#endif
