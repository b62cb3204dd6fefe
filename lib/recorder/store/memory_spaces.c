#include "recorder/store/memory_spaces.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/map.h"

#include <errno.h>

static struct memory {
    pthread_mutex_t lock;
    struct map accounts;   /* (space, label or 0) -> struct spool_bytes */
    struct map account_of; /* allocation -> its label's account */
    struct map size_of;    /* allocation -> bytes */
} memory = {.lock = PTHREAD_MUTEX_INITIALIZER};

void memory_lock(void) {
    pthread_mutex_lock(&memory.lock);
}

void memory_unlock(void) {
    pthread_mutex_unlock(&memory.lock);
}

static bool remember(struct map *map, uint64_t key, uint64_t value) {
    int saved_errno = errno;
    bool stored = map_put(map, key, value);
    errno = saved_errno;
    if (!stored)
        arena_say_exhausted();
    return stored;
}

static struct spool_bytes *account(uint32_t space, uint32_t label) {
    struct spool_bytes *found =
        (void *)(uintptr_t)map_get(&memory.accounts, map_pair(space, label));
    if (found)
        return found;
    found = spool_add(label ? RECORD_LABEL : RECORD_SPACE,
                      &(struct spool_bytes){.space = space, .label = label}, sizeof *found, false);
    return found && remember(&memory.accounts, map_pair(space, label), (uintptr_t)found) ? found
                                                                                         : NULL;
}

/* Devices can have address ranges of their own. */
static uint64_t allocation_key(const struct name *space, const void *data) {
    return (uintptr_t)data ^ space->hash;
}

static void mark_peak(struct spool_bytes *space) {
    space->peak = space->live;
    space->serial++;
}

/* A label saves its share of the peak only when it first changes after it, so that a new peak costs
 * the same however many labels there are. */
static uint64_t change(struct spool_bytes *label, uint64_t difference) {
    struct spool_bytes *space = account(label->space, 0);
    if (label->serial != space->serial) {
        label->peak = label->live;
        STORE_RELEASE(label->serial, space->serial);
    }
    label->live += difference;
    space->live += difference;
    if (space->live > space->peak)
        mark_peak(space);
    return space->live;
}

bool memory_freed(const struct name *space, const void *data, uint64_t *live) {
    uint64_t key = allocation_key(space, data);
    uint64_t bytes = map_remove(&memory.size_of, key);
    struct spool_bytes *label = (void *)(uintptr_t)map_remove(&memory.account_of, key);
    if (label)
        *live = change(label, -bytes);
    return label;
}

bool memory_allocated(const struct name *space, const struct name *label, const void *data,
                      uint64_t bytes, uint64_t *live) {
    /* An address that is handed out again was freed, whether or not anybody said so. */
    bool changed = memory_freed(space, data, live);
    if (!data || !bytes)
        return changed;
    uint64_t key = allocation_key(space, data);
    struct spool_bytes *held = account(space->id, 0) ? account(space->id, label->id) : NULL;
    if (!held || !remember(&memory.size_of, key, bytes) ||
        !remember(&memory.account_of, key, (uintptr_t)held)) {
        spool_count_dropped(0);
        return changed;
    }
    *live = change(held, bytes);
    return true;
}

void memory_reset_peaks(void) {
    for (size_t i = 0; i < memory.accounts.capacity; i++) {
        struct spool_bytes *found = (void *)(uintptr_t)memory.accounts.entries[i].value;
        if (found && !found->label)
            mark_peak(found);
    }
}

/* The maps are not freed, since another thread may have been changing them at the fork. */
void memory_forget(void) {
    memory = (struct memory){.lock = PTHREAD_MUTEX_INITIALIZER};
}
