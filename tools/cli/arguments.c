/* Turns the words of a command line into numbers and runs. */
#include "analysis/run/last_run.h"
#include "analysis/run/run_profile.h"
#include "analysis/run/set_id.h"
#include "cli/command.h"
#include "format/identity.h"
#include "support/message.h"
#include "support/option_values.h"
#include "support/options.h"

#include <string.h>

bool flag_format(const char *choices, const char *text, uint64_t *number) {
    if (!text || value_parse(VALUE_CHOICE, choices, text, number))
        return true;
    message("--format takes %s, not \"%s\"", choices, text);
    return false;
}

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

/* False, with a message, if `lapse run` started a later run that has recorded nothing. */
static bool is_last_run(const struct run *run, enum run_preference preference) {
    struct last_run last;
    if (!run->is_folder || !last_run_read(&last, run->path))
        return true;
    VECTOR_EACH (listed, run->processes) {
        const struct process *process = &listed->process;
        if (last_run_has_reached(&last, process->identity.run, process->start_unix_ns) ||
            (preference == RUN_NEWEST_ALIVE && !process->complete &&
             identity_liveness(&process->identity) != LIVENESS_DEAD))
            return true;
    }
    message("the last run in %s has recorded nothing. To read an earlier one, give its id, which "
            "`lapse report --runs` lists",
            run->path);
    return false;
}

bool command_find_run(struct run *run, const char *path, const char *id, const char *rank,
                      enum run_preference preference) {
    int32_t number = 0;
    if (!flag_whole_number("rank", rank, 0, &number) ||
        !run_find(run, path ? path : command_default_path(), id, preference))
        return false;
    if ((id || is_last_run(run, preference)) && (!rank || run_keep_rank(run, number)))
        return true;
    run_free(run);
    return false;
}

bool command_read_rest_of_set(struct run_set *set, struct profile *last, const struct run *run,
                              const char *id) {
    size_t base_length = set_place_of(last->processes.items->identity.run).base_length;
    return run_set_read(set, last, run, id && strlen(id) > base_length + 1);
}

bool command_read_set(struct run_set *set, const char *path, const char *id) {
    struct run run;
    if (!command_find_run(&run, path, id, NULL, RUN_NEWEST))
        return false;
    struct profile last;
    bool read = run_read_profile(&last, &run, (struct run_reading){0}) &&
                command_read_rest_of_set(set, &last, &run, id);
    run_free(&run);
    return read;
}
