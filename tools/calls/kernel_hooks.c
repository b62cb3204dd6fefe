/* Kernels, fences, copies and memory: what Kokkos announces on a program's behalf. */
#include "calls/spans.h"
#include "recorder/store/memory_spaces.h"
#include "recorder/store/spool_writer.h"

/* Set in the id of a kernel whose end must wait for the device. */
#define FENCED (UINT64_C(1) << 63)

static void (*fence_devices)(uint32_t device);

LAPSE_HOOK(request_tool_settings)(uint32_t count, lapse_tool_settings *settings) {
    /* Kokkos would fence around every kernel; only those on a GPU need it. */
    if (count)
        settings->requires_global_fencing = false;
}

LAPSE_HOOK(provide_tool_programming_interface)(uint32_t count, lapse_tool_interface interface) {
    if (count && interface.fence)
        STORE(fence_devices, interface.fence);
}

static bool is_gpu(uint32_t device) {
    enum {
        SERIAL = 0,
        OPENMP = 1,
        HPX = 5,
        THREADS = 6
    };
    /* Kokkos 3.6.00 put the type where later versions have the device number. */
    uint32_t type = device >> 24 ? device >> 24 : device >> 17;
    return type != SERIAL && type != OPENMP && type != HPX && type != THREADS;
}

/* Outside thread_enter, because the fence calls the fence hooks. */
NOINLINE static bool fence(uint32_t device) {
    void (*wait)(uint32_t) = LOAD(fence_devices);
    if (!sink.fences || !wait)
        return false;
    wait(device);
    return true;
}

static void begin(const char *name, enum name_kind kind, uint32_t device, uint64_t *id) {
    bool on_gpu = kind != KIND_FENCE && is_gpu(device);
    bool fenced = UNLIKELY(on_gpu) && fence(device);
    *id = TOKEN_IGNORED;
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return;
    if (fenced && !LOAD(spool_head->fenced))
        STORE(spool_head->fenced, 1);
    sink_effort(&thread->sink, EFFORT_KERNEL);
    *id = ++thread->last_token | (fenced ? FENCED : 0);
    struct row *row = row_named(thread, name, on_gpu && !fenced ? KIND_LAUNCH : kind);
    span_begin(thread, row && !row->is_hidden ? row : NULL, *id, NULL);
    thread_leave(thread);
}

static void end(uint64_t id) {
    if (UNLIKELY(id & FENCED))
        fence(0);
    if (LIKELY(id > TOKEN_IGNORED))
        span_end_hook(id);
    else if (id != TOKEN_IGNORED)
        span_end_hook(TOKEN_UNKNOWN);
}

#define SPAN_HOOKS(what, kind)                                                                     \
    LAPSE_HOOK(begin_##what)(const char *name, uint32_t device, uint64_t *id) {                    \
        begin(name, kind, device, id);                                                             \
    }                                                                                              \
    LAPSE_HOOK(end_##what)(uint64_t id) {                                                          \
        end(id);                                                                                   \
    }

SPAN_HOOKS(parallel_for, KIND_PARALLEL_FOR)
SPAN_HOOKS(parallel_reduce, KIND_PARALLEL_REDUCE)
SPAN_HOOKS(parallel_scan, KIND_PARALLEL_SCAN)
SPAN_HOOKS(fence, KIND_FENCE)

static char *append_space(char *end, const lapse_space *space) {
    end = mempcpy(end, space->name, strnlen(space->name, sizeof space->name - 1));
    *end = '\0';
    return end;
}

LAPSE_HOOK(begin_deep_copy)
(lapse_space to_space, const char *to_label, const void *to, lapse_space from_space,
 const char *from_label, const void *from, uint64_t bytes) {
    (void)to_label, (void)to, (void)from_label, (void)from;
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    sink_effort(&thread->sink, EFFORT_COPY);
    static const char arrow[] = " -> ";
    char name[2 * sizeof(lapse_space) + sizeof arrow];
    append_space(mempcpy(append_space(name, &from_space), arrow, strlen(arrow)), &to_space);
    span_begin(thread, row_named(thread, name, KIND_COPY), TOKEN_COPY, &bytes);
    thread_leave(thread);
}

LAPSE_HOOK(end_deep_copy)(void) {
    span_end_hook(TOKEN_COPY);
}

/* `label` is NULL for a free. */
static void change_memory(const lapse_space *space, const char *label, const void *data,
                          uint64_t bytes) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    sink_effort(&thread->sink, EFFORT_MEMORY);
    char name[sizeof(lapse_space)];
    append_space(name, space);
    struct row *space_row = row_named(thread, name, KIND_SPACE);
    const struct row *label_row = label ? row_named(thread, label, KIND_LABEL) : NULL;
    uint64_t live = 0;
    /* The value is recorded under the lock too, so that threads' totals stay in order. */
    memory_lock();
    if (space_row &&
        (label_row ? memory_allocated(space_row->name, label_row->name, data, bytes, &live)
                   : memory_freed(space_row->name, data, &live)) &&
        sink_shows(&space_row->sink))
        sink_value(&thread->sink, &space_row->sink, (double)live);
    memory_unlock();
    thread_leave(thread);
}

LAPSE_HOOK(allocate_data)(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    change_memory(&space, label ? label : "", data, bytes);
}

LAPSE_HOOK(deallocate_data)
(lapse_space space, const char *label, const void *data, uint64_t bytes) {
    (void)label;
    change_memory(&space, NULL, data, bytes);
}
