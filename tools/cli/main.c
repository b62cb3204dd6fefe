/* The `lapse` command. */
#include "cli/command.h"
#include "cli/output.h"
#include "support/demangle.h"
#include "support/message.h"

#include <malloc.h>
#include <string.h>

#define COMMAND_ADDRESS(name) &name##_command,
static const struct command *const commands[] = {COMMAND_TABLE(COMMAND_ADDRESS) NULL};

static void print_help(FILE *out) {
    fputs("Usage: lapse COMMAND [OPTION]... [ARGUMENT]...\n"
          "Shows where a program's time went, also while it runs or after it was killed.\n\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        fprintf(out, "  %-8s %s\n", (*command)->name, (*command)->summary);
    fputs("\n`lapse COMMAND --help` describes a command. `lapse --version` prints the version.\n",
          out);
}

static const struct command *find_command(const char *name) {
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    message("there is no command \"%s\". `lapse --help` lists them", name);
    return NULL;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_help(stderr);
        return EXIT_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("lapse " LAPSE_VERSION);
        return 0;
    }
    bool wants_help =
        !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") || !strcmp(argv[1], "help");
    if (wants_help && argc == 2) {
        print_help(stdout);
        return 0;
    }
    const struct command *command = find_command(argv[1 + wants_help]);
    if (!command)
        return EXIT_ERROR;
    if (wants_help) {
        command_print_help(command, stdout);
        return 0;
    }
    /* So that a killed rank's kernels get the names that a finished rank gave them. */
    demangle_load();
    return command_main(command, argc - 1, argv + 1);
}

int main(int argc, char **argv) {
    /* A large job's lists then grow in mappings of their own, and leave no holes in the heap. By
     * itself, malloc raises this threshold as soon as one is freed. */
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
    int status = dispatch(argc, argv);
    return output_check(fflush(stdout) == 0 && !ferror(stdout)) ? status : EXIT_ERROR;
}
