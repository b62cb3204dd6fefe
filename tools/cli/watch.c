#include "cli/watch.h"

#include "cli/command.h"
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

static bool show(const struct watch *watch, const struct profile *status, double pause_s) {
    if (!watch->redraws)
        return watch->show(status, stdout);
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool shown = out && watch->show(status, out);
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

static bool survey_again(struct run *run, const char *rank) {
    struct run newer;
    const char *id = run->processes.items->process.identity.run;
    if (!run->is_folder)
        return true;
    if (!command_find_run(&newer, run->path, *id ? id : NULL, rank, RUN_NEWEST_ALIVE))
        return false;
    run_free(run);
    *run = newer;
    return true;
}

bool watch_run(struct run *run, struct watch watch) {
    double cpu_before = 0;
    for (unsigned views = 1;; views++) {
        struct profile status;
        if (!run_read_status(&status, run))
            return false;
        double pause_s = fmax(fmax(SHORTEST_PAUSE_S, (cpu_seconds() - cpu_before) / CPU_SHARE),
                              (double)run->processes.count / FILES_PER_SECOND);
        cpu_before = cpu_seconds();
        bool shown = show(&watch, &status, pause_s) && fflush(stdout) == 0;
        bool goes_on = shown && may_go_on(&status);
        bool needs_survey = status.missing_ranks || views % VIEWS_PER_SURVEY == 0 ||
                            (double)run->processes.count < FILES_PER_SECOND / VIEWS_PER_SURVEY;
        profile_free(&status);
        if (!goes_on)
            return shown;
        sleep((unsigned)lround(pause_s));
        if (needs_survey && !survey_again(run, watch.rank))
            return false;
    }
}
