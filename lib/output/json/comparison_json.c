#include "output/json/comparison_json.h"

#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"
#include "output/json/profile_write.h"
#include "support/utf8.h"

#include <math.h>

/* Null if it is not finite. */
static cJSON *number(double value) {
    return json_number(fabs(value) < 1e6 ? round(value * 1e9) / 1e9 : value);
}

static cJSON *text(const char *value) {
    char *valid = value ? text_valid_utf8(value) : NULL;
    cJSON *item = value ? cJSON_CreateString(valid) : cJSON_CreateNull();
    free(valid);
    return item;
}

static bool put_name(cJSON *object, const struct row *named) {
    return json_put(object, "name", text(named->name)) &&
           json_put(object, "kind", text(text_of_kind(named->kind)));
}

static cJSON *set_json(const struct run_set *set, const struct conditions *conditions) {
    const struct profile *last = set->runs.items;
    cJSON *object = cJSON_CreateObject();
    cJSON *walls = cJSON_CreateArray();
    bool sound = json_put(object, "walls_s", walls) &&
                 json_put(object, "program", text(last->processes.items->identity.program)) &&
                 json_put(object, "date", text(run_date(last).text)) &&
                 json_put(object, "runs", number((double)set->runs.count)) &&
                 json_put(object, "ranks", number(conditions->ranks)) &&
                 json_put(object, "threads", number(conditions->threads)) &&
                 json_put(object, "cpu_wait_share", number(conditions->wait_share)) &&
                 json_put(object, "complete", cJSON_CreateBool(!run_set_shortfall(set)));
    for (size_t at = set->runs.count; sound && at-- > 0;)
        sound = json_append(walls, number(set->runs.items[at].wall_s));
    return json_if(sound, object);
}

static cJSON *change_json(const struct change *change) {
    static const char *const trends[TRENDS] = {"slower",         "faster",    "new",  "vanished",
                                               "slower_through", "too_noisy", "same", "ignored"};
    double growth = change_growth(change);
    cJSON *object = cJSON_CreateObject();
    bool sound = (!change->named || put_name(object, change->named)) &&
                 json_put(object, "trend", text(trends[change->trend])) &&
                 json_put(object, "fails", cJSON_CreateBool(change->fails)) &&
                 json_put(object, "basis", text(basis_word(change->basis))) &&
                 json_put(object, "old_s", number(change->old.seconds)) &&
                 json_put(object, "new_s", number(change->current.seconds)) &&
                 json_put(object, "change_s", number(growth)) &&
                 json_put(object, "percent", number(100 * growth / fabs(change->old.seconds))) &&
                 json_put(object, "noise_s", number(change->noise_s));
    return json_if(
        sound && (!change->named || (json_put(object, "own_s", number(change->own_s)) &&
                                     json_put(object, "old_calls", number(change->old.calls)) &&
                                     json_put(object, "new_calls", number(change->current.calls)))),
        object);
}

static cJSON *facts_json(const struct diff *diff) {
    cJSON *facts = cJSON_CreateArray();
    bool sound = facts;
    VECTOR_EACH (fact, diff->facts) {
        cJSON *object = cJSON_CreateObject();
        sound = json_append(facts, object) && json_put(object, "name", text(fact->name)) &&
                json_put(object, "old", text(fact->old)) &&
                json_put(object, "new", text(fact->current)) && sound;
    }
    return json_if(sound, facts);
}

static cJSON *functions_json(const struct diff *diff) {
    cJSON *functions = cJSON_CreateArray();
    bool sound = functions;
    VECTOR_EACH (change, diff->functions.list) {
        cJSON *object = cJSON_CreateObject();
        sound = json_append(functions, object) && json_put(object, "name", text(change->name)) &&
                json_put(object, "old_s", number(change->seconds[0])) &&
                json_put(object, "new_s", number(change->seconds[1])) &&
                json_put(object, "old_samples", number((double)change->samples[0])) &&
                json_put(object, "new_samples", number((double)change->samples[1])) &&
                json_put(object, "changed", cJSON_CreateBool(change->is_clear)) && sound;
    }
    return json_if(sound, functions);
}

bool diff_write_json(const struct diff *diff, const struct gate *gate, FILE *out) {
    static const char *const outcomes[] = {NULL, "passed", "failed", "too_noisy", "cannot_judge"};
    cJSON *top = cJSON_CreateObject();
    cJSON *rows = NULL;
    bool sound =
        json_put(top, "format", text("lapse-diff")) && json_put(top, "version", number(1)) &&
        json_put(top, "verdict", text(outcomes[gate->outcome])) &&
        json_put(top, "text", text(gate->text)) &&
        json_put(top, "fail_above", number(diff->rules.fail_percent)) &&
        json_put(top, "clock_slowdown", number(diff->clock_slowdown)) &&
        json_put(top, "old", set_json(diff->old, &diff->old_conditions)) &&
        json_put(top, "new", set_json(diff->current, &diff->current_conditions)) &&
        json_put(top, "wall", change_json(&diff->wall)) &&
        json_put(top, "functions", functions_json(diff)) &&
        json_put(top, "metadata", facts_json(diff)) && (rows = cJSON_AddArrayToObject(top, "rows"));
    VECTOR_EACH (change, diff->changes)
        sound = sound && json_append(rows, change_json(change));
    return json_print(json_if(sound, top), out) && fputc('\n', out) != EOF;
}

static cJSON *point_json(const struct scaling *scaling, const struct scaling_point *point) {
    cJSON *object = set_json(&point->set, &point->conditions);
    cJSON *metadata = NULL;
    bool sound = json_put(object, "path", text(point->path)) &&
                 json_put(object, "size", number(point->size)) &&
                 json_put(object, "wall_s", number(point->wall.seconds)) &&
                 json_put(object, "noise_s", number(point->wall.noise_s)) &&
                 json_put(object, "speedup", number(point->speed_up)) &&
                 json_put(object, "efficiency", number(point->efficiency)) &&
                 (metadata = cJSON_AddObjectToObject(object, "metadata"));
    VECTOR_EACH (key, scaling->differing_keys)
        sound = sound && json_put(metadata, *key, text(run_metadata(point->set.runs.items, *key)));
    return json_if(sound, object);
}

static cJSON *scaling_row_json(const struct scaling *scaling, const struct scaling_row *row) {
    cJSON *object = cJSON_CreateObject();
    cJSON *times = NULL;
    bool sound = put_name(object, row->named) &&
                 json_put(object, "efficiency", number(row->efficiency)) &&
                 json_put(object, "lost_s", number(row->lost_s)) &&
                 json_put(object, "own_lost_s", number(row->own_lost_s)) &&
                 json_put(object, "stops_at", number(row->stops_at)) &&
                 (times = cJSON_AddArrayToObject(object, "times_s"));
    for (size_t at = 0; sound && at < scaling->points.count; at++)
        sound = json_append(times, number(row->seconds[at]));
    return json_if(sound, object);
}

cJSON *scaling_to_json(const struct scaling *scaling, size_t most_rows) {
    cJSON *top = cJSON_CreateObject();
    cJSON *runs = NULL;
    cJSON *rows = NULL;
    bool sound = json_put(top, "format", text("lapse-compare")) &&
                 json_put(top, "version", number(1)) &&
                 json_put(top, "scaling", text(scaling->is_weak ? "weak" : "strong")) &&
                 json_put(top, "size_key", text(scaling->size_key)) &&
                 (runs = cJSON_AddArrayToObject(top, "runs")) &&
                 (rows = cJSON_AddArrayToObject(top, "rows"));
    VECTOR_EACH (point, scaling->points)
        sound = sound && json_append(runs, point_json(scaling, point));
    for (size_t at = 0; sound && at < scaling->rows.count && at < most_rows; at++)
        sound = json_append(rows, scaling_row_json(scaling, &scaling->rows.items[at]));
    return json_if(sound, top);
}

bool run_set_write_json(const struct run_set *set, FILE *out) {
    if (!profile_write_open_json(set->runs.items, out))
        return false;
    if (set->size > 1) {
        fprintf(out, ",\n\"" SET_SIZE_KEY "\":%zu,\n\"" SET_RUNS_KEY "\":[\n", set->size);
        for (size_t at = 1; at < set->runs.count; at++)
            if (fputs(at > 1 ? "," : "", out) < 0 || !profile_write_json(&set->runs.items[at], out))
                return false;
        fputc(']', out);
    }
    return fputs("}\n", out) >= 0 && !ferror(out);
}
