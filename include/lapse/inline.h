/* Part of <lapse/lapse.h>: what keeps a call down to a load and a branch when no tool listens, and
 * the workings of the scope macros. Names that end in an underscore are not for programs. */
#ifndef LAPSE_INLINE_H
#define LAPSE_INLINE_H

#include <lapse/lapse.h>

#define LAPSE_INLINE_ static inline __attribute__((always_inline, unused))
#ifdef __cplusplus
#define LAPSE_NULL_ nullptr
#else
#define LAPSE_NULL_ NULL
#endif

LAPSE_INLINE_ void lapse_section_start_(lapse_section *section) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING_TO_SECTIONS))
        lapse_section_start(section);
}

LAPSE_INLINE_ void lapse_section_stop_(lapse_section *section) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING_TO_SECTIONS))
        lapse_section_stop(section);
}

LAPSE_INLINE_ void lapse_region_push_(const char *name) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_region_push(name);
}

LAPSE_INLINE_ void lapse_region_push_with_(const char *name, const lapse_attributes *attributes) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_region_push_with(name, attributes);
}

LAPSE_INLINE_ void lapse_lap_push_(int64_t iteration) {
    if (LAPSE_IS_LISTENING(LAPSE_LISTENING))
        lapse_lap_push(iteration);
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
#define lapse_region_push(...) lapse_region_push_(__VA_ARGS__)
#define lapse_region_push_with(...) lapse_region_push_with_(__VA_ARGS__)
#define lapse_lap_push(...) lapse_lap_push_(__VA_ARGS__)
#define lapse_region_pop() lapse_region_pop_()
#define lapse_mark(...) lapse_mark_(__VA_ARGS__)
#define lapse_counter(...) lapse_counter_(__VA_ARGS__)
#define lapse_time_add(...) lapse_time_add_(__VA_ARGS__)
#endif

static inline __attribute__((unused)) void lapse_section_leave_(lapse_section *const *section) {
    lapse_section_destroy(*section);
}

typedef struct lapse_frame_ {
    lapse_scope scope;
    /* The scope's address if it was pushed. So a tool that arrives inside it gets no pop, and
     * neither does one where gcc has let a `goto` jump past the macro. */
    const lapse_scope *pushed;
} lapse_frame_;

#define LAPSE_PUSH_IF_LISTENING_(frame, push)                                                      \
    ((frame)->pushed =                                                                             \
         LAPSE_IS_LISTENING(LAPSE_LISTENING) ? ((push), &(frame)->scope) : LAPSE_NULL_,            \
     frame)

LAPSE_INLINE_ lapse_frame_ *lapse_scope_push_(lapse_frame_ *frame, const char *name) {
    return LAPSE_PUSH_IF_LISTENING_(frame, lapse_scope_push(&frame->scope, name));
}

LAPSE_INLINE_ lapse_frame_ *lapse_scope_push_with_(lapse_frame_ *frame, const char *name,
                                                   const lapse_attributes *attributes) {
    return LAPSE_PUSH_IF_LISTENING_(frame, lapse_scope_push_with(&frame->scope, name, attributes));
}

LAPSE_INLINE_ lapse_frame_ *lapse_scope_push_lap_(lapse_frame_ *frame, int64_t iteration) {
    return LAPSE_PUSH_IF_LISTENING_(frame, lapse_scope_push_lap(&frame->scope, iteration));
}

static inline __attribute__((unused)) void lapse_scope_leave_(lapse_frame_ *frame) {
    if (frame->pushed == &frame->scope) {
        frame->pushed = LAPSE_NULL_;
        lapse_scope_pop(&frame->scope);
    }
}

#define LAPSE_CLEANUP_(function) __attribute__((cleanup(function), unused))
#define LAPSE_PASTE_(a, b) a##b
#define LAPSE_JOIN_(a, b) LAPSE_PASTE_(a, b)
#define LAPSE_SCOPE_(number, push, ...)                                                            \
    lapse_frame_ LAPSE_JOIN_(lapse_scope_, number) LAPSE_CLEANUP_(lapse_scope_leave_),             \
        *const LAPSE_JOIN_(lapse_pushed_, number) __attribute__((unused)) =                        \
            push(&LAPSE_JOIN_(lapse_scope_, number), __VA_ARGS__)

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
