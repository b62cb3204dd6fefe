#include "cli/command.h"
#include "cli/watch.h"
#include "output/json/status_write.h"
#include "output/text/run_status.h"
#include "support/message.h"
#include "support/option_values.h"

#include <unistd.h>

#define FORMATS "table|json"

static struct { const char *all, *format, *rank, *run, *watch; } flags;
static uint64_t is_json;

static bool show(const struct profile *status, FILE *out) {
    if (!is_json) {
        status_print(status, flags.all, out);
    } else if (!status_write_json(status, out)) {
        message("cannot write the output: %m");
        return false;
    }
    return true;
}

static int run_status(int count, char **operands) {
    if (flags.format && !value_parse(VALUE_CHOICE, FORMATS, flags.format, &is_json)) {
        message("--format takes %s, not \"%s\"", FORMATS, flags.format);
        return EXIT_ERROR;
    }
    struct run run;
    if (!command_find_run(&run, count ? operands[0] : NULL, flags.run, flags.rank,
                          RUN_NEWEST_ALIVE))
        return EXIT_ERROR;
    struct profile profile = {0};
    struct watch watch = {flags.rank, !is_json && isatty(STDOUT_FILENO), show};
    bool done = flags.watch ? watch_run(&run, watch)
                            : run_read_status(&profile, &run) && show(&profile, stdout);
    profile_free(&profile);
    run_free(&run);
    return done ? 0 : EXIT_ERROR;
}

const struct command status_command = {
    .name = "status",
    .operands = "[PATH]",
    .summary = "Show where a running, hung or killed job is, and whom it waits for",
    .details = "PATH is a folder or a spool; the default is lapse-out, or LAPSE_OUTPUT_DIR.\n"
               "Of several runs, the newest that is still running is shown.\n"
               "Threads with the same stack are shown together, the rarest stack first.\n"
               "The job is not disturbed: only its files are read.\n",
    .flags =
        {
            {"all", 'a', NULL, "list every process and call, also of a large job", &flags.all},
            {"format", 'f', "FORMAT", "table (the default) or json", &flags.format},
            {"watch", 0, NULL, "show it again every few seconds, until the job ends", &flags.watch},
            RANK_FLAG(&flags.rank),
            RUN_FLAG(&flags.run),
        },
    .most_operands = 1,
    .run = run_status,
};
