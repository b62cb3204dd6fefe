/* Section calls in the usual case: a known thread, a live handle, and tools that can simply be
 * called. A few checks, then a tail call. */
#include "api/section.h"
#include "dispatch/pairing.h"

lapse_section *lapse_section_create(const char *name) {
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct thread *thread = thread_cached();
    struct slot *slot = LIKELY(thread && name && audience->hot_count) ? slot_take(thread) : NULL;
    if (UNLIKELY(!slot))
        return section_create_slowly(name, NULL);
    STORE(slot->open, 0);
    section_keep_description(slot, name, NULL);
    uint64_t handle = slot_open(slot, SLOT_SECTION, audience);
    const struct hot_hooks *hooks = audience->hot;
    do {
        uint32_t id = slot_short_id(handle);
        hooks->create(name, &id);
        STORE(slot->ids[hooks->lane], id);
    } while (UNLIKELY(++hooks < &audience->hot[audience->hot_count]));
    return (lapse_section *)handle;
}

/* In these, the last call is a tail call. */
static NOINLINE void start_several(const struct audience *audience, const struct slot *slot) {
    const struct hot_hooks *hooks = audience->hot;
    do
        hooks->start(id_in(slot, hooks->lane));
    while (++hooks < &audience->hot[audience->hot_count - 1]);
    hooks->start(id_in(slot, hooks->lane));
}

static NOINLINE void stop_several(const struct audience *audience, const struct slot *slot) {
    const struct hot_hooks *hooks = &audience->hot[audience->hot_count - 1];
    do
        hooks->stop(id_in(slot, hooks->lane));
    while (--hooks > audience->hot);
    hooks->stop(id_in(slot, hooks->lane));
}

/* A slot that was never used has no audience, so the NULL handle fails this test too. */
ALWAYS_INLINE bool is_direct(const struct slot *slot, uint64_t handle,
                             const struct audience *audience) {
    return LIKELY(slot) && LIKELY(LOAD_ACQUIRE(slot->handle) == handle) &&
           LIKELY(LOAD_ACQUIRE(slot->audience) == audience);
}

void lapse_section_start(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct thread *thread = thread_cached();
    const struct slot *slot = slot_at(handle);
    if (UNLIKELY(!thread || !is_direct(slot, handle, audience) ||
                 !pairing_start_quickly(thread, handle)))
        section_start_slowly(handle);
    else if (LIKELY(audience->hot_count == 1))
        audience->hot[0].start(id_in(slot, audience->hot[0].lane));
    else
        start_several(audience, slot);
}

void lapse_section_stop(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct thread *thread = thread_cached();
    const struct slot *slot = slot_at(handle);
    if (UNLIKELY(!thread || !is_direct(slot, handle, audience) ||
                 !pairing_stop_quickly(thread, slot, handle)))
        section_stop_slowly(handle);
    else if (LIKELY(audience->hot_count == 1))
        audience->hot[0].stop(id_in(slot, audience->hot[0].lane));
    else
        stop_several(audience, slot);
}

void lapse_section_destroy(lapse_section *section) {
    uint64_t handle = (uint64_t)section;
    const struct audience *audience = LOAD_ACQUIRE(hearing.direct);
    struct thread *thread = thread_cached();
    struct slot *slot = slot_at(handle);
    if (UNLIKELY(!thread || !is_direct(slot, handle, audience) || audience->hot_count != 1 ||
                 LOAD(slot->kind) != SLOT_SECTION || LOAD(thread->dropped_count))) {
        section_destroy_slowly(handle);
        return;
    }
    uint32_t id = id_in(slot, audience->hot[0].lane);
    STORE(slot->handle, handle | SLOT_FREE);
    slot_give_back(thread, slot);
    audience->hot[0].destroy(id);
}
