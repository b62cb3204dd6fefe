/* Moves a struct's members to and from a cJSON object, by a table that serves both ways. */
#ifndef LAPSE_ANALYSIS_SPOOL_JSON_FIELDS_H
#define LAPSE_ANALYSIS_SPOOL_JSON_FIELDS_H

#include <cjson/cJSON.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

enum {
    JSON_NUMBER_BYTES = 32
};

enum json_type {
    JSON_FLAG,    /* bool */
    JSON_INT32,   /* int32_t, not negative */
    JSON_COUNT,   /* uint64_t */
    JSON_DECIMAL, /* a 64-bit integer, not negative, as a string: a double cannot hold it */
    JSON_AMOUNT,  /* double, not negative, to nine decimals: a nanosecond */
    JSON_NUMBER,  /* any double; null if it is not finite */
    JSON_CHARS,   /* a char array */
};

enum json_presence {
    JSON_NEEDED,
    JSON_WRITTEN, /* may be absent when read */
    JSON_UNLESS_ZERO,
};

/* A table of these ends with a NULL key. */
struct json_field {
    const char *key;
    enum json_type type;
    enum json_presence presence;
    size_t offset, size;
};

#define JSON_FIELD(key, type, presence, owner, member)                                             \
    { key, JSON_##type, JSON_##presence, offsetof(owner, member), sizeof(((owner *)0)->member) }

/* These take `item` over. They return false if it or the container is NULL, for want of memory.
 * `key` must outlive the object. */
bool json_put(cJSON *object, const char *key, cJSON *item);
bool json_append(cJSON *array, cJSON *item);
/* `text` must outlive the object too. NULL is written as null. */
bool json_put_text(cJSON *object, const char *key, const char *text);
bool json_put_number(cJSON *object, const char *key, double number);
/* NULL if there is no such member; the second also if it is no string. */
const cJSON *json_member(const cJSON *object, const char *key);
const char *json_member_text(const cJSON *object, const char *key);
/* Writes `item` on one line, with no newline, and deletes it. */
bool json_print(cJSON *item, FILE *out);
/* `item` if `sound`; otherwise deletes it and gives NULL. */
cJSON *json_if(bool sound, cJSON *item);
/* Writes any double as JSON, exactly; null if it is not finite. Returns the end of the text. */
char *json_format_number(char text[JSON_NUMBER_BYTES], double number);
/* An item that prints so, and much sooner than cJSON's own numbers do. */
cJSON *json_number(double number);
/* As JSON_AMOUNT writes it: held to the range that can be read back. */
cJSON *json_amount(double amount);

bool json_put_fields(cJSON *object, const struct json_field *fields, const void *owner);
/* A new object of these fields. NULL without memory. */
cJSON *json_of_fields(const struct json_field *fields, const void *owner);
bool json_get_field(const cJSON *item, const struct json_field *field, void *owner);
/* Returns the key of a field that is missing or out of range, or NULL if all is well. */
const char *json_get_fields(const cJSON *object, const struct json_field *fields, void *owner);
/* The same, but gives every other member to `take_other`, which returns likewise. */
const char *json_get_members(const cJSON *object, const struct json_field *fields, void *owner,
                             const char *(*take_other)(void *context, const cJSON *item),
                             void *context);

/* Keys are short and mostly differ early, so this is quicker than a call to strcmp. */
static inline bool json_is_key(const cJSON *item, const char *key) {
    for (const char *own = item->string; *own == *key; own++, key++)
        if (!*own)
            return true;
    return false;
}

#endif
