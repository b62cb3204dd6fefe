/* Reads a profile's JSON, whatever its layout and the order of its keys. */
#include "analysis/profile/conclusions_json.h"
#include "analysis/profile/cpu_profile.h"
#include "analysis/profile/json_plain.h"
#include "analysis/profile/json_walk.h"
#include "analysis/profile/profile_schema.h"
#include "analysis/profile/rank_rows_json.h"
#include "analysis/profile/series_read.h"
#include "analysis/spool/name_text.h"
#include "support/display.h"
#include "support/message.h"

#include <math.h>
#include <string.h>

struct reader {
    struct profile *profile;
    bool is_profile;
    double version;
    /* The first thing wrong. The walk goes on, as a foreign or newer file is to be named as such.
     */
    const char *bad_key;
    char bad_member[32];
    const char *row_name; /* of the row being read, or the bad one */
    /* Rows that share a name are merged, so a place in the file is not one in the table. */
    VECTOR(uint32_t) rows_by_place[PROFILE_TABLES];
    enum profile_table table; /* of the last row */
    struct row row;           /* being read */
    double thread, parent;    /* its members of those names; NAN if it has none */
};

/* The functions below return the key of what is wrong, this, or NULL. */
static const char no_memory[] = "";

static bool is_within(const cJSON *item, double least, double most) {
    return item && item->type == cJSON_Number && item->valuedouble >= least &&
           item->valuedouble <= most;
}

static const char *read_text(struct profile *profile, const cJSON *object, const char *key,
                             const char **text) {
    const char *found = json_member_text(object, key);
    if (!found)
        return key;
    *text = profile_text(profile, found);
    return *text ? NULL : no_memory;
}

/* A kind that a later Lapse adds leaves `kind` as it is. */
static void read_kind(const cJSON *item, enum name_kind *kind) {
    const char *word = cJSON_GetStringValue(item);
    enum name_kind known = word ? kind_of_text(word) : 0;
    *kind = known ? known : *kind;
}

static const char *read_bins(struct row *row, const cJSON *bins) {
    if (!cJSON_IsString(bins))
        return "bins";
    for (const char *at = bins->valuestring; *at; at += *at == ' ') {
        uint64_t nanoseconds = json_take_digits(&at, 0);
        if (*at++ != ':')
            return "bins";
        if (!row_add_bin(row, (double)nanoseconds, json_take_digits(&at, 0)))
            return no_memory;
    }
    return NULL;
}

/* [number, number, number], each within its bounds. */
static bool read_triple(const cJSON *array, const double bounds[3][2], double numbers[3]) {
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    for (size_t at = 0; at < 3; at++, item = item->next) {
        if (!is_within(item, bounds[at][0], bounds[at][1]))
            return false;
        numbers[at] = item->valuedouble;
    }
    return true;
}

static const char *read_thread_parts(struct row *row, const cJSON *parts) {
    static const double bounds[3][2] = {{0, INT32_MAX}, {0, 0x1.1p64}, {0, 1e30}};
    for (const cJSON *part = parts->child; part; part = part->next) {
        double numbers[3];
        if (!read_triple(part, bounds, numbers))
            return "threads";
        uint64_t calls = numbers[1] < 0x1p64 ? (uint64_t)numbers[1] : UINT64_MAX;
        if (!row_add_thread(row, (struct thread_part){(uint32_t)numbers[0], calls, numbers[2]}))
            return no_memory;
    }
    return NULL;
}

static int64_t iteration_of(double number) {
    return fabs(number) < 0x1p63 ? (int64_t)number : number < 0 ? INT64_MIN : INT64_MAX;
}

static bool read_lap_list(const cJSON *array, struct lap_list *list) {
    static const double bounds[3][2] = {{-1e19, 1e19}, {0, 1e30}, {0, INT32_MAX}};
    for (const cJSON *lap = array ? array->child : NULL; lap; lap = lap->next) {
        double numbers[3];
        if (list->count == LAPS_AT_EACH_END || !read_triple(lap, bounds, numbers))
            return false;
        list->items[list->count++] =
            (struct lap){iteration_of(numbers[0]), numbers[1], (int32_t)numbers[2]};
    }
    return true;
}

static const char *read_laps(struct row *row, const cJSON *object) {
    static const struct json_field fields[] = {
        JSON_FIELD("count", COUNT, NEEDED, struct laps, count), {0}};
    struct laps laps = {0};
    if (json_get_fields(object, fields, &laps) ||
        !read_lap_list(json_member(object, "first"), &laps.first) ||
        !read_lap_list(json_member(object, "last"), &laps.last) ||
        !read_lap_list(json_member(object, "slowest"), &laps.slowest))
        return "laps";
    return row_add_laps(row, &laps) ? NULL : no_memory;
}

/* Any other number is a metric, also one that a later Lapse adds. */
static const char *read_metric(struct reader *reader, const cJSON *item) {
    bool is_flag = cJSON_IsTrue(item) && json_is_key(item, "differs");
    if ((item->type != cJSON_Number && !is_flag && !cJSON_IsNull(item)) ||
        json_is_key(item, "median_s") || json_is_key(item, "p99_s"))
        return NULL;
    double value = is_flag ? 1 : cJSON_IsNull(item) ? NAN : item->valuedouble;
    for (const char *const *usual = table_schemas[reader->table].usual_metrics; *usual; usual++)
        if (value == 0 && json_is_key(item, *usual) && !json_is_key(item, "last"))
            return NULL;
    const char *name = profile_text(reader->profile, item->string);
    return name && row_add_metric(&reader->row, name, value) ? NULL : no_memory;
}

static const char *read_detail(void *context, const cJSON *item) {
    struct reader *reader = context;
    const struct table_schema *schema = &table_schemas[reader->table];
    struct row *row = &reader->row;
    if (json_is_key(item, "kind")) {
        if (schema->has_kinds)
            read_kind(item, &row->kind);
    } else if (json_is_key(item, "parent") || (schema->has_nodes && json_is_key(item, "node"))) {
        reader->parent = is_within(item, 0, INT32_MAX) ? item->valuedouble
                         : cJSON_IsNull(item)          ? NAN
                                                       : INFINITY;
    } else if (json_is_key(item, "thread")) {
        reader->thread = item->valuedouble;
        return is_within(item, 0, INT32_MAX) ? NULL : "thread";
    } else if (json_is_key(item, "bins")) {
        return read_bins(row, item);
    } else if (json_is_key(item, "threads")) {
        return read_thread_parts(row, item);
    } else if (json_is_key(item, "laps")) {
        return item->child ? read_laps(row, item) : NULL;
    } else if (json_is_key(item, "ranks")) {
        return item->child && schema->ranks ? json_get_fields(item, schema->ranks, &row->ranks)
                                            : NULL;
    } else if (!json_is_key(item, "name") && !json_is_key(item, "value")) {
        return read_metric(reader, item);
    }
    return NULL;
}

/* Fills `reader->row`. */
static const char *read_figures(struct reader *reader, const cJSON *object) {
    const struct table_schema *schema = &table_schemas[reader->table];
    struct row *row = &reader->row;
    *row = (struct row){.kind = schema->kind, .parent = NO_ROW, .min = NAN, .max = NAN};
    reader->thread = reader->parent = NAN;
    const char *bad = read_text(reader->profile, object, "name", &row->name);
    reader->row_name = row->name;
    /* The program that wrote it may have had no demangler. */
    if (!bad && (reader->table == PROFILE_FUNCTIONS || reader->table == PROFILE_SYMBOLS) &&
        strncmp(row->name, "_Z", 2) == 0 &&
        !(row->name = cpu_function_name(reader->profile, row->name)))
        return no_memory;
    if (!bad && schema->value_key && (!schema->has_nodes || json_member(object, schema->value_key)))
        bad = read_text(reader->profile, object, schema->value_key, &row->value);
    if (bad || (bad = json_get_members(object, schema->fields, row, read_detail, reader)))
        return bad;
    if (!isnan(reader->parent) && schema->has_nodes) {
        /* Keys come in any order, so the nodes may not have been read yet. */
        if (isinf(reader->parent))
            return "node";
        row->parent = (uint32_t)reader->parent;
    } else if (!isnan(reader->parent) && schema->has_parents) {
        if (reader->parent >= (double)reader->rows_by_place[reader->table].count)
            return "parent";
        row->parent = reader->rows_by_place[reader->table].items[(size_t)reader->parent];
    }
    return isnan(reader->thread) ||
                   row_add_thread(
                       row, (struct thread_part){(uint32_t)reader->thread, row->calls, row->total})
               ? NULL
               : no_memory;
}

static const char *read_row(struct reader *reader, const cJSON *object) {
    const char *bad = read_figures(reader, object);
    if (bad) {
        row_free(&reader->row);
        return bad;
    }
    struct rows *rows = &reader->profile->tables[reader->table];
    const struct row *row = rows_take(rows, &reader->row);
    return row && VECTOR_APPEND(reader->rows_by_place[reader->table],
                                (uint32_t)(row - rows->list.items))
               ? NULL
               : no_memory;
}

/* Turns each row's "node" from a place in the file into a row. */
static const char *find_nodes(const struct reader *reader, struct rows *rows) {
    struct rows unlinked = *rows;
    const char *bad = NULL;
    *rows = (struct rows){0};
    VECTOR_EACH (row, unlinked.list) {
        if (row->parent < reader->rows_by_place[PROFILE_NODES].count)
            row->parent = reader->rows_by_place[PROFILE_NODES].items[row->parent];
        else if (row->parent != NO_ROW)
            bad = "node";
        bad = rows_take(rows, row) ? bad : no_memory;
    }
    unlinked.list.count = 0;
    rows_free(&unlinked);
    return bad;
}

static const char *read_thread(struct profile *profile, const cJSON *object) {
    struct profile_thread *thread = VECTOR_PUSH(profile->threads);
    const char *bad = thread ? read_text(profile, object, "name", &thread->name) : no_memory;
    if (bad || (bad = json_get_fields(object, thread_fields, thread)))
        return bad;
    const cJSON *open = json_member(object, "open");
    for (const cJSON *item = open ? open->child : NULL; item; item = item->next) {
        struct open_span *span = VECTOR_PUSH(thread->open);
        bad = span ? read_text(profile, item, "name", &span->name) : no_memory;
        if (bad || (bad = json_get_fields(item, span_fields, span)))
            return bad;
        span->kind = KIND_REGION;
        read_kind(json_member(item, "kind"), &span->kind);
        const cJSON *iteration = json_member(item, "iteration");
        span->has_iteration = is_within(iteration, -1e19, 1e19);
        span->iteration = span->has_iteration ? iteration_of(iteration->valuedouble) : 0;
    }
    return NULL;
}

/* A member that is wrong as a whole is named by `bad_member`, which gets its key. */
static const char *read_member(struct reader *reader, const char *key, const cJSON *value,
                               bool is_element) {
    struct profile *profile = reader->profile;
    for (size_t tried = 0; tried < PROFILE_TABLES; tried++) {
        if (strcmp(key, table_schemas[reader->table].key) == 0)
            return is_element ? read_row(reader, value) : table_schemas[reader->table].key;
        reader->table = (reader->table + 1) % PROFILE_TABLES;
    }
    if (strcmp(key, RANK_ROWS_KEY) == 0)
        return rank_rows_read_part(profile, value) ? NULL : RANK_ROWS_KEY;
    if (strcmp(key, "series") == 0)
        return series_read(profile, value) ? NULL : "series";
    if (strcmp(key, "threads") == 0)
        return read_thread(profile, value);
    if (strcmp(key, "process") == 0 || strcmp(key, "processes") == 0) {
        struct process *process = VECTOR_PUSH(profile->processes);
        return !process ? no_memory : process_from_json(process, value) ? NULL : "process";
    }
    if (!conclusions_read(profile, key, value))
        return reader->bad_member;
    for (const struct json_field *field = profile_fields; field->key; field++)
        if (strcmp(key, field->key) == 0)
            return json_get_field(value, field, profile) ? NULL : field->key;
    return NULL;
}

static bool visit(void *context, const char *key, const cJSON *value, bool is_element) {
    struct reader *reader = context;
    if (!is_element && strcmp(key, "format") == 0) {
        reader->is_profile = cJSON_IsString(value) && !strcmp(value->valuestring, PROFILE_FORMAT);
    } else if (!is_element && strcmp(key, "version") == 0) {
        reader->version = is_within(value, 1, INFINITY) ? value->valuedouble : 0;
    } else if (!reader->bad_key) {
        reader->row_name = NULL;
        reader->bad_key = read_member(reader, key, value, is_element);
        if (reader->bad_key)
            snprintf(reader->bad_member, sizeof reader->bad_member, "%s", key);
    }
    return reader->bad_key != no_memory;
}

/* Fills in what a file may leave out, and checks what points from one part of it to another. */
static const char *settle(struct reader *reader) {
    struct profile *profile = reader->profile;
    if (!profile->processes.count &&
        !VECTOR_APPEND(profile->processes,
                       (struct process){.complete = profile->complete, .wall_s = profile->wall_s}))
        return no_memory;
    VECTOR_EACH (process, profile->processes) {
        profile->rank_count += process == profile->processes.items ||
                               process->identity.rank != process[-1].identity.rank;
        /* Lapse 0.1 called a profile complete although events were dropped. */
        profile->complete &= !process->dropped_events;
    }
    reader->row_name = NULL;
    profile->summed_wall_s = fmax(profile->summed_wall_s, profile->wall_s);
    for (size_t table = 0; table < PROFILE_TABLES; table++) {
        struct rows *rows = &profile->tables[table];
        const char *bad = table_schemas[table].has_nodes ? find_nodes(reader, rows) : NULL;
        VECTOR_EACH (row, rows->list) {
            row_join_threads(row);
            VECTOR_EACH (part, row->threads)
                bad = part->thread < profile->threads.count ? bad : "thread";
        }
        if (bad) {
            snprintf(reader->bad_member, sizeof reader->bad_member, "%s", table_schemas[table].key);
            return bad;
        }
    }
    VECTOR_EACH (series, profile->series) {
        if (series->node == NO_ROW)
            continue;
        if (series->node >= reader->rows_by_place[PROFILE_NODES].count) {
            snprintf(reader->bad_member, sizeof reader->bad_member, "series");
            return "node";
        }
        series->node = reader->rows_by_place[PROFILE_NODES].items[series->node];
    }
    if (profile->rank_count > 1)
        return NULL;
    rows_free(&profile->tables[PROFILE_FLAT]);
    return profile_flatten(profile) ? NULL : no_memory;
}

bool profile_parse_json(struct profile *profile, const char *text, size_t size, const char *path) {
    *profile = (struct profile){.complete = true};
    struct reader reader = {.profile = profile};
    bool is_whole = json_walk(text, size, visit, &reader);
    if (is_whole && !reader.bad_key)
        reader.bad_key = settle(&reader);
    for (size_t table = 0; table < PROFILE_TABLES; table++)
        VECTOR_FREE(reader.rows_by_place[table]);
    if (reader.bad_key == no_memory)
        message("not enough memory to read %s. Read it where there is more", path);
    else if (!size)
        message("%s is empty, so it holds no profile", path);
    else if (!reader.is_profile)
        message("%s is not a Lapse profile: it is not JSON with \"format\": \"%s\"", path,
                PROFILE_FORMAT);
    else if (reader.version > PROFILE_VERSION)
        message("%s is a profile of version %g, and this Lapse reads up to %d. Use a newer Lapse",
                path, reader.version, PROFILE_VERSION);
    else if (!is_whole)
        message("%s is cut short or damaged: it is not valid JSON", path);
    else if (reader.version < 1)
        message("%s is damaged: it has no valid \"version\"", path);
    else if (reader.bad_key && strcmp(reader.bad_key, reader.bad_member) == 0)
        message("%s is damaged: its \"%s\" is not valid", path, reader.bad_key);
    else if (reader.bad_key && reader.row_name)
        message("%s is damaged: \"%s\" is missing or not valid in its \"%s\", in the row \"%s\"%s",
                path, reader.bad_key, reader.bad_member, display_label(reader.row_name, 60).text,
                strcmp(reader.bad_key, "parent") == 0
                    ? ". A parent must be the index of an earlier row"
                    : "");
    else if (reader.bad_key)
        message("%s is damaged: \"%s\" is missing or not valid in its \"%s\"", path, reader.bad_key,
                reader.bad_member);
    else
        return true;
    profile_free(profile);
    return false;
}

bool profile_read_json(struct profile *profile, const char *path) {
    *profile = (struct profile){0};
    size_t size = 0;
    char *text = json_load(path, SIZE_MAX - 1, &size);
    bool read = text && profile_parse_json(profile, text, size, path);
    free(text);
    return read;
}
