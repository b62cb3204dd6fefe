/* What the two paths of a section call share. */
#ifndef LAPSE_API_SECTION_H
#define LAPSE_API_SECTION_H

#include "api/copy.h"
#include "dispatch/slot.h"

#include <lapse/lapse.h>

lapse_section *section_create_slowly(const char *name, const lapse_attributes *attributes);
void section_start_slowly(uint64_t handle);
void section_stop_slowly(uint64_t handle);
void section_destroy_slowly(uint64_t handle);

void section_keep_long_description(struct slot *slot, const char *name, size_t name_size,
                                   const char *file);

ALWAYS_INLINE void section_keep_description(struct slot *slot, const char *name,
                                            const lapse_attributes *attributes) {
    size_t name_size = strlen(name) + 1;
    slot->has_attributes = attributes != NULL;
    if (LIKELY(!attributes && name_size <= sizeof slot->short_text)) {
        copy_terminated(slot->short_text, name, name_size - 1);
        slot->name = slot->short_text;
        return;
    }
    slot->category = attributes ? attributes->category : 0;
    slot->line = attributes ? attributes->line : 0;
    slot->file = NULL;
    section_keep_long_description(slot, name, name_size, attributes ? attributes->file : NULL);
}

ALWAYS_INLINE uint32_t id_in(const struct slot *slot, size_t lane) {
    return (uint32_t)LOAD(slot->ids[lane]);
}

#endif
