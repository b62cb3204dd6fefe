#include "cli/run_results.h"

#include "analysis/run/set_id.h"
#include "analysis/run/survey.h"
#include "cli/command.h"
#include "format/identity.h"
#include "support/display.h"
#include "support/message.h"
#include "support/options.h"
#include "support/tool_list.h"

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

static struct launch launch_of(const struct found_run *run) {
    struct launch launch = {.first = run->files->process};
    for (const struct found_file *file = run->files; file < run->files + run->count; file++) {
        bool is_trace = file->kind == FILE_TRACE || file->kind == FILE_TRACE_SPOOL ||
                        file->kind == FILE_GPU_TRACE;
        launch.has_trace |= is_trace || file->process.contents >> SPOOL_TRACE & 1;
        launch.has_profile |= !is_trace || file->process.contents >> SPOOL_GPU & 1;
        if (file->process.start_unix_ns < launch.first.start_unix_ns)
            launch.first = file->process;
    }
    return launch;
}

/* Oldest first. */
static launch_list find_launches(const struct run_results *results) {
    launch_list launches = {0};
    struct survey survey;
    survey_take(&survey, results->directory);
    for (size_t at = survey.is_folder ? survey.runs.count : 0; at-- > 0;) {
        const struct found_run *run = &survey.runs.items[at];
        const char *id = run->files->process.identity.run;
        bool is_new = false;
        for (const struct found_file *file = run->files; file < run->files + run->count; file++)
            is_new |= last_run_has_reached(results->announced, id, file->process.start_unix_ns);
        if (is_new && identity_run_is_within(id, results->id) &&
            !VECTOR_APPEND(launches, launch_of(run)))
            break;
    }
    survey_free(&survey);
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
    message("- it calls no MPI, or the mpi tool was not chosen, or its MPI is linked statically");
    message("- the cpu tool is not chosen, or no program used 0.1 s of CPU time");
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
