#include "analysis/profile/series_read.h"

#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"

#include <math.h>
#include <string.h>

/* Far above any true figure, and low enough that sums stay finite. */
#define MOST_FIGURE 1e30

/* Fills one member of each point that has data, if the array is there. */
static bool read_array(struct series *series, const cJSON *array, size_t offset, double least,
                       double most) {
    if (!array)
        return true;
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    for (size_t at = 0; at < series->length; at++, item = item->next) {
        if (!item)
            return false;
        if (series->points[at].count == 0)
            continue;
        if (item->type != cJSON_Number || item->valuedouble < least || item->valuedouble > most)
            return false;
        memcpy((char *)&series->points[at] + offset, &item->valuedouble, sizeof(double));
    }
    return !item;
}

static bool read_points(struct series *series, const cJSON *object) {
    double most = series->kind == KIND_COUNTER ? INFINITY : MOST_FIGURE;
    double least = series->kind == KIND_COUNTER ? -INFINITY : 0;
    const cJSON *means = json_member(object, "mean");
    for (const cJSON *item = cJSON_IsArray(means) ? means->child : NULL; item; item = item->next) {
        double mean = item->valuedouble;
        bool has_data = item->type == cJSON_Number && mean >= least && mean <= most;
        if (series->length == SERIES_POINTS || (!has_data && !cJSON_IsNull(item)))
            return false;
        series->points[series->length++] =
            has_data ? (struct point){1, mean, .min = mean, .max = mean} : (struct point){0};
    }
#define READ(key, least, most)                                                                     \
    read_array(series, json_member(object, #key), offsetof(struct point, key), least, most)
    if (!series->length || !READ(count, 1, MOST_FIGURE) || !READ(min, least, most) ||
        !READ(max, least, most) || !READ(iteration, -1e19, 1e19) ||
        !READ(start_s, 0, MOST_FIGURE) || !READ(slowest, 0, 0x1p64))
        return false;
    for (size_t at = 0; at < series->length; at++)
        series->points[at].sum *= series->points[at].count;
    return true;
}

bool series_read(struct profile *profile, const cJSON *object) {
    static const struct json_field fields[] = {
        JSON_FIELD("ranks", INT32, NEEDED, struct series, ranks),
        JSON_FIELD("width", AMOUNT, NEEDED, struct series, width),
        {0},
    };
    const char *name = json_member_text(object, "name");
    const char *kind = json_member_text(object, "kind");
    const cJSON *node = json_member(object, "node");
    struct series series = {.kind = kind ? kind_of_text(kind) : 0, .node = NO_ROW};
    if (cJSON_IsNumber(node) && node->valuedouble >= 0 && node->valuedouble <= INT32_MAX)
        series.node = (uint32_t)node->valuedouble;
    else if (node && !cJSON_IsNull(node))
        return false;
    int exponent = 0;
    if (!name || !kind || json_get_fields(object, fields, &series) ||
        frexp(series.width, &exponent) != 0.5 || exponent < (series.kind == KIND_LAP ? 1 : -30))
        return false;
    series.ranks = series.ranks < 1 ? 1 : series.ranks;
    /* A kind that a later Lapse adds is left out. */
    return !series.kind || (read_points(&series, object) &&
                            series_join(&profile->series, &series, profile_text(profile, name),
                                        series.node, SERIES_OF_NEW_THREAD));
}
