#include "analysis/spool/json_fields.h"

#include "support/display.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Far above any true figure, and low enough that sums stay finite. */
#define MOST_AMOUNT 1e30

bool json_put(cJSON *object, const char *key, cJSON *item) {
    return json_if(cJSON_AddItemToObjectCS(object, key, item), item);
}

bool json_append(cJSON *array, cJSON *item) {
    return json_if(cJSON_AddItemToArray(array, item), item);
}

bool json_put_text(cJSON *object, const char *key, const char *text) {
    return json_put(object, key, text ? cJSON_CreateStringReference(text) : cJSON_CreateNull());
}

bool json_put_number(cJSON *object, const char *key, double number) {
    return json_put(object, key, json_number(number));
}

const cJSON *json_member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

const char *json_member_text(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_member(object, key));
}

bool json_print(cJSON *item, FILE *out) {
    char *text = item ? cJSON_PrintUnformatted(item) : NULL;
    bool printed = text && fputs(text, out) >= 0;
    cJSON_free(text);
    cJSON_Delete(item);
    return printed;
}

cJSON *json_if(bool sound, cJSON *item) {
    if (sound)
        return item;
    cJSON_Delete(item);
    return NULL;
}

/* `units` with a point before its last `decimals` digits, less any zeros at the end. */
static char *format_fixed(char *text, uint64_t units, int decimals) {
    for (; decimals && units % 10 == 0; decimals--)
        units /= 10;
    char digits[JSON_NUMBER_BYTES];
    char *end = digits + sizeof digits;
    char *start = end;
    for (int place = 0; units || place <= decimals; place++, units /= 10) {
        if (place && place == decimals)
            *--start = '.';
        *--start = (char)('0' + units % 10);
    }
    text = mempcpy(text, start, (size_t)(end - start));
    *text = '\0';
    return text;
}

char *json_format_number(char text[JSON_NUMBER_BYTES], double number) {
    if (!isfinite(number))
        return stpcpy(text, "null");
    if (number >= 0 && number < 1e15 && number == floor(number))
        return format_fixed(text, (uint64_t)number, 0);
    int length = sprintf(text, "%.15g", number);
    return text + (strtod(text, NULL) == number ? length : sprintf(text, "%.17g", number));
}

cJSON *json_number(double number) {
    char text[JSON_NUMBER_BYTES];
    json_format_number(text, number);
    return cJSON_CreateRaw(text);
}

cJSON *json_amount(double amount) {
    amount = fmin(fmax(amount, 0), MOST_AMOUNT);
    if (amount >= 1e6)
        return json_number(amount);
    char text[JSON_NUMBER_BYTES];
    format_fixed(text, (uint64_t)round(amount * 1e9), 9);
    return cJSON_CreateRaw(text);
}

static cJSON *item_of(enum json_type type, const void *member) {
    char digits[24];
    switch (type) {
    case JSON_FLAG:
        return cJSON_CreateBool(*(const bool *)member);
    case JSON_INT32:
        return json_number(*(const int32_t *)member);
    case JSON_COUNT:
        return json_number((double)*(const uint64_t *)member);
    case JSON_DECIMAL:
        snprintf(digits, sizeof digits, "%" PRIu64, *(const uint64_t *)member & INT64_MAX);
        return cJSON_CreateString(digits);
    case JSON_AMOUNT:
        return json_amount(*(const double *)member);
    case JSON_NUMBER:
        return json_number(*(const double *)member);
    case JSON_CHARS:
        break;
    }
    return cJSON_CreateString(member);
}

bool json_put_fields(cJSON *object, const struct json_field *fields, const void *owner) {
    static const char zero[8];
    for (const struct json_field *field = fields; field->key; field++) {
        const char *member = (const char *)owner + field->offset;
        size_t size = field->type == JSON_CHARS ? 1 : field->size;
        if (field->presence == JSON_UNLESS_ZERO && memcmp(member, zero, size) == 0)
            continue;
        /* A file that was read did not have it. */
        if (field->presence == JSON_WRITTEN && field->type == JSON_AMOUNT &&
            isnan(*(const double *)member))
            continue;
        if (!json_put(object, field->key, item_of(field->type, member)))
            return false;
    }
    return true;
}

cJSON *json_of_fields(const struct json_field *fields, const void *owner) {
    cJSON *object = cJSON_CreateObject();
    return json_if(json_put_fields(object, fields, owner), object);
}

static bool get_decimal(const char *text, uint64_t *member) {
    char *end = NULL;
    *member = strtoull(text, &end, 10);
    return end > text && !*end && *member <= INT64_MAX;
}

bool json_get_field(const cJSON *item, const struct json_field *field, void *owner) {
    void *member = (char *)owner + field->offset;
    double number = item->type == cJSON_Number ? item->valuedouble : NAN;
    bool is_amount = number >= 0 && number <= MOST_AMOUNT;
    switch (field->type) {
    case JSON_FLAG:
        *(bool *)member = cJSON_IsTrue(item);
        return cJSON_IsBool(item);
    case JSON_INT32:
        *(int32_t *)member = is_amount ? item->valueint : 0;
        return is_amount && number <= INT32_MAX;
    case JSON_COUNT:
        *(uint64_t *)member = is_amount && number < 0x1p64 ? (uint64_t)number : UINT64_MAX;
        return is_amount;
    case JSON_DECIMAL:
        return cJSON_IsString(item) && get_decimal(item->valuestring, member);
    case JSON_AMOUNT:
        *(double *)member = fabs(number);
        return is_amount;
    case JSON_NUMBER:
        *(double *)member = number;
        return cJSON_IsNumber(item) || cJSON_IsNull(item);
    case JSON_CHARS:
        break;
    }
    if (cJSON_IsString(item))
        display_copy(member, field->size, item->valuestring);
    return cJSON_IsString(item);
}

const char *json_get_fields(const cJSON *object, const struct json_field *fields, void *owner) {
    return json_get_members(object, fields, owner, NULL, NULL);
}

const char *json_get_members(const cJSON *object, const struct json_field *fields, void *owner,
                             const char *(*take_other)(void *context, const cJSON *item),
                             void *context) {
    uint64_t found = 0;
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item;
         item = item->next) {
        const struct json_field *field = fields;
        while (field->key && !json_is_key(item, field->key))
            field++;
        if (field->key && !json_get_field(item, field, owner))
            return field->key;
        const char *bad = !field->key && take_other ? take_other(context, item) : NULL;
        if (bad)
            return bad;
        found |= UINT64_C(1) << (field - fields);
    }
    for (const struct json_field *field = fields; field->key; field++)
        if (field->presence == JSON_NEEDED && !(found >> (field - fields) & 1))
            return field->key;
    return NULL;
}
