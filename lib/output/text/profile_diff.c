#include "output/text/profile_diff.h"

#include "output/text/listing.h"
#include "output/text/profile_notes.h"
#include "support/compiler.h"

#include <math.h>
#include <string.h>

#define LEAST_SECONDS 0.001
/* A smaller change is not listed, unless it is past the limit. */
#define SAME_PERCENT 2

enum {
    SHOWN_CHANGES = 10
};

enum trend {
    SLOWER,
    FASTER,
    APPEARED,
    VANISHED,
    SAME,
    IGNORED,
    TRENDS
};

/* A row in one run, for a mean rank. */
struct side {
    const struct row *row; /* NULL if the run lacks it */
    double total, self, calls;
};

struct change {
    const struct row *row; /* of either run */
    struct side old, current;
    enum trend trend;
    bool fails;
};

struct diff {
    const struct profile *old, *current;
    struct diff_rules rules;
    VECTOR(struct change) changes; /* by trend, then the largest first */
    FILE *out;
};

static const struct row *counterpart(const struct profile *profile, enum profile_table table,
                                     const struct row *row) {
    return rows_find(&profile->tables[table], profile_find_text(profile, row->name), row->kind,
                     NO_ROW);
}

static struct side side_of(const struct profile *profile, const struct row *row) {
    double ranks = profile->rank_count;
    return row ? (struct side){row, row_elapsed(row) / ranks, row_elapsed_self(row) / ranks,
                               (double)row->calls / ranks}
               : (struct side){0};
}

static double growth_of(const struct change *change) {
    return change->current.total - change->old.total;
}

static void judge(const struct diff *diff, struct change *change) {
    double share = diff->rules.least_percent / 100;
    double least = share > 0 ? LEAST_SECONDS : 0;
    double growth = growth_of(change);
    bool matters = change->old.total >= fmax(share * diff->old->wall_s, least) ||
                   change->current.total >= fmax(share * diff->current->wall_s, least);
    bool is_shared = change->old.row && change->current.row;
    /* Exactly the limit passes, whatever rounding makes of it. */
    change->fails = matters && is_shared && growth >= least &&
                    100 * growth > diff->rules.fail_percent * change->old.total * (1 + 1e-9);
    if (!matters)
        change->trend = IGNORED;
    else if (!is_shared)
        change->trend = change->current.row ? APPEARED : VANISHED;
    else if (change->fails ||
             (fabs(growth) >= least && 100 * fabs(growth) > SAME_PERCENT * change->old.total))
        change->trend = growth > 0 ? SLOWER : FASTER;
    else
        change->trend = SAME;
}

static bool add_change(struct diff *diff, const struct row *old, const struct row *current) {
    struct change *change = VECTOR_PUSH(diff->changes);
    if (!change)
        return false;
    *change = (struct change){.row = old ? old : current,
                              .old = side_of(diff->old, old),
                              .current = side_of(diff->current, current)};
    judge(diff, change);
    return true;
}

static int by_trend(const void *left, const void *right) {
    const struct change *a = left;
    const struct change *b = right;
    if (a->trend != b->trend)
        return a->trend < b->trend ? -1 : 1;
    double first = fabs(growth_of(a));
    double second = fabs(growth_of(b));
    return first > second ? -1 : first < second ? 1 : strcmp(a->row->name, b->row->name);
}

static bool find_changes(struct diff *diff) {
    static const enum profile_table tables[] = {PROFILE_SECTIONS, PROFILE_FLAT, PROFILE_ADDED_TIMES,
                                                PROFILE_GPU_KERNELS};
    for (const enum profile_table *table = tables; table < tables + COUNT_OF(tables); table++) {
        VECTOR_EACH (row, diff->old->tables[*table].list)
            if (!add_change(diff, row, counterpart(diff->current, *table, row)))
                return false;
        VECTOR_EACH (row, diff->current->tables[*table].list)
            if (!counterpart(diff->old, *table, row) && !add_change(diff, NULL, row))
                return false;
    }
    if (diff->changes.count)
        qsort(diff->changes.items, diff->changes.count, sizeof *diff->changes.items, by_trend);
    return true;
}

static struct cell with_sign(double amount, struct cell size) {
    return display_format("%s%s", amount > 0 ? "+" : "", size.text);
}

static struct cell percent_of(const struct change *change) {
    return with_sign(change->old.total > 0 ? growth_of(change) : 0,
                     display_share(growth_of(change), change->old.total));
}

static struct cell total_of(const struct side *side) {
    return side->row ? listing_seconds(side->row, side->total) : (struct cell){""};
}

static struct cell calls_of(const struct side *side) {
    return side->calls < 1e7 ? display_format("%.7g", round(side->calls * 10) / 10)
                             : display_format("%.3g", side->calls);
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct change *change = (const struct change *)context + index;
    enum name_kind kind = change->row->kind;
    line->name = change->row->name;
    line->tag = listing_mixed_tag(kind);
    line->cells[0] = total_of(&change->old);
    line->cells[1] = total_of(&change->current);
    line->cells[5] = calls_of(change->old.row ? &change->old : &change->current);
    if (!change->old.row || !change->current.row)
        return;
    double self = change->current.self - change->old.self;
    line->cells[2] = with_sign(growth_of(change), display_seconds(growth_of(change)));
    line->cells[3] = percent_of(change);
    if (kind < KIND_SECTION)
        line->cells[4] = with_sign(self, display_seconds(self));
    if (change->old.calls != change->current.calls)
        line->cells[5] =
            display_format("%s -> %s", line->cells[5].text, calls_of(&change->current).text);
    if (change->fails)
        line->cells[6] = display_format("FAIL");
}

static void print_changes(const struct diff *diff, const size_t *counts) {
    static const char *const titles[] = {"Slower", "Faster", "New", "Vanished"};
    size_t first = 0;
    for (enum trend trend = SLOWER; trend < SAME; first += counts[trend++]) {
        if (!counts[trend])
            continue;
        const struct change *changes = diff->changes.items + first;
        size_t shown =
            diff->rules.all || counts[trend] <= SHOWN_CHANGES + 1 ? counts[trend] : SHOWN_CHANGES;
        for (size_t at = shown; at < counts[trend]; at++)
            shown = changes[at].fails ? at + 1 : shown;
        struct table table = {titles[trend],
                              {"old", "new", "change", "percent", "in self", "calls", "limit"},
                              shown,
                              fill,
                              changes};
        table_print(&table, DISPLAY_COLUMNS, diff->out);
        if (shown < counts[trend])
            fprintf(diff->out, "... and %zu more; --all shows them\n", counts[trend] - shown);
    }
}

static struct label value_of(const struct row *row) {
    return display_label(row ? row->value : "(not set)", 32);
}

static void print_setting(const struct diff *diff, const struct row *row, const struct row *old,
                          const struct row *current, bool *has_title) {
    if (old && current && strcmp(old->value, current->value) == 0)
        return;
    fprintf(diff->out, "%s%s: %s -> %s\n", *has_title ? "" : "\nChanged metadata\n",
            display_label(row->name, 30).text, value_of(old).text, value_of(current).text);
    *has_title = true;
}

static void print_metadata(const struct diff *diff) {
    bool has_title = false;
    VECTOR_EACH (row, diff->old->tables[PROFILE_METADATA].list)
        print_setting(diff, row, row, counterpart(diff->current, PROFILE_METADATA, row),
                      &has_title);
    VECTOR_EACH (row, diff->current->tables[PROFILE_METADATA].list)
        if (!counterpart(diff->old, PROFILE_METADATA, row))
            print_setting(diff, row, NULL, row, &has_title);
}

static void print_run(const char *which, const struct profile *profile, FILE *out) {
    display_sentence(out, "%s: %s%s", which, profile_title(profile).text,
                     profile->complete ? "" : " (unfinished or incomplete)");
}

/* Returns whether the wall time is past the limit. */
static bool print_heading(const struct diff *diff) {
    struct row old = {.total = diff->old->wall_s, .unfinished = !diff->old->complete};
    struct row current = {.total = diff->current->wall_s, .unfinished = !diff->current->complete};
    struct change wall = {.old = {.row = &old, .total = old.total},
                          .current = {.row = &current, .total = current.total}};
    judge(diff, &wall);
    print_run("Old", diff->old, diff->out);
    print_run("New", diff->current, diff->out);
    fprintf(diff->out, "Wall time: %s -> %s (%s)%s\n", total_of(&wall.old).text,
            total_of(&wall.current).text, percent_of(&wall).text, wall.fails ? "  FAIL" : "");
    if (diff->old->rank_count > 1 || diff->current->rank_count > 1)
        fputs("Times and calls below are those of a mean rank.\n", diff->out);
    return wall.fails;
}

bool profile_print_diff(const struct profile *old, const struct profile *current,
                        struct diff_rules rules, struct diff_verdict *verdict, FILE *out) {
    struct diff diff = {.old = old, .current = current, .rules = rules, .out = out};
    bool sound = find_changes(&diff);
    if (sound) {
        size_t counts[TRENDS] = {0};
        *verdict = (struct diff_verdict){.slowdowns = print_heading(&diff)};
        VECTOR_EACH (change, diff.changes) {
            counts[change->trend]++;
            verdict->slowdowns += change->fails;
            verdict->shared += change->old.row && change->current.row;
            verdict->lost += !change->current.row;
        }
        print_changes(&diff, counts);
        print_metadata(&diff);
        fprintf(out, "\nRows: %zu slower, %zu faster, %zu new, %zu vanished, ", counts[SLOWER],
                counts[FASTER], counts[APPEARED], counts[VANISHED]);
        fprintf(out, "%zu about the same, %zu too small to matter.\n", counts[SAME],
                counts[IGNORED]);
    }
    VECTOR_FREE(diff.changes);
    return sound;
}
