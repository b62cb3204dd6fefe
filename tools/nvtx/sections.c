#include "sections.h"

#include "labels.h"
#include "support/annotations.h"
#include "support/pairing.h"

struct section {
    struct handle_slot head;
    nvtxEventAttributes_t label;
    const char *name;
    size_t open_ranges;
};

static uint64_t starts_so_far;

uint32_t section_create(struct thread_head *thread, const char *name,
                        const lapse_attributes *attributes) {
    struct section *section = handle_take(&thread->spare_slots, sizeof *section);
    if (!section)
        return 0;
    section->label = label_for(name, attributes, &section->name);
    STORE(section->open_ranges, 0);
    return (uint32_t)handle_open(&section->head);
}

static struct section *find(uint32_t id) {
    struct section *section = handle_find_id(id, sizeof *section);
    if (!section)
        warn_unknown_section();
    return section;
}

void section_start(struct thread_head *thread, uint32_t id) {
    struct section *section = find(id);
    struct open_start *start = section ? open_starts_next(&thread->starts) : NULL;
    if (!start)
        return;
    *start = (struct open_start){.id = id,
                                 .subject = section,
                                 .time = __atomic_fetch_add(&starts_so_far, 1, __ATOMIC_RELAXED),
                                 .value = nvtxDomainRangeStartEx(label_domain(), &section->label)};
    __atomic_fetch_add(&section->open_ranges, 1, __ATOMIC_RELAXED);
    open_starts_add(&thread->starts);
}

static void end_range(struct open_starts *starts, struct open_start *start, void *unused) {
    (void)unused;
    nvtxRangeId_t range = start->value;
    __atomic_fetch_sub(&((struct section *)start->subject)->open_ranges, 1, __ATOMIC_RELAXED);
    open_starts_remove(starts, start);
    nvtxDomainRangeEnd(label_domain(), range);
}

void section_stop(struct thread_head *thread, uint32_t id) {
    const struct section *section = find(id);
    struct open_start *own = section ? open_starts_newest(&thread->starts, id) : NULL;
    if (own)
        end_range(&thread->starts, own, NULL);
    if (own || !section)
        return;
    thread_leave(thread);
    threads_lock();
    if (!pairing_close_oldest(id, end_range, NULL))
        warn_unmatched_stop(section->name);
    threads_unlock();
}

void section_destroy(struct thread_head *thread, uint32_t id) {
    struct section *section = find(id);
    if (!section || !handle_close(&section->head, LOAD(section->head.handle)))
        return;
    if (!LOAD(section->open_ranges)) {
        handle_give_back(&thread->spare_slots, &section->head);
        return;
    }
    thread_leave(thread);
    threads_lock();
    pairing_close_all(id, end_range, NULL);
    handle_give_back(&thread->spare_slots, &section->head);
    threads_unlock();
}

void sections_end_all(void) {
    pairing_close_all(0, end_range, NULL);
}
