#include "labels.h"

#include "support/bounds.h"
#include "support/demangle.h"
#include "support/hash.h"
#include "support/map.h"
#include "support/message.h"
#include "support/options.h"
#include "support/signal_lock.h"

#include <pthread.h>
#include <stdlib.h>

/* Never changed or freed. */
struct label {
    nvtxStringHandle_t registered; /* NULL if the profiler does not register strings */
    bool is_kernel;
    const char *shown; /* the text, or a kernel's demangled name */
    char text[];
};

static struct signal_lock lock;
/* From the hash of a text, or the next free key after it, to its label. */
static struct map labels;
/* Labels by hash, read without the lock. */
static const struct label *recent[4096];
static uint32_t colours[1 << 16];
static nvtxDomainHandle_t domain;

void labels_forked(void) {
    if (signal_lock_break(&lock))
        labels = (struct map){0};
}

static void create_domain(void) {
    const char *name = option_text(OPTION_NVTX_DOMAIN);
    if (name)
        domain = nvtxDomainCreateA(name);
}

nvtxDomainHandle_t label_domain(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_domain);
    return domain;
}

static bool is_label_of(const struct label *label, const char *text, bool is_kernel) {
    return label->is_kernel == is_kernel && strcmp(label->text, text) == 0;
}

static const struct label *find_or_add(const char *text, bool is_kernel, uint64_t key) {
    struct label *label;
    for (; (label = (struct label *)map_get(&labels, key)); key++)
        if (is_label_of(label, text, is_kernel))
            return label;
    size_t size = strlen(text) + 1;
    label = labels.count < MAX_NAMES ? malloc(sizeof *label + size) : NULL;
    if (!label || !map_put(&labels, key, (uint64_t)label)) {
        free(label);
        return NULL;
    }
    memcpy(label->text, text, size);
    const char *demangled = is_kernel ? demangle_kernel_name(text) : NULL;
    label->is_kernel = is_kernel;
    label->shown = demangled ? demangled : label->text;
    label->registered = nvtxDomainRegisterStringA(label_domain(), label->shown);
    return label;
}

static const struct label *intern(const char *text, bool is_kernel) {
    uint64_t key = hash_text(text, is_kernel);
    const struct label *label = LOAD_ACQUIRE(recent[key % COUNT_OF(recent)]);
    if (label && is_label_of(label, text, is_kernel))
        return label;
    signal_lock_take(&lock);
    label = find_or_add(text, is_kernel, key);
    signal_lock_release(&lock);
    if (label)
        STORE_RELEASE(recent[key % COUNT_OF(recent)], label);
    else
        message_once("there are more than %d names, or no memory for them: new ones are shown as "
                     "\"(other)\". Keep numbers out of names",
                     MAX_NAMES);
    return label;
}

/* "name | file.c" */
static const struct label *intern_with_place(const char *name, const char *file) {
    const char *slash = strrchr(file, '/');
    file = slash ? slash + 1 : file;
    char on_stack[256];
    size_t size = strlen(name) + strlen(file) + sizeof " | ";
    char *on_heap = size > sizeof on_stack ? malloc(size) : NULL;
    char *text = size > sizeof on_stack ? on_heap : on_stack;
    if (text)
        stpcpy(stpcpy(stpcpy(text, name), " | "), file);
    const struct label *label = intern(text ? text : name, false);
    free(on_heap);
    return label;
}

static nvtxEventAttributes_t event_of(const struct label *label, const lapse_attributes *attributes,
                                      const char **text) {
    const char *words = label ? label->shown : "(other)";
    if (text)
        *text = words;
    nvtxEventAttributes_t event = {.version = NVTX_VERSION,
                                   .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                   .category = attributes ? attributes->category : 0};
    if (label && label->registered) {
        event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
        event.message.registered = label->registered;
    } else {
        event.messageType = NVTX_MESSAGE_TYPE_ASCII;
        event.message.ascii = words;
    }
    event.color = event.category < COUNT_OF(colours) ? LOAD(colours[event.category]) : 0;
    event.colorType = event.color ? NVTX_COLOR_ARGB : NVTX_COLOR_UNKNOWN;
    return event;
}

nvtxEventAttributes_t label_for(const char *name, const lapse_attributes *attributes,
                                const char **text) {
    name = name ? name : "";
    return event_of(attributes && attributes->file && *attributes->file
                        ? intern_with_place(name, attributes->file)
                        : intern(name, false),
                    attributes, text);
}

nvtxEventAttributes_t label_for_kernel(const char *name) {
    return event_of(intern(name ? name : "", true), NULL, NULL);
}

void label_define_category(uint32_t category, const char *name, uint32_t argb) {
    if (category < COUNT_OF(colours))
        STORE(colours[category], argb);
    nvtxDomainNameCategoryA(label_domain(), category, name);
}
