#include "analysis/profile/open_events.h"

#include "analysis/spool/name_text.h"
#include "analysis/spool/replay.h"
#include "support/message.h"

struct search {
    struct profile *profile;
    const struct spool *spool;
    struct map thread_numbers; /* by id: an index from 1 */
    bool failed;
};

static void add_span(void *context, uint32_t thread_id, uint32_t name_id, uint64_t began_tick) {
    struct search *search = context;
    uint64_t number = map_get(&search->thread_numbers, thread_id);
    if (!number)
        return;
    struct profile_thread *thread = &search->profile->threads.items[number - 1];
    const struct spool_name *name = spool_name_of(search->spool, name_id);
    char *shown = text_of_name(name);
    const char *text = shown ? profile_text(search->profile, shown) : NULL;
    free(shown);
    struct open_span *span = text ? VECTOR_PUSH(thread->open) : NULL;
    if (!span) {
        search->failed = true;
        return;
    }
    for (; name->kind != KIND_SECTION && span > thread->open.items && span[-1].kind == KIND_SECTION;
         span--)
        *span = span[-1];
    uint64_t last_tick = search->spool->last_tick;
    *span = (struct open_span){
        .name = text,
        .kind = name->kind,
        .age_s = began_tick < last_tick ? spool_seconds(search->spool, last_tick - began_tick) : 0};
}

static bool add_open_spans(struct profile *profile, const struct spool *spool) {
    struct search search = {.profile = profile, .spool = spool};
    for (size_t at = 0; at < profile->threads.count; at++)
        search.failed |=
            !map_put(&search.thread_numbers, (uint32_t)profile->threads.items[at].id, at + 1);
    bool added = replay_open_spans(spool, add_span, &search) && !search.failed;
    if (!added) {
        message("cannot read the events of %s: %m", spool->path);
        profile_free(profile);
    }
    map_free(&search.thread_numbers);
    return added;
}

bool profile_from_open_events(struct profile *profile, const char *spool_path) {
    struct spool spool;
    if (!spool_open(&spool, spool_path))
        return false;
    bool has_open = !spool.header.end_tick;
    if (has_open)
        spool.last_tick = replay_last_tick(&spool);
    bool read =
        profile_from_spool(profile, &spool) && (!has_open || add_open_spans(profile, &spool));
    spool_close(&spool);
    return read;
}
