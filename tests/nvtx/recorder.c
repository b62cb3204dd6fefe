/* An NVTX injection library that prints each call as "nvtx: call arguments". With RECORDER_QUIET it
 * prints only, at exit, how many ranges were begun and how many are open. */
#define NVTX_NO_IMPL
#include <errno.h>
#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int quiet;
static long begun, open_ranges;
static nvtxRangeId_t last_range;

/* Leaves errno changed, as a real profiler may. */
#define SAY(format, ...)                                                                           \
    ((void)(quiet || dprintf(1, "nvtx: " format "\n", ##__VA_ARGS__)), errno = EDOM)

/* A handle is a string that is kept for good. */
static void *keep(const char *prefix, const char *text) {
    static char *kept[1024];
    static size_t count;
    char **place = &kept[__atomic_fetch_add(&count, 1, __ATOMIC_RELAXED)];
    return asprintf(place, "%s%s", prefix, text) < 0 ? NULL : *place;
}

static const char *tag(nvtxDomainHandle_t domain) {
    return domain ? (const char *)domain : "";
}

static void say_event(const char *call, nvtxDomainHandle_t domain,
                      const nvtxEventAttributes_t *event) {
    char details[128] = "";
    char *end = details;
    if (event->version != NVTX_VERSION || event->size != NVTX_EVENT_ATTRIB_STRUCT_SIZE)
        end += sprintf(end, " malformed");
    if (event->category)
        end += sprintf(end, " category %u", event->category);
    if (event->colorType == NVTX_COLOR_ARGB)
        end += sprintf(end, " colour %x", event->color);
    if (event->payloadType == NVTX_PAYLOAD_TYPE_DOUBLE)
        sprintf(end, " = %g", event->payload.dValue);
    else if (event->payloadType)
        sprintf(end, " = %" PRId64, event->payload.llValue);
    SAY("%s%s %s%s", call, tag(domain),
        event->messageType == NVTX_MESSAGE_TYPE_REGISTERED ? (const char *)event->message.registered
                                                           : "unregistered",
        details);
}

static void count(long step) {
    __atomic_fetch_add(&begun, step > 0, __ATOMIC_RELAXED);
    __atomic_fetch_add(&open_ranges, step, __ATOMIC_RELAXED);
}

static void mark(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    say_event("mark", domain, event);
}

static nvtxRangeId_t start(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    say_event("start", domain, event);
    count(1);
    return __atomic_add_fetch(&last_range, 1, __ATOMIC_RELAXED);
}

static void end(nvtxDomainHandle_t domain, nvtxRangeId_t id) {
    SAY("end%s %" PRIu64, tag(domain), id);
    count(-1);
}

/* Like nsys, these return -1 for success. */
static int push(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event) {
    say_event("push", domain, event);
    count(1);
    return -1;
}

static int pop(nvtxDomainHandle_t domain) {
    SAY("pop%s%s", tag(domain), gettid() == getpid() ? "" : " on a worker");
    count(-1);
    return -1;
}

static void name_category(nvtxDomainHandle_t domain, uint32_t category, const char *name) {
    SAY("category%s %u %s", tag(domain), category, name);
}

static nvtxStringHandle_t register_string(nvtxDomainHandle_t domain, const char *text) {
    SAY("register%s %s", tag(domain), text);
    return keep("", text);
}

static nvtxDomainHandle_t create_domain(const char *name) {
    SAY("domain %s", name);
    return keep("@", name);
}

static void name_thread(uint32_t thread, const char *name) {
    SAY("thread %s %s", thread == (uint32_t)gettid() ? "self" : "other", name);
}

static void say_totals(void) {
    if (quiet)
        dprintf(1, "{\"begun\": %ld, \"open\": %ld}\n", __atomic_load_n(&begun, __ATOMIC_RELAXED),
                __atomic_load_n(&open_ranges, __ATOMIC_RELAXED));
}

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table) {
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable core, domains;
    unsigned size;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &core, &size) ||
        !callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &domains, &size))
        return 0;
#define SET(table, id, function) (*(table)[id] = (NvtxFunctionPointer)(void (*)(void))(function))
    SET(core, NVTX_CBID_CORE_NameOsThreadA, name_thread);
    SET(domains, NVTX_CBID_CORE2_DomainMarkEx, mark);
    SET(domains, NVTX_CBID_CORE2_DomainRangeStartEx, start);
    SET(domains, NVTX_CBID_CORE2_DomainRangeEnd, end);
    SET(domains, NVTX_CBID_CORE2_DomainRangePushEx, push);
    SET(domains, NVTX_CBID_CORE2_DomainRangePop, pop);
    SET(domains, NVTX_CBID_CORE2_DomainNameCategoryA, name_category);
    SET(domains, NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
    SET(domains, NVTX_CBID_CORE2_DomainCreateA, create_domain);
    quiet = getenv("RECORDER_QUIET") != NULL;
    return atexit(say_totals) == 0;
}
