#include "analysis/run/run_profile.h"
#include "cli/command.h"
#include "cli/output.h"
#include "output/html/html.h"
#include "output/json/profile_write.h"
#include "output/text/profile_csv.h"
#include "output/text/profile_table.h"
#include "support/display.h"
#include "support/message.h"
#include "support/option_values.h"

#include <string.h>

#define FORMATS "table|json|csv"

enum format {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV
};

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

static bool write_json(const struct profile *profile) {
    if (flags.threads && profile->rank_count > 1) {
        message("the JSON of several ranks has no threads. Add --rank N, or use --format csv");
        return false;
    }
    bool written = profile_write_json(profile, stdout);
    if (!written)
        message("cannot write the output: %m");
    return written;
}

static bool is_html(const char *start, size_t size) {
    (void)size;
    start += strspn(start, " \t\r\n\xef\xbb\xbf");
    return *start == '<' && (strcasestr(start, "<!doctype html") || strcasestr(start, "<html"));
}

static bool write_html(const char *path) {
    /* A user who takes --html for a switch gives a recording here. Do not overwrite it. */
    const char *ending = strrchr(flags.html, '.');
    bool is_recording = ending && (strcmp(ending, ".json") == 0 || strcmp(ending, ".spool") == 0);
    if (is_recording || !output_may_replace(flags.html, is_html)) {
        message("--html takes the page to write, such as report.html, not \"%s\"%s", flags.html,
                is_recording ? "" : ", which exists and is not HTML");
        return false;
    }
    if (flags.format) {
        message("--html and --format cannot be combined");
        return false;
    }
    struct run run;
    if (!command_find_run(&run, path, flags.run, flags.rank, RUN_NEWEST))
        return false;
    struct html_page page = {0};
    bool written = output_spares(flags.html, &run) && html_read(&page, &run);
    if (written && !(written = output_write(flags.html, html_write, &page)))
        message("cannot write %s: %m", flags.html);
    html_free(&page);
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
    if (flags.format && !value_parse(VALUE_CHOICE, FORMATS, flags.format, &output.format)) {
        message("--format takes %s, not \"%s\"", FORMATS, flags.format);
        return EXIT_ERROR;
    }
    int32_t width = 0;
    struct run run;
    if (!flag_whole_number("width", flags.width, 60, &width) ||
        !command_find_run(&run, path, flags.run, flags.rank, RUN_NEWEST))
        return EXIT_ERROR;
    output.view.width = (size_t)width;
    struct profile profile;
    bool done = run_read_profile(&profile, &run, (struct run_reading){0});
    bool is_by_rank = flags.threads && output.format != FORMAT_JSON;
    output.whole = &profile;
    if (done && output.format == FORMAT_JSON)
        done = write_json(&profile);
    else if (done && is_by_rank && profile.processes.count > 1)
        done = print_ranks(&run, &output);
    else if (done)
        print(&output, &profile);
    if (output.failed)
        message("not enough memory to write the CSV. Read the run where there is more");
    if (done && profile.missing_ranks && (is_by_rank || output.format == FORMAT_CSV))
        message("nothing was read for these ranks: %s", profile.missing_ranks);
    profile_free(&profile);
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
            {"tree", 0, NULL, "show the call tree; the default for one rank", &flags.tree},
            {"flat", 0, NULL, "show regions by name; the default for several ranks", &flags.flat},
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
