/* Shows a program's annotations to Nsight Systems, Nsight Compute and any other NVTX profiler. */
#include "labels.h"
#include "sections.h"
#include "spans.h"
#include "support/annotations.h"
#include "support/arena.h"
#include "support/guard.h"
#include "support/kernel.h"
#include "support/message.h"
#include "support/options.h"
#include "support/pairing.h"
#include "support/tool_list.h"

#include <errno.h>
#include <lapse/tool.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const lapse_host *host;
static unsigned hosts;
/* A profiler is attached, and the last finalize has not come. */
static bool active;
static struct thread first_thread, *idle = &first_thread;
static uint64_t kernels;

/* Runs `statement` inside the record `thread`, so that the program cannot tell, whatever the
 * profiler does. A signal handler's calls are dropped meanwhile. */
#define IF_ACTIVE(statement)                                                                       \
    do {                                                                                           \
        struct thread *thread = LOAD_ACQUIRE(active) ? enter() : NULL;                             \
        if (!thread)                                                                               \
            break;                                                                                 \
        int saved_errno = errno, cancel_state;                                                     \
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);                             \
        statement;                                                                                 \
        pthread_setcancelstate(cancel_state, NULL);                                                \
        thread_leave(&thread->head);                                                               \
        errno = saved_errno;                                                                       \
    } while (0)

static struct thread *enter(void) {
    struct thread_head *head = thread_enter_quickly(&first_thread.head);
    return (struct thread *)(head ? head : thread_enter_slowly(true));
}

static struct thread_head *create_thread(void) {
    struct thread *thread = idle ? idle : arena_allocate(sizeof *thread);
    idle = thread ? thread->next_idle : NULL;
    return (struct thread_head *)thread;
}

static void end_thread(struct thread_head *head) {
    struct thread *thread = (struct thread *)head;
    if (LOAD(active))
        spans_pop_all(thread);
    pairing_hand_over(head);
    thread->inherited = 0;
    thread->outermost = NULL;
    thread->next_idle = idle;
    idle = thread;
}

static bool forked(struct thread_head *own) {
    idle = NULL;
    if (own)
        own->starts = (struct open_starts){0};
    pairing_forget();
    labels_forked();
    spans_forked((struct thread *)own);
    return true;
}

static void after_fork_in_child(void) {
    threads_notice_fork(true);
}

/* Nsight Systems gives a range that is never ended no length and a false start. */
static void finish(void) {
    IF_ACTIVE({
        thread_leave(&thread->head);
        threads_lock();
        if (__atomic_exchange_n(&active, false, __ATOMIC_RELAXED)) {
            spans_pop_all(thread);
            spans_end_ranges();
            sections_end_all();
        }
        threads_unlock();
    });
}

/* `id` is 0 for a span that pairs by nesting. `lap` may be NULL. */
static void push_any(const char *name, const lapse_attributes *attributes, const int64_t *lap,
                     uintptr_t id) {
    IF_ACTIVE({
        nvtxEventAttributes_t label = label_for(name, attributes, &name);
        label.payloadType = lap ? NVTX_PAYLOAD_TYPE_INT64 : NVTX_PAYLOAD_UNKNOWN;
        label.payload.llValue = lap ? *lap : 0;
        span_begin(thread, id, label, name);
    });
}

static void push_with(const char *name, const lapse_attributes *attributes) {
    push_any(name, attributes, NULL, 0);
}

static void push_lap(int64_t iteration) {
    push_any(LAPSE_LAP_NAME, NULL, &iteration, 0);
}

static void push(const char *name, uintptr_t id) {
    push_any(name, NULL, NULL, id);
}

static void pop(uintptr_t id) {
    IF_ACTIVE(span_end(thread, id));
}

/* Odd, unlike a scope's address. */
static uint64_t new_span_id(void) {
    return __atomic_fetch_add(&kernels, 2, __ATOMIC_RELAXED) + 1;
}

/* NVTX empties its table of calls when it finds no profiler to inject. */
static bool profiler_attached(void) {
    nvtxInitialize(NULL);
    const nvtxGlobals_t *calls = &NVTX_VERSIONED_IDENTIFIER(nvtxGlobals);
    return calls->nvtxDomainRangePushEx_impl_fnptr || calls->nvtxDomainRangeStartEx_impl_fnptr ||
           calls->nvtxDomainMarkEx_impl_fnptr;
}

static void set_up(void) {
    struct guard guard;
    guard_enter(&guard);
    options_load(host ? host->start_directory : ".");
    if (!options_switch_off() && profiler_attached()) {
        static const struct thread_kind kind = {
            .create = create_thread, .end = end_thread, .forked = forked};
        threads_prepare(&kind, &first_thread.head);
        pthread_atfork(NULL, NULL, after_fork_in_child);
        /* After the profiler's own exit handler is registered, so that this one runs before it. */
        atexit(finish);
        STORE_RELEASE(active, true);
    }
    guard_leave(&guard);
}

static void set_up_once(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    (void)version, (void)device_count, (void)devices;
    __atomic_fetch_add(&hosts, 1, __ATOMIC_RELAXED);
    set_up_once();
    if (!host && position == 0 && !options_switch_off())
        tool_list_warn_if_ignored();
}

LAPSE_HOOK(finalize_library)(void) {
    if (LOAD(hosts) && __atomic_sub_fetch(&hosts, 1, __ATOMIC_RELAXED) == 0)
        finish();
}

LAPSE_HOOK(parse_args)(int argc, char **argv) {
    struct guard guard;
    guard_enter(&guard);
    options_parse_arguments(argc, argv);
    guard_leave(&guard);
}

LAPSE_HOOK(print_help)(char *program) {
    (void)program;
    fputs("nvtx_tool shows sections, regions and kernels to an NVTX profiler, such as nsys.\n",
          stderr);
    options_print_help(stderr, FOR_NVTX);
}

LAPSE_HOOK(request_tool_settings)(uint32_t count, lapse_tool_settings *settings) {
    if (count && settings)
        settings->requires_global_fencing = false;
}

LAPSE_HOOK(push_profile_region)(const char *name) {
    push(name, 0);
}

LAPSE_HOOK(pop_profile_region)(void) {
    pop(0);
}

#define KERNEL_HOOKS(hook)                                                                         \
    LAPSE_HOOK(begin_##hook)(const char *name, uint32_t device, uint64_t *id) {                    \
        (void)device;                                                                              \
        *id = 0;                                                                                   \
        IF_ACTIVE(span_begin(thread, *id = new_span_id(), label_for_kernel(name), NULL));          \
    }                                                                                              \
    LAPSE_HOOK(end_##hook)(uint64_t id) {                                                          \
        if (id)                                                                                    \
            pop(id);                                                                               \
    }

KERNEL_HOOKS(parallel_for)
KERNEL_HOOKS(parallel_reduce)
KERNEL_HOOKS(parallel_scan)

/* Fences made for a tool's sake are not the program's. */
LAPSE_HOOK(begin_fence)(const char *name, uint32_t device, uint64_t *id) {
    (void)device;
    *id = LOAD(active) && name && !is_tool_fence(name) ? new_span_id() : 0;
    if (*id)
        push(name, *id);
}

LAPSE_HOOK(end_fence)(uint64_t id) {
    if (id)
        pop(id);
}

LAPSE_HOOK(begin_deep_copy)
(lapse_space to_space, const char *to_label, const void *to, lapse_space from_space,
 const char *from_label, const void *from, uint64_t bytes) {
    (void)to_label, (void)to, (void)from;
    IF_ACTIVE({
        char name[2 * sizeof to_space.name + sizeof "copy  to "];
        bool fills = is_fill(&from_space, from_label);
        if (fills)
            snprintf(name, sizeof name, "fill %.63s", to_space.name);
        else
            snprintf(name, sizeof name, "copy %.63s to %.63s", from_space.name, to_space.name);
        nvtxEventAttributes_t label = label_for(name, NULL, NULL);
        label.payloadType = fills ? NVTX_PAYLOAD_UNKNOWN : NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
        label.payload.ullValue = bytes;
        span_begin(thread, 0, label, NULL);
    });
}

LAPSE_HOOK(end_deep_copy)(void) {
    pop(0);
}

static void create(const char *name, const lapse_attributes *attributes, uint32_t *id) {
    *id = 0;
    IF_ACTIVE(*id = section_create(&thread->head, name, attributes));
}

LAPSE_HOOK(create_profile_section)(const char *name, uint32_t *id) {
    create(name, NULL, id);
}

LAPSE_HOOK(start_profile_section)(uint32_t id) {
    IF_ACTIVE(section_start(&thread->head, id));
}

LAPSE_HOOK(stop_profile_section)(uint32_t id) {
    IF_ACTIVE(section_stop(&thread->head, id));
}

LAPSE_HOOK(destroy_profile_section)(uint32_t id) {
    IF_ACTIVE(section_destroy(&thread->head, id));
}

static void mark(const char *name, const lapse_attributes *attributes) {
    IF_ACTIVE({
        nvtxEventAttributes_t label = label_for(name, attributes, NULL);
        nvtxDomainMarkEx(label_domain(), &label);
    });
}

LAPSE_HOOK(profile_event)(const char *name) {
    mark(name, NULL);
}

static void counter(const char *name, double value) {
    IF_ACTIVE({
        nvtxEventAttributes_t label = label_for(name, NULL, NULL);
        label.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
        label.payload.dValue = value;
        nvtxDomainMarkEx(label_domain(), &label);
    });
}

static void define_category(uint32_t category, const char *name, uint32_t argb) {
    IF_ACTIVE(label_define_category(category, name, argb));
}

static void thread_name(const char *name) {
    IF_ACTIVE(nvtxNameOsThreadA((uint32_t)own_tid(), name));
}

void lapse_tool_attach(const lapse_host *given, lapse_callbacks *callbacks) {
    host = given;
    message_defer_to(host->claim_message);
    set_up_once();
    lapse_callbacks ours = {.size = callbacks->size};
    size_t size = callbacks->size < sizeof ours ? callbacks->size : sizeof ours;
    if (LOAD(active)) {
        memcpy(&ours, callbacks, size);
        ours.create_section_with = create;
        ours.push_region_with = push_with;
        ours.push_scope = push;
        ours.push_scope_with = push_any;
        ours.pop_scope = pop;
        ours.mark_with = mark;
        ours.push_lap = push_lap;
        ours.define_category = define_category;
        ours.counter = counter;
        ours.thread_name = thread_name;
    }
    /* With no profiler attached, only these are left, and events cost what they do with no tool. */
    ours.print_help = callbacks->print_help;
    ours.request_tool_settings = callbacks->request_tool_settings;
    ours.flags = LAPSE_TOOL_THREAD_SAFE;
    memcpy(callbacks, &ours, size);
}
