#include "cli/repeat.h"

#include "analysis/run/set_id.h"
#include "cli/command.h"
#include "support/clock.h"
#include "support/display.h"
#include "support/message.h"

#include <inttypes.h>
#include <unistd.h>

bool repeat_count(const char *flag, const struct identity *self, int32_t *count) {
    if (!flag_whole_number("repeat", flag, 1, count))
        return false;
    if (*count > MOST_RUNS_IN_SET)
        message("--repeat takes at most %d, not %d", MOST_RUNS_IN_SET, *count);
    else if (*count > 1 && self->ranks != 1)
        message(
            "--repeat cannot start one launch's ranks again. Put it outside the launcher, as in "
            "`lapse run --repeat 7 -- mpirun ...`");
    return *count == 1 || (*count <= MOST_RUNS_IN_SET && self->ranks == 1);
}

struct job repeat_job(char **command, int32_t count, bool records, struct run_results results) {
    /* The time keeps sets apart under one LAPSE_RUN. There is room left for a launcher's part. */
    char base[90];
    snprintf(base, sizeof base, "%.72s-%" PRIx64, results.id,
             (uint64_t)clock_nanoseconds(CLOCK_REALTIME) >> 16);
    struct label id;
    struct last_run announced = {0};
    results.id = id.text;
    results.announced = &announced;
    off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    struct job job = {0};
    int32_t number = 0;
    do {
        snprintf(id.text, sizeof id.text, SET_ID_FORMAT, base, ++number, count);
        setenv("LAPSE_RUN", id.text, true);
        if (input_start >= 0)
            lseek(STDIN_FILENO, input_start, SEEK_SET);
        if (records)
            announced = last_run_announce(results.directory, id.text);
        job = job_run(command, results.command);
    } while (number < count && !job.status && !job.was_told_to_end &&
             (number > 1 || !records || run_results_exist(&results)));
    results.status = job.status;
    if (records && job.has_started)
        run_results_print(&results);
    if (number < count)
        message("stopped after run %d of %d, which %s", number, count,
                job.was_told_to_end ? "was told to end"
                : job.status        ? "failed"
                                    : "recorded nothing");
    return job;
}
