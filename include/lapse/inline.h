/* Part of <lapse/lapse.h>: what keeps a call down to a load and a branch when no tool listens, and
 * the workings of the scope macros. Names that end in an underscore are not for programs. */
#ifndef LAPSE_INLINE_H
#define LAPSE_INLINE_H

#include <lapse/lapse.h>

#define LAPSE_INLINE_ static inline __attribute__((always_inline, unused))

LAPSE_INLINE_ void lapse_section_start_(lapse_section *section) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING_TO_SECTIONS))
        lapse_section_start(section);
}

LAPSE_INLINE_ void lapse_section_stop_(lapse_section *section) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING_TO_SECTIONS))
        lapse_section_stop(section);
}

/* The pushes say whether they pushed, so that a tool that arrives inside a scope gets no pop. */
LAPSE_INLINE_ int lapse_region_push_(const char *name) {
    return LAPSE_IS_LISTENING(LAPSE_LISTENING) ? (lapse_region_push(name), 1) : 0;
}

LAPSE_INLINE_ int lapse_region_push_with_(const char *name, const lapse_attributes *attributes) {
    return LAPSE_IS_LISTENING(LAPSE_LISTENING) ? (lapse_region_push_with(name, attributes), 1) : 0;
}

LAPSE_INLINE_ int lapse_lap_push_(int64_t iteration) {
    return LAPSE_IS_LISTENING(LAPSE_LISTENING) ? (lapse_lap_push(iteration), 1) : 0;
}

LAPSE_INLINE_ void lapse_region_pop_(void) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_region_pop();
}

LAPSE_INLINE_ void lapse_mark_(const char *name) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_mark(name);
}

LAPSE_INLINE_ void lapse_counter_(const char *name, double value) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_counter(name, value);
}

LAPSE_INLINE_ void lapse_time_add_(const char *name, double seconds) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_time_add(name, seconds);
}

/* The library, which defines these functions, goes without. */
#ifndef LAPSE_BUILDING_LIBRARY_
#define lapse_section_start(...) lapse_section_start_(__VA_ARGS__)
#define lapse_section_stop(...) lapse_section_stop_(__VA_ARGS__)
#define lapse_region_push(...) ((void)lapse_region_push_(__VA_ARGS__))
#define lapse_region_push_with(...) ((void)lapse_region_push_with_(__VA_ARGS__))
#define lapse_lap_push(...) ((void)lapse_lap_push_(__VA_ARGS__))
#define lapse_region_pop() lapse_region_pop_()
#define lapse_mark(...) lapse_mark_(__VA_ARGS__)
#define lapse_counter(...) lapse_counter_(__VA_ARGS__)
#define lapse_time_add(...) lapse_time_add_(__VA_ARGS__)
#endif

static inline __attribute__((unused)) void lapse_section_leave_(lapse_section *const *section) {
    lapse_section_destroy(*section);
}

static inline __attribute__((unused)) void lapse_region_leave_(const int *pushed) {
    if (*pushed)
        lapse_region_pop_();
}

#define LAPSE_CLEANUP_(function) __attribute__((cleanup(function), unused))
#define LAPSE_PASTE_(a, b) a##b
#define LAPSE_JOIN_(a, b) LAPSE_PASTE_(a, b)
#define LAPSE_SCOPE_(push)                                                                         \
    const int LAPSE_JOIN_(lapse_scope_, __COUNTER__) LAPSE_CLEANUP_(lapse_region_leave_) = push

#ifdef __cplusplus
LAPSE_INLINE_ const lapse_attributes *lapse_address_(const lapse_attributes &attributes) {
    return &attributes;
}
#define LAPSE_ATTRIBUTES_(category, line, file)                                                    \
    lapse_address_({sizeof(lapse_attributes), static_cast<uint32_t>(category), line, file})
#define LAPSE_INT64_(value) static_cast<int64_t>(value)
#else
#define LAPSE_ATTRIBUTES_(category, line, file)                                                    \
    (&(const lapse_attributes){sizeof(lapse_attributes), (uint32_t)(category), line, file})
#define LAPSE_INT64_(value) ((int64_t)(value))
#endif

#endif
