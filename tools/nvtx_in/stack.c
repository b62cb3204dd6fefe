#include "nvtx_in/stack.h"

#include "nvtx_in/names.h"
#include "support/compiler.h"
#include "support/kernel.h"
#include "support/message.h"

#include <errno.h>
#include <lapse/lapse.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* Each is a scope, so it may end before a later one of another domain. */
struct open_range {
    lapse_scope scope;
    const char *domain;
    struct open_range *next;
};

static _Thread_local struct stack {
    struct open_range *open; /* the newest first */
    struct open_range *spare;
    bool is_known;
} self;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_ranges(struct open_range *range) {
    for (struct open_range *next; range; range = next) {
        next = range->next;
        free(range);
    }
}

static void forget_thread(void *stack_address) {
    struct stack *stack = stack_address;
    free_ranges(stack->open);
    free_ranges(stack->spare);
    *stack = (struct stack){0};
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

static COLD bool add_spare(struct stack *stack) {
    int saved_errno = errno;
    if (!stack->is_known)
        meet_thread(stack);
    if (!(stack->spare = calloc(1, sizeof *stack->spare)))
        message_once("out of memory: an NVTX range is not recorded. Raise the memory limit");
    errno = saved_errno;
    return stack->spare;
}

ALWAYS_INLINE int push(const char *domain, const char *text, const lapse_attributes *attributes) {
    struct stack *stack = &self;
    if (UNLIKELY(!stack->spare) && !add_spare(stack))
        return NVTX_NO_DEPTH;
    struct open_range *range = stack->spare;
    stack->spare = range->next;
    range->domain = domain;
    range->next = stack->open;
    stack->open = range;
    if (attributes)
        lapse_scope_push_with(&range->scope, text, attributes);
    else
        lapse_scope_push(&range->scope, text);
    return NVTX_NO_DEPTH;
}

/* Names are short, and the C library's calls would take longer. Returns `end` if it is too long. */
ALWAYS_INLINE char *append(char *to, const char *end, const char *text) {
    while (to < end && (*to = *text++))
        to++;
    return to;
}

int stack_push(const char *domain, const struct nvtx_event *event) {
    struct label label;
    const char *end = label.buffer + sizeof label.buffer;
    if (domain && event && event->size >= sizeof *event && !event->category &&
        event->message_type == NVTX_MESSAGE_ASCII && event->message &&
        append(append(label.buffer, end, domain), end, event->message) < end)
        return push(domain, label.buffer, NULL);
    label_make(&label, domain, event);
    push(domain, label.text, attributes_if_any(&label.attributes));
    label_free(&label);
    return NVTX_NO_DEPTH;
}

int stack_push_text(const char *text) {
    return push(NULL, text, NULL);
}

ALWAYS_INLINE int pop(const char *domain) {
    struct stack *stack = &self;
    struct open_range **link = &stack->open;
    while (*link && UNLIKELY((*link)->domain != domain))
        link = &(*link)->next;
    struct open_range *range = *link;
    if (UNLIKELY(!range)) {
        message_once("an NVTX pop is ignored, as its thread has no range of its domain open. Pair "
                     "each pop with a push");
        return NVTX_NO_DEPTH;
    }
    *link = range->next;
    lapse_scope_pop(&range->scope);
    range->next = stack->spare;
    stack->spare = range;
    return NVTX_NO_DEPTH;
}

int stack_pop(const char *domain) {
    return pop(domain);
}

int stack_pop_default(void) {
    return pop(NULL);
}
