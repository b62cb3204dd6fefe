#include "cli/command.h"
#include "cli/output.h"
#include "output/json/comparison_json.h"
#include "output/text/profile_diff.h"
#include "support/message.h"

#include <math.h>
#include <string.h>

enum {
    EXIT_SLOWER = 1
};

static struct {
    const char *fail_above, *only, *only_wall, *ignore_below, *all, *format, *old_run, *new_run;
} flags;

/* One block for the caller to free: the pointers, a NULL, and their texts. */
static char **split_lines(const char *text) {
    size_t room = text ? strlen(text) + 2 : 1;
    char **lines = calloc(room, sizeof *lines + 1);
    char *rest = lines && text ? memcpy(lines + room, text, room - 1) : NULL;
    for (char **line = lines; rest; line++)
        *line = strsep(&rest, "\n");
    return lines;
}

static int conclude(const struct diff *diff, bool is_json) {
    struct gate gate = gate_judge(diff);
    if (is_json && !output_check(diff_write_json(diff, &gate, stdout)))
        return EXIT_ERROR;
    if (!is_json)
        diff_print(diff, flags.all, stdout);
    if (gate.outcome == GATE_TOO_NOISY || gate.outcome == GATE_CANNOT_JUDGE) {
        fflush(stdout);
        message("%s", gate.text);
        return EXIT_ERROR;
    }
    if (!is_json && gate.outcome != GATE_NONE)
        display_sentence(stdout, "%s", gate.text);
    return gate.outcome == GATE_FAILED ? EXIT_SLOWER : 0;
}

static bool check_flags(struct diff_rules *rules, uint64_t *is_json) {
    if (!flag_format("table|json", flags.format, is_json))
        return false;
    if ((flags.only || flags.only_wall) && !flags.fail_above) {
        message("--only and --only-wall say what may fail, so they need --fail-above");
        return false;
    }
    return flag_number("fail-above", flags.fail_above, 0, 1e6, &rules->fail_percent) &&
           flag_number("ignore-below", flags.ignore_below, 0, 100, &rules->least_percent);
}

static int run_diff(int count, char **operands) {
    char **patterns = split_lines(flags.only);
    struct run_set old = {0};
    struct run_set current = {0};
    struct diff diff = {
        .old = &old, .current = &current, .rules = {1, INFINITY, flags.only_wall, patterns}};
    uint64_t is_json = false;
    int status = EXIT_ERROR;
    if (check_flags(&diff.rules, &is_json) && command_read_set(&old, operands[0], flags.old_run) &&
        command_read_set(&current, operands[count - 1], flags.new_run)) {
        if (patterns && diff_find(&diff))
            status = conclude(&diff, is_json);
        else
            message("not enough memory to compare the runs");
    }
    diff_free(&diff);
    run_set_free(&old);
    run_set_free(&current);
    free(patterns);
    return status;
}

const struct command diff_command = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "Show what got slower between two runs or sets, the cause first",
    .details = "OLD and NEW are each a folder, a profile, a spool, or saved `lapse report --format "
               "json`.\n"
               "A set from `lapse run --repeat N` is taken whole, and shows the noise.\n"
               "The exit status is 1 for a slowdown past --fail-above, and 2 for an error or if\n"
               "--fail-above cannot judge, as for too much noise.\n",
    .flags =
        {
            {"fail-above", 0, "PERCENT", "fail if a row or the wall time grew by more than this",
             &flags.fail_above},
            {"only", 0, "PATTERN", "fail only on rows with this name; it may be repeated",
             &flags.only},
            {"only-wall", 0, NULL, "fail only on the wall time, and on any --only rows",
             &flags.only_wall},
            {"ignore-below", 0, "PERCENT",
             "ignore changes under this share of the wall time; the default is 1",
             &flags.ignore_below},
            {"all", 'a', NULL, "list every change, not only the largest", &flags.all},
            {"format", 'f', "FORMAT", "table (the default) or json", &flags.format},
            {"old-run", 0, "ID", "read this run or set of OLD, not the newest", &flags.old_run},
            {"new-run", 0, "ID", "read this run or set of NEW, not the newest", &flags.new_run},
        },
    .least_operands = 2,
    .most_operands = 2,
    .run = run_diff,
};
