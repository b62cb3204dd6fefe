#include "timelines.h"

#include "analysis/run/timeline_filter.h"
#include "analysis/run/trace_read.h"
#include "output/timeline/folded.h"
#include "output/timeline/timeline_json.h"
#include "output/timeline/timeline_perfetto.h"

#include <sys/mman.h>

static const struct timeline_cut whole = {.origin_unix_ns = INT64_MAX, .to_ns = INT64_MAX};
static const struct timeline_cut part = {
    .origin_unix_ns = INT64_MAX, .from_ns = 260000, .to_ns = 800000};

/* Returns how many events were written. */
static uint64_t pass(void (*send)(void *source, struct timeline_sink *sink), void *source,
                     struct timeline_cut cut, struct timeline_sink *writer) {
    struct timeline_sink *filter = writer ? timeline_filter_open(&cut, writer) : NULL;
    if (!filter)
        abort();
    send(source, filter);
    if (!filter->close(filter))
        abort();
    return cut.kept_events;
}

static void send_json(void *file, struct timeline_sink *sink) {
    if (fseek(file, 0, SEEK_SET) != 0 ||
        trace_read(file, "the JSON just written", sink) == TRACE_FAILED)
        abort();
}

void make_timelines(void (*send)(void *source, struct timeline_sink *sink), void *source) {
    FILE *json = fdopen(memfd_create("json", 0), "w+");
    FILE *nowhere = fopen("/dev/null", "w");
    if (!json || !nowhere ||
        pass(send, source, whole, timeline_json_open(json)) !=
            pass(send_json, json, whole, timeline_perfetto_open(nowhere)))
        abort();
    pass(send, source, part, timeline_perfetto_open(nowhere));
    pass(send, source, whole, folded_open(nowhere));
    fclose(nowhere);
    fclose(json);
}
