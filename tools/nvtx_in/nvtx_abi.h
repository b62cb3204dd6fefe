/* The part of NVTX's binary interface that an injection library needs. NVTX only ever appends to
 * it, and declaring it here lets the tool build without NVIDIA's headers. */
#ifndef LAPSE_NVTX_IN_NVTX_ABI_H
#define LAPSE_NVTX_IN_NVTX_ABI_H

#include <stddef.h>
#include <stdint.h>

enum nvtx_message_type {
    NVTX_MESSAGE_ASCII = 1,
    NVTX_MESSAGE_WIDE,
    NVTX_MESSAGE_REGISTERED
};

/* nvtxEventAttributes_t */
struct nvtx_event {
    uint16_t version, size;
    uint32_t category;
    int32_t color_type;
    uint32_t color;
    int32_t payload_type, reserved;
    uint64_t payload;
    int32_t message_type;
    const void *message;
};

typedef void (*nvtx_function)(void);

/* NvtxExportTableCallbacks. A module's table points to the slots that the program calls through. */
struct nvtx_callbacks {
    size_t size;
    int (*get_module_table)(int module, nvtx_function ***table, unsigned *count);
};

typedef const void *nvtx_get_export_table(uint32_t id);

enum {
    NVTX_EXPORT_CALLBACKS = 1,
    NVTX_MODULE_CORE = 1,
    NVTX_MODULE_DOMAINS = 5,
    NVTX_NO_DEPTH = -2 /* what a push and a pop return with no tool attached */
};

#endif
