#include "dispatch/shield.h"

#include "support/message.h"
#include "support/vector.h"

#include <string.h>

enum {
    SPANS_RESERVED = 1024
};

struct open_span {
    uint64_t id;
    uintptr_t thread;
    enum span_kind kind;
};

static VECTOR(struct open_span) open_spans[LANES];
bool shield_was_used;

bool shield_enter(const struct tool *tool, struct hold *hold) {
    *hold = hold_begin();
    if (!tool->running) {
        hold_end(*hold);
        return false;
    }
    shield_was_used = true;
    return true;
}

void shield_prepare(const struct tool *tool) {
    if (tool->shielded && VECTOR_EXTEND(open_spans[tool->lane], SPANS_RESERVED))
        open_spans[tool->lane].count = 0;
}

bool shield_begin_span(const struct tool *tool, enum span_kind kind) {
    struct open_span *span = VECTOR_PUSH(open_spans[tool->lane]);
    if (span)
        *span = (struct open_span){.thread = thread_address(), .kind = kind};
    else
        message_once("out of memory: some spans are dropped. Raise the memory limit");
    return span != NULL;
}

void shield_set_span_id(const struct tool *tool, uint64_t id) {
    /* The begin hook may have retired its own tool, or let others in while it fenced. */
    for (size_t at = open_spans[tool->lane].count; at--;) {
        struct open_span *span = &open_spans[tool->lane].items[at];
        if (span->thread == thread_address()) {
            span->id = id;
            return;
        }
    }
}

static void close_span(const struct tool *tool, size_t at) {
    struct open_span *spans = open_spans[tool->lane].items;
    struct open_span span = spans[at];
    memmove(&spans[at], &spans[at + 1], (--open_spans[tool->lane].count - at) * sizeof span);
    call_end_hook(tool, span.kind, span.id);
}

void shield_end_span(const struct tool *tool, enum span_kind kind, uint64_t id) {
    struct hold hold;
    if (!shield_enter(tool, &hold))
        return;
    /* Many tools give every kernel the id 0, so this thread's own span is the better match. */
    size_t match = SIZE_MAX;
    for (size_t at = open_spans[tool->lane].count; at--;) {
        const struct open_span *span = &open_spans[tool->lane].items[at];
        bool own = span->thread == thread_address();
        if (span->kind != kind || span->id != id || (!own && !span_has_id(kind)))
            continue;
        match = at;
        if (own)
            break;
    }
    if (match != SIZE_MAX)
        close_span(tool, match);
    hold_end(hold);
}

void shield_close_thread(void) {
    EACH_TOOL (tool, audience_present()) {
        for (size_t at = open_spans[tool->lane].count; at-- && tool->running;) {
            const struct open_span *span = &open_spans[tool->lane].items[at];
            /* A span with an id may yet end on another thread. */
            if (span->thread == thread_address() && !span_has_id(span->kind))
                close_span(tool, at);
        }
    }
}

void shield_close_tool(const struct tool *tool) {
    while (open_spans[tool->lane].count)
        close_span(tool, open_spans[tool->lane].count - 1);
}
