#include "support/option_values.h"

#include <string.h>
#include <strings.h>

static const char blanks[] = " \t\r\n\v\f";

/* The bytes of the blank at `text`. A no-break space comes with text copied from a web page. */
static size_t blank_length(const char *text) {
    return strncmp(text, "\xc2\xa0", 2) == 0 ? 2 : *text && strchr(blanks, *text);
}

char *value_trim(char *text) {
    while (blank_length(text))
        text += blank_length(text);
    char *end = text;
    for (char *at = text; *at;) {
        size_t blank = blank_length(at);
        at += blank ? blank : 1;
        if (!blank)
            end = at;
    }
    *end = '\0';
    return text;
}

static bool parse_choice(const char *choices, const char *text, uint64_t *position) {
    for (*position = 0; *choices; ++*position) {
        size_t length = strcspn(choices, "|");
        if (strlen(text) == length && strncasecmp(choices, text, length) == 0)
            return true;
        choices += length + (choices[length] != '\0');
    }
    return false;
}

/* Moves `text` past a decimal number and the blanks around it. strtoull would take "-1". */
static bool take_number(const char **text, uint64_t *number) {
    const char *at = *text + strspn(*text, blanks);
    size_t digits = strspn(at, "0123456789");
    *number = 0;
    for (size_t i = 0; i < digits; i++)
        if (__builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, at[i] - '0', number))
            return false;
    *text = at + digits + strspn(at + digits, blanks);
    return digits > 0;
}

static bool parse_bytes(const char *text, uint64_t *bytes) {
    uint64_t thousandths = 0;
    if (!take_number(&text, bytes))
        return false;
    if (*text == '.')
        for (uint64_t weight = 100; *++text >= '0' && *text <= '9'; weight /= 10)
            thousandths += weight * (uint64_t)(*text - '0');
    text += strspn(text, blanks);
    uint64_t unit = 0;
    if (!parse_choice("||b|k|kb|kib|m|mb|mib|g|gb|gib|t|tb|tib", text, &unit))
        return false;
    uint64_t scale = UINT64_C(1) << (10 * (unit / 3));
    return !__builtin_mul_overflow(*bytes, scale, bytes) &&
           !__builtin_add_overflow(*bytes, thousandths * scale / 1000, bytes);
}

bool value_parse_window(const char *text, struct window *window) {
    const char *colon = strrchr(text, ':');
    if (!colon)
        return false;
    window->name_length = (size_t)(colon - text);
    while (window->name_length && strchr(blanks, text[window->name_length - 1]))
        window->name_length--;
    const char *range = colon + 1;
    if (!take_number(&range, &window->first))
        return false;
    window->last = window->first;
    if (*range == '-') {
        window->last = UINT64_MAX;
        if (*++range && !take_number(&range, &window->last))
            return false;
    }
    return !*range && window->name_length && window->first >= 1 && window->first <= window->last;
}

bool value_parse(enum value_type type, const char *choices, const char *text, uint64_t *number) {
    *number = 0;
    switch (type) {
    case VALUE_BOOLEAN:
        if (!parse_choice("0|1|no|yes|n|y|false|true|f|t|off|on", text, number))
            return false;
        *number %= 2;
        return true;
    case VALUE_CHOICE:
        return parse_choice(choices, text, number);
    case VALUE_COUNT:
        return take_number(&text, number) && !*text;
    case VALUE_BYTES:
        return parse_bytes(text, number);
    case VALUE_WINDOW:
        return value_parse_window(text, &(struct window){0});
    case VALUE_TEXT:
        break;
    }
    return true;
}

const char *value_allowed(enum value_type type, const char *choices) {
    static const char *const words[] = {
        [VALUE_TEXT] = "text",
        [VALUE_BOOLEAN] = "yes|no, true|false, on|off or 1|0",
        [VALUE_COUNT] = "a whole number, 0 or more",
        [VALUE_BYTES] = "a size such as 500M or 4G",
        [VALUE_WINDOW] = "NAME:N-M with 1 <= N <= M, such as step:10-20",
    };
    return type == VALUE_CHOICE ? choices : words[type];
}
