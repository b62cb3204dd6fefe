/* For programs: say what is running, and the tools in KOKKOS_TOOLS_LIBS do the rest.
 *
 *     LAPSE_REGION("step");
 *     LAPSE_SECTION(solve, "solve");
 *     lapse_section_start(solve);
 *     ...
 *     lapse_section_stop(solve);
 *
 * No set-up call is needed. Any thread may call any function. None fails, exits or changes errno.
 * Strings and attributes are borrowed for the call, and may be NULL. With -DLAPSE_DISABLE every
 * call compiles to nothing and the library is not needed. */
#ifndef LAPSE_LAPSE_H
#define LAPSE_LAPSE_H

#include <lapse/types.h>

#if defined(LAPSE_DISABLE)
#define LAPSE_API static inline __attribute__((unused))
#elif defined(__has_attribute)
#if __has_attribute(noplt)
#define LAPSE_API __attribute__((visibility("default"), noplt))
#endif
#endif
#ifndef LAPSE_API
#define LAPSE_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Sections: named stopwatches that may overlap, recurse and be shared by threads. */

/* Incomplete, so it cannot be copied, assigned or declared bare. A handle is NULL only if memory
 * ran out. Using a NULL or destroyed one does no harm. */
typedef struct lapse_section lapse_section;

LAPSE_API lapse_section *lapse_section_create(const char *name);
LAPSE_API lapse_section *lapse_section_create_with(const char *name,
                                                   const lapse_attributes *attributes);
LAPSE_API void lapse_section_start(lapse_section *section);
LAPSE_API void lapse_section_stop(lapse_section *section);
LAPSE_API void lapse_section_destroy(lapse_section *section);

/* Regions: they nest on each thread and form the call tree. */

LAPSE_API void lapse_region_push(const char *name);
LAPSE_API void lapse_region_push_with(const char *name, const lapse_attributes *attributes);
/* A region that is one iteration of its parent. lapse_region_pop ends it. */
LAPSE_API void lapse_lap_push(int64_t iteration);
LAPSE_API void lapse_region_pop(void);
/* Regions and laps open on this thread. 0 while profiling is off. */
LAPSE_API int lapse_region_depth(void);

/* Scopes: regions whose end names their begin, for LAPSE_REGION and its kin in other languages.
 * They may end in any order, as those of fibers and coroutines do, and on another thread. */

/* A push fills it in. It must stay at its address until its one pop. */
typedef struct lapse_scope {
    const void *tools_;
    uint64_t thread_;
} lapse_scope;

LAPSE_API void lapse_scope_push(lapse_scope *scope, const char *name);
LAPSE_API void lapse_scope_push_with(lapse_scope *scope, const char *name,
                                     const lapse_attributes *attributes);
LAPSE_API void lapse_scope_push_lap(lapse_scope *scope, int64_t iteration);
LAPSE_API void lapse_scope_pop(const lapse_scope *scope);

/* Ranges: one interval that begins here and ends, once, on any thread. */

/* 0 if no tool was told. Ending 0 does nothing. The same goes for lapse_kernel and lapse_fence. */
typedef uint64_t lapse_range;

LAPSE_API lapse_range lapse_range_begin(const char *name);
LAPSE_API lapse_range lapse_range_begin_with(const char *name, const lapse_attributes *attributes);
LAPSE_API void lapse_range_end(lapse_range range);

/* Single events and facts. */

LAPSE_API void lapse_mark(const char *name);
LAPSE_API void lapse_mark_with(const char *name, const lapse_attributes *attributes);
LAPSE_API void lapse_counter(const char *name, double value);
/* A time measured elsewhere. Reports group such names by the part before the dot. */
LAPSE_API void lapse_time_add(const char *name, double seconds);
LAPSE_API void lapse_metadata(const char *key, const char *value);
/* Names the calling thread in results. The system's name for it is left alone. */
LAPSE_API void lapse_thread_name(const char *name);
/* A number, from 1, for lapse_attributes.category. A name keeps its first number and colour.
 * 0 if memory ran out. */
LAPSE_API uint32_t lapse_category(const char *name, uint32_t argb);

/* Kernels, fences and memory, as Kokkos announces them. */

typedef enum lapse_kernel_kind {
    LAPSE_PARALLEL_FOR,
    LAPSE_PARALLEL_REDUCE,
    LAPSE_PARALLEL_SCAN
} lapse_kernel_kind;
typedef uint64_t lapse_kernel;
typedef uint64_t lapse_fence;

/* Kokkos's device id. Types: 0 serial, 1 OpenMP, 2 CUDA, 3 HIP, 7 SYCL. 0 is the host. */
#define LAPSE_DEVICE(type, number) ((uint32_t)(type) << 24 | (uint32_t)(number) << 17)

LAPSE_API lapse_kernel lapse_kernel_begin(lapse_kernel_kind kind, const char *name,
                                          uint32_t device);
LAPSE_API void lapse_kernel_end(lapse_kernel kernel);
LAPSE_API lapse_fence lapse_fence_begin(const char *name, uint32_t device);
LAPSE_API void lapse_fence_end(lapse_fence fence);
/* Use Kokkos's names for spaces, such as "Host" and "Cuda". NULL is "Host". */
LAPSE_API void lapse_allocated(const char *space, const char *label, const void *data,
                               uint64_t bytes);
LAPSE_API void lapse_deallocated(const char *space, const char *label, const void *data,
                                 uint64_t bytes);
/* Copies nest on each thread. */
LAPSE_API void lapse_copy_begin(const char *to_space, const char *to_label, const void *to,
                                const char *from_space, const char *from_label, const void *from,
                                uint64_t bytes);
LAPSE_API void lapse_copy_end(void);
/* Gives tools a way to wait for all devices. It must stay callable until replaced, or cleared by
 * NULL. */
LAPSE_API void lapse_set_fence(void (*fence)(uint32_t device));

/* Control. */

/* Optional. Takes the --kokkos-tools-* flags out of the arguments and acts on them. Returns 1 if
 * the tools were asked for help and gave it, so that the program may stop; else 0. */
LAPSE_API int lapse_init(int *argc, char **argv);
/* Optional. Has the tools write their results now, not at exit, and ignores later events. While
 * another lapse_init has yet to have its lapse_finalize, it does nothing. */
LAPSE_API void lapse_finalize(void);
/* For all threads: drops new begins, with their ends. What is open goes on. Pauses nest. */
LAPSE_API void lapse_pause(void);
LAPSE_API void lapse_resume(void);
/* Prints the results so far. */
LAPSE_API void lapse_report(void);
/* Forgets the results so far. */
LAPSE_API void lapse_reset(void);
/* Finds a section, or else a region or kernel. Set figures->size first. Returns 1, or 0 with zero
 * figures if no tool knows the name. */
LAPSE_API int lapse_query(const char *name, lapse_figures *figures);

/* A tool in the program's own code; see <lapse/tool.h>. The table is copied, and replaces the one
 * set before. NULL clears it. */
struct lapse_callbacks;
LAPSE_API void lapse_set_callbacks(const struct lapse_callbacks *callbacks);

/* For bindings: the same calls with text that has a length and need not end in a NUL. */

LAPSE_API lapse_section *lapse_section_create_n(const char *name, size_t length,
                                                const lapse_attributes *attributes);
LAPSE_API void lapse_region_push_n(const char *name, size_t length,
                                   const lapse_attributes *attributes);
LAPSE_API void lapse_scope_push_n(lapse_scope *scope, const char *name, size_t length,
                                  const lapse_attributes *attributes);
LAPSE_API lapse_range lapse_range_begin_n(const char *name, size_t length,
                                          const lapse_attributes *attributes);
LAPSE_API void lapse_mark_n(const char *name, size_t length, const lapse_attributes *attributes);
LAPSE_API void lapse_counter_n(const char *name, size_t length, double value);
LAPSE_API void lapse_time_add_n(const char *name, size_t length, double seconds);
LAPSE_API void lapse_metadata_n(const char *key, size_t key_length, const char *value,
                                size_t value_length);
LAPSE_API void lapse_thread_name_n(const char *name, size_t length);
LAPSE_API uint32_t lapse_category_n(const char *name, size_t length, uint32_t argb);
LAPSE_API lapse_kernel lapse_kernel_begin_n(lapse_kernel_kind kind, const char *name, size_t length,
                                            uint32_t device);
LAPSE_API lapse_fence lapse_fence_begin_n(const char *name, size_t length, uint32_t device);
LAPSE_API void lapse_allocated_n(const char *space, size_t space_length, const char *label,
                                 size_t label_length, const void *data, uint64_t bytes);
LAPSE_API void lapse_deallocated_n(const char *space, size_t space_length, const char *label,
                                   size_t label_length, const void *data, uint64_t bytes);
LAPSE_API void lapse_copy_begin_n(const char *to_space, size_t to_space_length,
                                  const char *to_label, size_t to_label_length, const void *to,
                                  const char *from_space, size_t from_space_length,
                                  const char *from_label, size_t from_label_length,
                                  const void *from, uint64_t bytes);
LAPSE_API int lapse_query_n(const char *name, size_t length, lapse_figures *figures);

/* The bits of lapse_listening. */
enum {
    LAPSE_LISTENING = 1,
    LAPSE_LISTENING_TO_SECTIONS = 2
};

#ifdef LAPSE_DISABLE
#include <lapse/disabled.h>
#define LAPSE_IS_LISTENING(bits) 0
#else
/* Read only. While it is 0, events go nowhere and a caller may skip them; creating and destroying
 * sections, categories and control calls still count. It is not 0 before the first call, which
 * loads the tools. */
extern __attribute__((visibility("default"))) unsigned lapse_listening;
/* For a language that cannot name a C variable without defining it. */
LAPSE_API const unsigned *lapse_listening_address(void);
#define LAPSE_IS_LISTENING(bits)                                                                   \
    __builtin_expect((__atomic_load_n(&lapse_listening, __ATOMIC_RELAXED) & (bits)) != 0, 0)
#endif

#ifdef __cplusplus
}
#endif

#include <lapse/inline.h>

/* Attributes with this source place and a category, or 0: lapse_mark_with("x", LAPSE_HERE(0)).
 * The pointer is good for the call that it is an argument of. */
#define LAPSE_HERE(category) LAPSE_ATTRIBUTES_(category, __LINE__, __FILE__)

/* Declares a constant handle that is destroyed when its scope is left. */
#define LAPSE_SECTION(variable, name)                                                              \
    lapse_section *const variable LAPSE_CLEANUP_(lapse_section_leave_) = lapse_section_create(name)
#define LAPSE_SECTION_WITH(variable, name, attributes)                                             \
    lapse_section *const variable LAPSE_CLEANUP_(lapse_section_leave_) =                           \
        lapse_section_create_with(name, attributes)

/* Each pushes a region that is popped when its scope is left. */
#define LAPSE_REGION(name) LAPSE_SCOPE_(__COUNTER__, lapse_scope_push_, name)
#define LAPSE_REGION_WITH(name, attributes)                                                        \
    LAPSE_SCOPE_(__COUNTER__, lapse_scope_push_with_, name, attributes)
#define LAPSE_LAP(iteration)                                                                       \
    LAPSE_SCOPE_(__COUNTER__, lapse_scope_push_lap_, LAPSE_INT64_(iteration))

#endif
