#include "recorder/store/memory_spaces.h"

#include "recorder/store/lock.h"
#include "recorder/store/records.h"
#include "recorder/store/table.h"
#include "support/arena.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/thread_table.h"

/* Each change to a chain is one store, so that a jump out of a signal handler leaves it sound. */
struct allocation {
    struct allocation *next;
    const void *data;
    uint64_t bytes;
    struct spool_bytes *label;
};

static struct memory {
    uintptr_t holder, stuck_holder;
    struct table accounts; /* struct spool_bytes, by space and label */
    struct allocation **chains, *unused;
    size_t chain_count;
} memory;

bool memory_lock(void) {
    for (unsigned tries = 0;;) {
        uintptr_t holder = 0;
        if (__atomic_compare_exchange_n(&memory.holder, &holder, thread_identity(), false,
                                        __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            return true;
        if (holder == LOAD(memory.stuck_holder) || !thread_pause_briefly(&tries)) {
            STORE(memory.stuck_holder, holder);
            spool_count_dropped(1);
            return false;
        }
    }
}

void memory_unlock(void) {
    if (LOAD(memory.holder) != thread_identity())
        return;
    STORE(memory.stuck_holder, 0);
    STORE_RELEASE(memory.holder, 0);
}

static uint64_t hash_of_account(const void *entry) {
    const struct spool_bytes *account = entry;
    return hash_word(map_pair(account->space, account->label));
}

static struct spool_bytes *account(uint32_t space, uint32_t label) {
    struct spool_bytes *found = NULL;
    TABLE_FIND(found, memory.accounts, hash_word(map_pair(space, label)),
               found->space == space && found->label == label);
    if (LIKELY(found))
        return found;
    record_lock();
    found =
        records_add(label ? RECORD_LABEL : RECORD_SPACE,
                    &(struct spool_bytes){.space = space, .label = label}, sizeof *found, false);
    found = found && table_add(&memory.accounts, found, hash_of_account) ? found : NULL;
    record_unlock();
    return found;
}

static struct allocation **chain_of(const void *data) {
    return &memory.chains[hash_word((uintptr_t)data) & (memory.chain_count - 1)];
}

static void link_in(struct allocation **chain, struct allocation *allocation) {
    allocation->next = *chain;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    *chain = allocation;
}

static struct allocation *unlink_at(struct allocation **link) {
    struct allocation *allocation = *link;
    *link = allocation->next;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    return allocation;
}

/* Doubles the chains and the allocations. The record lock keeps signals off meanwhile. */
COLD static bool grow(void) {
    struct memory old = {.chains = memory.chains, .chain_count = memory.chain_count};
    size_t count = old.chain_count ? 2 * old.chain_count : 64;
    record_lock();
    struct allocation **chains = arena_allocate(count * sizeof *chains);
    struct allocation *fresh = arena_allocate((count - old.chain_count) * sizeof *fresh);
    if (chains && fresh) {
        memory.chains = chains;
        memory.chain_count = count;
        for (size_t made = old.chain_count; made < count; made++)
            link_in(&memory.unused, fresh++);
        for (size_t at = 0; at < old.chain_count; at++)
            while (old.chains[at]) {
                struct allocation *moved = unlink_at(&old.chains[at]);
                link_in(chain_of(moved->data), moved);
            }
    }
    record_unlock();
    return memory.unused;
}

static void mark_peak(struct spool_bytes *space) {
    SPOOL_SET(space->peak, space->live);
    SPOOL_SET(space->serial, space->serial + 1);
}

/* A label saves its share of the peak only when it first changes after it, so that a new peak costs
 * the same however many labels there are. */
static uint64_t change(struct spool_bytes *label, uint64_t difference) {
    struct spool_bytes *space = account(label->space, 0);
    if (label->serial != space->serial) {
        SPOOL_SET(label->peak, label->live);
        SPOOL_SET(label->serial, space->serial);
    }
    SPOOL_SET(label->live, label->live + difference);
    SPOOL_SET(space->live, space->live + difference);
    if (space->live > space->peak)
        mark_peak(space);
    return space->live;
}

/* Devices can have address ranges of their own. */
bool memory_freed(uint32_t space, const void *data, uint64_t *live) {
    for (struct allocation **link = memory.chains ? chain_of(data) : NULL; link && *link;
         link = &(*link)->next) {
        if ((*link)->data == data && (*link)->label->space == space) {
            struct allocation *freed = unlink_at(link);
            *live = change(freed->label, -freed->bytes);
            link_in(&memory.unused, freed);
            return true;
        }
    }
    return false;
}

bool memory_allocated(uint32_t space, uint32_t label, const void *data, uint64_t bytes,
                      uint64_t *live) {
    /* An address that is handed out again was freed, whether or not anybody said so. */
    bool changed = memory_freed(space, data, live);
    if (!data || !bytes)
        return changed;
    struct spool_bytes *held = account(space, 0) ? account(space, label) : NULL;
    if (!held || (!memory.unused && !grow())) {
        spool_count_dropped(1);
        return changed;
    }
    struct allocation *allocation = unlink_at(&memory.unused);
    *allocation = (struct allocation){NULL, data, bytes, held};
    link_in(chain_of(data), allocation);
    *live = change(held, bytes);
    return true;
}

void memory_reset_peaks(void) {
    TABLE_EACH (struct spool_bytes, found, memory.accounts)
        if (!found->label)
            mark_peak(found);
}

void memory_forget(void) {
    memory = (struct memory){0};
}
