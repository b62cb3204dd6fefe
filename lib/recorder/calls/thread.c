#include "recorder/calls/thread.h"

#include "recorder/store/names.h"
#include "support/numbers.h"

#include <string.h>

_Static_assert(offsetof(struct thread, stream) == 2 * CACHE_LINE, "the hot members fit a line");

struct thread first_thread;
struct node_tally no_node;
uint64_t inherited_ends;

bool thread_inherited_end(void) {
    uint64_t left = LOAD(inherited_ends);
    while (left && !__atomic_compare_exchange_n(&inherited_ends, &left, left - 1, false,
                                                __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return left;
}

COLD struct thread *thread_enter_late(bool is_end) {
    threads_notice_fork(false);
    /* A forked child that only ends what its parent began leaves no files. */
    if (is_end && LOAD(spool_phase) == SPOOL_NOT_BEGUN && thread_inherited_end())
        return NULL;
    return (struct thread *)thread_enter_slowly(true);
}

EVENT_PATH void thread_finish_event_slowly(struct thread *thread, bool traced,
                                           enum event_operation operation, uint32_t name,
                                           uint64_t now) {
    if (traced)
        stream_add(&thread->stream, operation, name, now);
    if (operation == EVENT_END)
        thread_keep_time(thread, now);
    thread_exit_hook(thread);
}

void ending_trace(const struct ending *ending, uint32_t name, uint32_t starter, uint64_t began) {
    /* After its begin even where two cores' clocks differ, since the reader goes by time. */
    stream_add_long(
        &ending->caller->stream, ending->is_unfinished ? LONG_STOP_UNFINISHED : LONG_STOP,
        larger(ending->now, began + 1), (struct spool_long_event){name, starter, began});
}

static const struct spool_name **recent_at(struct thread *thread, const char *text, uint32_t line) {
    return &thread->recent_names[((uintptr_t)text + line) * UINT64_C(0x9e3779b97f4a7c15) >>
                                 (64 - RECENT_NAME_BITS)];
}

/* Literals keep their address, but hosts pass temporary strings too, so the text is compared. */
ALWAYS_INLINE const struct spool_name *name_for(struct thread *thread, const struct name_key *key) {
    const struct spool_name **recent = recent_at(thread, key->text, key->line);
    const struct spool_name *name = *recent;
    if (LIKELY(name && name->kind == key->kind && name->category == key->category &&
               name->file == key->file && name->line == key->line &&
               strcmp(name->text, key->text) == 0))
        return name;
    thread_add_effort(thread, EFFORT_HASHED_NAME);
    if (!(name = name_intern(key)))
        spool_count_dropped(1);
    else if (!name_is_other(name))
        *recent = name;
    return name;
}

const struct spool_name *thread_name_for(struct thread *thread, const char *text,
                                         enum name_kind kind) {
    return name_for(thread, &(struct name_key){.text = text, .kind = kind});
}

const struct spool_name *thread_name_with(struct thread *thread, const char *text,
                                          enum name_kind kind, const lapse_attributes *attributes,
                                          const struct spool_name **file) {
    *file = attributes && attributes->file ? thread_name_for(thread, attributes->file, KIND_FILE)
                                           : NULL;
    return name_for(thread,
                    &(struct name_key){text, kind, attributes ? attributes->category : 0,
                                       *file ? (*file)->id : 0, *file ? attributes->line : 0});
}
