#include "cupti/launches.h"

#include "support/arena.h"
#include "support/map.h"

#include <stdlib.h>

/* Correlation id -> struct launch. When `young` is full, it replaces `old`. */
struct generations {
    struct map young, old;
    size_t limit;
    uint64_t forgotten_kernels;
};

/* A launch waits however many others come and are reported meanwhile. Those that never yield a
 * record, such as calls captured into a graph, are what ages it. */
static struct generations waiting = {.limit = 1 << 18};
/* A graph, or a staged copy, yields further records. */
static struct generations reported = {.limit = 1 << 15};

static struct launch *take(struct generations *from, uint32_t correlation) {
    uint64_t found = map_remove(&from->young, correlation);
    return (struct launch *)(uintptr_t)(found ? found : map_remove(&from->old, correlation));
}

static uint64_t count_kernels(const struct map *launches) {
    uint64_t count = 0;
    for (size_t slot = 0; slot < launches->capacity; slot++) {
        const struct launch *launch = (void *)(uintptr_t)launches->entries[slot].value;
        count += launch && launch->is_kernel;
    }
    return count;
}

/* Takes `launch` over. NULL if memory has run out. */
static struct launch *put(struct generations *into, uint32_t correlation, struct launch *launch) {
    if (into->young.count >= into->limit) {
        into->forgotten_kernels += count_kernels(&into->old);
        for (size_t slot = 0; slot < into->old.capacity; slot++)
            free((void *)(uintptr_t)into->old.entries[slot].value);
        map_free(&into->old);
        into->old = into->young;
        into->young = (struct map){0};
    }
    /* Ids come round again after 2^32 calls. */
    free(take(into, correlation));
    if (launch && map_put(&into->young, correlation, (uintptr_t)launch))
        return launch;
    free(launch);
    arena_say_exhausted();
    return NULL;
}

void launches_add(uint32_t correlation, struct launch launch) {
    struct launch *copy = malloc(sizeof *copy);
    if (copy)
        *copy = launch;
    put(&waiting, correlation, copy);
}

const struct launch *launches_find(uint32_t correlation) {
    struct launch *launch = take(&waiting, correlation);
    launch = launch ? launch : take(&reported, correlation);
    return launch ? put(&reported, correlation, launch) : NULL;
}

uint64_t launches_count_missing(void) {
    return waiting.forgotten_kernels + count_kernels(&waiting.old) + count_kernels(&waiting.young);
}
