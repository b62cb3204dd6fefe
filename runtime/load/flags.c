#include "load/flags.h"

#include "load/process.h"
#include "support/message.h"
#include "support/spelling.h"
#include "support/tool_list.h"

#include <stdio.h>
#include <string.h>

#define PREFIX "--kokkos-tools-"

static char *without_quotes(const char *text) {
    text += *text == '"';
    size_t length = strlen(text);
    return strndup(text, length - (length && text[length - 1] == '"'));
}

static void report_unknown(const char *word) {
    static const char *const known[] = {"libs", "library", "args", "help"};
    char typed[SPELLING_BYTES];
    const char *rest = word + strlen(PREFIX);
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(rest, "="), rest);
    char guess[SPELLING_BYTES] = "";
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (spelling_is_one_slip(typed, known[i]))
            snprintf(guess, sizeof guess, " Did you mean " PREFIX "%s?", known[i]);
    message("%s is ignored.%s Write " PREFIX "libs=TOOLS, " PREFIX "args=WORDS or " PREFIX "help",
            word, guess);
}

/* Returns whether the word is one of the flags. */
static bool read_flag(struct flags *flags, const char *word) {
    static const char arguments[] = PREFIX "args=";
    if (tool_list_in_flag(word)) {
        flags->tools = tool_list_in_flag(word);
    } else if (strncmp(word, arguments, strlen(arguments)) == 0) {
        free(flags->arguments);
        flags->arguments = without_quotes(word + strlen(arguments));
    } else if (strcmp(word, PREFIX "help") == 0) {
        flags->help = true;
    } else {
        if (strncmp(word, PREFIX, strlen(PREFIX)) == 0)
            report_unknown(word);
        return false;
    }
    return true;
}

struct flags flags_take(int *argc, char **argv) {
    struct flags flags = {0};
    if (!argc || !argv || *argc < 1)
        return flags;
    int kept = 1;
    bool any = false;
    bool leave = false;
    for (int i = 1; i < *argc; i++) {
        bool is_flag = argv[i] && read_flag(&flags, argv[i]);
        if (is_flag && !any)
            leave = process_kokkos() != KOKKOS_ABSENT;
        any |= is_flag;
        if (!is_flag || leave)
            argv[kept++] = argv[i];
    }
    if (kept < *argc)
        argv[kept] = NULL;
    *argc = kept;
    return flags;
}
