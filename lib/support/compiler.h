/* Short names for the compiler features that the event path relies on. */
#ifndef LAPSE_SUPPORT_COMPILER_H
#define LAPSE_SUPPORT_COMPILER_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#define NOINLINE __attribute__((noinline))
/* Such functions lie side by side, so that an event touches few pages of code. */
#define EVENT_PATH __attribute__((hot))
#define COLD __attribute__((noinline, cold))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
/* On an extern variable: reach it directly, not through the global offset table. */
#define HIDDEN __attribute__((visibility("hidden")))

/* Plain moves on x86-64, for words that another thread or process reads meanwhile. */
#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_RELAXED)
#define STORE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELAXED)
#define LOAD_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE_RELEASE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CACHE_LINE 64

#endif
