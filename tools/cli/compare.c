#include "analysis/run/run_profile.h"
#include "analysis/run/set_id.h"
#include "analysis/spool/json_fields.h"
#include "cli/command.h"
#include "cli/output.h"
#include "output/json/comparison_json.h"
#include "output/text/scaling_table.h"
#include "support/message.h"

#include <limits.h>
#include <string.h>

static struct { const char *weak, *size, *all, *format, *html; } flags;

static struct scaling_point *add_point(struct scaling *scaling, const char *path) {
    struct scaling_point *point = VECTOR_PUSH(scaling->points);
    if (point)
        point->path = path;
    else
        message("not enough memory to compare the runs");
    return point;
}

static const char *id_of(const struct scaling_point *point) {
    return point->set.runs.items->processes.items->identity.run;
}

static bool add_run_of_folder(void *context, struct run *run) {
    struct scaling *scaling = context;
    VECTOR_EACH (point, scaling->points)
        if (ids_share_a_set(id_of(point), run->processes.items->process.identity.run))
            return true;
    /* A message says why a run is left out, as for one with a trace alone. */
    struct profile last;
    if (!run_read_profile(&last, run, (struct run_reading){0}))
        return true;
    struct scaling_point *point = add_point(scaling, run->path);
    bool read = point && run_set_read(&point->set, &last, run, false);
    profile_free(&last);
    return read;
}

/* Oldest first, so that of runs of one size the first is the base. */
static bool read_folder(struct scaling *scaling, const char *path) {
    if (!run_visit_all(path, add_run_of_folder, scaling))
        return false;
    struct scaling_point *points = scaling->points.items;
    for (size_t at = 0, count = scaling->points.count; at < count / 2; at++) {
        struct scaling_point newer = points[at];
        points[at] = points[count - 1 - at];
        points[count - 1 - at] = newer;
    }
    if (scaling->points.count == 1)
        message(
            "%s holds one run or set, so there is nothing to compare. Name a path for each run, "
            "or one folder with them all",
            path);
    return scaling->points.count > 1;
}

static bool read_points(struct scaling *scaling, int count, char **paths) {
    if (count <= 1)
        return read_folder(scaling, count ? *paths : command_default_path());
    for (; *paths; paths++) {
        struct scaling_point *point = add_point(scaling, *paths);
        if (!point || !command_read_set(&point->set, *paths, NULL))
            return false;
    }
    return true;
}

static bool write_scaling(const struct scaling *scaling, uint64_t format) {
    /* Below the scaling, the page has the largest run. */
    const struct scaling_point *largest = &scaling->points.items[scaling->points.count - 1];
    if (flags.html)
        return output_write_page(flags.html, run_set_fastest(&largest->set), scaling);
    if (format == FORMAT_JSON)
        return output_check(json_print(scaling_to_json(scaling, SIZE_MAX), stdout) &&
                            putchar('\n') != EOF);
    if (format == FORMAT_CSV)
        scaling_print_csv(scaling, stdout);
    else
        scaling_print(scaling, flags.all, stdout);
    return true;
}

static int run_compare(int count, char **operands) {
    uint64_t format = FORMAT_TABLE;
    if (!flag_format("table|json|csv", flags.format, &format))
        return EXIT_ERROR;
    struct scaling scaling = {.is_weak = flags.weak, .size_key = flags.size};
    bool done = (!flags.html || output_may_be_page(flags.html, flags.format)) &&
                read_points(&scaling, count, operands) && scaling_find(&scaling) &&
                write_scaling(&scaling, format);
    scaling_free(&scaling);
    return done ? 0 : EXIT_ERROR;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "[PATH]...",
    .summary = "Show runs side by side, with speed-up, efficiency and the rows that stop scaling",
    .details =
        "Each PATH gives its newest run or set. A single folder gives all that it holds; the\n"
        "default is lapse-out, or LAPSE_OUTPUT_DIR. The smallest run is the base.\n",
    .flags =
        {
            {"weak", 0, NULL, "the work grows with the size; the default is strong scaling",
             &flags.weak},
            {"size", 0, "KEY", "take the size from this label, not from ranks times threads",
             &flags.size},
            {"all", 'a', NULL, "list every row", &flags.all},
            {"format", 'f', "FORMAT", "table (the default), json or csv", &flags.format},
            {"html", 0, "OUT.html", "write a page with charts", &flags.html},
        },
    .most_operands = INT_MAX,
    .run = run_compare,
};
