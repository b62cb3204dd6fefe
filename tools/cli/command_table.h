/* Every subcommand, in the order of the help. NAME.c defines NAME_command. */
#ifndef LAPSE_CLI_COMMAND_TABLE_H
#define LAPSE_CLI_COMMAND_TABLE_H

/* clang-format off */
#define COMMAND_TABLE(X)                                                                           \
    X(run)                                                                                         \
    X(report)                                                                                      \
    X(status)                                                                                      \
    X(diff)                                                                                        \
    X(compare)                                                                                     \
    X(export)                                                                                      \
    X(tools)                                                                                       \
    X(metrics)                                                                                     \
    /* end */
/* clang-format on */

#endif
