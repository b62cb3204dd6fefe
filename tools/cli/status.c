#include "cli/command.h"
#include "cli/output.h"
#include "output/json/status_write.h"
#include "output/text/run_status.h"
#include "support/clock.h"
#include "support/message.h"

#include <math.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* The view shares a login node and a file system with others, so a large job's comes less often. */
static const double SHORTEST_PAUSE_S = 2;
static const double FILES_PER_SECOND = 1000;
static const double CPU_SHARE = 0.04;

enum {
    /* A survey opens every file once more, and is needed only to find new processes. */
    VIEWS_PER_SURVEY = 10,
    /* Of a view that is too tall, the end is kept for its verdict. */
    LAST_LINES = 6
};

static struct { const char *all, *format, *rank, *run, *watch; } flags;
static uint64_t is_json;

static bool show(const struct profile *status, FILE *out) {
    if (is_json)
        return output_check(status_write_json(status, out));
    status_print(status, flags.all, out);
    return true;
}

static double cpu_seconds(void) {
    return (double)clock_nanoseconds(CLOCK_PROCESS_CPUTIME_ID) * 1e-9;
}

static bool may_go_on(const struct profile *status) {
    VECTOR_EACH (process, status->processes)
        if (strcmp(process_state(process), "running") == 0 ||
            strcmp(process_state(process), "unknown") == 0)
            return true;
    return false;
}

static const char *after_lines(const char *text, size_t count) {
    for (; count && *text; text++)
        count -= *text == '\n';
    return text;
}

static void redraw(const char *text) {
    struct winsize window = {0};
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &window);
    size_t lines = 0;
    for (const char *at = text; *at; at++)
        lines += *at == '\n';
    fputs("\033[H\033[2J", stdout);
    if (window.ws_row > LAST_LINES + 2 && lines >= window.ws_row) {
        const char *cut = after_lines(text, window.ws_row - LAST_LINES - 2U);
        printf("%.*s...\n", (int)(cut - text), text);
        text = after_lines(text, lines - LAST_LINES);
    }
    fputs(text, stdout);
}

static bool show_again(const struct profile *status, double pause_s) {
    if (is_json || !isatty(STDOUT_FILENO))
        return show(status, stdout);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool shown = out && show(status, out);
    if (out && may_go_on(status)) {
        char now[16];
        strftime(now, sizeof now, "%T", localtime(&(time_t){time(NULL)}));
        fprintf(out, "\nAs of %s, and again in %.0f s. Ctrl-C ends this view.\n", now, pause_s);
    }
    if (out && fclose(out) == 0)
        redraw(text);
    else
        message("not enough memory to show the status");
    free(text);
    return shown && text;
}

static bool survey_again(struct run *run) {
    struct run newer;
    const char *id = run->processes.items->process.identity.run;
    if (!run->is_folder)
        return true;
    if (!command_find_run(&newer, run->path, *id ? id : NULL, flags.rank, RUN_NEWEST_ALIVE))
        return false;
    run_free(run);
    *run = newer;
    return true;
}

/* Until no process is left. `run` may be replaced by a newer survey of its files. */
static bool watch(struct run *run) {
    double cpu_before = 0;
    for (unsigned views = 1;; views++) {
        struct profile status;
        if (!run_read_status(&status, run))
            return false;
        double pause_s = fmax(fmax(SHORTEST_PAUSE_S, (cpu_seconds() - cpu_before) / CPU_SHARE),
                              (double)run->processes.count / FILES_PER_SECOND);
        cpu_before = cpu_seconds();
        bool shown = show_again(&status, pause_s) && fflush(stdout) == 0;
        bool goes_on = shown && may_go_on(&status);
        bool needs_survey = status.missing_ranks || views % VIEWS_PER_SURVEY == 0 ||
                            (double)run->processes.count < FILES_PER_SECOND / VIEWS_PER_SURVEY;
        profile_free(&status);
        if (!goes_on)
            return shown;
        sleep((unsigned)lround(pause_s));
        if (needs_survey && !survey_again(run))
            return false;
    }
}

static int run_status(int count, char **operands) {
    if (!flag_format("table|json", flags.format, &is_json))
        return EXIT_ERROR;
    struct run run;
    if (!command_find_run(&run, count ? operands[0] : NULL, flags.run, flags.rank,
                          RUN_NEWEST_ALIVE))
        return EXIT_ERROR;
    struct profile profile = {0};
    bool done =
        flags.watch ? watch(&run) : run_read_status(&profile, &run) && show(&profile, stdout);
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
