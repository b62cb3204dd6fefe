/* What NVTX's handles stand for, and the names that Lapse is given for its events. */
#ifndef LAPSE_NVTX_IN_NAMES_H
#define LAPSE_NVTX_IN_NAMES_H

#include "nvtx_in/nvtx_abi.h"

#include <lapse/types.h>
#include <stdbool.h>

/* A domain's handle is its prefix, "name:". NULL is the default domain, which has none. A
 * registered string's handle is its text with its domain's prefix. Both last for ever. */
const char *names_domain(int message_type, const void *name);
const char *names_register(const char *domain, int message_type, const void *text);
void names_define_category(const char *domain, uint32_t number, int message_type, const void *name);
/* Thread names wait here for the thread that has this system id. NULL if none does. */
void names_keep_for_thread(uint32_t tid, int message_type, const void *name);
const char *names_take_for_thread(uint32_t tid);

/* An event as Lapse is told it. */
struct label {
    const char *text; /* NULL if the event has no name */
    lapse_attributes attributes;
    char *allocated;
    char buffer[256];
};

/* `event` may be NULL. */
void label_make(struct label *label, const char *domain, const struct nvtx_event *event);
void label_free(struct label *label);

static inline const lapse_attributes *attributes_if_any(const lapse_attributes *attributes) {
    return attributes->category ? attributes : NULL;
}

static inline struct nvtx_event event_named(int message_type, const void *message) {
    return (struct nvtx_event){
        .size = sizeof(struct nvtx_event), .message_type = message_type, .message = message};
}

#endif
