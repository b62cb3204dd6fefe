/* bench_cold FLOOR_PLUGIN [PLUGIN]: times each push and pop after a sweep that empties the caches.
 * Given a plugin, it is a bare host like Kokkos. Else the calls go through liblapse. */
#include "sampler.h"
#include "support/clock.h"

#include <dlfcn.h>
#include <lapse/lapse.h>
#include <lapse/tool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_PAIRS = 1000
};

static const char *const names[] = {"halo exchange", "flux",   "update",
                                    "boundary",      "reduce", "output"};
static volatile char *memory;
static size_t sweep_bytes;

struct hooks {
    lapse_hook_push_profile_region *push;
    lapse_hook_pop_profile_region *pop;
};

static struct hooks load(const char *path) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        abort();
    lapse_hook_init_library *init =
        (lapse_hook_init_library *)dlsym(library, "kokkosp_init_library");
    if (init)
        init(0, 20211015, 0, NULL);
    return (struct hooks){
        (lapse_hook_push_profile_region *)dlsym(library, "kokkosp_push_profile_region"),
        (lapse_hook_pop_profile_region *)dlsym(library, "kokkosp_pop_profile_region")};
}

ALWAYS_INLINE uint64_t fenced_tick(void) {
#ifdef __x86_64__
    __asm__ volatile("lfence" ::: "memory");
    uint64_t tick = clock_read(true);
    __asm__ volatile("lfence" ::: "memory");
#else
    __asm__ volatile("isb" ::: "memory");
    uint64_t tick = clock_read(true);
    __asm__ volatile("isb" ::: "memory");
#endif
    return tick;
}

/* Adds the ticks of `call`, less those of an empty bracket. */
#define TIME_COLD(ticks, call)                                                                     \
    do {                                                                                           \
        volatile char *end = memory + sweep_bytes;                                                 \
        for (volatile char *at = memory; at < end; at += CACHE_LINE)                               \
            ++*at;                                                                                 \
        fenced_tick();                                                                             \
        uint64_t empty = fenced_tick();                                                            \
        uint64_t began = fenced_tick();                                                            \
        call;                                                                                      \
        (ticks) += (double)(fenced_tick() - began) - (double)(began - empty);                      \
    } while (0)

static double pair_of_hooks(struct hooks hooks, const char *name) {
    double ticks = 0;
    TIME_COLD(ticks, hooks.push(name));
    TIME_COLD(ticks, hooks.pop());
    return ticks;
}

static double pair_of_calls(const char *name) {
    double ticks = 0;
    TIME_COLD(ticks, lapse_region_push(name));
    TIME_COLD(ticks, lapse_region_pop());
    return ticks;
}

int main(int argc, char **argv) {
    if (argc < 2)
        return 2;
    struct hooks floor = load(argv[1]);
    struct hooks bare = argc > 2 ? load(argv[2]) : (struct hooks){0};
    sweep_bytes = (size_t)bench_setting("BENCH_SWEEP_MB", 128) << 20;
    int pairs = (int)bench_setting("BENCH_COLD_PAIRS", 120) % MOST_PAIRS;
    if (!(memory = calloc(sweep_bytes, 1)))
        abort();
    static double costs[MOST_PAIRS], floors[MOST_PAIRS];
    double began_ns = bench_now_ns();
    uint64_t began = fenced_tick();
    bare.push ? bare.push("outer") : lapse_region_push("outer");
    /* The first two rounds of names are not counted. */
    const int warm_up = 2 * (int)COUNT_OF(names);
    for (int i = 0; i < warm_up + pairs; i++) {
        const char *name = names[(size_t)i % COUNT_OF(names)];
        int at = i < warm_up ? 0 : i - warm_up;
        floors[at] = pair_of_hooks(floor, name);
        costs[at] = bare.push ? pair_of_hooks(bare, name) : pair_of_calls(name);
    }
    bare.push ? bare.pop() : lapse_region_pop();
    double ns_per_tick = (bench_now_ns() - began_ns) / (double)(fenced_tick() - began);
    printf("ns=%g floor=%g calls=%d\n", bench_quantile(costs, pairs, 0.5) * ns_per_tick,
           bench_quantile(floors, pairs, 0.5) * ns_per_tick, warm_up + pairs);
    return 0;
}
