#include "cli/command.h"
#include "output/text/run_status.h"

static struct { const char *all, *rank, *run; } flags;

static int run_status(int count, char **operands) {
    struct run run;
    if (!command_find_run(&run, count ? operands[0] : NULL, flags.run, flags.rank,
                          RUN_NEWEST_ALIVE))
        return EXIT_ERROR;
    bool done = run_print_status(&run, flags.all, stdout);
    run_free(&run);
    return done ? 0 : EXIT_ERROR;
}

const struct command status_command = {
    .name = "status",
    .operands = "[PATH]",
    .summary = "Show what each thread of a running, hung or killed job has open",
    .details = "PATH is a folder or a spool; the default is lapse-out, or LAPSE_OUTPUT_DIR.\n"
               "Of several runs, the newest that is still running is shown.\n"
               "Threads with the same stack are shown together, the rarest stack first.\n"
               "The job is not disturbed: only its files are read.\n",
    .flags =
        {
            {"all", 'a', NULL, "list every process, also of a large job", &flags.all},
            RANK_FLAG(&flags.rank),
            RUN_FLAG(&flags.run),
        },
    .most_operands = 1,
    .run = run_status,
};
