#include "support/tool_list.h"

#include "support/files.h"
#include "support/guard.h"
#include "support/message.h"
#include "support/option_values.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool tool_list_split(const char *text, struct tool_list *list) {
    *list = (struct tool_list){.text = strdup(text ? text : "")};
    for (char *rest = list->text; rest;) {
        char *entry = value_trim(strsep(&rest, ";"));
        if (*entry && !VECTOR_APPEND(list->entries, entry))
            return false;
    }
    return list->text != NULL;
}

void tool_list_free(struct tool_list *list) {
    VECTOR_FREE(list->entries);
    free(list->text);
    list->text = NULL;
}

char *tool_list_resolve(const char *entry, const char *tools_directory,
                        const char *start_directory) {
    static const char *const endings[] = {"_tool.so", ".so", ""};
    if (strchr(entry, '/'))
        return path_from(start_directory, entry);
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char *path = NULL;
        if (asprintf(&path, "%s/%s%s", tools_directory, entry, endings[i]) < 0)
            return NULL;
        if (access(path, F_OK) == 0)
            return path;
        free(path);
    }
    return strdup(entry);
}

static const char older_flag[] = "--kokkos-tools-library=";

const char *tool_list_in_flag(const char *word) {
    static const char *const flags[] = {"--kokkos-tools-libs=", older_flag};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (strncmp(word, flags[i], strlen(flags[i])) == 0)
            return word + strlen(flags[i]);
    return NULL;
}

static char *last_list_in_flag_starting(const char *start) {
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return NULL;
    char *list = NULL;
    char *word = NULL;
    size_t capacity = 0;
    while (getdelim(&word, &capacity, '\0', file) > 0) {
        const char *value = tool_list_in_flag(word);
        if (value && strncmp(word, start, strlen(start)) == 0) {
            free(list);
            list = strdup(value);
        }
    }
    free(word);
    fclose(file);
    return list;
}

char *tool_list_on_command_line(void) {
    return last_list_in_flag_starting("--");
}

bool tool_list_has_older_flag(void) {
    char *list = last_list_in_flag_starting(older_flag);
    bool found = list != NULL;
    free(list);
    return found;
}

void tool_list_warn_if_ignored(void) {
    struct guard guard;
    guard_enter(&guard);
    char *flag = tool_list_on_command_line();
    const char *text = flag ? flag : secure_getenv("KOKKOS_TOOLS_LIBS");
    struct tool_list list;
    tool_list_split(text && *text ? text : secure_getenv("KOKKOS_PROFILE_LIBRARY"), &list);
    for (size_t i = 1; i < list.entries.count; i++)
        if (strcmp(list.entries.items[i], list.entries.items[0]) != 0)
            message_once("Kokkos loads only the first tool listed and ignores the rest, from %s "
                         "on. List multi_tool.so first to run them all",
                         list.entries.items[i]);
    tool_list_free(&list);
    free(flag);
    guard_leave(&guard);
}
