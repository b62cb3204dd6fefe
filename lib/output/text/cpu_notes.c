#include "output/text/cpu_notes.h"

#include "analysis/profile/cpu_profile.h"
#include "support/number_set.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum {
    FUNCTION_ROWS = 10,
    REGIONS = 5,
    FUNCTIONS_OF_A_REGION = 3,
    CPU_SETS = 8
};

/* Of all samples, for a region or a function to be in the short report. */
#define LEAST_REGION_SHARE 0.02
#define LEAST_FUNCTION_SHARE 0.005
#define LEAST_UNNAMED_SHARE 0.1

struct function_table {
    const struct profile *profile;
    double sampled_s; /* with the time in MPI and OpenMP */
    VECTOR(struct listed) lines;
    bool failed; /* memory ran out */
};

static struct cell source_cell(const char *source) {
    const char *slash = strrchr(source, '/');
    return display_format("%.63s", display_label(slash ? slash + 1 : source, 26).text);
}

static void fill(const void *context, size_t index, struct table_line *line) {
    const struct function_table *table = context;
    const struct listed *listed = &table->lines.items[index];
    const struct row *row = listed->row;
    line->name = row->name;
    line->tag = listing_tag(row->kind);
    line->depth = listed->depth;
    line->cells[0] = display_count(row->calls);
    line->cells[1] = display_seconds(row->total / table->profile->rank_count);
    line->cells[2] = display_share(row->total, table->sampled_s);
    if (row->value)
        line->cells[3] = source_cell(row->value);
}

static void print_lines(const struct page *page, struct function_table *table, const char *title) {
    table_print(&(struct table){.title = title,
                                .headings = {"samples", page_is_merged(page) ? "cpu a rank" : "cpu",
                                             "share", "source"},
                                .line_count = table->lines.count,
                                .fill = fill,
                                .context = table},
                page->view.width, page->out);
    VECTOR_FREE(table->lines);
}

/* `rows` has functions, perhaps under regions. Returns how many of the outermost are left out. */
static size_t choose(const struct page *page, struct function_table *table, const struct rows *rows,
                     size_t most, double least_share) {
    struct place *places = rows_in_tree_order(rows);
    table->failed |= !places;
    size_t counts[2] = {0};
    size_t hidden = 0;
    for (size_t at = 0; places && at < rows->list.count; at++) {
        const struct row *row = &rows->list.items[places[at].row];
        uint32_t depth = places[at].depth;
        /* The time outside regions is where an annotation is missing, so it is always shown. */
        bool is_outside = !depth && !row->kind && places[at].size > 1;
        bool is_large =
            row->total >= (depth ? LEAST_FUNCTION_SHARE : least_share) * table->sampled_s;
        bool is_shown = page->view.all || is_outside || (depth && !counts[1]) ||
                        (is_large && counts[depth] < (depth ? FUNCTIONS_OF_A_REGION : most));
        counts[depth]++;
        counts[1] = depth ? counts[1] : 0;
        if (is_shown)
            table->failed |=
                !VECTOR_APPEND(table->lines, (struct listed){.row = row, .depth = depth});
        else
            at += places[at].size - 1;
        hidden += !is_shown && !depth;
    }
    free(places);
    return hidden;
}

/* Files a function under the name of its node. A lap goes by its step's. */
static bool add_to_region(const struct profile *profile, struct rows *regions,
                          const struct row *function) {
    static const struct row outside = {.name = "(outside regions)"};
    const struct row *nodes = profile->tables[PROFILE_NODES].list.items;
    const struct row *node =
        function->parent == NO_ROW ? &outside : profile_step_of(profile, &nodes[function->parent]);
    struct row *row = rows_get(regions, node->name, node->kind, NO_ROW);
    if (!row)
        return false;
    row_add_figures(row, function);
    if (!(row = rows_get(regions, function->name, 0, (uint32_t)(row - regions->list.items))))
        return false;
    row_add_figures(row, function);
    return true;
}

static double sampled_seconds(const struct profile *profile) {
    double seconds = 0;
    VECTOR_EACH (function, profile->tables[PROFILE_FUNCTIONS].list)
        seconds += function->total;
    VECTOR_EACH (process, profile->processes)
        seconds += process->cpu.mpi_s + process->cpu.openmp_s;
    return seconds;
}

/* The cpu tool files code with no symbol under its file's name, in brackets. */
static bool is_unnamed_code(const char *name) {
    return *name == '[' && strcmp(name, "[Lapse]") != 0 && strcmp(name, "[unknown]") != 0 &&
           strcmp(name, "[vdso]") != 0 && strcmp(name, "[generated code]") != 0;
}

static void print_unnamed_code(const struct rows *sums, double sampled_s, FILE *out) {
    double unnamed_s = 0;
    VECTOR_EACH (function, sums->list)
        unnamed_s += is_unnamed_code(function->name) ? function->total : 0;
    if (unnamed_s > LEAST_UNNAMED_SHARE * sampled_s)
        display_sentence(out,
                         "%s is in stripped files, shown in brackets. Their debug packages would "
                         "name the functions.",
                         display_share(unnamed_s, sampled_s).text);
}

void cpu_print_functions(const struct page *page) {
    const struct profile *profile = page->profile;
    struct function_table table = {.profile = profile, .sampled_s = sampled_seconds(profile)};
    struct rows sums = {0};
    struct rows regions = {0};
    bool sound = cpu_sum_functions(profile, &sums);
    bool has_regions = false;
    VECTOR_EACH (function, profile->tables[PROFILE_FUNCTIONS].list) {
        sound = sound && add_to_region(profile, &regions, function);
        has_regions |= function->parent != NO_ROW;
    }
    size_t hidden = choose(page, &table, &sums, FUNCTION_ROWS, LEAST_FUNCTION_SHARE);
    print_lines(page, &table, "Functions");
    table_print_rest(hidden, NULL, "report", page->out);
    print_unnamed_code(&sums, table.sampled_s, page->out);
    if (has_regions) {
        choose(page, &table, &regions, REGIONS, LEAST_REGION_SHARE);
        print_lines(page, &table, "Functions by region");
    }
    if (!sound || table.failed)
        fputs("(Functions: rows are missing, for want of memory)\n", page->out);
    rows_free(&sums);
    rows_free(&regions);
}

/* Ranks that are allowed the same CPUs are named together. */
static void print_cpu_sets(const struct profile *profile, FILE *out) {
    struct {
        const char *cpus;
        struct number_set ranks;
    } sets[CPU_SETS + 1] = {0};
    size_t count = 0;
    VECTOR_EACH (process, profile->processes) {
        if (!process->cpu.cpu_count)
            continue;
        size_t at = 0;
        while (at < count && at < CPU_SETS && strcmp(sets[at].cpus, process->cpu.cpus) != 0)
            at++;
        count += at == count;
        sets[at].cpus = process->cpu.cpus;
        number_set_add(&sets[at].ranks, process->identity.rank, process->identity.rank);
    }
    char text[(CPU_SETS + 1) * 2 * sizeof(struct label)] = "";
    for (size_t at = 0; at < count; at++)
        sprintf(text + strlen(text), "%s%s%s%s", at ? "; " : "",
                at < CPU_SETS ? display_label(sets[at].cpus, 48).text : "others, in the JSON,",
                profile->rank_count > 1 ? " for " : "",
                profile->rank_count > 1 ? number_set_named(&sets[at].ranks, "rank").text : "");
    if (count)
        display_sentence(out, "CPUs allowed: %s.", text);
}

static const char *cure_for(int refusal) {
    switch (refusal) {
    case EACCES:
    case EPERM:
        return "Set kernel.perf_event_paranoid to 2 or less, and in a container allow that call";
    case ENOMEM:
        return "Raise `ulimit -l` or kernel.perf_event_mlock_kb";
    case EMFILE:
        return "Raise `ulimit -n`";
    default:
        return "Use a kernel or container that has perf events";
    }
}

void cpu_print_footing(const struct profile *profile, FILE *out) {
    struct cpu_usage all = {0};
    uint64_t unsampled = 0;
    VECTOR_EACH (process, profile->processes) {
        const struct cpu_usage *cpu = &process->cpu;
        all.user_s += cpu->user_s / profile->rank_count;
        all.system_s += cpu->system_s / profile->rank_count;
        all.mpi_s += cpu->mpi_s;
        all.openmp_s += cpu->openmp_s;
        all.involuntary_switches += cpu->involuntary_switches;
        all.lost_samples += cpu->lost_samples;
        all.refusal = cpu->refusal ? cpu->refusal : all.refusal;
        unsampled += (uint64_t)cpu->unsampled_threads;
    }
    uint64_t switches = all.involuntary_switches / (uint64_t)profile->rank_count;
    if (all.user_s + all.system_s > 0)
        display_sentence(out,
                         "CPU time%s: %s (%s in the kernel) in %s of wall time; %" PRIu64
                         " involuntary context switch%s.",
                         profile->rank_count > 1 ? " per rank" : "",
                         display_seconds(all.user_s + all.system_s).text,
                         display_seconds(all.system_s).text,
                         display_seconds(profile->summed_wall_s / profile->rank_count).text,
                         switches, switches == 1 ? "" : "es");
    double sampled_s = sampled_seconds(profile);
    struct cell in_mpi = display_format("%s in MPI", display_share(all.mpi_s, sampled_s).text);
    struct cell in_openmp =
        display_format("%s in the OpenMP runtime", display_share(all.openmp_s, sampled_s).text);
    if (all.mpi_s > 0 || all.openmp_s > 0)
        display_sentence(out, "Samples not shown as work: %s%s%s.",
                         all.mpi_s > 0 ? in_mpi.text : "",
                         all.mpi_s > 0 && all.openmp_s > 0 ? " and " : "",
                         all.openmp_s > 0 ? in_openmp.text : "");
    print_cpu_sets(profile, out);
    if (unsampled)
        display_sentence(out, "Not sampled: %" PRIu64 " thread%s (perf_event_open: %s). %s.",
                         unsampled, display_plural(unsampled), strerror(all.refusal),
                         cure_for(all.refusal));
    if (all.lost_samples)
        display_sentence(out, "Lost: %" PRIu64 " sample%s, which could not be collected in time.",
                         all.lost_samples, display_plural(all.lost_samples));
}
