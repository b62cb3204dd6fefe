#include "recording/results.h"

#include "analysis/findings/slowdown.h"
#include "analysis/spool/replay.h"
#include "format/file_names.h"
#include "output/json/profile_write.h"
#include "output/text/profile_table.h"
#include "output/timeline/timeline_json.h"
#include "recording/tool.h"
#include "support/bounds.h"
#include "support/message.h"
#include "support/publish.h"

#include <errno.h>
#include <inttypes.h>

/* From memory, so that it needs no file. */
static bool make_profile(struct profile *profile, bool is_last) {
    FILE *file = recorder->open_records(is_last && this_tool.content == SPOOL_TIMER);
    struct spool spool;
    bool opened = file && spool_open_stream(&spool, file, "the spool", this_tool.content);
    bool made = opened && profile_take_spool(profile, &spool);
    if (!made)
        message_once("not enough memory to make the profile. Run `lapse report` afterwards");
    return made;
}

static void print_table(struct profile *profile) {
    char *text = NULL;
    size_t size = 0;
    /* In one write, so that other threads' and ranks' output does not cut into it. */
    FILE *out = recorder->header()->process.rank == 0 ? open_memstream(&text, &size) : NULL;
    if (!out)
        return;
    if (!slowdown_find(profile))
        message_once("not enough memory to look for a slowdown. Run `lapse report` afterwards");
    profile_print_table(profile, out);
    if (fclose(out) == 0)
        message_write(text, size);
    free(text);
}

void results_report(void) {
    struct profile profile;
    if (make_profile(&profile, false)) {
        print_table(&profile);
        profile_free(&profile);
    }
}

bool results_query(const char *name, lapse_figures *figures) {
    struct profile profile;
    if (!make_profile(&profile, false))
        return false;
    bool found = profile_query(&profile, name, figures);
    profile_free(&profile);
    return found;
}

static bool write_profile(FILE *out, void *profile) {
    return profile_write_json(profile, out);
}

/* `command` reads the spool in its place. */
static bool publish_beside_spool(const char *ending, publish_writer *write, void *context,
                                 const char *command) {
    struct file_name name = file_name_beside(recorder->spool_path(), ending);
    bool published = publish(name.text, write, context);
    if (!published)
        message("cannot write %s: %m. The spool is kept; read it with: lapse %s '%s'", name.text,
                command, recorder->spool_path());
    return published;
}

bool results_publish_profile(void) {
    struct profile profile;
    if (!make_profile(&profile, true))
        return false;
    bool published =
        recorder->spool_path() &&
        publish_beside_spool(profile_ending(this_tool.content), write_profile, &profile, "report");
    if (recorder->option_number(OPTION_TABLE))
        print_table(&profile);
    profile_free(&profile);
    return published;
}

static bool write_trace(FILE *out, void *spool) {
    struct timeline_sink *json = timeline_json_open(out);
    if (!json)
        return false;
    bool replayed = replay(spool, json);
    int cause = errno;
    bool closed = json->close(json);
    errno = replayed ? errno : cause;
    return replayed && closed;
}

bool results_publish_trace(void) {
    const char *path = recorder->spool_path();
    FILE *file = path ? recorder->open_file() : NULL;
    bool is_lost = path && !file && errno == ESTALE;
    if (is_lost)
        message("the trace is lost, as %s was emptied or replaced while the program ran", path);
    else if (path && !file)
        message("cannot read %s: %m. If it is there, use `lapse export`", path);
    struct spool spool;
    if (!file || !spool_open_stream(&spool, file, path, this_tool.content))
        return is_lost;
    /* The file's own header may be what could not be written. */
    spool_take_counts(&spool, recorder->header());
    if (spool_dropped_events(&spool.header))
        message("the trace lacks %" PRIu64
                " events, for the reason given before, or for want of memory",
                spool_dropped_events(&spool.header));
    bool is_large = replay_exceeds(&spool, MAX_JSON_SPANS);
    if (is_large)
        message(
            "the trace has more than 5,000,000 spans, too many for a viewer as JSON, so its spool "
            "is kept. Convert it, or cut it with --from and --to: lapse export -o trace.pftrace "
            "'%s'",
            path);
    bool published = !is_large && publish_beside_spool(trace_ending(this_tool.content), write_trace,
                                                       &spool, "export -o trace.json");
    spool_close(&spool);
    return published;
}
