#include "cli/tool_files.h"

#include "support/files.h"
#include "support/tool_list.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <lapse/tool.h>
#include <libgen.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    TRIAL_SECONDS = 5
};

#define HOOK_SYMBOL(name, parameters) "kokkosp_" #name,
const char *const tool_hooks[] = {LAPSE_KOKKOS_HOOKS(HOOK_SYMBOL) "lapse_tool_attach",
                                  /* For tuning, which only Kokkos does. */
                                  "kokkosp_declare_output_type", "kokkosp_declare_input_type",
                                  "kokkosp_request_values", "kokkosp_begin_context",
                                  "kokkosp_end_context", "kokkosp_declare_optimization_goal", NULL};

const char *tools_directory(void) {
    static char directory[PATH_MAX];
    char command[PATH_MAX] = "";
    if (!*directory && realpath("/proc/self/exe", command))
        snprintf(directory, sizeof directory, "%s/lib/lapse", dirname(dirname(command)));
    return directory;
}

static bool lacks_symbol_of_program(const char *problem) {
    static const char sign[] = "undefined symbol: ";
    const char *symbol = strstr(problem, sign);
    return symbol && (strcasestr(symbol, "mpi_") || strstr(symbol, "6Kokkos"));
}

/* Resolves links in the folder but not in the file name, by which a host tells tools apart. */
static void set_path(struct tool_trial *trial, const char *path) {
    const char *slash = strrchr(path, '/');
    char *given = slash ? strndup(path, (size_t)(slash - path) + 1) : NULL;
    char *folder = given ? realpath(given, NULL) : NULL;
    snprintf(trial->path, sizeof trial->path, "%s%s", folder ? folder : "", folder ? slash : path);
    free(folder);
    free(given);
}

static void load(struct tool_trial *trial) {
    int nothing = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nothing, stream);
    prctl(PR_SET_DUMPABLE, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    void *library = dlopen(trial->path, RTLD_NOW);
    if (!library) {
        snprintf(trial->problem, sizeof trial->problem, "%s", dlerror());
        trial->outcome =
            lacks_symbol_of_program(trial->problem) ? TRIAL_NEEDS_PROGRAM : TRIAL_REFUSED;
        return;
    }
    struct link_map *loaded = NULL;
    if (dlinfo(library, RTLD_DI_LINKMAP, &loaded) == 0 && *trial->path != '/')
        set_path(trial, loaded->l_name);
    for (size_t hook = 0; tool_hooks[hook]; hook++)
        trial->hooks |= (uint64_t)(dlsym(library, tool_hooks[hook]) != NULL) << hook;
    trial->outcome = TRIAL_LOADED;
}

/* A constructor can block or catch an alarm, so the time is kept here. */
static void await_child(struct tool_trial *trial, pid_t child) {
    int status = 0;
    long waited_us = 0;
    for (long step_us = 100; waitpid(child, &status, WNOHANG) == 0; waited_us += step_us) {
        if (waited_us > TRIAL_SECONDS * 1000000L) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            trial->outcome = TRIAL_TOO_SLOW;
            snprintf(trial->problem, sizeof trial->problem, "it had not loaded after %d s",
                     TRIAL_SECONDS);
            return;
        }
        step_us = 100 + waited_us / 16;
        nanosleep(&(struct timespec){.tv_nsec = step_us * 1000}, NULL);
    }
    if (trial->outcome == TRIAL_CRASHED)
        snprintf(trial->problem, sizeof trial->problem, "it ends the process that loads it (%s)",
                 WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it calls exit");
}

void tool_try(struct tool_trial *trial, const char *entry) {
    *trial = (struct tool_trial){.outcome = TRIAL_REFUSED};
    /* A bare file name that is no tool of ours is tried in this folder before the loader's. */
    char *path = tool_list_resolve(entry, tools_directory(), ".");
    char *here = path && !strchr(path, '/') && strstr(path, ".so") ? path_from(".", path) : NULL;
    struct tool_trial *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t child = -1;
    if (path && shared != MAP_FAILED) {
        set_path(shared, here && access(here, F_OK) == 0 ? here : path);
        fflush(stdout);
        child = fork();
    }
    if (child == 0) {
        load(shared);
        _exit(0);
    }
    if (child > 0) {
        await_child(shared, child);
        *trial = *shared;
    } else {
        snprintf(trial->problem, sizeof trial->problem, "%s", strerror(errno));
    }
    if (shared != MAP_FAILED)
        munmap(shared, sizeof *shared);
    free(here);
    free(path);
}
