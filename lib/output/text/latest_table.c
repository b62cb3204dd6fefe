#include "output/text/latest_table.h"

#include "output/text/table.h"

enum {
    SHOWN_LINES = 12
};

static struct cell figure_cell(const struct latest *latest, double value) {
    return latest->kind == KIND_COUNTER ? display_format("%g", value) : display_seconds(value);
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct latest *latest = &((const struct profile *)context)->latest.items[index];
    const struct spread *laps = &latest->iteration;
    const struct spread *value = &latest->value;
    line->name = latest->name;
    line->tag = latest->kind == KIND_LAP       ? "lap"
                : latest->kind == KIND_COUNTER ? "counter"
                : latest->is_pace              ? "call to call"
                                               : "call";
    line->cells[0] = figure_cell(latest, latest->sum / value->count);
    if (value->min != value->max && value->count > 1) {
        line->cells[1] = figure_cell(latest, value->min);
        line->cells[2] = figure_cell(latest, value->max);
        line->cells[3] = display_format("%d", value->max_at);
    }
    if (laps->count)
        line->cells[4] =
            laps->min == laps->max
                ? display_format("%.0f", laps->max)
                : display_format("%.0f (rank %d) to %.0f", laps->min, laps->min_at, laps->max);
}

void latest_print_table(const struct profile *profile, bool all, FILE *out) {
    size_t count = profile->latest.count;
    struct table table = {
        "Latest",
        {profile->rank_count > 1 ? "mean" : "value", "min", "max", "at rank", "last lap"},
        table_shown_of(all, count, SHOWN_LINES),
        fill,
        profile};
    table_print(&table, DISPLAY_COLUMNS, out);
    table_print_rest(count - table.line_count, NULL, "status", out);
}
