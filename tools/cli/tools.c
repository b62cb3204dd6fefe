#include "analysis/run/run_peek.h"
#include "cli/command.h"
#include "cli/symbols.h"
#include "cli/tool_files.h"
#include "format/file_names.h"
#include "support/display.h"
#include "support/message.h"
#include "support/options.h"

#include <ctype.h>
#include <dirent.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_FAULTY = 1,
    LONGEST_HOOK = 63,
    MOST_SLIPS = 4,
};

static const struct {
    const char *file, *summary;
    unsigned users;
} own_tools[] = {
    {"timer_tool.so", "times sections, regions and kernels; writes a profile", FOR_TIMER},
    {"trace_tool.so", "records a timeline for Perfetto", FOR_TRACE},
    {"cpu_tool.so", "samples functions, and reports CPU time; implies the timer", 0},
    {"mpi_tool.so", "times MPI calls, and finds who waits for whom; `lapse run` preloads it", 0},
    {"nvtx_tool.so", "passes events on to Nsight Systems and other NVTX profilers", FOR_NVTX},
    {"nvtx_in_tool.so", "gives a program's own NVTX ranges to the other tools", 0},
    {"cupti_tool.so", "measures GPU time and hardware counters", FOR_CUPTI},
    {"multi_tool.so", "listed first, gives a Kokkos program all the tools after it", FOR_HOST},
};

struct inspection {
    uint64_t exported; /* as tool_trial's hooks */
    FILE *faults;
};

static int is_foreign(const struct dirent *entry) {
    for (size_t i = 0; i < COUNT_OF(own_tools); i++)
        if (strcmp(entry->d_name, own_tools[i].file) == 0)
            return false;
    return path_ends_with(entry->d_name, ".so");
}

static void print_heading(const char *file, const char *summary) {
    size_t ending = strlen(path_ends_with(file, "_tool.so") ? "_tool.so" : ".so");
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%.*s", (int)(strlen(file) - ending), file);
    printf("\n%s: %s\n", display_label(name, 40).text, summary);
}

static int list_tools(void) {
    struct dirent **others = NULL;
    int count = scandir(tools_directory(), &others, is_foreign, alphasort);
    if (count < 0) {
        message("cannot read %s: %m. Keep bin and lib together when moving Lapse",
                tools_directory());
        return EXIT_ERROR;
    }
    fputs("Tools in ", stdout);
    display_print(stdout, tools_directory(), SIZE_MAX);
    puts("\nChoose them by name, as in `lapse run -t timer,trace -- PROGRAM`.");
    for (size_t i = 0; i < COUNT_OF(own_tools); i++) {
        char path[2 * PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", tools_directory(), own_tools[i].file);
        bool is_there = access(path, F_OK) == 0;
        print_heading(own_tools[i].file, is_there ? own_tools[i].summary : "not installed");
        if (is_there)
            options_print_help(stdout, own_tools[i].users);
    }
    for (int i = 0; i < count; i++) {
        print_heading(others[i]->d_name,
                      "not one of Lapse's own; `lapse tools NAME` shows its hooks");
        free(others[i]);
    }
    free(others);
    return 0;
}

/* Letters added or dropped, whatever their case. Unlike in spelling_slips, a changed one counts as
 * both, so that a name which lacks a word is nearest to its own hook. */
static size_t slips_between(const char *name, const char *hook) {
    size_t length = strlen(hook);
    size_t costs[LONGEST_HOOK + 1];
    for (size_t i = 0; i <= length; i++)
        costs[i] = i;
    for (; *name; name++) {
        size_t diagonal = costs[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed = diagonal + (tolower((unsigned char)*name) == hook[i - 1] ? 0 : 2);
            size_t other = 1 + (costs[i] < costs[i - 1] ? costs[i] : costs[i - 1]);
            diagonal = costs[i];
            costs[i] = changed < other ? changed : other;
        }
    }
    return costs[length];
}

static size_t nearest_hook(const char *name, size_t *slips) {
    size_t nearest = 0;
    *slips = SIZE_MAX;
    for (size_t hook = 0; tool_hooks[hook]; hook++) {
        size_t count = slips_between(name, tool_hooks[hook]);
        nearest = count < *slips ? hook : nearest;
        *slips = count < *slips ? count : *slips;
    }
    return nearest;
}

/* Of a C++ function, perhaps static or in namespaces. False for any other symbol. */
static bool unmangle(const char *symbol, char name[LONGEST_HOOK + 1]) {
    if (strncmp(symbol, "_Z", 2) != 0)
        return false;
    char *at = (char *)symbol + 2;
    bool is_nested = *at == 'N';
    at += is_nested;
    for (at += *at == 'L'; isdigit((unsigned char)*at); at += *at == 'L') {
        size_t length = strtoul(at, &at, 10);
        length = strnlen(at, length);
        snprintf(name, LONGEST_HOOK + 1, "%.*s", (int)length, at);
        at += length;
        if (!is_nested)
            break;
    }
    return true;
}

static void inspect_symbol(void *context, const char *symbol, bool is_exported) {
    struct inspection *inspection = context;
    char name[LONGEST_HOOK + 1] = "";
    bool is_mangled = unmangle(symbol, name);
    if (!is_mangled)
        snprintf(name, sizeof name, "%s", symbol);
    size_t slips = 0;
    size_t hook = nearest_hook(name, &slips);
    bool is_exact = strcmp(name, tool_hooks[hook]) == 0;
    /* An exported hook often calls a C++ or static function of its own name. */
    bool is_covered = inspection->exported >> hook & 1;
    if (is_covered && (is_exact || is_mangled))
        return;
    if (is_exact && is_mangled && is_exported)
        fprintf(inspection->faults, "  %s has C++ linkage. Declare it extern \"C\"\n", name);
    else if (is_exact && !is_mangled)
        fprintf(inspection->faults, "  %s is not exported. Define it with LAPSE_HOOK\n", name);
    else if (is_exported &&
             (slips <= MOST_SLIPS || (!is_mangled && strstr(name, "kokkosp_") == name)))
        fprintf(inspection->faults, "  %s is no hook. Did you mean %s?\n",
                display_label(name, LONGEST_HOOK).text, tool_hooks[hook]);
}

static void note_hook(void *context, const char *symbol, bool is_exported) {
    for (size_t hook = 0; is_exported && tool_hooks[hook]; hook++)
        *(uint64_t *)context |= (uint64_t)(strcmp(symbol, tool_hooks[hook]) == 0) << hook;
}

static int inspect(const char *entry) {
    struct tool_trial trial;
    tool_try(&trial, entry);
    if (trial.outcome != TRIAL_LOADED)
        symbols_each(trial.path, note_hook, &trial.hooks);
    if (trial.outcome != TRIAL_LOADED && !trial.hooks) {
        message("cannot load the tool %s: %s. Give a plugin's path, or a name that `lapse tools` "
                "lists",
                entry, trial.problem);
        return EXIT_ERROR;
    }
    char *faults = NULL;
    size_t size = 0;
    struct inspection inspection = {trial.hooks, open_memstream(&faults, &size)};
    if (!inspection.faults) {
        message("not enough memory to inspect %s", entry);
        return EXIT_ERROR;
    }
    symbols_each(trial.path, inspect_symbol, &inspection);
    fclose(inspection.faults);
    int count = __builtin_popcountll(trial.hooks);
    display_print(stdout, trial.path, SIZE_MAX);
    printf(count ? " exports %d hook%s:\n" : " exports no hook.\n", count,
           display_plural((size_t)count));
    for (size_t hook = 0; tool_hooks[hook]; hook++)
        if (trial.hooks >> hook & 1)
            printf("  %s\n", tool_hooks[hook]);
    if (size)
        printf("No host will call these:\n%s", faults);
    free(faults);
    if (trial.outcome != TRIAL_LOADED) {
        fputs("It does not load by itself: ", stdout);
        display_print(stdout, trial.problem, SIZE_MAX);
        putchar('\n');
    }
    return size || !count || trial.outcome < TRIAL_NEEDS_PROGRAM ? EXIT_FAULTY : 0;
}

static int run_tools(int count, char **operands) {
    int status = count ? 0 : list_tools();
    signal(SIGCHLD, SIG_DFL);
    for (int i = 0; i < count; i++) {
        int own = inspect(operands[i]);
        status = own > status ? own : status;
    }
    return status;
}

const struct command tools_command = {
    .name = "tools",
    .operands = "[PLUGIN]...",
    .summary = "List the installed tools and their options, or a plugin's hooks",
    .details = "PLUGIN is a path or a short name. Functions that look like hooks but are none are "
               "pointed out.\n"
               "The exit status is 1 for a plugin with such a fault, 2 for an error, else 0.\n",
    .most_operands = INT_MAX,
    .run = run_tools,
};
