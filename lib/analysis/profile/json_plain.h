/* Parses plain JSON into cJSON's items without allocating. cJSON's own parser would be two thirds
 * of the time of reading a large run, so it gets only what this declines: escapes, long numbers,
 * large or deep values, and errors. */
#ifndef LAPSE_ANALYSIS_PROFILE_JSON_PLAIN_H
#define LAPSE_ANALYSIS_PROFILE_JSON_PLAIN_H

#include <cjson/cJSON.h>
#include <stdint.h>

/* Holds one value, until the next is parsed. It needs no initial value. */
struct json_room {
    cJSON items[1100]; /* enough for a row with 256 threads */
    char texts[8192];
    cJSON *next_item;
    char *next_text;
};

/* The text ends with a NUL. Moves `*at` past the value; or returns NULL, and leaves it. */
cJSON *json_parse_plain(struct json_room *room, const char **at);

/* Appends the digits at `*at` to `number`. Much quicker than strtoull. */
static inline uint64_t json_take_digits(const char **at, uint64_t number) {
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = number * 10 + (uint64_t)(**at - '0');
    return number;
}

static inline const char *json_skip_blanks(const char *at) {
    while (*at == ' ' || *at == '\n' || *at == '\t' || *at == '\r')
        at++;
    return at;
}

#endif
