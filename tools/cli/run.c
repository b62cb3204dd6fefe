#include "cli/command.h"
#include "cli/forward.h"
#include "cli/job.h"
#include "cli/meeting.h"
#include "cli/tool_files.h"
#include "report/run_peek.h"
#include "support/files.h"
#include "support/message.h"
#include "support/options.h"
#include "support/tool_list.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static struct { const char *tools, *output_dir, *wait; } flags;

struct plan {
    char libraries[4 * PATH_MAX]; /* each with a ';' before it */
    size_t tool_count;
    bool records; /* one of the tools writes files of ours */
    char directory[PATH_MAX];
    struct identity self;
};

static bool add_tool(struct plan *plan, const char *entry) {
    struct tool_trial trial;
    tool_try(&trial, entry);
    if (trial.outcome == TRIAL_LOADED && !trial.hooks) {
        message("the tool %s exports no hook. `lapse tools %s` looks for misspelt ones", entry,
                entry);
        return false;
    }
    if (trial.outcome == TRIAL_CRASHED || trial.outcome == TRIAL_REFUSED) {
        message("cannot load the tool %s: %s. Give its path, or a name that `lapse tools` lists",
                entry, trial.problem);
        return false;
    }
    if (trial.outcome == TRIAL_TOO_SLOW && plan->self.rank == 0)
        message("the tool %s could not be checked: %s. Going on with it", entry, trial.problem);
    char listed[PATH_MAX + 1];
    size_t length = (size_t)snprintf(listed, sizeof listed, ";%s", trial.path);
    for (const char *at = plan->libraries; (at = strstr(at, listed)); at++)
        if (!at[length] || at[length] == ';')
            return true;
    if (strchr(trial.path, ';') || strlen(plan->libraries) + length >= sizeof plan->libraries) {
        message("the path %s has a ';', or is too long, for KOKKOS_TOOLS_LIBS. Move the tool",
                trial.path);
        return false;
    }
    memcpy(plan->libraries + strlen(plan->libraries), listed, length + 1);
    plan->tool_count++;
    plan->records |= path_ends_with(listed, "/timer_tool.so") ||
                     path_ends_with(listed, "/trace_tool.so") ||
                     path_ends_with(listed, "/cupti_tool.so");
    return true;
}

/* Kokkos loads only the first tool listed. */
static bool put_multi_tool_first(struct plan *plan) {
    char others[sizeof plan->libraries];
    memcpy(others, plan->libraries, sizeof others);
    *plan->libraries = '\0';
    bool added = add_tool(plan, "multi");
    size_t length = strlen(plan->libraries);
    return added && (size_t)snprintf(plan->libraries + length, sizeof others - length, "%s",
                                     others) < sizeof others - length;
}

static bool choose_tools(struct plan *plan) {
    const char *given = flags.tools ? flags.tools : option_text(OPTION_TOOLS);
    given = given ? given : getenv("KOKKOS_PROFILE_LIBRARY");
    char *text = strdup(given && (*given || flags.tools) ? given : "timer");
    for (char *comma = text; flags.tools && comma && (comma = strchr(comma, ','));)
        *comma = ';';
    struct tool_list list;
    bool is_sound = tool_list_split(text, &list);
    VECTOR_EACH (entry, list.entries) {
        const char *name = basename(*entry);
        if (strcmp(name, "multi") != 0 && strcmp(name, "multi_tool.so") != 0)
            is_sound &= add_tool(plan, *entry);
    }
    tool_list_free(&list);
    free(text);
    if (is_sound && !plan->tool_count)
        message("no tool is named. Give one or more, as in `-t timer,trace`");
    return is_sound && plan->tool_count && (plan->tool_count == 1 || put_multi_tool_first(plan));
}

static bool choose_directory(struct plan *plan) {
    const char *given = flags.output_dir ? flags.output_dir : option_text(OPTION_OUTPUT_DIR);
    char inside[PATH_MAX + 2];
    snprintf(inside, sizeof inside, "%s/.", given);
    if (make_directories(given) && access(inside, W_OK) == 0 && realpath(given, plan->directory))
        return true;
    message("cannot write to the folder %s: %m. Choose another with -o", given);
    return false;
}

static bool set_variables(const struct plan *plan) {
    /* Kokkos before 3.7 reads only the second, and later ones refuse two that differ. */
    return setenv("KOKKOS_TOOLS_LIBS", plan->libraries + 1, true) == 0 &&
           setenv("KOKKOS_PROFILE_LIBRARY", plan->libraries + 1, true) == 0 &&
           setenv("LAPSE_RUN", plan->self.run, true) == 0 &&
           setenv("LAPSE_TABLE", "0", true) == 0 &&
           (!plan->records || setenv("LAPSE_OUTPUT_DIR", plan->directory, true) == 0);
}

static void find_results(const struct plan *plan, bool *has_profile, bool *has_trace) {
    DIR *folder = opendir(plan->directory);
    for (const struct dirent *entry = NULL; folder && (entry = readdir(folder));) {
        const char *name = entry->d_name;
        bool is_trace = path_ends_with(name, ".trace.json") || path_ends_with(name, ".trace.spool");
        bool *has = is_trace ? has_trace : has_profile;
        if (*has ||
            !(is_trace || path_ends_with(name, ".profile.json") || path_ends_with(name, ".spool")))
            continue;
        char *path = path_from(plan->directory, name);
        enum run_file kind = FILE_KINDS;
        struct process process;
        *has = path && run_peek(path, &kind, &process) &&
               strcmp(process.identity.run, plan->self.run) == 0;
        free(path);
    }
    if (folder)
        closedir(folder);
}

static void explain_silence(const struct job *job, char **command) {
    if (option_text(OPTION_PROFILING) && !option_number(OPTION_PROFILING)) {
        message("nothing was recorded, because LAPSE_PROFILING is off. Unset it");
        return;
    }
    message("nothing was recorded. The likely reasons:");
    if (job->status)
        message("- the command failed (status %d) before its first section or region", job->status);
    for (; *command; command++)
        if (tool_list_in_flag(*command))
            message("- %s overrides the tools that were chosen", *command);
    message("- the program uses neither Lapse nor Kokkos, or reaches no section, region or kernel");
    message("- it was built with -DLAPSE_DISABLE, or with Kokkos_ENABLE_LIBDL off, or is static");
    message("- a script, container or launcher dropped the environment, or the ranks do not see "
            "this folder. Put `lapse run` last, as in `mpirun lapse run -- PROGRAM`");
}

/* On standard error, as the program's output may be somebody's input. */
static void print_report(struct plan *plan) {
    char *words[] = {"report", "--run", plan->self.run, plan->directory, NULL};
    optind = 0;
    if (dup2(STDERR_FILENO, STDOUT_FILENO) >= 0)
        command_main(&report_command, COUNT_OF(words) - 1, words);
    /* A report that nobody reads must not change the exit status. */
    fflush(stdout);
    clearerr(stdout);
}

static void print_results(struct plan *plan, const struct job *job, char **command) {
    bool has_profile = false;
    bool has_trace = false;
    find_results(plan, &has_profile, &has_trace);
    if (has_profile)
        print_report(plan);
    if (has_trace)
        message("for a timeline to open at https://ui.perfetto.dev: lapse export -o trace.pftrace "
                "'%s'",
                plan->directory);
    if (!has_profile && !has_trace)
        explain_silence(job, command);
}

static int run_run(int count, char **operands) {
    (void)count;
    options_load(".");
    struct plan plan = {0};
    identity_find(&plan.self, NULL);
    signal(SIGCHLD, SIG_DFL);
    double patience_s = 30;
    if (!flag_number("wait", flags.wait, 0, 1e6, &patience_s) || !choose_tools(&plan) ||
        (plan.records && !choose_directory(&plan)))
        return EXIT_ERROR;
    char **command = set_variables(&plan) ? forward_variables(operands) : NULL;
    if (!command) {
        message("not enough memory to start %s", operands[0]);
        return EXIT_ERROR;
    }
    struct meeting meeting;
    bool meets = plan.records && meeting_open(&meeting, plan.directory, &plan.self, patience_s);
    struct job job = job_run(command, operands);
    free(command);
    bool prints = meets ? meeting_attend(&meeting, job.status || job.was_told_to_end)
                        : plan.records && plan.self.rank == 0;
    if (prints && job.has_started)
        print_results(&plan, &job, operands);
    if (prints && meets)
        meeting_close(&meeting);
    return job_end_likewise(&job);
}

const struct command run_command = {
    .name = "run",
    .operands = "[--] COMMAND...",
    .summary = "Run a program or an MPI launcher with tools, and print the report",
    .details =
        "Both `lapse run -- mpirun -n 4 ./app` and `mpirun -n 4 lapse run -- ./app` give one "
        "report.\n"
        "It goes to standard error, also if the job is killed. The exit status is the "
        "command's.\n",
    .flags =
        {
            {"tools", 't', "LIST",
             "names or paths; the default is KOKKOS_TOOLS_LIBS, or else timer", &flags.tools},
            {"output-dir", 'o', "DIR", "the default is lapse-out, or LAPSE_OUTPUT_DIR",
             &flags.output_dir},
            {"wait", 0, "SECONDS",
             "inside a launcher, how long to wait for a rank; the default is 30", &flags.wait},
        },
    .least_operands = 1,
    .most_operands = INT_MAX,
    .runs_program = true,
    .run = run_run,
};
