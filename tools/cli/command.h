/* What a subcommand of `lapse` declares, and what subcommands share. */
#ifndef LAPSE_CLI_COMMAND_H
#define LAPSE_CLI_COMMAND_H

#include "analysis/compare/run_set.h"
#include "cli/command_table.h"

enum {
    EXIT_ERROR = 2,
    MOST_FLAGS = 16,
};

struct flag {
    const char *name; /* without its dashes */
    char letter;      /* or 0 */
    /* Its name in the help; NULL for a switch. A "LIST" that is repeated is joined with commas, and
     * a "KEY=VALUE" or a "PATTERN" with newlines. */
    const char *argument;
    const char *help;
    const char **value; /* set to the argument, or to "" by a switch */
};

struct command {
    const char *name;
    const char *operands;              /* as the usage line shows them */
    const char *summary;               /* one line */
    const char *details;               /* whole lines, or NULL */
    struct flag flags[MOST_FLAGS + 1]; /* the rest are zero */
    int least_operands, most_operands;
    bool runs_program; /* flags end at the first operand */
    /* `operands` ends with NULL. Returns the exit status. */
    int (*run)(int count, char **operands);
};

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMAND_TABLE(DECLARE_COMMAND)
#undef DECLARE_COMMAND

/* Of a --format that takes "table|json|csv", or the first two. */
enum table_format {
    FORMAT_TABLE,
    FORMAT_JSON,
    FORMAT_CSV
};

#define RUN_FLAG(value)                                                                            \
    { "run", 0, "ID", "read this run, not the newest; the start of its id will do", value }
#define RANK_FLAG(value)                                                                           \
    { "rank", 'r', "N", "read only this rank", value }

/* Takes the flags and runs the command. argv[0] is its name. Returns the exit status. */
int command_main(const struct command *command, int argc, char **argv);
void command_print_help(const struct command *command, FILE *out);

/* These say what is wrong and return false. The number is left as it is if `text` is NULL. */
bool flag_format(const char *choices, const char *text, uint64_t *number);
bool flag_number(const char *flag, const char *text, double least, double most, double *number);
bool flag_whole_number(const char *flag, const char *text, int32_t least, int32_t *number);
/* Any of the three may be NULL: the output folder, the preferred run, and all ranks. */
bool command_find_run(struct run *run, const char *path, const char *id, const char *rank,
                      enum run_preference preference);
/* The newest set, or the one with this id. The id of one of its runs gives that run alone. Free the
 * set either way. */
bool command_read_set(struct run_set *set, const char *path, const char *id);
/* The same, where `last` has been read from `run` already. It is taken over. */
bool command_read_rest_of_set(struct run_set *set, struct profile *last, const struct run *run,
                              const char *id);
/* LAPSE_OUTPUT_DIR, or its default. */
const char *command_default_path(void);

#endif
