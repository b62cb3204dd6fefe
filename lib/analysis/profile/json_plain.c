#include "analysis/profile/json_plain.h"

#include "support/compiler.h"

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    MOST_DEPTH = 4,
    MOST_DIGITS = 15
};

/* These return where the value ends, or NULL. */

static const char *parse_text(struct json_room *room, const char *at, char **text) {
    char *to = *text = room->next_text;
    const char *limit = room->texts + sizeof room->texts;
    if (*at++ != '"')
        return NULL;
    for (; to < limit && *at != '"' && *at != '\\' && *at; at++)
        *to++ = *at;
    if (to == limit || *at != '"')
        return NULL;
    *to = '\0';
    room->next_text = to + 1;
    return at + 1;
}

static int take_digits(const char **at, uint64_t *number) {
    const char *start = *at;
    *number = json_take_digits(at, *number);
    return *at - start > INT_MAX / 4 ? INT_MAX / 4 : (int)(*at - start);
}

/* Both the digits and the power of ten are exact as doubles, so the quotient is rounded once. */
static const char *parse_number(const char *at, cJSON *item) {
    static const double powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    double sign = *at == '-' ? -1 : 1;
    at += *at == '-';
    uint64_t digits = 0;
    uint64_t exponent = 0;
    int whole = take_digits(&at, &digits);
    int decimals = 0;
    if (*at == '.' && (at++, !(decimals = take_digits(&at, &digits))))
        return NULL;
    if (*at == 'e' && at[1] == '-' && (at += 2, take_digits(&at, &exponent) != 2))
        return NULL;
    exponent += (uint64_t)decimals;
    if (!whole || whole + decimals > MOST_DIGITS || exponent >= COUNT_OF(powers) || *at == 'e' ||
        *at == 'E')
        return NULL;
    item->type = cJSON_Number;
    item->valuedouble = (double)(int64_t)digits / powers[exponent];
    item->valueint = (int)sign * (item->valuedouble < INT_MAX ? (int)item->valuedouble : INT_MAX);
    item->valuedouble *= sign;
    return at;
}

static const char *parse_word(const char *at, cJSON *item, const char *word, int type) {
    item->type = type;
    return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
}

static const char *parse_value(struct json_room *room, const char *at, cJSON *item, int depth);

static const char *parse_members(struct json_room *room, const char *at, cJSON *parent, int depth) {
    bool is_object = *at == '{';
    char closer = is_object ? '}' : ']';
    parent->type = is_object ? cJSON_Object : cJSON_Array;
    at = json_skip_blanks(at + 1);
    for (cJSON *last = NULL; *at != closer;) {
        if (depth == MOST_DEPTH || room->next_item == room->items + COUNT_OF(room->items) ||
            (last && *at++ != ','))
            return NULL;
        cJSON *item = room->next_item++;
        *(last ? &last->next : &parent->child) = item;
        last = item;
        *item = (cJSON){0};
        if (is_object && (!(at = parse_text(room, json_skip_blanks(at), &item->string)) ||
                          *(at = json_skip_blanks(at)) != ':'))
            return NULL;
        if (!(at = parse_value(room, json_skip_blanks(at + is_object), item, depth + 1)))
            return NULL;
        at = json_skip_blanks(at);
    }
    return at + 1;
}

static const char *parse_value(struct json_room *room, const char *at, cJSON *item, int depth) {
    switch (*at) {
    case '{':
    case '[':
        return parse_members(room, at, item, depth);
    case '"':
        item->type = cJSON_String;
        return parse_text(room, at, &item->valuestring);
    case 'n':
        return parse_word(at, item, "null", cJSON_NULL);
    case 't':
        return parse_word(at, item, "true", cJSON_True);
    case 'f':
        return parse_word(at, item, "false", cJSON_False);
    default:
        return parse_number(at, item);
    }
}

cJSON *json_parse_plain(struct json_room *room, const char **at) {
    *room->items = (cJSON){0};
    room->next_item = room->items + 1;
    room->next_text = room->texts;
    const char *end = parse_value(room, json_skip_blanks(*at), room->items, 0);
    if (end)
        *at = end;
    return end ? room->items : NULL;
}
