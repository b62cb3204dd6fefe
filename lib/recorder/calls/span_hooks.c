#include "recorder/calls/span_hooks.h"

#include "recorder/calls/loose_spans.h"
#include "recorder/process/tools.h"
#include "support/annotations.h"

/* A kernel's id is its thread above its token, with this if its end must wait for the device. */
#define FENCED (UINT64_C(1) << 63)
/* The id of a kernel or fence whose begin was ignored. */
#define IGNORED UINT64_C(4)

static void (*fence_devices)(uint32_t device);

/* `node` may be NULL. */
ALWAYS_INLINE void begin_at(struct thread *thread, struct node_tally *node, uint32_t token,
                            const uint64_t *value) {
    if (LIKELY(node))
        span_open(thread, node, token, value);
    else
        span_skip(thread, token);
    thread_exit_hook(thread);
}

NOINLINE static struct node_tally *look_up(struct thread *thread, const char *text,
                                           enum name_kind kind) {
    return span_child(thread, thread_name_for(thread, text, kind), NULL);
}

ALWAYS_INLINE struct node_tally *child_named(struct thread *thread, const char *text,
                                             enum name_kind kind) {
    struct node_tally *node = thread->expected;
    return LIKELY(node_is_named(node, text, kind)) ? node : look_up(thread, text, kind);
}

ALWAYS_INLINE void push(const char *text, uint32_t token) {
    struct thread *thread = thread_enter();
    if (LIKELY(thread))
        begin_at(thread, child_named(thread, text, KIND_REGION), token, NULL);
}

ALWAYS_INLINE void end(uint32_t token, uint32_t owner) {
    struct thread *thread = thread_enter_for(true);
    if (UNLIKELY(!thread))
        return;
    struct node_tally *node = thread->top;
    if (UNLIKELY(node->figures.token != token || thread->has_loose_spans ||
                 (owner && owner != thread->id))) {
        span_end_slowly(thread, token, owner);
        return;
    }
    span_close(thread, node, clock_read(thread->has_counter));
    thread_exit_hook(thread);
}

EVENT_PATH void region_push(const char *text) {
    push(text, TOKEN_REGION);
}

EVENT_PATH void region_pop(void) {
    end(TOKEN_REGION, 0);
}

EVENT_PATH void scope_push(const char *text, uintptr_t scope) {
    push(text, token_of_scope(scope));
}

EVENT_PATH void scope_pop(uintptr_t scope) {
    end(token_of_scope(scope), 0);
}

static bool has_attributes(const struct node_tally *node, const char *text,
                           const lapse_attributes *attributes) {
    return node->kind == (KIND_REGION | KIND_WITH_ATTRIBUTES) &&
           node->name->category == attributes->category &&
           (node->file && attributes->file ? node->name->line == attributes->line &&
                                                 strcmp(node->file->text, attributes->file) == 0
                                           : !node->file && !attributes->file) &&
           strcmp(node->name->text, text) == 0;
}

static void push_with(const char *text, const lapse_attributes *attributes, uint32_t token) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    struct node_tally *node = thread->expected;
    if (!attributes || (!attributes->category && !attributes->file)) {
        node = child_named(thread, text, KIND_REGION);
    } else if (!has_attributes(node, text, attributes)) {
        const struct spool_name *file = NULL;
        const struct spool_name *name =
            thread_name_with(thread, text, KIND_REGION, attributes, &file);
        node = span_child(thread, name, file);
    }
    begin_at(thread, node, token, NULL);
}

static void push_lap(int64_t iteration, uint32_t token) {
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    thread_add_effort(thread, EFFORT_LAP);
    struct node_tally *node = thread->expected;
    if (node->kind != (KIND_LAP | KIND_BY_NAME))
        node = look_up(thread, LAPSE_LAP_NAME, KIND_LAP);
    if (node && node->flags & TALLY_HAS_LAPS)
        SPOOL_SET(node->laps->open_iteration, iteration);
    begin_at(thread, node, token, &(uint64_t){(uint64_t)iteration});
}

void region_push_with(const char *text, const lapse_attributes *attributes) {
    push_with(text, attributes, TOKEN_REGION);
}

void region_push_lap(int64_t iteration) {
    push_lap(iteration, TOKEN_REGION);
}

void scope_push_with(const char *text, const lapse_attributes *attributes, const int64_t *lap,
                     uintptr_t scope) {
    if (lap)
        push_lap(*lap, token_of_scope(scope));
    else
        push_with(text, attributes, token_of_scope(scope));
}

/* Kokkos would fence around every kernel; only those on a GPU need it. */
void kernel_request_settings(uint32_t count, lapse_tool_settings *settings) {
    if (count)
        settings->requires_global_fencing = false;
}

void kernel_take_fence(uint32_t count, lapse_tool_interface interface) {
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

/* Only the timer fences. Outside the thread, because the fence calls the fence hooks. */
NOINLINE static bool fence(uint32_t device) {
    void (*wait)(uint32_t) = LOAD(fence_devices);
    if (!wait || !tools_have(SPOOL_TIMER) || LOAD(spool_phase) == SPOOL_ENDED)
        return false;
    wait(device);
    return true;
}

EVENT_PATH NOINLINE static uint64_t begin_kernel(const char *text, enum name_kind kind,
                                                 uint32_t device) {
    bool on_gpu = kind != KIND_FENCE && is_gpu(device);
    bool fenced = UNLIKELY(on_gpu) && fence(device);
    struct thread *thread = thread_enter();
    if (UNLIKELY(!thread))
        return IGNORED;
    if (fenced && !LOAD(spool_head->fenced))
        SPOOL_SET(spool_head->fenced, 1);
    kind = on_gpu && !fenced ? KIND_LAUNCH : kind;
    struct node_tally *node = thread->expected;
    if (UNLIKELY(!node_is_named(node, text, kind))) {
        if (kind == KIND_FENCE && is_tool_fence(text)) {
            thread_exit_hook(thread);
            return IGNORED;
        }
        node = look_up(thread, text, kind);
    }
    uint32_t token = ++thread->last_token << 2 | TOKEN_KERNEL;
    uint64_t id = (fenced ? FENCED : 0) | (uint64_t)thread->id << 32 | token;
    begin_at(thread, node, token, NULL);
    return id;
}

#define KERNEL_HOOK(hook, kind)                                                                    \
    EVENT_PATH void hook(const char *text, uint32_t device, uint64_t *id) {                        \
        *id = begin_kernel(text, kind, device);                                                    \
    }

KERNEL_HOOK(kernel_begin_for, KIND_PARALLEL_FOR)
KERNEL_HOOK(kernel_begin_reduce, KIND_PARALLEL_REDUCE)
KERNEL_HOOK(kernel_begin_scan, KIND_PARALLEL_SCAN)
KERNEL_HOOK(fence_begin, KIND_FENCE)

EVENT_PATH void kernel_end(uint64_t id) {
    if (UNLIKELY(id & FENCED))
        fence(0);
    uint32_t owner = (uint32_t)((id & ~FENCED) >> 32);
    /* An invented id matches nothing. */
    if (LIKELY(id != IGNORED))
        end(((uint32_t)id & ~(uint32_t)TOKEN_SORT_MASK) | TOKEN_KERNEL, owner ? owner : UINT32_MAX);
}

static char *append_space(char *end, const lapse_space *space) {
    end = mempcpy(end, space->name, strnlen(space->name, sizeof space->name - 1));
    *end = '\0';
    return end;
}

void copy_begin(lapse_space to_space, const char *to_label, const void *to, lapse_space from_space,
                const char *from_label, const void *from, uint64_t bytes) {
    (void)to_label;
    struct thread *thread = thread_enter();
    if (!thread)
        return;
    thread_add_effort(thread, EFFORT_COPY);
    bool fills = is_fill(&from_space, from_label);
    /* Nothing moves in a copy of a view to itself. */
    bytes = fills || (from && from == to) ? 0 : bytes;
    char text[2 * sizeof(lapse_space) + sizeof " -> "];
    append_space(fills ? stpcpy(text, "fill ") : stpcpy(append_space(text, &from_space), " -> "),
                 &to_space);
    struct node_tally *node = child_named(thread, text, fills ? KIND_FILL : KIND_COPY);
    if (node)
        SPOOL_SET(node->figures.bytes, node->figures.bytes + bytes);
    begin_at(thread, node, TOKEN_COPY, &bytes);
}

void copy_end(void) {
    end(TOKEN_COPY, 0);
}

uint64_t source_begin_span(const struct spool_name *name, bool traced, const void *caller) {
    struct thread *thread = name ? thread_enter() : NULL;
    if (UNLIKELY(!thread))
        return 0;
    struct node_tally *node = thread->expected;
    if (UNLIKELY(node->name_id != name->id))
        node = span_child(thread, name, NULL);
    thread->caller = (uintptr_t)caller;
    if (node && !traced)
        node->flags |= TALLY_IS_UNTRACED;
    uint64_t now = LIKELY(node) ? span_open(thread, node, TOKEN_SOURCE, NULL) : 0;
    thread_exit_hook(thread);
    return now;
}

uint64_t source_end_span(const struct span_payload *payload) {
    struct thread *thread = thread_enter_for(true);
    if (UNLIKELY(!thread))
        return 0;
    uint64_t now = clock_read(thread->has_counter);
    struct node_tally *node = thread->top;
    if (UNLIKELY(node->figures.token != TOKEN_SOURCE)) {
        span_end_slowly(thread, TOKEN_SOURCE, 0);
        return now;
    }
    if (payload && payload->bytes)
        RECORD_SET(thread->mirror, node->figures.bytes, node->figures.bytes + payload->bytes);
    if (payload && span_is_traced(thread, node))
        stream_add_long(&thread->stream, LONG_PAYLOAD, now,
                        (struct spool_long_event){(uint32_t)payload->peer, (uint32_t)payload->tag,
                                                  payload->bytes});
    span_close(thread, node, now);
    thread_exit_hook(thread);
    return now;
}
