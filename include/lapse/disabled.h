/* Part of <lapse/lapse.h>: its functions under -DLAPSE_DISABLE. Each acts as if no tool listened.
 */
#ifndef LAPSE_DISABLED_H
#define LAPSE_DISABLED_H

#pragma GCC system_header
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(misc-unused-parameters) */
LAPSE_API lapse_section *lapse_section_create(const char *name) {
    static char any;
    return (lapse_section *)&any;
}
LAPSE_API lapse_section *lapse_section_create_with(const char *name,
                                                   const lapse_attributes *attributes) {
    return lapse_section_create(name);
}
LAPSE_API void lapse_section_start(lapse_section *section) {}
LAPSE_API void lapse_section_stop(lapse_section *section) {}
LAPSE_API void lapse_section_destroy(lapse_section *section) {}
LAPSE_API void lapse_region_push(const char *name) {}
LAPSE_API void lapse_region_push_with(const char *name, const lapse_attributes *attributes) {}
LAPSE_API void lapse_lap_push(int64_t iteration) {}
LAPSE_API void lapse_region_pop(void) {}
LAPSE_API int lapse_region_depth(void) {
    return 0;
}
LAPSE_API void lapse_scope_push(lapse_scope *scope, const char *name) {}
LAPSE_API void lapse_scope_push_with(lapse_scope *scope, const char *name,
                                     const lapse_attributes *attributes) {}
LAPSE_API void lapse_scope_push_lap(lapse_scope *scope, int64_t iteration) {}
LAPSE_API void lapse_scope_push_n(lapse_scope *scope, const char *name, size_t length,
                                  const lapse_attributes *attributes) {}
LAPSE_API void lapse_scope_pop(const lapse_scope *scope) {}
LAPSE_API lapse_range lapse_range_begin(const char *name) {
    return 0;
}
LAPSE_API lapse_range lapse_range_begin_with(const char *name, const lapse_attributes *attributes) {
    return 0;
}
LAPSE_API void lapse_range_end(lapse_range range) {}
LAPSE_API void lapse_mark(const char *name) {}
LAPSE_API void lapse_mark_with(const char *name, const lapse_attributes *attributes) {}
LAPSE_API void lapse_counter(const char *name, double value) {}
LAPSE_API void lapse_time_add(const char *name, double seconds) {}
LAPSE_API void lapse_metadata(const char *key, const char *value) {}
LAPSE_API void lapse_thread_name(const char *name) {}
LAPSE_API uint32_t lapse_category(const char *name, uint32_t argb) {
    return 0;
}
LAPSE_API lapse_kernel lapse_kernel_begin(lapse_kernel_kind kind, const char *name,
                                          uint32_t device) {
    return 0;
}
LAPSE_API void lapse_kernel_end(lapse_kernel kernel) {}
LAPSE_API lapse_fence lapse_fence_begin(const char *name, uint32_t device) {
    return 0;
}
LAPSE_API void lapse_fence_end(lapse_fence fence) {}
LAPSE_API void lapse_allocated(const char *space, const char *label, const void *data,
                               uint64_t bytes) {}
LAPSE_API void lapse_deallocated(const char *space, const char *label, const void *data,
                                 uint64_t bytes) {}
LAPSE_API void lapse_copy_begin(const char *to_space, const char *to_label, const void *to,
                                const char *from_space, const char *from_label, const void *from,
                                uint64_t bytes) {}
LAPSE_API void lapse_copy_end(void) {}
LAPSE_API void lapse_set_fence(void (*fence)(uint32_t device)) {}
LAPSE_API int lapse_init(int *argc, char **argv) {
    return 0;
}
LAPSE_API void lapse_finalize(void) {}
LAPSE_API void lapse_pause(void) {}
LAPSE_API void lapse_resume(void) {}
LAPSE_API void lapse_report(void) {}
LAPSE_API void lapse_reset(void) {}
LAPSE_API int lapse_query(const char *name, lapse_figures *figures) {
    if (figures && figures->size > sizeof figures->size)
        __builtin_memset(&figures->calls, 0, figures->size - sizeof figures->size);
    return 0;
}
LAPSE_API void lapse_set_callbacks(const struct lapse_callbacks *callbacks) {}
LAPSE_API lapse_section *lapse_section_create_n(const char *name, size_t length,
                                                const lapse_attributes *attributes) {
    return lapse_section_create(name);
}
LAPSE_API void lapse_region_push_n(const char *name, size_t length,
                                   const lapse_attributes *attributes) {}
LAPSE_API lapse_range lapse_range_begin_n(const char *name, size_t length,
                                          const lapse_attributes *attributes) {
    return 0;
}
LAPSE_API void lapse_mark_n(const char *name, size_t length, const lapse_attributes *attributes) {}
LAPSE_API void lapse_counter_n(const char *name, size_t length, double value) {}
LAPSE_API void lapse_time_add_n(const char *name, size_t length, double seconds) {}
LAPSE_API void lapse_metadata_n(const char *key, size_t key_length, const char *value,
                                size_t value_length) {}
LAPSE_API void lapse_thread_name_n(const char *name, size_t length) {}
LAPSE_API uint32_t lapse_category_n(const char *name, size_t length, uint32_t argb) {
    return 0;
}
LAPSE_API lapse_kernel lapse_kernel_begin_n(lapse_kernel_kind kind, const char *name, size_t length,
                                            uint32_t device) {
    return 0;
}
LAPSE_API lapse_fence lapse_fence_begin_n(const char *name, size_t length, uint32_t device) {
    return 0;
}
LAPSE_API void lapse_allocated_n(const char *space, size_t space_length, const char *label,
                                 size_t label_length, const void *data, uint64_t bytes) {}
LAPSE_API void lapse_deallocated_n(const char *space, size_t space_length, const char *label,
                                   size_t label_length, const void *data, uint64_t bytes) {}
LAPSE_API void lapse_copy_begin_n(const char *to_space, size_t to_space_length,
                                  const char *to_label, size_t to_label_length, const void *to,
                                  const char *from_space, size_t from_space_length,
                                  const char *from_label, size_t from_label_length,
                                  const void *from, uint64_t bytes) {}
LAPSE_API int lapse_query_n(const char *name, size_t length, lapse_figures *figures) {
    return lapse_query(name, figures);
}
/* NOLINTEND(misc-unused-parameters) */

#pragma GCC diagnostic pop

#endif
