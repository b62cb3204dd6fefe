/* Settings. A flag beats a variable, which beats the config file, which beats the default.
 * A bad value is reported and ignored. Not thread-safe: load them before events flow. */
#ifndef LAPSE_SUPPORT_OPTIONS_H
#define LAPSE_SUPPORT_OPTIONS_H

#include "support/option_table.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum option {
#define OPTION_ID(id, ...) OPTION_##id,
    OPTION_TABLE(OPTION_ID)
#undef OPTION_ID
    OPTION_TOTAL
};

enum option_users {
    FOR_HOST = 1,
    FOR_TIMER = 2,
    FOR_TRACE = 4,
    FOR_NVTX = 8,
    FOR_CUPTI = 16,
    FOR_RECORDERS = FOR_TIMER | FOR_TRACE | FOR_CUPTI,
};

/* Reads the variables and the config file anew. A relative config path starts at `start_directory`,
 * which must outlive the options. */
void options_load(const char *start_directory);
/* Takes --key=value tool arguments. The first word may be one, or the program's name. Repeatable.
 */
void options_parse_arguments(int argc, char **argv);
/* Reads KEY = value lines in place of any earlier file's. `path` is for messages. */
void options_read_config(FILE *file, const char *path);
/* Describes the options that any of `users` reads. */
void options_print_help(FILE *out, unsigned users);

/* NULL if the option is unset and has no default. */
const char *option_text(enum option option);
/* A boolean as 0 or 1, a choice as its position, a count or bytes as such. 0 if unset. */
uint64_t option_number(enum option option);
/* For a choice. */
bool option_is(enum option option, const char *choice);
/* Whether LAPSE_PROFILING says no. */
bool options_switch_off(void);

#endif
