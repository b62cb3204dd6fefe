/* The grammar of option values, the same in variables, config files and flags. */
#ifndef LAPSE_SUPPORT_OPTION_VALUES_H
#define LAPSE_SUPPORT_OPTION_VALUES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum value_type {
    VALUE_TEXT,
    VALUE_BOOLEAN,
    VALUE_CHOICE,
    VALUE_COUNT,
    VALUE_BYTES,
    VALUE_WINDOW
};

/* NAME:N-M, NAME:N- or NAME:N */
struct window {
    size_t name_length;
    uint64_t first, last;
};

/* `choices` is "a|b|c", for VALUE_CHOICE. */
bool value_parse(enum value_type type, const char *choices, const char *text, uint64_t *number);
bool value_parse_window(const char *text, struct window *window);
/* What a value of this type may be, in words. */
const char *value_allowed(enum value_type type, const char *choices);
/* Cuts blanks off both ends, in place. */
char *value_trim(char *text);

#endif
