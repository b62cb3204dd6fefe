#include "cli/run_results.h"

#include "analysis/run/run_peek.h"
#include "analysis/run/set_id.h"
#include "cli/command.h"
#include "format/file_names.h"
#include "support/display.h"
#include "support/files.h"
#include "support/message.h"
#include "support/options.h"
#include "support/tool_list.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_REPORTS = 4
};

struct launch {
    struct process first;
    bool has_profile, has_trace;
};

typedef VECTOR(struct launch) launch_list;

static void note_file(launch_list *launches, const struct process *process, bool is_trace) {
    struct launch *found = NULL;
    VECTOR_EACH (launch, *launches)
        if (strcmp(launch->first.identity.run, process->identity.run) == 0)
            found = launch;
    if (!found && !(found = VECTOR_PUSH(*launches)))
        return;
    if (!found->first.start_unix_ns || process->start_unix_ns < found->first.start_unix_ns)
        found->first = *process;
    found->has_trace |= is_trace;
    found->has_profile |= !is_trace;
}

static int by_start(const void *left, const void *right) {
    int64_t a = ((const struct launch *)left)->first.start_unix_ns;
    int64_t b = ((const struct launch *)right)->first.start_unix_ns;
    return (a > b) - (a < b);
}

static launch_list find_launches(const struct run_results *results) {
    launch_list launches = {0};
    bool has_recorded = false;
    DIR *folder = opendir(results->directory);
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        if (!file_stem_length(name))
            continue;
        char *path = path_from(results->directory, name);
        enum run_file kind = FILE_KINDS;
        struct process process;
        if (path && run_peek(path, &kind, &process) &&
            identity_run_is_within(process.identity.run, results->id)) {
            note_file(&launches, &process,
                      kind == FILE_TRACE || kind == FILE_GPU_TRACE ||
                          process.contents == 1 << SPOOL_TRACE);
            has_recorded |= last_run_has_reached(results->announced, process.identity.run,
                                                 process.start_unix_ns);
        }
        free(path);
    }
    if (folder)
        closedir(folder);
    if (!has_recorded)
        VECTOR_FREE(launches);
    if (launches.count)
        qsort(launches.items, launches.count, sizeof *launches.items, by_start);
    return launches;
}

static void explain_silence(const struct run_results *results) {
    for (char **word = results->command; *word; word++)
        if (strcmp(*word, "--kokkos-tools-help") == 0 || strcmp(*word, "--kokkos-help") == 0)
            return;
    if (options_switch_off()) {
        message("nothing was recorded, because LAPSE_PROFILING is off. Unset it");
        return;
    }
    if (!results->records_cpu) {
        message("nothing was recorded, as the cupti tool records only GPU work and saw none. Check "
                "the driver with nvidia-smi; `-t timer,cupti` records the CPU's time too");
        return;
    }
    message("nothing was recorded. The likely reasons:");
    if (results->status)
        message("- the command failed (status %d) before its first section or region",
                results->status);
    for (char **word = results->command; *word; word++)
        if (tool_list_in_flag(*word))
            message("- %s overrides the tools that were chosen", *word);
    message("- the program uses neither Lapse nor Kokkos, or reaches no section, region or kernel");
    message("- it was built with -DLAPSE_DISABLE, or with Kokkos_ENABLE_LIBDL off, or is static");
    message("- a script, container or launcher dropped the environment, or the ranks do not see "
            "this folder. Put `lapse run` last, as in `mpirun lapse run -- PROGRAM`");
}

static void print_report(char *directory, const char *id, bool is_only_launch) {
    /* The start of the id, with no run's number, picks the whole set. */
    struct set_place place = set_place_of(id);
    struct label picked;
    snprintf(picked.text, sizeof picked.text, "%.*s",
             is_only_launch && place.size ? (int)place.base_length + 1 : INT_MAX, id);
    char *words[] = {"report", "--run", picked.text, directory, NULL};
    optind = 0;
    if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        command_main(&report_command, COUNT_OF(words) - 1, words);
    /* A report that nobody reads must not change the exit status. */
    fflush(stdout);
    clearerr(stdout);
}

bool run_results_exist(const struct run_results *results) {
    launch_list launches = find_launches(results);
    bool exist = launches.count;
    VECTOR_FREE(launches);
    return exist;
}

void run_results_print(const struct run_results *results) {
    launch_list launches = find_launches(results);
    for (size_t at = 0; at < launches.count; at++) {
        struct launch *launch = &launches.items[at];
        char *id = launch->first.identity.run;
        bool is_shown = at + MOST_REPORTS >= launches.count;
        if (launches.count > 1)
            message("run %zu of %zu, %s: lapse report --run '%s' '%s'", at + 1, launches.count,
                    launch->first.identity.program, id, results->directory);
        if (is_shown && launch->has_profile)
            print_report(results->directory, id, launches.count == 1);
        if (is_shown && launch->has_trace)
            message("for a timeline to open at https://ui.perfetto.dev: lapse export -o "
                    "trace.pftrace %s%s%s'%s'",
                    launches.count > 1 ? "--run '" : "", launches.count > 1 ? id : "",
                    launches.count > 1 ? "' " : "", results->directory);
        if (is_shown && at + 1 < launches.count)
            fputc('\n', stderr);
    }
    if (launches.count)
        last_run_withdraw(results->directory, results->announced);
    else
        explain_silence(results);
    VECTOR_FREE(launches);
}
