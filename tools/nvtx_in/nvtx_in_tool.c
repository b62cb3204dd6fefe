/* An NVTX injection library: a program's NVTX calls become calls to liblapse. */
#include "nvtx_in/names.h"
#include "nvtx_in/stack.h"
#include "support/compiler.h"
#include "support/message.h"

#include <dlfcn.h>
#include <errno.h>
#include <lapse/lapse.h>
#include <lapse/tool.h>
#include <stdlib.h>

/* It is a source of events, and takes none. */
void lapse_tool_attach(const lapse_host *host, lapse_callbacks *callbacks) {
    message_defer_to(host->claim_message);
    callbacks->size = 0;
}

static void mark(const char *domain, const struct nvtx_event *event) {
    struct label label;
    label_make(&label, domain, event);
    lapse_mark_with(label.text, attributes_if_any(&label.attributes));
    label_free(&label);
}

static uint64_t start(const char *domain, const struct nvtx_event *event) {
    struct label label;
    label_make(&label, domain, event);
    lapse_range range = lapse_range_begin_with(label.text, attributes_if_any(&label.attributes));
    label_free(&label);
    return range;
}

static void end(const char *domain, uint64_t range) {
    (void)domain;
    lapse_range_end(range);
}

static void mark_event(const struct nvtx_event *event) {
    mark(NULL, event);
}

static uint64_t start_event(const struct nvtx_event *event) {
    return start(NULL, event);
}

static int push_event(const struct nvtx_event *event) {
    return stack_push(NULL, event);
}

static int push_wide(const void *text) {
    struct nvtx_event event = event_named(NVTX_MESSAGE_WIDE, text);
    return stack_push(NULL, &event);
}

/* NVTX has each of these calls twice, for char and for wchar_t. */
#define TEXT_CALLS(form, type)                                                                     \
    static void mark_##form(const void *text) {                                                    \
        struct nvtx_event event = event_named(type, text);                                         \
        mark(NULL, &event);                                                                        \
    }                                                                                              \
    static uint64_t start_##form(const void *text) {                                               \
        struct nvtx_event event = event_named(type, text);                                         \
        return start(NULL, &event);                                                                \
    }                                                                                              \
    static void name_category_##form(uint32_t number, const void *name) {                          \
        names_define_category(NULL, number, type, name);                                           \
    }                                                                                              \
    static void name_domain_category_##form(const char *domain, uint32_t number,                   \
                                            const void *name) {                                    \
        names_define_category(domain, number, type, name);                                         \
    }                                                                                              \
    static void name_thread_##form(uint32_t tid, const void *name) {                               \
        names_keep_for_thread(tid, type, name);                                                    \
        thread_take_name();                                                                        \
    }                                                                                              \
    static const char *register_##form(const char *domain, const void *text) {                     \
        return names_register(domain, type, text);                                                 \
    }                                                                                              \
    static const char *create_domain_##form(const void *name) {                                    \
        return names_domain(type, name);                                                           \
    }

TEXT_CALLS(ascii, NVTX_MESSAGE_ASCII)
TEXT_CALLS(wide, NVTX_MESSAGE_WIDE)

#define CALL(id, function) [id] = (nvtx_function)(function)

/* By NvtxCallbackIdCore. */
static const nvtx_function core_calls[] = {
    CALL(1, mark_event),          CALL(2, mark_ascii),         CALL(3, mark_wide),
    CALL(4, start_event),         CALL(5, start_ascii),        CALL(6, start_wide),
    CALL(7, lapse_range_end),     CALL(8, push_event),         CALL(9, stack_push_text),
    CALL(10, push_wide),          CALL(11, stack_pop_default), CALL(12, name_category_ascii),
    CALL(13, name_category_wide), CALL(14, name_thread_ascii), CALL(15, name_thread_wide),
};

/* By NvtxCallbackIdCore2. */
static const nvtx_function domain_calls[] = {
    CALL(1, mark),
    CALL(2, start),
    CALL(3, end),
    CALL(4, stack_push),
    CALL(5, stack_pop),
    CALL(8, name_domain_category_ascii),
    CALL(9, name_domain_category_wide),
    CALL(10, register_ascii),
    CALL(11, register_wide),
    CALL(12, create_domain_ascii),
    CALL(13, create_domain_wide),
};

static void fill(const struct nvtx_callbacks *callbacks, int module, const nvtx_function *calls,
                 size_t count) {
    nvtx_function **slots = NULL;
    unsigned slot_count = 0;
    if (callbacks->get_module_table(module, &slots, &slot_count))
        for (size_t id = 0; id < count && id < slot_count; id++)
            if (calls[id] && slots[id])
                *slots[id] = calls[id];
}

/* A tool's NVTX calls, such as nvtx_tool's, only repeat events that Lapse has had. */
static bool is_in_tool(const void *address) {
    Dl_info caller;
    Dl_info hook;
    void *library =
        dladdr(address, &caller) ? dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *init = library ? dlsym(library, "kokkosp_init_library") : NULL;
    if (library)
        dlclose(library);
    dlerror();
    return init && dladdr(init, &hook) && hook.dli_fbase == caller.dli_fbase;
}

/* For a user who has set only NVTX's variable. */
static void imply_timer(void) {
    if (!getenv("KOKKOS_TOOLS_LIBS") && !getenv("KOKKOS_PROFILE_LIBRARY") &&
        !getenv("LAPSE_CONFIG"))
        lapse_init(&(int){2}, (char *[]){"", (char[]){"--kokkos-tools-libs=timer"}, NULL});
}

/* NVTX calls this once for each executable or library that uses it. */
LAPSE_TOOL_EXPORT int InitializeInjectionNvtx2(nvtx_get_export_table *get_table);
int InitializeInjectionNvtx2(nvtx_get_export_table *get_table) {
    int saved_errno = errno;
    const struct nvtx_callbacks *callbacks = get_table(NVTX_EXPORT_CALLBACKS);
    bool serves = callbacks && !is_in_tool(callbacks);
    if (serves) {
        imply_timer();
        fill(callbacks, NVTX_MODULE_CORE, core_calls, COUNT_OF(core_calls));
        fill(callbacks, NVTX_MODULE_DOMAINS, domain_calls, COUNT_OF(domain_calls));
    }
    errno = saved_errno;
    return serves;
}
