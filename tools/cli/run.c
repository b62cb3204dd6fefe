#include "analysis/run/run_peek.h"
#include "cli/command.h"
#include "cli/forward.h"
#include "cli/job.h"
#include "cli/preload.h"
#include "cli/rank_barrier.h"
#include "cli/repeat.h"
#include "cli/run_environment.h"
#include "cli/run_results.h"
#include "cli/tool_files.h"
#include "format/file_names.h"
#include "support/files.h"
#include "support/message.h"
#include "support/options.h"
#include "support/tool_list.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static struct { const char *tools, *output_dir, *wait, *repeat, *labels; } flags;

struct plan {
    char libraries[4 * PATH_MAX]; /* each with a ';' before it */
    char preloads[4 * PATH_MAX];  /* each with a ':' before it */
    char nvtx_in[PATH_MAX];       /* NVTX loads this tool; empty if it is not wanted */
    size_t tool_count;
    bool records; /* one of the tools writes files of ours */
    bool records_cpu;
    bool needs_timer;
    char directory[PATH_MAX];
    struct identity self;
};

static void add_preload(struct plan *plan, const char *path) {
    size_t length = strlen(plan->preloads);
    if (!strpbrk(path, " :") && length + 1 + strlen(path) < sizeof plan->preloads)
        sprintf(plan->preloads + length, ":%s", path);
    else if (plan->self.rank == 0)
        message("%s cannot be preloaded, as LD_PRELOAD takes no path with a space or a colon. "
                "Move Lapse",
                path);
}

static bool add_tool(struct plan *plan, const char *entry) {
    struct tool_trial trial;
    tool_try(&trial, entry);
    const struct preloaded_tool *preloaded = preloaded_tool_at(trial.path);
    if (trial.outcome == TRIAL_LOADED && !trial.hooks && !preloaded) {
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
    if (path_ends_with(trial.path, "/nvtx_in_tool.so")) {
        memcpy(plan->nvtx_in, trial.path, sizeof plan->nvtx_in);
        plan->needs_timer = true;
        return true;
    }
    if (preloaded) {
        add_preload(plan, trial.path);
        plan->needs_timer = true;
        if (!preloaded->has_hooks)
            return true;
    }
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
    plan->records_cpu |=
        path_ends_with(listed, "/timer_tool.so") || path_ends_with(listed, "/trace_tool.so");
    plan->records |= plan->records_cpu || path_ends_with(listed, "/cupti_tool.so");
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

static bool add_default_tools(struct plan *plan) {
    static const char *const names[] = {"mpi", "cpu", "nvtx_in"};
    bool is_sound = add_tool(plan, "timer");
    for (size_t i = 0; LAPSE_PRELOADS_BY_DEFAULT && i < COUNT_OF(names); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s_tool.so", tools_directory(), names[i]);
        is_sound = is_sound && (access(path, F_OK) != 0 || add_tool(plan, path));
    }
    return is_sound;
}

static bool choose_tools(struct plan *plan) {
    const char *given = flags.tools ? flags.tools : option_text(OPTION_TOOLS);
    given = given ? given : getenv("KOKKOS_PROFILE_LIBRARY");
    bool is_given = given && (*given || flags.tools);
    char *text = strdup(is_given ? given : "");
    for (char *comma = text; flags.tools && comma && (comma = strchr(comma, ','));)
        *comma = ';';
    struct tool_list list;
    bool is_sound = tool_list_split(text, &list) && (is_given || add_default_tools(plan));
    VECTOR_EACH (entry, list.entries) {
        const char *name = basename(*entry);
        if (strcmp(name, "multi") != 0 && strcmp(name, "multi_tool.so") != 0)
            is_sound &= add_tool(plan, *entry);
    }
    tool_list_free(&list);
    free(text);
    if (is_sound && plan->needs_timer && !strstr(plan->libraries, "/timer_tool.so"))
        is_sound = add_tool(plan, "timer");
    if (is_sound && !plan->tool_count)
        message("no tool is named. Give one or more, as in `-t timer,trace`");
    return is_sound && plan->tool_count && (plan->tool_count == 1 || put_multi_tool_first(plan));
}

/* The tools obey their own --output-dir, whatever LAPSE_OUTPUT_DIR says. */
static bool find_tools_directory(char **command, char directory[PATH_MAX]) {
    static const char args_flag[] = "--kokkos-tools-args=";
    static const char flag[] = "--output-dir=";
    const char *args = option_text(OPTION_TOOL_ARGS);
    for (; *command; command++)
        if (strncmp(*command, args_flag, strlen(args_flag)) == 0)
            args = *command;
    *directory = '\0';
    while (args && (args = strstr(args, flag))) {
        args += strlen(flag);
        snprintf(directory, PATH_MAX, "%.*s", (int)strcspn(args, " \t\"'"), args);
    }
    return *directory;
}

static bool choose_directory(struct plan *plan, char **command) {
    const char *given = flags.output_dir ? flags.output_dir : option_text(OPTION_OUTPUT_DIR);
    char of_tools[PATH_MAX];
    if (find_tools_directory(command, of_tools)) {
        if (flags.output_dir && strcmp(given, of_tools) != 0 && plan->self.rank == 0)
            message("--output-dir=%s among the tools' arguments overrides -o %s", of_tools, given);
        given = of_tools;
    }
    char inside[PATH_MAX + 2];
    snprintf(inside, sizeof inside, "%s/.", given);
    if (make_directories(given) && access(inside, W_OK) == 0 && realpath(given, plan->directory))
        return true;
    message("cannot write to the folder %s: %m. Choose another with -o", given);
    return false;
}

/* Kokkos before 3.7 reads only this variable, and later ones warn of it. See old_kokkos.c. */
static bool tell_old_kokkos(struct plan *plan) {
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s/old_kokkos.so.0", tools_directory());
    if (!LAPSE_PRELOADS_BY_DEFAULT || strpbrk(path, " :") || access(path, F_OK) != 0)
        return setenv("KOKKOS_PROFILE_LIBRARY", plan->libraries + 1, true) == 0;
    add_preload(plan, path);
    return unsetenv("KOKKOS_PROFILE_LIBRARY") == 0;
}

static bool set_variables(struct plan *plan, char **command) {
    bool has_profiler = environment_has_nvtx_profiler(command);
    if (!has_profiler && plan->self.rank == 0 && strstr(plan->libraries, "/nvtx_tool.so"))
        message("the nvtx tool needs an NVTX profiler, and none is attached. Start one, as in "
                "`nsys profile lapse run -t nvtx -- PROGRAM`");
    if (!has_profiler && *plan->nvtx_in && setenv(NVTX_INJECTION, plan->nvtx_in, true) != 0)
        return false;
    return setenv("KOKKOS_TOOLS_LIBS", plan->libraries + 1, true) == 0 && tell_old_kokkos(plan) &&
           setenv("LAPSE_RUN", plan->self.run, true) == 0 &&
           setenv("LAPSE_TABLE", "0", true) == 0 && preload_in_environment(plan->preloads) &&
           environment_add_python_package() &&
           (!plan->records || setenv("LAPSE_OUTPUT_DIR", plan->directory, true) == 0);
}

static int run_run(int count, char **operands) {
    (void)count;
    options_load(".");
    struct plan plan = {0};
    identity_find(&plan.self, NULL);
    signal(SIGCHLD, SIG_DFL);
    double patience_s = 30;
    int32_t repeats = 1;
    if (!flag_number("wait", flags.wait, 0, 1e6, &patience_s) ||
        !repeat_count(flags.repeat, &plan.self, &repeats) ||
        !environment_add_labels(flags.labels) || !choose_tools(&plan) ||
        (plan.records && !choose_directory(&plan, operands)))
        return EXIT_ERROR;
    char **command =
        set_variables(&plan, operands) ? forward_variables(operands, *plan.preloads) : NULL;
    if (!command || !preload_in_command(plan.preloads, command)) {
        free(command);
        message("not enough memory to start %s", operands[0]);
        return EXIT_ERROR;
    }
    if (repeats > 1) {
        struct job job = repeat_job(command, repeats, plan.records,
                                    (struct run_results){plan.self.run, plan.directory,
                                                         plan.records_cpu, 0, operands, NULL});
        free(command);
        return job_end_likewise(&job);
    }
    struct last_run announced = {0};
    bool has_new_id = plan.self.ranks == 1 && !option_text(OPTION_RUN);
    if (plan.records && plan.self.rank == 0)
        announced = last_run_announce(plan.directory, has_new_id ? plan.self.run : NULL);
    struct rank_barrier barrier;
    bool meets =
        plan.records && rank_barrier_open(&barrier, plan.directory, &plan.self, patience_s);
    struct job job = job_run(command, operands);
    free(command);
    bool prints = meets ? rank_barrier_attend(&barrier, job.status || job.was_told_to_end)
                        : plan.records && plan.self.rank == 0;
    if (prints && job.has_started)
        run_results_print(&(struct run_results){plan.self.run, plan.directory, plan.records_cpu,
                                                job.status, operands, &announced});
    if (prints && meets)
        rank_barrier_close(&barrier);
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
            {"tools", 't', "LIST", "the default is KOKKOS_TOOLS_LIBS, or timer,mpi,cpu,nvtx_in",
             &flags.tools},
            {"output-dir", 'o', "DIR", "the default is lapse-out, or LAPSE_OUTPUT_DIR",
             &flags.output_dir},
            {"repeat", 0, "N", "run N times, as a set that `lapse diff` judges whole",
             &flags.repeat},
            {"label", 0, "KEY=VALUE", "add this to the run's metadata; it may be repeated",
             &flags.labels},
            {"wait", 0, "SECONDS",
             "inside a launcher, how long to wait for a rank; the default is 30", &flags.wait},
        },
    .least_operands = 1,
    .most_operands = INT_MAX,
    .runs_program = true,
    .run = run_run,
};
