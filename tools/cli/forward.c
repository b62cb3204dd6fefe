#include "cli/forward.h"

#include "support/compiler.h"
#include "support/display.h"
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

/* Makes variables of the list and its delimiter, which a site's or the user's file may set. With no
 * components to load, ompi_info answers at once. */
static void take_list_from_files(const char *ompi_info) {
    static const char start[] = "mca:mca:base:param:", middle[] = ":value:";
    char command[2 * PATH_MAX];
    snprintf(command, sizeof command,
             "LD_PRELOAD= OMPI_MCA_mca_base_component_path= '%s' --param mca base --level 9 "
             "--parsable 2>/dev/null </dev/null",
             ompi_info);
    /* NOLINTNEXTLINE(cert-env33-c): the path is quoted */
    FILE *answer = strchr(ompi_info, '\'') ? NULL : popen(command, "re");
    char *line = NULL;
    for (size_t size = 0; answer && getline(&line, &size, answer) > 0;) {
        char *value = strstr(line, middle);
        if (!value || !strstr(line, ":mca_base_env_list"))
            continue;
        struct label name;
        snprintf(name.text, sizeof name.text, "OMPI_MCA_%.*s",
                 (int)(value - (line + strlen(start))), line + strlen(start));
        value += strlen(middle);
        value[strcspn(value, "\n")] = '\0';
        /* One that holds a colon is in quotes. */
        if (strchr(value, ':')) {
            value[strlen(value) - 1] = '\0';
            value++;
        }
        if (*value && strcmp(value, ";") != 0)
            setenv(name.text, value, false);
    }
    free(line);
    if (answer)
        pclose(answer);
}

/* Its mpirun and mpiexec are links to orterun, or from version 5 on to mpirun. */
static bool meet_open_mpi(const char *program) {
    char path[PATH_MAX + sizeof "ompi_info"];
    if (!find_program(program, path))
        return false;
    char *name = strrchr(path, '/') + 1;
    bool is_version_4 = strcmp(name, "orterun") == 0;
    if (!is_version_4 && strcmp(name, "mpirun") != 0)
        return false;
    memcpy(name, "ompi_info", sizeof "ompi_info");
    if (is_version_4)
        take_list_from_files(path);
    return is_version_4 || access(path, F_OK) == 0;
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
        (meet_open_mpi(command[0]) ? tell_open_mpi(words, command)
                                   : memcpy(words, command, count * sizeof *words) != NULL))
        return words;
    free(words);
    return NULL;
}
