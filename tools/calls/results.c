#include "calls/results.h"

#include "analysis/spool/replay.h"
#include "output/json/profile_write.h"
#include "output/text/profile_table.h"
#include "output/timeline/timeline_json.h"
#include "recorder/store/arena.h"
#include "recorder/store/spool_file.h"
#include "recorder/store/spool_writer.h"
#include "support/bounds.h"
#include "support/files.h"
#include "support/message.h"
#include "support/options.h"
#include "support/publish.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <locale.h>
#include <unistd.h>

bool results_profile(struct profile *profile) {
    size_t size = 0;
    record_lock();
    /* In mid-run, what is open counts up to now. */
    if (!spool_head->end_tick)
        spool_note_alive();
    char *image = chunks_snapshot(&size);
    record_unlock();
    FILE *file = image ? fmemopen(image, size, "r") : NULL;
    struct spool spool;
    bool opened = file && spool_open_stream(&spool, file, "the spool");
    free(image);
    bool made = opened && profile_take_spool(profile, &spool);
    if (!made)
        message_once("not enough memory to make the profile. Run `lapse report` afterwards");
    return made;
}

/* Numbers get a decimal point whatever locale the program has chosen. */
static bool in_c_locale(bool (*write)(const struct profile *, FILE *),
                        const struct profile *profile, FILE *out) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t previous = uselocale(plain);
    bool written = write(profile, out);
    uselocale(previous);
    if (plain)
        freelocale(plain);
    return written;
}

static bool write_table(const struct profile *profile, FILE *out) {
    profile_print_table(profile, out);
    return !ferror(out);
}

void results_print_table(const struct profile *profile) {
    char *text = NULL;
    size_t size = 0;
    /* In one write, so that other threads' and ranks' output does not cut into it. */
    FILE *out = spool_head->process.rank == 0 ? open_memstream(&text, &size) : NULL;
    if (!out)
        return;
    in_c_locale(write_table, profile, out);
    if (fclose(out) == 0)
        file_write(STDERR_FILENO, text, size);
    free(text);
}

static bool write_profile(FILE *out, void *profile) {
    return in_c_locale(profile_write_json, profile, out);
}

bool results_publish_profile(void) {
    struct profile profile;
    if (!results_profile(&profile))
        return false;
    char *path = spool_file_result_path(SPOOL_PROFILE_ENDING);
    bool published = path && publish(path, write_profile, &profile);
    if (path && !published)
        message("cannot write %s: %m. The spool is kept; read it with: lapse report '%s'", path,
                spool_file_path());
    free(path);
    if (option_number(OPTION_TABLE))
        results_print_table(&profile);
    profile_free(&profile);
    return published;
}

/* Through the descriptor, since the folder may have been moved or removed meanwhile. */
static bool open_own_file(struct spool *spool) {
    record_lock();
    int fd = fcntl(spool_file_descriptor(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    record_unlock();
    FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
    if (file) {
        bool opened = spool_open_stream(spool, file, spool_file_path());
        /* The file's own header may be what could not be written. */
        spool->header.stalled |= LOAD(spool_head->stalled);
        return opened;
    }
    message("cannot read %s: %m. If it is there, use `lapse export`", spool_file_path());
    if (fd >= 0)
        close(fd);
    return false;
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
    uint64_t dropped = spool_dropped_events(spool_head);
    if (dropped)
        message("the trace lacks %" PRIu64 " events, for the reason given before", dropped);
    struct spool spool;
    char *path = spool_file_result_path(SPOOL_TRACE_ENDING);
    bool published = false;
    if (path && open_own_file(&spool)) {
        if (replay_exceeds(&spool, MAX_JSON_SPANS))
            message(
                "the trace has more than 5,000,000 spans, too many for a viewer as JSON, so its "
                "spool is kept. Convert it, or cut it with --from and --to: lapse export -o "
                "trace.pftrace '%s'",
                spool.path);
        else if (!(published = publish(path, write_trace, &spool)))
            message("cannot write %s: %m. The spool is kept; convert it with: lapse export -o "
                    "trace.json '%s'",
                    path, spool.path);
        spool_close(&spool);
    }
    free(path);
    return published;
}
