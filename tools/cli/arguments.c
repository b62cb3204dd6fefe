/* Turns the words of a command line into numbers and runs. */
#include "cli/command.h"
#include "support/message.h"
#include "support/options.h"

#include <string.h>

bool flag_number(const char *flag, const char *text, double least, double most, double *number) {
    if (!text)
        return true;
    char *end = NULL;
    *number = strtod(text, &end);
    if (end > text && (!*end || strcmp(end, "%") == 0) && *number >= least && *number <= most)
        return true;
    message("--%s takes a number from %.10g to %.10g, not \"%s\"", flag, least, most, text);
    return false;
}

bool flag_whole_number(const char *flag, const char *text, int32_t least, int32_t *number) {
    if (!text)
        return true;
    char *end = NULL;
    long long whole = strtoll(text, &end, 10);
    *number = (int32_t)whole;
    if (end > text && !*end && whole >= least && whole <= INT32_MAX)
        return true;
    message("--%s takes a whole number from %d up, not \"%s\"", flag, least, text);
    return false;
}

const char *command_default_path(void) {
    options_load(".");
    return option_text(OPTION_OUTPUT_DIR);
}

bool command_find_run(struct run *run, const char *path, const char *id, const char *rank,
                      enum run_preference preference) {
    int32_t number = 0;
    if (!flag_whole_number("rank", rank, 0, &number) ||
        !run_find(run, path ? path : command_default_path(), id, preference))
        return false;
    if (!rank || run_keep_rank(run, number))
        return true;
    run_free(run);
    return false;
}
