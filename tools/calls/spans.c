#include "calls/spans.h"

#include "recorder/store/arena.h"
#include "recorder/store/spool_writer.h"
#include "support/annotations.h"
#include "support/bounds.h"
#include "support/message.h"

COLD bool spans_make_room(struct thread *thread) {
    size_t depth = (size_t)(thread->top - thread->frames);
    size_t deeper = 2 * depth < MAX_NESTING ? 2 * depth : MAX_NESTING;
    struct frame *frames = NULL;
    if (depth == MAX_NESTING)
        message_once("regions nest more than 4,096 deep; deeper ones are folded into the deepest. "
                     "Check that each push has its pop");
    else if (!thread->excess_depth)
        frames =
            arena_grow(thread->frames, (depth + 1) * sizeof *frames, (deeper + 1) * sizeof *frames);
    if (!frames) {
        thread->excess_depth++;
        spool_count_folded();
        return false;
    }
    thread->frames = frames;
    thread->top = frames + depth;
    thread->last_frame = frames + deeper;
    return true;
}

static void close_frame(struct thread *thread, struct frame *frame, bool unfinished) {
    if (frame->row)
        sink_end(&thread->sink, &frame->row->sink, &frame->sink, unfinished);
    frame->row = NULL;
}

static void count_unmatched(struct thread *thread) {
    if (thread_inherited_end(thread))
        return;
    __atomic_add_fetch(&spool_head->unmatched_ends, 1, __ATOMIC_RELAXED);
    warn_unmatched_end(NULL);
}

COLD void spans_end_below_top(struct thread *thread, uint64_t token) {
    if (thread->excess_depth) {
        thread->excess_depth--;
        return;
    }
    struct frame *ending = thread->top;
    while (ending > thread->frames && ending->token != token)
        ending--;
    if (ending == thread->frames) {
        count_unmatched(thread);
        return;
    }
    /* A child cannot outlast its parent. Those above end here, and stay only to meet their ends. */
    for (struct frame *frame = thread->top; frame > ending; frame--) {
        if (frame->row)
            message_once("a span ended while \"%.80s\", begun inside it, was open; that one is "
                         "closed there and flagged unfinished. Use sections for work that overlaps",
                         frame->row->text);
        close_frame(thread, frame, true);
    }
    close_frame(thread, ending, false);
    for (thread->top--; ending <= thread->top; ending++)
        *ending = (struct frame){.token = ending[1].token, .sink = ending[-1].sink};
}

void spans_close_all(struct thread *thread) {
    for (; thread->top > thread->frames; thread->top--)
        close_frame(thread, thread->top, true);
    thread->excess_depth = 0;
}

uint64_t spans_depth(const struct thread *thread) {
    return (uint64_t)(thread->top - thread->frames) + thread->excess_depth;
}
