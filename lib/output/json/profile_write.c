/* Writes a profile's JSON. cJSON builds and prints one row at a time, so memory stays flat. */
#include "output/json/profile_write.h"
#include "analysis/profile/conclusions_json.h"
#include "analysis/profile/profile_schema.h"
#include "analysis/profile/rank_rows_json.h"
#include "analysis/spool/name_text.h"
#include "output/json/series_write.h"

#include <inttypes.h>
#include <string.h>

static cJSON *triple(cJSON *first, cJSON *second, cJSON *third) {
    cJSON *array = cJSON_CreateArray();
    bool sound = json_append(array, first);
    sound = json_append(array, second) && sound;
    return json_if(json_append(array, third) && sound, array);
}

/* One string, because parsing an array's numbers would be most of the cost of reading a run. */
static bool put_bins(cJSON *object, const struct row *row) {
    char *text = malloc(row->bins.count * sizeof "18446744073709551615:18446744073709551615");
    if (!text)
        return false;
    char *end = text;
    VECTOR_EACH (bin, row->bins)
        end += sprintf(end, "%s%" PRIu64 ":%" PRIu64, end > text ? " " : "", bin->nanoseconds,
                       bin->count);
    bool sound = json_put(object, "median_s", json_amount(row_quantile(row, 0.5))) &&
                 json_put(object, "p99_s", json_amount(row_quantile(row, 0.99))) &&
                 json_put(object, "bins", cJSON_CreateString(text));
    free(text);
    return sound;
}

static bool put_thread_parts(cJSON *object, const struct row *row) {
    if (row->threads.count == 1)
        return json_put_number(object, "thread", row->threads.items->thread);
    cJSON *parts = cJSON_CreateArray();
    bool sound = json_put(object, "threads", parts);
    VECTOR_EACH (part, row->threads)
        sound = sound && json_append(parts, triple(json_number(part->thread),
                                                   json_number((double)part->calls),
                                                   json_amount(part->total)));
    return sound;
}

static bool put_lap_list(cJSON *object, const char *key, const struct lap_list *list) {
    cJSON *array = cJSON_CreateArray();
    bool sound = json_put(object, key, array);
    for (const struct lap *lap = list->items; sound && lap < list->items + list->count; lap++)
        sound = json_append(array, triple(json_number((double)lap->iteration),
                                          json_amount(lap->seconds), json_number(lap->rank)));
    return sound;
}

static bool put_laps(cJSON *row, const struct laps *laps) {
    cJSON *object = cJSON_CreateObject();
    return json_put(row, "laps", object) && json_put_number(object, "count", (double)laps->count) &&
           put_lap_list(object, "first", &laps->first) &&
           put_lap_list(object, "last", &laps->last) &&
           put_lap_list(object, "slowest", &laps->slowest);
}

static cJSON *metric_json(const struct metric *metric) {
    const char *unit = strrchr(metric->name, '_');
    if (strcmp(metric->name, "differs") == 0)
        return cJSON_CreateTrue();
    return unit && strcmp(unit, "_s") == 0 && metric->value >= 0 ? json_amount(metric->value)
                                                                 : json_number(metric->value);
}

static bool put_metrics(cJSON *object, const struct table_schema *schema, const struct row *row) {
    bool sound = true;
    for (const char *const *usual = schema->usual_metrics; *usual; usual++)
        sound = sound && (row_find_metric(row, *usual) || json_put_number(object, *usual, 0));
    for (const struct metric *metric = row->metrics; metric; metric = metric->next)
        sound = sound && json_put(object, metric->name, metric_json(metric));
    return sound;
}

static cJSON *row_json(const struct table_schema *schema, const struct row *row) {
    cJSON *object = cJSON_CreateObject();
    bool sound =
        json_put_text(object, "name", row->name) &&
        (!schema->has_kinds || json_put_text(object, "kind", text_of_kind(row->kind))) &&
        ((!schema->has_parents && !schema->has_nodes) ||
         json_put(object, schema->has_nodes ? "node" : "parent",
                  row->parent == NO_ROW ? cJSON_CreateNull() : json_number(row->parent))) &&
        (!row->value || json_put_text(object, schema->value_key, row->value)) &&
        json_put_fields(object, schema->fields, row) && put_metrics(object, schema, row) &&
        (!row->bins.count || put_bins(object, row)) &&
        (!row->threads.count || put_thread_parts(object, row)) &&
        (!row->laps || put_laps(object, row->laps)) &&
        (!row->ranks.count || !schema->ranks ||
         json_put(object, "ranks", json_of_fields(schema->ranks, &row->ranks)));
    return json_if(sound, object);
}

static cJSON *span_json(const struct open_span *span) {
    cJSON *object = cJSON_CreateObject();
    bool sound =
        json_put_text(object, "name", span->name) &&
        json_put_text(object, "kind", text_of_kind(span->kind)) &&
        json_put_fields(object, span_fields, span) &&
        (!span->has_iteration || json_put_number(object, "iteration", (double)span->iteration));
    return json_if(sound, object);
}

static cJSON *thread_json(const struct profile_thread *thread) {
    cJSON *object = cJSON_CreateObject();
    bool sound = json_put_text(object, "name", thread->name) &&
                 json_put_fields(object, thread_fields, thread);
    cJSON *open = sound ? cJSON_AddArrayToObject(object, "open") : NULL;
    sound = open;
    VECTOR_EACH (span, thread->open)
        sound = sound && json_append(open, span_json(span));
    return json_if(sound, object);
}

bool json_write_element(cJSON *element, bool is_first, FILE *out) {
    fputs(is_first ? "\n" : ",\n", out);
    return json_print(element, out);
}

/* The top object, less its closing brace. */
static bool write_head(const struct profile *profile, FILE *out) {
    cJSON *head = cJSON_CreateObject();
    bool sound = json_put_text(head, "format", PROFILE_FORMAT) &&
                 json_put_number(head, "version", PROFILE_VERSION) &&
                 json_put_fields(head, profile_fields, profile) && conclusions_write(profile, head);
    char *text = sound ? cJSON_PrintUnformatted(head) : NULL;
    sound = text && fwrite(text, strlen(text) - 1, 1, out);
    cJSON_free(text);
    cJSON_Delete(head);
    return sound;
}

static bool write_processes(const struct profile *profile, FILE *out) {
    if (profile->processes.count == 1) {
        fputs(",\n\"process\":", out);
        return json_print(process_to_json(profile->processes.items), out);
    }
    fputs(",\n\"processes\":[", out);
    VECTOR_EACH (process, profile->processes)
        if (!json_write_element(process_to_json(process), process == profile->processes.items, out))
            return false;
    return fputs("]", out) >= 0;
}

bool profile_write_threads(const struct profile *profile, FILE *out) {
    fputs(",\n\"threads\":[", out);
    VECTOR_EACH (thread, profile->threads)
        if (!json_write_element(thread_json(thread), thread == profile->threads.items, out))
            return false;
    return true;
}

static bool write_mpi(const struct mpi_figures *mpi, FILE *out) {
    if (!mpi->ranks.count)
        return true;
    fputs("],\n\"mpi_ranks\":[", out);
    VECTOR_EACH (rank, mpi->ranks)
        if (!json_write_element(json_of_fields(mpi_rank_fields, rank), rank == mpi->ranks.items,
                                out))
            return false;
    fputs("],\n\"traffic\":[", out);
    VECTOR_EACH (traffic, mpi->traffic)
        if (!json_write_element(json_of_fields(traffic_fields, traffic),
                                traffic == mpi->traffic.items, out))
            return false;
    return true;
}

bool profile_write_open_json(const struct profile *profile, FILE *out) {
    if (!write_head(profile, out) || !write_processes(profile, out) ||
        !profile_write_threads(profile, out) || !write_mpi(&profile->mpi, out))
        return false;
    for (size_t table = 0; table < PROFILE_TABLES; table++) {
        /* One rank's flat table follows from its nodes. */
        if (table == PROFILE_FLAT && profile->rank_count <= 1)
            continue;
        const struct rows *rows = &profile->tables[table];
        if (table_schemas[table].is_optional && !rows->list.count)
            continue;
        fprintf(out, "],\n\"%s\":[", table_schemas[table].key);
        VECTOR_EACH (row, rows->list)
            if (!json_write_element(row_json(&table_schemas[table], row), row == rows->list.items,
                                    out))
                return false;
    }
    if (profile->series.count)
        fputs("],\n\"series\":[", out);
    VECTOR_EACH (series, profile->series)
        if (!json_write_element(series_to_json(series), series == profile->series.items, out))
            return false;
    return fputs("]", out) >= 0 && rank_rows_write(profile, out);
}

bool profile_write_json(const struct profile *profile, FILE *out) {
    return profile_write_open_json(profile, out) && fputs("}\n", out) >= 0 && !ferror(out);
}
