#include "cli/preload.h"

#include "support/compiler.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct preloaded_tool tools[] = {
    {"mpi_tool.so", false},
    {"cpu_tool.so", false},
};

const struct preloaded_tool *preloaded_tool_at(const char *path) {
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (strcmp(basename(path), tools[i].file) == 0)
            return &tools[i];
    return NULL;
}

static bool prepend_to_variable(const char *name, const char *entries) {
    const char *rest = getenv(name);
    char *value = NULL;
    if (asprintf(&value, "%s%s%s", entries, rest && *rest ? ":" : "", rest ? rest : "") < 0)
        return false;
    bool is_set = setenv(name, value, true) == 0;
    free(value);
    return is_set;
}

/* Where the value starts, if this word is one that gives LD_PRELOAD to the ranks; else NULL. */
static const char *preload_value_in(const char *word, const char *word_before) {
    static const char *const setters[] = {"env",   "-x",    "-env",
                                          "-genv", "--env", "mca_base_env_list"};
    static const char assignment[] = "LD_PRELOAD=";
    bool sets = strncmp(word, "--export=", strlen("--export=")) == 0;
    for (size_t i = 0; i < COUNT_OF(setters); i++)
        sets |= strcmp(word_before, setters[i]) == 0;
    const char *found = sets ? strstr(word, assignment) : NULL;
    return found && (found == word || strchr("=,;", found[-1])) ? found + strlen(assignment) : NULL;
}

/* Hydra's `-genv NAME VALUE`. */
static bool is_lone_preload_value(char **command, size_t at) {
    return at >= 2 && strcmp(command[at - 1], "LD_PRELOAD") == 0 &&
           (strcmp(command[at - 2], "-genv") == 0 || strcmp(command[at - 2], "-env") == 0);
}

bool preload_in_command(const char *libraries, char **command) {
    for (size_t at = 1; *libraries && command[at]; at++) {
        const char *word = command[at];
        const char *value =
            is_lone_preload_value(command, at) ? word : preload_value_in(word, command[at - 1]);
        if (value && asprintf(&command[at], "%.*s%s:%s", (int)(value - word), word, libraries + 1,
                              value) < 0)
            return false;
    }
    return true;
}

bool preload_in_environment(const char *libraries) {
    if (!*libraries)
        return true;
    /* A program built with GCC's ASan refuses to start unless that runtime is loaded first. */
    return prepend_to_variable("LD_PRELOAD", libraries + 1) &&
           prepend_to_variable("ASAN_OPTIONS", "verify_asan_link_order=0");
}
