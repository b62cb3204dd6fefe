#include "output/json/series_write.h"

#include "analysis/findings/trend.h"
#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"

#include <math.h>
#include <string.h>

static cJSON *whole_number(double number) {
    return json_number(round(number));
}

/* No more digits than the reader's quick path takes. */
static cJSON *counter_value(double value) {
    char text[JSON_NUMBER_BYTES];
    snprintf(text, sizeof text, "%.10g", value);
    return isfinite(value) ? cJSON_CreateRaw(text) : cJSON_CreateNull();
}

static cJSON *share(double fraction) {
    return json_amount(round(fraction * 1000) / 1000);
}

/* `offset` is of a member of struct point. In place of the sum, it writes the mean. */
static bool put_array(cJSON *object, const char *key, const struct series *series, size_t offset,
                      cJSON *(*item_of)(double)) {
    cJSON *array = cJSON_CreateArray();
    bool sound = json_put(object, key, array);
    for (size_t at = 0; sound && at < series->length; at++) {
        struct point point = series->points[at];
        double number = 0;
        point.sum = point_mean(&point);
        memcpy(&number, (const char *)&point + offset, sizeof number);
        sound = json_append(array, point.count > 0 ? item_of(number) : cJSON_CreateNull());
    }
    return sound;
}

#define PUT(key, item_of) put_array(object, #key, series, offsetof(struct point, key), item_of)

static bool put_laps(cJSON *object, const struct series *series) {
    uint64_t period = trend_spike_period(series);
    return PUT(iteration, whole_number) && PUT(start_s, json_amount) &&
           PUT(slowest, whole_number) &&
           (!period || json_put_number(object, "spike_period", (double)period));
}

cJSON *series_to_json(const struct series *series) {
    const char *unit = series_unit(series);
    cJSON *(*figure)(double) = strcmp(unit, "s") == 0       ? json_amount
                               : strcmp(unit, "bytes") == 0 ? whole_number
                               : strcmp(unit, "share") == 0 ? share
                                                            : counter_value;
    bool has_counts = false;
    bool has_ranges = false;
    for (size_t at = 0; at < series->length; at++) {
        has_counts |= series->points[at].count > 1;
        has_ranges |= series->points[at].min != series->points[at].max;
    }
    cJSON *object = cJSON_CreateObject();
    bool sound =
        json_put_text(object, "name", series->name) &&
        json_put_text(object, "kind", text_of_kind(series->kind)) &&
        json_put(object, "node",
                 series->node == NO_ROW ? cJSON_CreateNull() : json_number(series->node)) &&
        json_put_text(object, "unit", unit) && json_put_number(object, "ranks", series->ranks) &&
        json_put_number(object, "width", series->width) &&
        put_array(object, "mean", series, offsetof(struct point, sum), figure) &&
        (!has_counts || PUT(count, whole_number)) &&
        (!has_ranges || (PUT(min, figure) && PUT(max, figure))) &&
        (series->kind != KIND_LAP || put_laps(object, series));
    return json_if(sound, object);
}
