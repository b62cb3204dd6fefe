#include "analysis/run/run_by_rank.h"
#include "analysis/run/source_lines.h"
#include "cli/command.h"
#include "cli/output.h"
#include "output/json/comparison_json.h"
#include "output/text/profile_csv.h"
#include "output/text/profile_diff.h"
#include "output/text/profile_table.h"
#include "support/display.h"
#include "support/message.h"

#include <string.h>

static struct {
    const char *format, *html, *tree, *flat, *all, *rank, *threads, *width, *run, *runs;
} flags;

struct output {
    uint64_t format;
    struct view view;
    const struct profile *whole; /* for the CSV's columns */
    size_t printed;
    bool failed;
};

static void print(void *context, const struct profile *profile) {
    struct output *output = context;
    if (output->format == FORMAT_CSV) {
        output->failed |= (!output->printed && !profile_print_csv_heading(output->whole, stdout)) ||
                          !profile_print_csv(profile, output->whole, output->view.threads, stdout);
    } else {
        fputs(output->printed ? "\n\n" : "", stdout);
        profile_print(profile, output->view, stdout);
    }
    output->printed++;
}

/* Merging ranks drops their threads, so each rank is printed as it is read again. */
static bool print_ranks(struct run *run, struct output *output) {
    struct profile again;
    bool read =
        run_read_profile(&again, run, (struct run_reading){.see_rank = print, .context = output});
    profile_free(&again);
    return read;
}

static void print_run(const char *id, const char *description, const char *state) {
    display_print(stdout, id, SIZE_MAX);
    printf("  %s, %s\n", description, state);
}

static bool read_runs(struct run_set *set, struct run *run, uint64_t format) {
    struct profile last;
    bool has_several_ranks = run->processes.items->process.identity.rank !=
                             run->processes.items[run->processes.count - 1].process.identity.rank;
    bool is_by_rank = format != FORMAT_TABLE && !flags.threads &&
                      (has_several_ranks || (flags.all && format == FORMAT_JSON));
    if (!(is_by_rank ? run_read_by_rank(&last, run, flags.all)
                     : run_read_profile(&last, run, (struct run_reading){0})))
        return false;
    if (flags.rank || format == FORMAT_CSV)
        return run_set_read(set, &last, run, true);
    return command_read_rest_of_set(set, &last, run, flags.run);
}

static bool write_json(const struct run_set *set) {
    if (flags.threads && set->runs.items->rank_count > 1) {
        message("--threads needs --rank N for JSON. Without either, \"by_rank\" has every rank's "
                "threads");
        return false;
    }
    return output_check(run_set_write_json(set, stdout));
}

static bool write_html(const char *path) {
    if (!output_may_be_page(flags.html, flags.format))
        return false;
    struct run run;
    if (!command_find_run(&run, path, flags.run, flags.rank, RUN_NEWEST))
        return false;
    struct profile profile = {0};
    bool written = output_spares(flags.html, &run) && run_read_by_rank(&profile, &run, flags.all);
    if (written)
        source_lines_add(&profile);
    written = written && output_write_page(flags.html, &profile, NULL);
    profile_free(&profile);
    run_free(&run);
    return written;
}

static int run_report(int count, char **operands) {
    const char *path = count ? operands[0] : command_default_path();
    if (flags.runs)
        return run_list(path, print_run) ? 0 : EXIT_ERROR;
    if (flags.html)
        return write_html(path) ? 0 : EXIT_ERROR;
    struct output output = {.view = {flags.tree, flags.flat, flags.all, flags.threads, 0}};
    if (!flag_format("table|json|csv", flags.format, &output.format))
        return EXIT_ERROR;
    int32_t width = 0;
    struct run run;
    if (!flag_whole_number("width", flags.width, 60, &width) ||
        !command_find_run(&run, path, flags.run, flags.rank, RUN_NEWEST))
        return EXIT_ERROR;
    output.view.width = (size_t)width;
    struct run_set set = {0};
    bool done = read_runs(&set, &run, output.format);
    if (done)
        source_lines_add(set.runs.items);
    const struct profile *profile = output.whole = set.runs.items;
    bool is_by_rank = flags.threads && output.format != FORMAT_JSON;
    if (done && output.format == FORMAT_JSON)
        done = write_json(&set);
    else if (done && is_by_rank && profile->processes.count > 1)
        done = print_ranks(&run, &output);
    else if (done)
        print(&output, profile);
    if (done && output.format == FORMAT_TABLE)
        run_set_print(&set, stdout);
    if (output.failed)
        message("not enough memory to write the CSV. Read the run where there is more");
    if (done && profile->missing_ranks && (is_by_rank || output.format == FORMAT_CSV))
        message("nothing was read for these ranks: %s", profile->missing_ranks);
    run_set_free(&set);
    run_free(&run);
    return done && !output.failed ? 0 : EXIT_ERROR;
}

const struct command report_command = {
    .name = "report",
    .operands = "[PATH]",
    .summary = "Print where the time went, over all ranks of a run",
    .details = "PATH is a folder, a profile or a spool; the default is lapse-out, or "
               "LAPSE_OUTPUT_DIR.\n"
               "The run may be finished, running or killed. JSON and CSV hold every row.\n",
    .flags =
        {
            {"format", 'f', "FORMAT", "table (the default), json or csv", &flags.format},
            {"html", 0, "OUT.html", "write a page with a flame graph, tables and rank balance",
             &flags.html},
            {"tree", 0, NULL, "show the call tree; the default", &flags.tree},
            {"flat", 0, NULL, "show regions by name, wherever they were called", &flags.flat},
            {"all", 'a', NULL, "show every row, and the metadata", &flags.all},
            RANK_FLAG(&flags.rank),
            {"threads", 0, NULL, "show each rank by itself, with its threads apart",
             &flags.threads},
            {"width", 'w', "COLUMNS", "shorten names to fit this width; the default is 100",
             &flags.width},
            RUN_FLAG(&flags.run),
            {"runs", 0, NULL, "list the runs in the folder, newest first", &flags.runs},
        },
    .most_operands = 1,
    .run = run_report,
};
