#include "dispatch/slot.h"

#include "api/guest.h"
#include "dispatch/pages.h"
#include "support/message.h"

enum {
    FRESH_BATCH = 8
};

_Static_assert(sizeof(void *) == sizeof(uint64_t), "a handle travels in a pointer");
_Static_assert(SLOTS_PER_CHUNK % FRESH_BATCH == 0, "a batch lies in one chunk");

struct slot *slot_chunks[SLOT_CHUNKS];

static uint32_t slots_made;
/* Lists of MOST_FREE_SLOTS each, from threads that close more than they open. */
static struct slot *batches;

void slot_warn_stale(uint64_t handle) {
    if (handle && audience_present()->count)
        message_once("a section was used after it was destroyed, or a range or kernel after it "
                     "ended; such calls are ignored. Check the lifetime of its handle");
}

static void make_slots(struct thread *thread) {
    if (slots_made > SLOT_INDEX_MASK) {
        message_once("%u sections and ranges exist at once; new ones are ignored. Destroy those "
                     "that are no longer used",
                     slots_made);
        return;
    }
    if (!slot_at(slots_made)) {
        struct slot *chunk = pages_map(SLOTS_PER_CHUNK * sizeof *chunk);
        if (!chunk) {
            message_once("out of memory: new sections are ignored. Raise the memory limit");
            return;
        }
        STORE_RELEASE(slot_chunks[slots_made / SLOTS_PER_CHUNK], chunk);
    }
    struct slot *slots = slot_at(slots_made);
    for (size_t i = 0; i < FRESH_BATCH; i++) {
        STORE(slots[i].handle, SLOT_FREE | slots_made++);
        slots[i].next_free = i + 1 < FRESH_BATCH ? &slots[i + 1] : NULL;
    }
    thread->free_slots = slots;
    thread->free_slot_count = FRESH_BATCH;
}

void slot_refill(struct thread *thread) {
    struct hold hold = hold_begin();
    if (batches) {
        thread->free_slots = batches;
        thread->free_slot_count = MOST_FREE_SLOTS;
        batches = batches->next_batch;
    } else {
        make_slots(thread);
    }
    hold_end(hold);
}

void slot_share_surplus(struct thread *thread) {
    struct hold hold = hold_begin();
    thread->free_slots->next_batch = batches;
    batches = thread->free_slots;
    thread->free_slots = NULL;
    thread->free_slot_count = 0;
    hold_end(hold);
}

/* Complemented, so that the 0 of an id that was never set stands for no section. */
uint32_t lapse_guest_section_id(lapse_section *section) {
    return section ? ~slot_short_id((uint64_t)section) : 0;
}

lapse_section *lapse_guest_section(uint32_t id) {
    const struct slot *slot = slot_at(~id);
    uint64_t handle = slot ? LOAD_ACQUIRE(slot->handle) : 0;
    bool live = handle && !(handle & SLOT_FREE) && slot_short_id(handle) == ~id &&
                LOAD(slot->kind) == SLOT_SECTION;
    return (lapse_section *)(live ? handle : 1);
}
