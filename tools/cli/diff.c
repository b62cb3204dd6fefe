#include "analysis/compare/soundness.h"
#include "analysis/run/run_profile.h"
#include "cli/command.h"
#include "output/text/profile_diff.h"
#include "support/message.h"

#include <math.h>

enum {
    EXIT_SLOWER = 1
};

static struct { const char *fail_above, *ignore_below, *all, *old_run, *new_run; } flags;

static bool read_run(struct profile *profile, const char *path, const char *id) {
    struct run run;
    if (!command_find_run(&run, path, id, NULL, RUN_NEWEST))
        return false;
    bool read = run_read_profile(profile, &run, (struct run_reading){0});
    /* The file that cannot be read may be all there is of the newest run. */
    profile->complete &= !run.unreadable;
    run_free(&run);
    return read;
}

/* A check must not pass because the run that it checks was cut short or recorded nothing. */
static int judge(const struct profile *old, const struct profile *current, double limit,
                 struct diff_verdict verdict) {
    if (verdict.slowdowns && !run_shortfall(old) && !runs_are_one(old, current)) {
        printf("Failed: the times marked FAIL grew by more than %g%%.\n", limit);
        return EXIT_SLOWER;
    }
    fflush(stdout);
    const struct profile *suspect = run_shortfall(old) ? old : current;
    if (run_shortfall(suspect)) {
        message("the %s run %s, so --fail-above cannot judge. `lapse report` says what it lacks",
                suspect == old ? "old" : "new", run_shortfall(suspect));
        return EXIT_ERROR;
    }
    if (runs_are_one(old, current)) {
        message("OLD and NEW are the same run, so --fail-above cannot judge. Did the new one run?");
        return EXIT_ERROR;
    }
    if (!verdict.shared) {
        message("the two runs have no row in common, so --fail-above cannot judge. Are they of "
                "the same program?");
        return EXIT_ERROR;
    }
    printf("Passed: no time grew by more than %g%%.\n", limit);
    return 0;
}

static int run_diff(int count, char **operands) {
    struct diff_rules rules = {.least_percent = 1, .fail_percent = INFINITY, .all = flags.all};
    struct profile old = {0};
    struct profile current = {0};
    struct diff_verdict verdict;
    int status = EXIT_ERROR;
    if (flag_number("fail-above", flags.fail_above, 0, 1e6, &rules.fail_percent) &&
        flag_number("ignore-below", flags.ignore_below, 0, 100, &rules.least_percent) &&
        read_run(&old, operands[0], flags.old_run) &&
        read_run(&current, operands[count - 1], flags.new_run)) {
        if (profile_print_diff(&old, &current, rules, &verdict, stdout))
            status = flags.fail_above ? judge(&old, &current, rules.fail_percent, verdict) : 0;
        else
            message("not enough memory to compare the runs");
    }
    profile_free(&old);
    profile_free(&current);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Rank what got slower and faster between two runs",
    .details = "OLD and NEW are each a folder, a profile, a spool, or saved `lapse report --format "
               "json`.\n"
               "The exit status is 1 for a slowdown past --fail-above, 2 for an error, else 0.\n",
    .flags =
        {
            {"fail-above", 0, "PERCENT", "fail if a row or the wall time grew by more than this",
             &flags.fail_above},
            {"ignore-below", 0, "PERCENT",
             "ignore rows under this share of the wall time; the default is 1",
             &flags.ignore_below},
            {"all", 'a', NULL, "list every change, not only the largest", &flags.all},
            {"old-run", 0, "ID", "read this run of OLD, not the newest", &flags.old_run},
            {"new-run", 0, "ID", "read this run of NEW, not the newest", &flags.new_run},
        },
    .least_operands = 2,
    .most_operands = 2,
    .run = run_diff,
};
