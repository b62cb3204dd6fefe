#include "output/text/profile_diff.h"

#include "analysis/compare/gate.h"
#include "output/text/listing.h"
#include "output/text/profile_notes.h"

#include <math.h>

enum {
    SHOWN_CHANGES = 10
};

static const struct {
    const char *mark, *meaning;
} bases[BASES] = {
    [BASIS_TIME] = {"", ""},
    [BASIS_FASTEST_CALL] = {"call", "the row's fastest call times its calls, which noise spares"},
    [BASIS_LESS_CPU_WAIT] = {"net", "the median run, less its share of waiting for a CPU"},
    [BASIS_QUICKEST_RANK] = {"min", "the rank with the least time, as the others wait for it"},
};

static struct cell with_sign(double amount, struct cell size) {
    return display_format("%s%s", amount > 0 ? "+" : "", size.text);
}

static struct cell percent_of(const struct change *change) {
    return with_sign(change->old.seconds > 0 ? change_growth(change) : 0,
                     display_share(change_growth(change), change->old.seconds));
}

static struct cell total_of(const struct change_side *side) {
    return isnan(side->seconds) ? (struct cell){""}
                                : display_format("%s%s", side->is_unfinished ? ">=" : "",
                                                 display_seconds(side->seconds).text);
}

static struct cell calls_of(const struct change_side *side) {
    return side->calls < 1e7 ? display_format("%.7g", round(side->calls * 10) / 10)
                             : display_format("%.3g", side->calls);
}

static struct cell noise_of(const struct change *change) {
    if (change->noise_s >= 10 * change->old.seconds && change->noise_s > 0)
        return display_format(">999%%");
    return change->noise_s > 0 ? display_share(change->noise_s, change->old.seconds)
                               : (struct cell){""};
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct change *change = (const struct change *)context + index;
    line->name = change->named->name;
    line->tag = listing_mixed_tag(change->named->kind);
    line->cells[0] = total_of(&change->old);
    line->cells[1] = total_of(&change->current);
    line->cells[6] = calls_of(isnan(change->old.seconds) ? &change->current : &change->old);
    line->cells[7] = display_format("%s", bases[change->basis].mark);
    double growth = change_growth(change);
    if (isnan(growth))
        return;
    line->cells[2] = with_sign(growth, display_seconds(growth));
    line->cells[3] = percent_of(change);
    line->cells[4] = noise_of(change);
    if (change->trend == TREND_SLOWER)
        line->cells[5] = with_sign(change->own_s, display_seconds(change->own_s));
    if (change->old.calls != change->current.calls)
        line->cells[6] =
            display_format("%s -> %s", line->cells[6].text, calls_of(&change->current).text);
    if (change->fails)
        line->cells[8] = display_format("FAIL");
}

static void print_changes(const struct diff *diff, bool all, FILE *out) {
    static const char *const titles[] = {"Slower",   "Faster",         "New",
                                         "Vanished", "Through others", "Too noisy"};
    bool is_used[BASES] = {0};
    is_used[diff->wall.basis] = true;
    const struct change *changes = diff->changes.items;
    for (enum change_trend trend = 0; changes && trend < TREND_SAME;
         changes += diff->counts[trend++]) {
        size_t count = diff->counts[trend];
        size_t shown = table_shown_of(all, count, SHOWN_CHANGES);
        for (size_t at = 0; at < count; at++) {
            shown += at == shown && changes[at].fails;
            is_used[changes[at].basis] |= at < shown;
        }
        struct table table = {.title = titles[trend],
                              .headings = {"old", "new", "change", "percent", "noise", "its own",
                                           "calls", "by", "limit"},
                              .line_count = shown,
                              .fill = fill,
                              .context = changes};
        table_print(&table, DISPLAY_COLUMNS, out);
        table_print_rest(count - shown, NULL, NULL, out);
    }
    const char *gap = "\n";
    for (enum basis basis = BASIS_TIME + 1; basis < BASES; basis++) {
        if (is_used[basis]) {
            fprintf(out, "%sBy %s: %s.\n", gap, bases[basis].mark, bases[basis].meaning);
            gap = "";
        }
    }
}

static void fill_function(const void *context, size_t index, struct table_line *line) {
    const struct function_change *change = (const struct function_change *)context + index;
    double growth = change->seconds[1] - change->seconds[0];
    line->name = change->name;
    line->cells[0] = display_seconds(change->seconds[0]);
    line->cells[1] = display_seconds(change->seconds[1]);
    line->cells[2] = with_sign(growth, display_seconds(growth));
    line->cells[3] = display_format("%s -> %s", display_count(change->samples[0]).text,
                                    display_count(change->samples[1]).text);
}

static void print_functions(const struct function_changes *functions, bool all, FILE *out) {
    size_t count = functions->clear_count;
    size_t shown = table_shown_of(all, count, SHOWN_CHANGES);
    table_print(&(struct table){.title = "Functions' CPU time",
                                .headings = {"old", "new", "change", "samples"},
                                .line_count = shown,
                                .fill = fill_function,
                                .context = functions->list.items},
                DISPLAY_COLUMNS, out);
    table_print_rest(count - shown, NULL, NULL, out);
    if (functions->list.count && !count)
        fputs("\nNo function's CPU time changed by more than its sampling error.\n", out);
}

static void print_facts(const struct diff *diff, FILE *out) {
    if (diff->facts.count)
        fputs("\nChanged metadata\n", out);
    VECTOR_EACH (fact, diff->facts)
        fprintf(out, "%s: %s -> %s\n", display_label(fact->name, 30).text,
                display_label(fact->old ? fact->old : "(not set)", 32).text,
                display_label(fact->current ? fact->current : "(not set)", 32).text);
}

static struct cell runs_of(const struct run_set *set) {
    if (set->runs.count < set->size)
        return display_format("%zu of %zu runs", set->runs.count, set->size);
    return display_format("%zu run%s", set->runs.count, display_plural(set->runs.count));
}

static void print_side(const char *which, const struct run_set *set, FILE *out) {
    struct cell date = run_date(set->runs.items);
    const char *lack = run_set_shortfall(set);
    display_sentence(out, "%s: %s, %s%s%s%s%s", which, profile_title(set->runs.items).text,
                     runs_of(set).text, *date.text ? ", " : "", date.text, lack ? "; it " : "",
                     lack ? lack : "");
}

static void print_conditions(const struct diff *diff, FILE *out) {
    if (diff->old->runs.count == 1 && diff->current->runs.count == 1)
        fputs(
            "One run a side cannot show the noise. `lapse run --repeat 7` makes a set that can.\n",
            out);
    else
        fputs("A time is the least of its set's runs. A change within the noise does not count.\n",
              out);
    if (diff->old_conditions.is_parallel || diff->current_conditions.is_parallel)
        fputs("Times are of the slowest rank's busiest thread, and calls of a mean rank.\n", out);
    if (diff->was_disturbed)
        display_sentence(
            out,
            "The machine was busy: the old side waited for a CPU for %s of its time, and "
            "the new for %s.",
            display_share(diff->old_conditions.wait_share, 1).text,
            display_share(diff->current_conditions.wait_share, 1).text);
    if (diff->clock_slowdown >= 1.005)
        display_sentence(out, "The CPU's clock was slower on the new side, which excuses %s.",
                         display_share(diff->clock_slowdown - 1, 1).text);
}

void diff_print(const struct diff *diff, bool all, FILE *out) {
    const struct change *wall = &diff->wall;
    print_side("Old", diff->old, out);
    print_side("New", diff->current, out);
    fprintf(out, "Wall time: %s -> %s (%s%s%s%s%s)%s\n", total_of(&wall->old).text,
            total_of(&wall->current).text, percent_of(wall).text,
            wall->noise_s > 0 ? ", noise " : "", noise_of(wall).text, wall->basis ? ", by " : "",
            bases[wall->basis].mark,
            wall->fails                      ? "  FAIL"
            : wall->trend == TREND_TOO_NOISY ? "  too noisy to tell"
                                             : "");
    print_conditions(diff, out);
    print_changes(diff, all, out);
    print_functions(&diff->functions, all, out);
    print_facts(diff, out);
    const size_t *counts = diff->counts;
    fputc('\n', out);
    display_sentence(
        out,
        "Rows: %zu slower, %zu faster, %zu new, %zu vanished, %s%zu about the same, %zu too "
        "small to matter.",
        counts[TREND_SLOWER] + counts[TREND_SLOWER_THROUGH], counts[TREND_FASTER],
        counts[TREND_NEW], counts[TREND_VANISHED],
        counts[TREND_TOO_NOISY] ? display_format("%zu too noisy, ", counts[TREND_TOO_NOISY]).text
                                : "",
        counts[TREND_SAME], counts[TREND_IGNORED]);
}

void run_set_print(const struct run_set *set, FILE *out) {
    struct spread wall = {0};
    VECTOR_EACH (run, set->runs)
        spread_add(&wall, 0, run->wall_s);
    if (set->size > 1)
        display_sentence(
            out, "Set: %s, with %s to %s of wall time. The figures above are of the last.",
            runs_of(set).text, display_seconds(wall.min).text, display_seconds(wall.max).text);
}
