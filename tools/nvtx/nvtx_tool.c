/* Shows a program's annotations to Nsight Systems, Nsight Compute and any other NVTX profiler. */
#include "labels.h"
#include "sections.h"
#include "support/annotations.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/options.h"
#include "support/tool_list.h"

#include <errno.h>
#include <lapse/tool.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static const lapse_host *host;
static unsigned hosts;
/* A profiler is attached, and the last finalize has not come. */
static bool active;
static pthread_key_t thread_key;
static bool has_thread_key;

static _Thread_local struct thread {
    size_t depth;
    size_t inherited; /* pushes made before a fork, whose pops mean nothing here */
    bool inside;      /* a signal handler's calls are dropped meanwhile */
    bool watched;
} self;

/* Runs `statement` so that the program cannot tell, whatever the profiler does. */
#define UNNOTICED(statement)                                                                       \
    do {                                                                                           \
        if (self.inside)                                                                           \
            break;                                                                                 \
        int saved_errno = errno, cancel_state;                                                     \
        self.inside = true;                                                                        \
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);                             \
        statement;                                                                                 \
        pthread_setcancelstate(cancel_state, NULL);                                                \
        self.inside = false;                                                                       \
        errno = saved_errno;                                                                       \
    } while (0)

#define IF_ACTIVE(statement)                                                                       \
    do {                                                                                           \
        if (LOAD_ACQUIRE(active))                                                                  \
            UNNOTICED(statement);                                                                  \
    } while (0)

static void pop_all(void *unused) {
    (void)unused;
    for (; self.depth; self.depth--)
        nvtxDomainRangePop(label_domain());
    self.watched = false;
}

static void push_label(nvtxEventAttributes_t label) {
    if (!self.watched && has_thread_key)
        self.watched = pthread_setspecific(thread_key, &self) == 0;
    self.depth++;
    nvtxDomainRangePushEx(label_domain(), &label);
}

static void push(const char *name, const lapse_attributes *attributes) {
    IF_ACTIVE(push_label(label_for(name, attributes, NULL)));
}

static void pop_if_open(void) {
    if (self.depth) {
        self.depth--;
        nvtxDomainRangePop(label_domain());
    } else if (self.inherited) {
        self.inherited--;
    } else {
        warn_unmatched_end(NULL);
    }
}

static void pop(void) {
    IF_ACTIVE(pop_if_open());
}

/* Nsight Systems gives a range that is never ended no length and a false start. */
static void finish(void) {
    IF_ACTIVE({
        STORE(active, false);
        pop_all(NULL);
        sections_end_all();
    });
}

static void before_fork(void) {
    labels_lock();
    sections_lock();
}

static void after_fork(void) {
    sections_unlock();
    labels_unlock();
}

static void after_fork_in_child(void) {
    self.inherited += self.depth;
    self.depth = 0;
    sections_forget_ranges();
    after_fork();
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
        has_thread_key = pthread_key_create(&thread_key, pop_all) == 0;
        pthread_atfork(before_fork, after_fork, after_fork_in_child);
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
    UNNOTICED(options_parse_arguments(argc, argv));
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
    push(name, NULL);
}

LAPSE_HOOK(pop_profile_region)(void) {
    pop();
}

#define KERNEL_HOOKS(hook)                                                                         \
    LAPSE_HOOK(begin_##hook)(const char *name, uint32_t device, uint64_t *id) {                    \
        (void)device;                                                                              \
        *id = 1;                                                                                   \
        IF_ACTIVE(push_label(label_for_kernel(name)));                                             \
    }                                                                                              \
    LAPSE_HOOK(end_##hook)(uint64_t id) {                                                          \
        (void)id;                                                                                  \
        pop();                                                                                     \
    }

KERNEL_HOOKS(parallel_for)
KERNEL_HOOKS(parallel_reduce)
KERNEL_HOOKS(parallel_scan)

/* Fences made for a tool's sake are not the program's. */
LAPSE_HOOK(begin_fence)(const char *name, uint32_t device, uint64_t *id) {
    (void)device;
    *id = LOAD(active) && name && !is_tool_fence(name);
    if (*id)
        push(name, NULL);
}

LAPSE_HOOK(end_fence)(uint64_t id) {
    if (id)
        pop();
}

LAPSE_HOOK(begin_deep_copy)
(lapse_space to_space, const char *to_label, const void *to, lapse_space from_space,
 const char *from_label, const void *from, uint64_t bytes) {
    (void)to_label, (void)to, (void)from_label, (void)from;
    IF_ACTIVE({
        char name[2 * sizeof to_space.name + sizeof "copy  to "];
        snprintf(name, sizeof name, "copy %.63s to %.63s", from_space.name, to_space.name);
        nvtxEventAttributes_t label = label_for(name, NULL, NULL);
        label.payloadType = NVTX_PAYLOAD_TYPE_UNSIGNED_INT64;
        label.payload.ullValue = bytes;
        push_label(label);
    });
}

LAPSE_HOOK(end_deep_copy)(void) {
    pop();
}

static void push_lap(int64_t iteration) {
    IF_ACTIVE({
        nvtxEventAttributes_t label = label_for(LAPSE_LAP_NAME, NULL, NULL);
        label.payloadType = NVTX_PAYLOAD_TYPE_INT64;
        label.payload.llValue = iteration;
        push_label(label);
    });
}

static void create(const char *name, const lapse_attributes *attributes, uint32_t *id) {
    *id = 0;
    IF_ACTIVE(*id = section_create(name, attributes));
}

LAPSE_HOOK(create_profile_section)(const char *name, uint32_t *id) {
    create(name, NULL, id);
}

LAPSE_HOOK(start_profile_section)(uint32_t id) {
    IF_ACTIVE(section_start(id));
}

LAPSE_HOOK(stop_profile_section)(uint32_t id) {
    IF_ACTIVE(section_stop(id));
}

LAPSE_HOOK(destroy_profile_section)(uint32_t id) {
    IF_ACTIVE(section_destroy(id));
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
    /* In memory: a thread's first use of `self` may clobber vector registers before glibc 2.40. */
    volatile double kept = value;
    IF_ACTIVE({
        nvtxEventAttributes_t label = label_for(name, NULL, NULL);
        label.payloadType = NVTX_PAYLOAD_TYPE_DOUBLE;
        label.payload.dValue = kept;
        nvtxDomainMarkEx(label_domain(), &label);
    });
}

static void define_category(uint32_t category, const char *name, uint32_t argb) {
    IF_ACTIVE(label_define_category(category, name, argb));
}

static void thread_name(const char *name) {
    IF_ACTIVE(nvtxNameOsThreadA((uint32_t)syscall(SYS_gettid), name));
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
        ours.push_region_with = push;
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
