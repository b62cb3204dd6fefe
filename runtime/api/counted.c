/* The forms that take text with a length. Each ends a copy with a NUL and makes the plain call. */
#include "support/compiler.h"

#include <errno.h>
#include <lapse/lapse.h>
#include <stdlib.h>
#include <string.h>

struct terminated {
    char *on_heap;
    char on_stack[1024];
};

static COLD const char *terminate_long(struct terminated *copy, const char *text, size_t length) {
    int saved_errno = errno;
    copy->on_heap = strndup(text, length);
    errno = saved_errno;
    if (copy->on_heap)
        return copy->on_heap;
    copy->on_stack[sizeof copy->on_stack - 1] = '\0';
    return memcpy(copy->on_stack, text, sizeof copy->on_stack - 1);
}

ALWAYS_INLINE const char *terminate(struct terminated *copy, const char *text, size_t length) {
    copy->on_heap = NULL;
    if (UNLIKELY(!text))
        return NULL;
    if (UNLIKELY(length >= sizeof copy->on_stack))
        return terminate_long(copy, text, length);
    copy->on_stack[length] = '\0';
    /* Hides the bound, from which gcc would choose the slow-starting `rep movs`. */
    __asm__("" : "+r"(length));
    return memcpy(copy->on_stack, text, length);
}

static inline void release(struct terminated *copy) {
    if (UNLIKELY(copy->on_heap)) {
        int saved_errno = errno;
        free(copy->on_heap);
        errno = saved_errno;
    }
}

/* Points `text` at a terminated copy until the function returns. */
#define TERMINATE(text, length)                                                                    \
    struct terminated text##_copy __attribute__((cleanup(release)));                               \
    (text) = terminate(&text##_copy, text, length)

/* The analyser does not follow cleanup functions. */
/* NOLINTBEGIN(clang-analyzer-unix.Malloc) */

lapse_section *lapse_section_create_n(const char *name, size_t length,
                                      const lapse_attributes *attributes) {
    TERMINATE(name, length);
    return lapse_section_create_with(name, attributes);
}

void lapse_region_push_n(const char *name, size_t length, const lapse_attributes *attributes) {
    TERMINATE(name, length);
    if (attributes)
        lapse_region_push_with(name, attributes);
    else
        lapse_region_push(name);
}

void lapse_scope_push_n(lapse_scope *scope, const char *name, size_t length,
                        const lapse_attributes *attributes) {
    TERMINATE(name, length);
    if (attributes)
        lapse_scope_push_with(scope, name, attributes);
    else
        lapse_scope_push(scope, name);
}

lapse_range lapse_range_begin_n(const char *name, size_t length,
                                const lapse_attributes *attributes) {
    TERMINATE(name, length);
    return lapse_range_begin_with(name, attributes);
}

void lapse_mark_n(const char *name, size_t length, const lapse_attributes *attributes) {
    TERMINATE(name, length);
    lapse_mark_with(name, attributes);
}

void lapse_counter_n(const char *name, size_t length, double value) {
    TERMINATE(name, length);
    lapse_counter(name, value);
}

void lapse_time_add_n(const char *name, size_t length, double seconds) {
    TERMINATE(name, length);
    lapse_time_add(name, seconds);
}

void lapse_metadata_n(const char *key, size_t key_length, const char *value, size_t value_length) {
    TERMINATE(key, key_length);
    TERMINATE(value, value_length);
    lapse_metadata(key, value);
}

void lapse_thread_name_n(const char *name, size_t length) {
    TERMINATE(name, length);
    lapse_thread_name(name);
}

uint32_t lapse_category_n(const char *name, size_t length, uint32_t argb) {
    TERMINATE(name, length);
    return lapse_category(name, argb);
}

lapse_kernel lapse_kernel_begin_n(lapse_kernel_kind kind, const char *name, size_t length,
                                  uint32_t device) {
    TERMINATE(name, length);
    return lapse_kernel_begin(kind, name, device);
}

lapse_fence lapse_fence_begin_n(const char *name, size_t length, uint32_t device) {
    TERMINATE(name, length);
    return lapse_fence_begin(name, device);
}

void lapse_allocated_n(const char *space, size_t space_length, const char *label,
                       size_t label_length, const void *data, uint64_t bytes) {
    TERMINATE(space, space_length);
    TERMINATE(label, label_length);
    lapse_allocated(space, label, data, bytes);
}

void lapse_deallocated_n(const char *space, size_t space_length, const char *label,
                         size_t label_length, const void *data, uint64_t bytes) {
    TERMINATE(space, space_length);
    TERMINATE(label, label_length);
    lapse_deallocated(space, label, data, bytes);
}

void lapse_copy_begin_n(const char *to_space, size_t to_space_length, const char *to_label,
                        size_t to_label_length, const void *to, const char *from_space,
                        size_t from_space_length, const char *from_label, size_t from_label_length,
                        const void *from, uint64_t bytes) {
    TERMINATE(to_space, to_space_length);
    TERMINATE(to_label, to_label_length);
    TERMINATE(from_space, from_space_length);
    TERMINATE(from_label, from_label_length);
    lapse_copy_begin(to_space, to_label, to, from_space, from_label, from, bytes);
}

int lapse_query_n(const char *name, size_t length, lapse_figures *figures) {
    TERMINATE(name, length);
    return lapse_query(name, figures);
}

const unsigned *lapse_listening_address(void) {
    return &lapse_listening;
}

/* NOLINTEND(clang-analyzer-unix.Malloc) */
