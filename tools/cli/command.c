#include "cli/command.h"

#include "support/display.h"
#include "support/message.h"

#include <getopt.h>
#include <string.h>

enum {
    FIRST_LONG_FLAG = 256
};

static void print_flag(const struct flag *flag, FILE *out) {
    struct cell letter = flag->letter ? display_format("-%c,", flag->letter) : (struct cell){""};
    struct cell name = display_format("--%s %s", flag->name, flag->argument ? flag->argument : "");
    fprintf(out, "  %-3s %-22s %s\n", letter.text, name.text, flag->help);
}

void command_print_help(const struct command *command, FILE *out) {
    fprintf(out, "Usage: lapse %s [OPTION]... %s\n%s.\n\n", command->name, command->operands,
            command->summary);
    for (const struct flag *flag = command->flags; flag->name; flag++)
        print_flag(flag, out);
    print_flag(&(struct flag){"help", 'h', NULL, "print this help", NULL}, out);
    if (command->details)
        fprintf(out, "\n%s", command->details);
}

static int complain(const struct command *command, const char *problem, const char *word) {
    message("%s%s. See `lapse %s --help`", problem, word, command->name);
    return EXIT_ERROR;
}

static const char *separator_of(const struct flag *flag) {
    const char *argument = flag->argument ? flag->argument : "";
    if (strcmp(argument, "LIST") == 0)
        return ",";
    return strcmp(argument, "KEY=VALUE") == 0 || strcmp(argument, "PATTERN") == 0 ? "\n" : NULL;
}

/* A flag that may be repeated grows. False without memory. */
static bool set_flag(const struct command *command, int at, const char *value) {
    static char *lists[MOST_FLAGS];
    const struct flag *flag = &command->flags[at];
    if (*flag->value && separator_of(flag)) {
        char *joined = NULL;
        if (asprintf(&joined, "%s%s%s", *flag->value, separator_of(flag), value) < 0)
            return false;
        free(lists[at]);
        value = lists[at] = joined;
    }
    *flag->value = value;
    return true;
}

int command_main(const struct command *command, int argc, char **argv) {
    struct option options[MOST_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MOST_FLAGS + 4] = "";
    char *end = stpcpy(letters, command->runs_program ? "+:h" : ":h");
    for (int at = 0; command->flags[at].name; at++) {
        const struct flag *flag = &command->flags[at];
        options[at + 1] = (struct option){flag->name, flag->argument != NULL, NULL,
                                          flag->letter ? flag->letter : FIRST_LONG_FLAG + at};
        if (flag->letter)
            end += sprintf(end, "%c%s", flag->letter, flag->argument ? ":" : "");
    }
    for (int code = 0; (code = getopt_long(argc, argv, letters, options, NULL)) != -1;) {
        if (code == 'h') {
            command_print_help(command, stdout);
            return 0;
        }
        if (code == ':')
            return complain(command, "a value must follow ", argv[optind - 1]);
        if (code == '?' && optopt && optopt < FIRST_LONG_FLAG && !strchr(letters, optopt))
            return complain(command, "unknown option ", display_format("-%c", optopt).text);
        if (code == '?')
            return complain(command, optopt ? "no value may be given in " : "unknown option ",
                            argv[optind - 1]);
        for (int at = 0; command->flags[at].name; at++)
            if (options[at + 1].val == code && !set_flag(command, at, optarg ? optarg : ""))
                return complain(command, "not enough memory for ", argv[optind - 1]);
    }
    int count = argc - optind;
    if (count < command->least_operands)
        return complain(command, "too few arguments: give ", command->operands);
    if (count > command->most_operands)
        return complain(command, "one argument too many: ", argv[optind + command->most_operands]);
    return command->run(count, argv + optind);
}
