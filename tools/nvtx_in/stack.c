#include "nvtx_in/stack.h"

#include "nvtx_in/names.h"
#include "support/compiler.h"
#include "support/kernel.h"
#include "support/message.h"
#include "support/vector.h"

#include <errno.h>
#include <lapse/lapse.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* A range that has to be pushed again if one below it, of another domain, ends first. */
struct open_range {
    const char *domain;
    size_t name_at; /* in the stack's names */
    uint32_t category;
};

static _Thread_local struct stack {
    size_t plain_depth; /* of the default domain's ranges at the bottom, which are only counted */
    VECTOR(struct open_range) above;
    VECTOR(char) names;
    bool is_known;
} self;

static pthread_key_t exit_key;
static bool has_exit_key;

static void forget_thread(void *stack_address) {
    struct stack *stack = stack_address;
    VECTOR_FREE(stack->above);
    VECTOR_FREE(stack->names);
    stack->is_known = false;
}

__attribute__((constructor)) static void watch_thread_exits(void) {
    has_exit_key = pthread_key_create(&exit_key, forget_thread) == 0;
}

/* NVTX asks for the system's id, and many programs give it pthread_self(). */
void thread_take_name(void) {
    const char *name = names_take_for_thread((uint32_t)own_tid());
    if (name || (name = names_take_for_thread((uint32_t)pthread_self())))
        lapse_thread_name(name);
}

static COLD void meet_thread(struct stack *stack) {
    stack->is_known = true;
    if (has_exit_key)
        pthread_setspecific(exit_key, stack);
    thread_take_name();
}

static void push_region(const char *text, uint32_t category) {
    if (category)
        lapse_region_push_with(
            text, &(lapse_attributes){.size = sizeof(lapse_attributes), .category = category});
    else
        lapse_region_push(text);
}

static COLD bool grow(struct stack *stack, size_t name_size) {
    int saved_errno = errno;
    size_t depth = stack->above.count;
    size_t used = stack->names.count;
    bool grown =
        VECTOR_EXTEND(stack->above, depth + 1) && VECTOR_EXTEND(stack->names, used + name_size);
    stack->above.count = depth;
    stack->names.count = used;
    if (!grown)
        message_once("out of memory: an NVTX range is not recorded. Raise the memory limit");
    errno = saved_errno;
    return grown;
}

/* Names are short, and the C library's calls would take longer. Returns `end` if it is too long. */
ALWAYS_INLINE char *append(char *to, const char *end, const char *text) {
    while (to < end && (*to = *text++))
        to++;
    return to;
}

/* Returns the kept name, or NULL if the stack has no room for it. */
ALWAYS_INLINE const char *remember(struct stack *stack, const char *domain, const char *prefix,
                                   const char *text, uint32_t category) {
    if (UNLIKELY(stack->above.count == stack->above.capacity || !stack->names.items))
        return NULL;
    size_t at = stack->names.count;
    char *name = stack->names.items + at;
    const char *end = stack->names.items + stack->names.capacity;
    const char *last = append(append(name, end, prefix), end, text);
    if (UNLIKELY(last == end))
        return NULL;
    stack->names.count += (size_t)(last - name) + 1;
    stack->above.items[stack->above.count++] = (struct open_range){domain, at, category};
    return name;
}

static NOINLINE int push_slowly(struct stack *stack, const char *domain,
                                const struct nvtx_event *event) {
    if (UNLIKELY(!stack->is_known))
        meet_thread(stack);
    struct label label;
    label_make(&label, domain, event);
    const char *text = label.text ? label.text : "(unnamed)";
    uint32_t category = label.attributes.category;
    bool is_plain = !domain && !stack->above.count;
    stack->plain_depth += is_plain;
    if (is_plain || remember(stack, domain, "", text, category) ||
        (grow(stack, strlen(text) + 1) && remember(stack, domain, "", text, category)))
        push_region(text, category);
    label_free(&label);
    return NVTX_NO_DEPTH;
}

int stack_push(const char *domain, const struct nvtx_event *event) {
    struct stack *stack = &self;
    bool is_simple = domain && event && event->size >= sizeof *event && !event->category &&
                     event->message_type == NVTX_MESSAGE_ASCII && event->message;
    const char *name = is_simple ? remember(stack, domain, domain, event->message, 0) : NULL;
    if (!name)
        return push_slowly(stack, domain, event);
    lapse_region_push(name);
    return NVTX_NO_DEPTH;
}

static NOINLINE int push_text_slowly(const char *text) {
    struct nvtx_event event = event_named(NVTX_MESSAGE_ASCII, text);
    return stack_push(NULL, &event);
}

int stack_push_text(const char *text) {
    struct stack *stack = &self;
    if (UNLIKELY(stack->above.count || !stack->is_known))
        return push_text_slowly(text);
    stack->plain_depth++;
    lapse_region_push(text);
    return NVTX_NO_DEPTH;
}

/* Ends the range below above[first], and keeps the times of those from there on right. */
static COLD void pop_from_below(const struct stack *stack, size_t first) {
    message_once("the NVTX range \"%s\" outlasts one of another domain that it began in. It is cut "
                 "in two there, and counts as two calls",
                 stack->names.items + stack->above.items[first].name_at);
    for (size_t at = first; at <= stack->above.count; at++)
        lapse_region_pop();
    for (size_t at = first; at < stack->above.count; at++)
        push_region(stack->names.items + stack->above.items[at].name_at,
                    stack->above.items[at].category);
}

static COLD int pop_out_of_order(struct stack *stack, const char *domain) {
    struct open_range *ranges = stack->above.items;
    size_t first = stack->above.count;
    while (first && ranges[first - 1].domain != domain)
        first--;
    if (first) {
        pop_from_below(stack, first);
        memmove(&ranges[first - 1], &ranges[first],
                (stack->above.count-- - first) * sizeof *ranges);
    } else if (!domain && stack->plain_depth) {
        pop_from_below(stack, 0);
        stack->plain_depth--;
    } else {
        message_once("an NVTX pop is ignored, as its thread has no range of its domain open. Pair "
                     "each pop with a push");
    }
    return NVTX_NO_DEPTH;
}

ALWAYS_INLINE int pop(const char *domain) {
    struct stack *stack = &self;
    size_t depth = stack->above.count;
    if (LIKELY(!depth && !domain && stack->plain_depth)) {
        stack->plain_depth--;
    } else if (depth && stack->above.items[depth - 1].domain == domain) {
        stack->above.count--;
        stack->names.count = depth > 1 ? stack->above.items[depth - 1].name_at : 0;
    } else {
        return pop_out_of_order(stack, domain);
    }
    lapse_region_pop();
    return NVTX_NO_DEPTH;
}

int stack_pop(const char *domain) {
    return pop(domain);
}

int stack_pop_default(void) {
    return pop(NULL);
}
