/* Reads options as a tool does, and prints each that has a value: VARIABLE, text, number. */
#include "support/options.h"

#include <inttypes.h>
#include <string.h>

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "help") == 0) {
        options_print_help(stdout, FOR_TRACE);
        return 0;
    }
    options_load(".");
    options_parse_arguments(argc, argv);
#define VARIABLE(id, variable, ...) variable,
    static const char *const variables[] = {OPTION_TABLE(VARIABLE)};
    for (enum option option = 0; option < OPTION_TOTAL; option++)
        if (option_text(option))
            printf("%s\n%s\n%" PRIu64 "\n", variables[option], option_text(option),
                   option_number(option));
    return 0;
}
