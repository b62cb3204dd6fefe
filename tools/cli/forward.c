#include "cli/forward.h"

#include "support/compiler.h"
#include "support/options.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OPTION_VARIABLE(id, variable, ...) variable,
static const char *const variables[] = {OPTION_TABLE(OPTION_VARIABLE) "KOKKOS_PROFILE_LIBRARY",
                                        "NVTX_INJECTION64_PATH", "PYTHONPATH", "LD_PRELOAD",
                                        "ASAN_OPTIONS"};

enum {
    PRELOAD_VARIABLES = 2 /* the last ones */
};

static size_t variable_count;

static bool find_program(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return realpath(name, path);
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        size_t length = strcspn(rest, ":");
        char candidate[PATH_MAX];
        snprintf(candidate, sizeof candidate, "%.*s%s%s", (int)length, rest, length ? "/" : "",
                 name);
        if (access(candidate, X_OK) == 0)
            return realpath(candidate, path);
        rest += length;
    }
    return false;
}

/* Its mpirun and mpiexec are links to orterun, or from version 5 on to mpirun. */
static bool is_open_mpi(const char *program) {
    char path[PATH_MAX + sizeof "ompi_info"];
    if (!find_program(program, path))
        return false;
    char *name = strrchr(path, '/') + 1;
    if (strcmp(name, "mpirun") != 0)
        return strcmp(name, "orterun") == 0;
    memcpy(name, "ompi_info", sizeof "ompi_info");
    return access(path, F_OK) == 0;
}

static bool list_sets(const char *list, const char *variable, char separator) {
    for (const char *at = list; (at = strstr(at, variable)); at++)
        if ((at == list || at[-1] == separator) && at[strlen(variable)] == '=')
            return true;
    return false;
}

/* Sets the variable `name` to `list` and all of ours that are set. */
static bool extend_list(const char *name, const char *list, char separator) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return false;
    fputs(list, out);
    for (size_t i = 0; i < variable_count; i++)
        if (getenv(variables[i]) && !list_sets(list, variables[i], separator))
            fprintf(out, "%.*s%s", ftell(out) > 0, &separator, variables[i]);
    bool extended = fclose(out) == 0 && setenv(name, text, true) == 0;
    free(text);
    return extended;
}

/* Under `sbatch --export=NONE` or a list, srun passes on only what this variable lists. */
static bool tell_slurm(void) {
    const char *list = getenv("SLURM_EXPORT_ENV");
    if (!list || !*list || strncasecmp(list, "ALL", strlen("ALL")) == 0)
        return true;
    bool is_none = strcasecmp(list, "NONE") == 0 || strcasecmp(list, "NIL") == 0;
    return extend_list("SLURM_EXPORT_ENV", is_none ? "" : list, ',');
}

/* Version 4 refuses -x beside mca_base_env_list, so a list that the user gave is extended. */
static bool tell_open_mpi(char **words, char **command) {
    static const char name[] = "OMPI_MCA_mca_base_env_list";
    const char *separator = getenv("OMPI_MCA_mca_base_env_list_delimiter");
    const char *list = getenv(name);
    size_t list_at = 0;
    size_t count = 0;
    for (; command[count]; count++)
        if (strcmp(command[count], name + strlen("OMPI_MCA_")) == 0 && command[count + 1])
            list = command[list_at = count + 1];
    if (list) {
        memcpy(words, command, count * sizeof *words);
        bool extended = extend_list(name, list, (char)(separator && *separator ? *separator : ';'));
        if (list_at)
            words[list_at] = getenv(name);
        return extended;
    }
    /* Each program of `mpirun A : B` has its own variables. */
    for (size_t at = 0; at < count; at++) {
        *words++ = command[at];
        for (size_t i = 0; (!at || strcmp(command[at], ":") == 0) && i < variable_count; i++) {
            if (getenv(variables[i])) {
                *words++ = "-x";
                *words++ = (char *)variables[i];
            }
        }
    }
    return true;
}

char **forward_variables(char **command, bool preloads) {
    variable_count = COUNT_OF(variables) - (preloads ? 0 : PRELOAD_VARIABLES);
    size_t count = 1;
    while (command[count])
        count++;
    char **words = calloc(count * (1 + 2 * COUNT_OF(variables)) + 1, sizeof *words);
    if (words && tell_slurm() &&
        (is_open_mpi(command[0]) ? tell_open_mpi(words, command)
                                 : memcpy(words, command, count * sizeof *words) != NULL))
        return words;
    free(words);
    return NULL;
}
