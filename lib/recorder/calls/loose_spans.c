#include "recorder/calls/loose_spans.h"

#include "recorder/store/lock.h"
#include "recorder/store/records.h"
#include "support/annotations.h"

enum {
    /* So that memory stays bounded in a program that leaves spans open again and again. */
    MOST_LOOSE_SPANS = 65536
};

struct loose_span {
    struct spool_loose_span record; /* not in use if there is no node */
    struct loose_span *older;
    struct node_tally *node;
    uint64_t began, loosened;
    int64_t iteration;
    uint32_t token;
    bool is_traced;
};

/* Those that have ended with a kernel or fence open. Under the thread table's lock. */
static struct thread *lingering;

static void note_loose_spans(struct thread *thread) {
    STORE(thread->has_loose_spans, thread->loose_spans || thread->excess_depth);
}

/* The lists change under the record lock, which keeps signals off. */
static struct loose_span *add_loose(struct thread *thread, uint32_t token, uint64_t began) {
    struct loose_span *span = thread->spare_spans;
    if (span)
        thread->spare_spans = span->older;
    else if (thread->loose_count < MOST_LOOSE_SPANS)
        span = records_add(RECORD_OPEN_SPAN, &(struct loose_span){0}, sizeof *span, false);
    if (!span)
        return NULL;
    struct loose_span **link = &thread->loose_spans;
    while (*link && (*link)->began > began)
        link = &(*link)->older;
    *span = (struct loose_span){span->record, *link, .began = began, .token = token};
    *link = span;
    thread->loose_count++;
    note_loose_spans(thread);
    return span;
}

COLD void span_skip(struct thread *thread, uint32_t token) {
    bool is_too_deep = thread->excess_depth || span_is_at_nesting_limit(thread);
    if (is_too_deep) {
        if (span_is_at_nesting_limit(thread))
            message_once("regions nest more than 4,096 deep; deeper ones are folded into the "
                         "deepest. Check that each push has its pop");
        spool_count_folded();
    }
    record_lock();
    if (is_too_deep || !add_loose(thread, token, clock_now()))
        thread->excess_depth++;
    /* What is begun from here on is skipped too. */
    thread->expected = thread->excess_depth ? &no_node : thread->expected;
    note_loose_spans(thread);
    record_unlock();
}

/* `parent` has ended. Its open child is the one that left the chain at the same tick. The
 * figures of a copy or a source have no place for it. */
static void orphan_child(const struct thread *thread, const struct node_tally *parent,
                         uint64_t began, uint64_t loosened, uint64_t now) {
    for (struct loose_span *span = thread->loose_spans; span && span->began >= began;
         span = span->older)
        if (span->node && span->node->parent == parent && span->loosened == loosened &&
            span->token != TOKEN_COPY && span->token != TOKEN_SOURCE)
            SPOOL_SET(span->record.orphaned, now);
}

static void close_top(struct thread *thread, const struct ending *ending) {
    struct node_tally *node = thread->top;
    if (span_is_traced(thread, node))
        ending_trace(ending, node->name_id, thread->id, node->figures.common.stamp);
    orphan_child(thread, node, node->figures.common.stamp, ending->now, ending->now);
    span_close_tally(thread, node, ending->now);
    SPOOL_SET(node->figures.unfinished, node->figures.unfinished + ending->is_unfinished);
}

/* Its tally forgets the call until it ends, and so is free for the next. */
static void loosen_top(struct thread *thread, const struct ending *ending) {
    struct node_tally *node = thread->top;
    struct spool_figures *figures = &node->figures.common;
    struct loose_span *span = add_loose(thread, node->figures.token, figures->stamp);
    if (!span) {
        message_once("more than 65,536 spans have outlasted the one that they began in; further "
                     "ones, such as \"%.80s\", are closed with it and flagged unfinished. Check "
                     "that each begin has its end",
                     node_text(node));
        close_top(thread, &(struct ending){ending->caller, ending->now, .is_unfinished = true});
        return;
    }
    span->node = node;
    span->loosened = ending->now;
    SPOOL_SET(span->record.orphaned, 0);
    span->is_traced = span_is_traced(thread, node);
    span->iteration = node->flags & TALLY_HAS_LAPS ? node->laps->open_iteration : 0;
    node->flags &= FILTER_MASK | TALLY_HAS_LAPS;
    SPOOL_SET(figures->open, 0);
    SPOOL_SET(figures->calls, figures->calls - 1);
    SPOOL_SET(span->record.open.thread, figures->thread);
    SPOOL_SET(span->record.open.node, figures->subject);
    SPOOL_SET(span->record.open.began, span->began);
    thread->top = node->parent;
    span_expect(thread, &node->next);
}

static void close_loose(struct thread *thread, struct loose_span **link,
                        const struct ending *ending) {
    struct loose_span *span = *link;
    struct node_tally *node = span->node;
    if (node) {
        uint64_t ticks = ticks_between(since_reset(span->began), ending->now);
        SPOOL_SET(span->record.open.began, 0);
        SPOOL_SET(node->figures.common.calls, node->figures.common.calls + 1);
        figures_add_interval(spool_mirror, &node->figures.common, ticks);
        SPOOL_SET(node->figures.unfinished, node->figures.unfinished + ending->is_unfinished);
        if (span->record.orphaned)
            SPOOL_SET(node->figures.outlasting,
                      node->figures.outlasting +
                          ticks_between(since_reset(span->record.orphaned), ending->now));
        orphan_child(thread, node, span->began, span->loosened, ending->now);
        if (node->flags & TALLY_HAS_LAPS)
            node_add_lap(node, span->iteration, ending->now, ticks);
    }
    if (node && span->is_traced) {
        ending_trace(ending, node->name_id, thread->id, span->began);
        filter_end(node->flags & FILTER_MASK);
    }
    *link = span->older;
    span->older = thread->spare_spans;
    thread->spare_spans = span;
    thread->loose_count--;
    note_loose_spans(thread);
}

/* An open span: one in the chain, or a loose one, or neither. */
struct found {
    struct node_tally *node;
    struct loose_span **link;
};

/* A plain pop ends the newest region, with a scope or without. */
static bool ends(uint32_t token, uint32_t open_token) {
    return token == (token == TOKEN_REGION ? open_token & TOKEN_SORT_MASK : open_token);
}

static struct found find_newest(struct thread *thread, uint32_t token) {
    struct node_tally *node = thread->top;
    while (node->figures.token && !ends(token, node->figures.token))
        node = node->parent;
    uint64_t began = node->figures.token ? node->figures.common.stamp : 0;
    for (struct loose_span **link = &thread->loose_spans; *link && (*link)->began >= began;
         link = &(*link)->older)
        if (ends(token, (*link)->token))
            return (struct found){.link = link};
    return (struct found){.node = node->figures.token ? node : NULL};
}

static bool close_found(struct thread *thread, struct found found, const struct ending *ending) {
    if (!found.node && !found.link)
        return false;
    record_lock();
    if (found.link)
        close_loose(thread, found.link, ending);
    while (found.node && thread->top != found.node)
        loosen_top(thread, ending);
    if (found.node)
        close_top(thread, ending);
    record_unlock();
    return true;
}

static bool close_elsewhere(const struct ending *ending, uint32_t token, uint32_t owner) {
    bool is_closed = false;
    EACH_THREAD (head) {
        struct thread *thread = (struct thread *)head;
        if (is_closed || thread == ending->caller || (owner && thread->id != owner) ||
            !thread_visit(head))
            continue;
        is_closed = close_found(thread, find_newest(thread, token), ending);
        thread_end_visit(head);
    }
    for (struct thread **link = &lingering; !is_closed && *link; link = &(*link)->next_ended) {
        struct thread *thread = *link;
        is_closed = thread->id == owner && close_found(thread, find_newest(thread, token), ending);
        if (is_closed && !thread->loose_spans) {
            *link = thread->next_ended;
            break;
        }
    }
    return is_closed;
}

/* A scope whose region a stray pop has closed ends what was pushed in its place. */
static bool close_plain_region(struct thread *thread, const struct ending *ending) {
    struct found found = find_newest(thread, TOKEN_REGION);
    uint32_t token = found.node ? found.node->figures.token : found.link ? (*found.link)->token : 0;
    return token == TOKEN_REGION && close_found(thread, found, ending);
}

static void count_unmatched(const struct thread *thread) {
    if (thread_inherited_end())
        return;
    spool_add_to(&spool_head->unmatched_ends, 1);
    bool has_closed = thread->guess != &thread->top->first_child;
    warn_unmatched_end(
        has_closed ? node_text((const struct node_tally *)((char *)thread->guess -
                                                           offsetof(struct node_tally, next)))
                   : NULL);
}

static bool close_own(struct thread *thread, uint32_t token, const struct ending *ending) {
    struct found found = find_newest(thread, token);
    if (thread->excess_depth && (token == TOKEN_REGION || token == TOKEN_COPY || !found.node)) {
        thread->excess_depth--;
        note_loose_spans(thread);
        return true;
    }
    /* A plain end in the trace would be taken for that of a newer loose span of the same name. */
    if (found.node != thread->top ||
        (thread->loose_spans && thread->loose_spans->began >= found.node->figures.common.stamp)) {
        span_keep_watch(thread);
        return close_found(thread, found, ending);
    }
    thread->popped_token = found.node->figures.token == token ? 0 : found.node->figures.token;
    span_close(thread, found.node, ending->now);
    return true;
}

NOINLINE void span_end_slowly(struct thread *thread, uint32_t token, uint32_t owner) {
    const struct ending ending = {thread, .now = clock_now()};
    bool is_closed = (!owner || owner == thread->id) && close_own(thread, token, &ending);
    /* Timers that push a region and then an NVTX range often pop them in that order too. */
    if (!is_closed && !owner && token == thread->popped_token &&
        thread->top->figures.token == TOKEN_REGION)
        is_closed = close_own(thread, TOKEN_REGION, &ending);
    thread_exit_hook(thread);
    if (is_closed)
        return;
    bool is_scope = token != TOKEN_REGION && (token & TOKEN_SORT_MASK) == TOKEN_REGION;
    threads_lock();
    if (!((owner || is_scope) && close_elsewhere(&ending, token, owner)) &&
        !(is_scope && close_plain_region(thread, &ending)))
        count_unmatched(thread);
    threads_unlock();
}

bool spans_end_with_thread(struct thread *thread) {
    const struct ending ending = {thread, clock_now(), .is_unfinished = true};
    span_keep_watch(thread);
    record_lock();
    while (thread->top->figures.token)
        if ((thread->top->figures.token & TOKEN_SORT_MASK) == TOKEN_KERNEL)
            loosen_top(thread, &ending);
        else
            close_top(thread, &ending);
    for (struct loose_span **link = &thread->loose_spans; *link;)
        if (((*link)->token & TOKEN_SORT_MASK) == TOKEN_KERNEL)
            link = &(*link)->older;
        else
            close_loose(thread, link, &ending);
    record_unlock();
    thread->excess_depth = 0;
    note_loose_spans(thread);
    if (thread->loose_spans) {
        thread->next_ended = lingering;
        lingering = thread;
    }
    return thread->loose_spans;
}

uint64_t spans_open_on(const struct thread *thread) {
    uint64_t open = thread->loose_count + thread->excess_depth;
    for (const struct node_tally *node = thread->top; node->figures.token; node = node->parent)
        open++;
    return open;
}

void spans_repair(struct thread *thread) {
    struct node_tally *node = thread->top;
    if (node->figures.token)
        record_mirror(thread->mirror, &node->figures, sizeof node->figures);
    if (node->figures.token && !node->figures.common.open)
        thread->top = node->parent;
    span_expect(thread, &thread->top->first_child);
    note_loose_spans(thread);
}

void spans_forget(void) {
    lingering = NULL;
}
