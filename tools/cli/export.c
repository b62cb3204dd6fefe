#include "analysis/run/run_peek.h"
#include "analysis/run/run_profile.h"
#include "analysis/run/run_timeline.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "format/file_names.h"
#include "output/text/profile_notes.h"
#include "output/timeline/folded.h"
#include "output/timeline/timeline_json.h"
#include "output/timeline/timeline_perfetto.h"
#include "support/bounds.h"
#include "support/display.h"
#include "support/message.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

enum format {
    EXPORT_JSON,
    EXPORT_PERFETTO,
    EXPORT_FOLDED
};

static struct { const char *output, *format, *from, *to, *rank, *run; } flags;

struct export {
    uint64_t format;
    struct run run;
    struct timeline_cut cut;
    bool is_explained; /* a message has said why it failed */
};

static bool has_honest_ending(void) {
    static const char *const others[] = {".gz",   ".bz2", ".xz",  ".zst", ".zip",
                                         ".html", ".htm", ".csv", ".svg"};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (path_ends_with(flags.output, others[i])) {
            message("export does not write %s files, but .pftrace, .json or .folded. To compress "
                    "one, pipe `-o -`; for a page or a table, see `lapse report --help`",
                    others[i]);
            return false;
        }
    }
    return true;
}

/* Whether a file that starts so may be an earlier export, in any of the formats. */
static bool is_export(const char *start, size_t size) {
    if (*start == '[' && strstr(start, "\"ph\""))
        return true;
    /* A Perfetto trace starts with the tag of a packet, which is a newline, and is no text. */
    for (size_t at = 0; *start == '\n' && at < size; at++)
        if ((unsigned char)start[at] < '\t')
            return true;
    /* Each line of folded stacks ends with a space and a number. */
    for (const char *end = start; (end = strchr(end, '\n')); end++) {
        const char *space = memrchr(start, ' ', (size_t)(end - start));
        if (!space || space + 1 == end || space + 1 + strspn(space + 1, "0123456789") != end)
            return false;
    }
    return strlen(start) == size &&
           (strchr(start, '\n') || path_ends_with(flags.output, ".folded"));
}

static bool choose_format(uint64_t *format) {
    static const struct {
        const char *ending;
        enum format format;
    } endings[] = {{".pftrace", EXPORT_PERFETTO},
                   {".perfetto-trace", EXPORT_PERFETTO},
                   {".folded", EXPORT_FOLDED}};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (path_ends_with(flags.output, endings[i].ending))
            *format = endings[i].format;
    return flag_format("json|perfetto|folded", flags.format, format);
}

static bool parse_time(const char *flag, const char *text, int64_t *nanoseconds) {
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"", 1e9}, {"s", 1e9},  {"ms", 1e6},   {"us", 1e3},
                 {"ns", 1}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    if (!text)
        return true;
    char *unit = NULL;
    double number = strtod(text, &unit);
    for (size_t i = 0; unit > text && number >= 0 && i < COUNT_OF(units); i++) {
        if (strcmp(unit, units[i].name) == 0 && number * units[i].nanoseconds < 1e18) {
            *nanoseconds = (int64_t)(number * units[i].nanoseconds + 0.5);
            return true;
        }
    }
    message("--%s takes a time since the run's start, such as 1.5, 20ms or 3min, not \"%s\"", flag,
            text);
    return false;
}

static bool parse_rank(char **at, int32_t *rank) {
    long long number = **at >= '0' && **at <= '9' ? strtoll(*at, at, 10) : -1;
    *rank = (int32_t)number;
    return number >= 0 && number <= INT32_MAX;
}

static int by_first(const void *left, const void *right) {
    return ((const struct rank_range *)left)->first - ((const struct rank_range *)right)->first;
}

static bool parse_ranks(const char *text, struct timeline_cut *cut) {
    for (char *at = (char *)text; at; at = *at ? at + 1 : NULL) {
        struct rank_range *range = VECTOR_PUSH(cut->ranks);
        bool is_sound = range && parse_rank(&at, &range->first);
        if (is_sound)
            range->last = range->first;
        if (is_sound && *at == '-') {
            at++;
            is_sound = parse_rank(&at, &range->last) && range->last >= range->first;
        }
        if (!is_sound || (*at && *at != ',')) {
            message("--rank takes ranks and ranges, such as 0,4-7, not \"%s\"", text);
            return false;
        }
    }
    if (text)
        qsort(cut->ranks.items, cut->ranks.count, sizeof *cut->ranks.items, by_first);
    return true;
}

static bool parse_flags(struct export *export) {
    if (!flags.output || !*flags.output) {
        message(
            "name the output, as in `lapse export -o trace.pftrace`. See `lapse export --help`");
        return false;
    }
    struct timeline_cut *cut = &export->cut;
    if (!has_honest_ending() || !choose_format(&export->format) ||
        !parse_time("from", flags.from, &cut->from_ns) ||
        !parse_time("to", flags.to, &cut->to_ns) || !parse_ranks(flags.rank, cut))
        return false;
    if (cut->to_ns <= cut->from_ns)
        message("--to must be later than %s", flags.from ? "--from" : "the start");
    return cut->to_ns > cut->from_ns;
}

/* An empty export is an error, since it usually means a wrong flag. */
static bool has_content(const struct export *export) {
    const struct timeline_cut *cut = &export->cut;
    if (!cut->processes)
        message("%s has no trace%s%s that can be read", export->run.path,
                flags.rank ? " of rank " : "", flags.rank ? flags.rank : "");
    else if (!cut->kept_events && (flags.from || flags.to))
        message("nothing lies between --from and --to. The trace runs from 0 to %s",
                display_seconds((double)cut->latest_ns * 1e-9).text);
    else
        return true;
    return false;
}

static bool write_timeline(FILE *out, void *context) {
    struct export *export = context;
    bool is_on_terminal = isatty(fileno(out));
    if (is_on_terminal && export->format == EXPORT_PERFETTO) {
        message("Perfetto's format is binary. Write it to a file or a pipe, not to a terminal");
        export->is_explained = true;
        return false;
    }
    struct timeline_sink *sink = export->format == EXPORT_JSON       ? timeline_json_open(out)
                                 : export->format == EXPORT_PERFETTO ? timeline_perfetto_open(out)
                                                                     : folded_open(out);
    bool shows_progress = isatty(STDERR_FILENO) && !is_on_terminal;
    bool sent = sink && run_send_timeline(&export->run, &export->cut, sink,
                                          shows_progress ? progress_show : NULL);
    int cause = errno;
    progress_clear();
    errno = cause;
    export->is_explained = sent && !has_content(export);
    return sent && !export->is_explained;
}

static bool write_profile(FILE *out, void *context) {
    struct export *export = context;
    struct run *run = &export->run;
    /* Ranks are left out by taking their files away. */
    VECTOR_EACH (process, run->processes) {
        if (timeline_cut_has_rank(&export->cut, process->process.identity.rank)) {
            export->cut.processes++;
            continue;
        }
        for (size_t kind = 0; kind < FILE_KINDS; kind++) {
            free(process->paths[kind]);
            process->paths[kind] = NULL;
        }
    }
    export->is_explained = true;
    if (!export->cut.processes || (flags.rank && !*run->processes.items->process.identity.run)) {
        message("%s has no file of rank %s alone", run->path, flags.rank);
        return false;
    }
    struct profile profile;
    if (!run_read_profile(&profile, run, (struct run_reading){0}))
        return false;
    if (profile.missing_ranks && !flags.rank)
        message("nothing was read for these ranks: %s", profile.missing_ranks);
    export->is_explained = !profile.tables[PROFILE_NODES].list.count;
    if (export->is_explained)
        message("the profile in %s has no regions or kernels to make stacks of. A trace shows how "
                "sections nest: run again with `lapse run -t timer,trace`",
                run->path);
    bool written = !export->is_explained && folded_write(&profile, out);
    profile_free(&profile);
    return written;
}

static void print_notes(const struct export *export) {
    const struct timeline_cut *cut = &export->cut;
    if (cut->dropped_events)
        message("the trace lacks %" PRIu64 " events. " DROP_CAUSE, cut->dropped_events);
    if (export->format == EXPORT_JSON && cut->kept_events > MAX_JSON_SPANS)
        message("%s events are too many for a viewer as JSON. Write a .pftrace, or cut the trace "
                "with --from, --to or --rank",
                display_count(cut->kept_events).text);
    if (!isatty(STDERR_FILENO) || !cut->kept_events || export->format == EXPORT_FOLDED)
        return;
    message("wrote %s events of %" PRIu64 " process%s%s. Open %s at https://ui.perfetto.dev",
            display_count(cut->kept_events).text, cut->processes, cut->processes == 1 ? "" : "es",
            cut->unfinished_processes
                ? display_format(" (%" PRIu64 " unfinished)", cut->unfinished_processes).text
                : "",
            strcmp(flags.output, "-") == 0 ? "them" : flags.output);
}

static bool write_export(struct export *export) {
    if (export->format != EXPORT_FOLDED || flags.from || flags.to)
        run_add_siblings(&export->run, FILE_TRACE);
    bool has_timeline = run_has_timeline(&export->run, export->format != EXPORT_FOLDED);
    if (!has_timeline && (export->format != EXPORT_FOLDED || flags.from || flags.to)) {
        message("%s has no trace%s, %s again with `lapse run -t timer,trace`", export->run.path,
                export->format == EXPORT_FOLDED ? " to cut by time" : "",
                export->run.is_folder ? "as the trace was not among the run's tools. Run it"
                                      : "and none lies beside it. Name the run's folder, or run");
        return false;
    }
    if (!output_spares(flags.output, &export->run))
        return false;
    if (!output_may_replace(flags.output, is_export)) {
        message("%s exists and is not an export, so it is left alone. -o takes the file to write, "
                "such as trace.pftrace",
                flags.output);
        return false;
    }
    bool written =
        output_write(flags.output, has_timeline ? write_timeline : write_profile, export);
    if (written)
        print_notes(export);
    else if (!export->is_explained)
        message("cannot write %s: %m", flags.output);
    return written;
}

static int run_export(int count, char **operands) {
    struct export export = {.cut.to_ns = INT64_MAX};
    bool done =
        parse_flags(&export) &&
        command_find_run(&export.run, count ? operands[0] : NULL, flags.run, NULL, RUN_NEWEST) &&
        write_export(&export);
    run_free(&export.run);
    VECTOR_FREE(export.cut.ranks);
    return done ? 0 : EXIT_ERROR;
}

const struct command export_command = {
    .name = "export",
    .operands = "-o OUT [PATH]",
    .summary = "Write one timeline of all ranks, or stacks for a flame graph",
    .details = "PATH is a folder, a trace or a spool; the default is lapse-out, or "
               "LAPSE_OUTPUT_DIR.\n"
               "OUT.pftrace is Perfetto's own format, OUT.folded is folded stacks, and any other "
               "name is JSON.\n"
               "Times count from the run's start: 1.5 (seconds), 20ms, 3min.\n",
    .flags =
        {
            {"output", 'o', "OUT", "the file to write; - is standard output", &flags.output},
            {"format", 'f', "FORMAT", "json, perfetto or folded, whatever OUT's ending",
             &flags.format},
            {"from", 0, "TIME", "leave out what came earlier", &flags.from},
            {"to", 0, "TIME", "leave out what came later", &flags.to},
            {"rank", 'r', "LIST", "write only these ranks, such as 0,4-7", &flags.rank},
            RUN_FLAG(&flags.run),
        },
    .most_operands = 1,
    .run = run_export,
};
