#include "support/fold.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEPTH = 3,
    LABEL_COLUMNS = 60
};

/* The length of a word at `at` whose signs are no brackets, or 0. */
static size_t word_length(const char *at) {
    static const char operator_word[] = "operator";
    static const char anonymous[] = "(anonymous namespace)";
    size_t length = strlen(operator_word);
    if (strncmp(at, operator_word, length) == 0)
        return length + strspn(at + length, "<>=-");
    return strncmp(at, anonymous, strlen(anonymous)) == 0 ? strlen(anonymous) : 0;
}

/* Keeps what lies in at most `kept` brackets. It never makes the name longer. False if the brackets
 * do not pair up. */
static bool fold(char *to, const char *name, size_t kept) {
    size_t depth = 0;
    char *contents = to;
    for (const char *at = name; *at;) {
        size_t length = word_length(at);
        bool closes = *at == '>' || *at == ')';
        if (closes && !depth)
            return false;
        if (closes && --depth == kept && (size_t)(to - contents) > strlen("..."))
            to = stpcpy(contents, "...");
        if (!length && (*at == '<' || *at == '(') && depth++ == kept)
            contents = to + 1;
        length += !length;
        to = mempcpy(to, at, length);
        at += length;
    }
    *to = '\0';
    return !depth;
}

char *fold_brackets(const char *name, size_t columns) {
    char *folded = strdup(name);
    /* A label of the user's own, such as "solve (coarse grid)", is left alone. */
    const char *parameters = strchr(name, '(');
    bool is_code =
        strstr(name, "::") || (parameters && parameters != name && parameters[-1] != ' ');
    for (size_t kept = MOST_DEPTH; folded && is_code && kept--;) {
        if (display_width(folded) <= columns)
            break;
        if (!(is_code = fold(folded, name, kept)))
            memcpy(folded, name, strlen(name) + 1);
    }
    return folded;
}

const char *fold_return_type(const char *function) {
    const char *name = function;
    int angles = 0;
    int parentheses = 0; /* in these, and just after, "<" may compare */
    char before = ' ';
    for (const char *at = function; *at; before = *at++) {
        bool is_outside = !angles && !parentheses;
        bool is_word = word_length(at);
        /* Parameters or an operator: the name has begun. */
        if (is_outside && (*at == '(' ? !is_word && !strchr(" )", before) : is_word))
            return name;
        if (is_outside && *at == ' ')
            name = at + 1;
        parentheses += (*at == '(') - (*at == ')');
        angles += parentheses ? 0 : (*at == '<' && before != ')') - (*at == '>');
    }
    return function;
}

struct label fold_label(const char *function) {
    char *folded = fold_brackets(function, LABEL_COLUMNS);
    struct label label = display_label(folded ? folded : function, LABEL_COLUMNS);
    free(folded);
    return label;
}
