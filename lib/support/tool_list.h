/* Lists of tools as users write them, "a.so;timer", and the files that their entries stand for. */
#ifndef LAPSE_SUPPORT_TOOL_LIST_H
#define LAPSE_SUPPORT_TOOL_LIST_H

#include "support/vector.h"

#include <stdbool.h>

struct tool_list {
    VECTOR(char *) entries;
    char *text;
};

/* Splits at ';', trims blanks and drops empty entries. `text` may be NULL. False without memory. */
bool tool_list_split(const char *text, struct tool_list *list);
void tool_list_free(struct tool_list *list);

/* What to give dlopen for an entry. "timer" and "timer_tool.so" are timer_tool.so in
 * `tools_directory` if that exists; other bare names are left to the loader; a relative path starts
 * at `start_directory`. The caller frees it. NULL without memory. */
char *tool_list_resolve(const char *entry, const char *tools_directory,
                        const char *start_directory);

/* The value of a --kokkos-tools-libs= or --kokkos-tools-library= flag; NULL for any other word. */
const char *tool_list_in_flag(const char *word);
/* The last such value on this process's command line, or NULL. The caller frees it. */
char *tool_list_on_command_line(void);
/* Whether the command line has --kokkos-tools-library=, the only form known before Kokkos 3.7. */
bool tool_list_has_older_flag(void);

/* For a tool that Kokkos itself has loaded at position 0: says so if more tools are listed, because
 * Kokkos loads only the first. */
void tool_list_warn_if_ignored(void);

#endif
