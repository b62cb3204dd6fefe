#include "analysis/profile/rank_rows_json.h"

#include "analysis/profile/profile_schema.h"

#include <math.h>

static const struct json_field part_fields[] = {
    JSON_FIELD("rank", INT32, NEEDED, struct rank_part, rank),
    JSON_FIELD("thread", INT32, UNLESS_ZERO, struct rank_part, thread),
    JSON_FIELD("pid", INT32, UNLESS_ZERO, struct rank_part, pid),
    JSON_FIELD("wall_s", AMOUNT, WRITTEN, struct rank_part, wall_s),
    {0},
};

/* [row, calls, total, self, overlap]. Zeros at the end may be left out. */
static bool read_cell(struct rank_rows *rows, enum profile_table table, const cJSON *array) {
    double numbers[5] = {-1, -1};
    const cJSON *item = cJSON_IsArray(array) ? array->child : NULL;
    for (size_t at = 0; item && at < 5; at++, item = item->next)
        numbers[at] = cJSON_IsNumber(item) ? item->valuedouble : NAN;
    bool is_valid =
        numbers[0] >= 0 && numbers[0] < NO_ROW && numbers[1] >= 0 && numbers[1] < 0x1p64;
    struct rank_cell *cell = is_valid ? VECTOR_PUSH(rows->cells) : NULL;
    if (cell)
        *cell = (struct rank_cell){(rows->parts.count - 1) & 0x7ffffff,
                                   table & 31,
                                   (uint32_t)numbers[0],
                                   (uint64_t)numbers[1],
                                   numbers[2],
                                   numbers[3],
                                   numbers[4]};
    return cell;
}

bool rank_rows_read_part(struct profile *profile, const cJSON *object) {
    struct rank_rows *rows = &profile->by_rank;
    struct rank_part *part = VECTOR_PUSH(rows->parts);
    if (!part || json_get_fields(object, part_fields, part))
        return false;
    const char *name = json_member_text(object, "name");
    if (part->thread && !(part->name = profile_text(profile, name ? name : "")))
        return false;
    rows->is_cut |= cJSON_IsTrue(json_member(object, "cut"));
    for (enum profile_table table = 0; table < PROFILE_TABLES; table++) {
        const cJSON *cells = json_member(object, table_schemas[table].key);
        for (const cJSON *cell = cells ? cells->child : NULL; cell; cell = cell->next)
            if (!read_cell(rows, table, cell))
                return false;
    }
    return true;
}

static cJSON *cell_json(const struct rank_cell *cell) {
    bool is_time = cell->table <= PROFILE_FLAT;
    cJSON *array = cJSON_CreateArray();
    return json_if(
        json_append(array, json_number(cell->row)) &&
            json_append(array, json_number((double)cell->calls)) &&
            json_append(array, is_time ? json_amount(cell->total) : json_number(cell->total)) &&
            ((cell->self == 0 && cell->overlap == 0) ||
             json_append(array, json_amount(cell->self))) &&
            (cell->overlap == 0 || json_append(array, json_amount(cell->overlap))),
        array);
}

/* Moves `next` past the part's cells. */
static cJSON *part_json(const struct profile *profile, size_t index, size_t *next) {
    const struct rank_rows *rows = &profile->by_rank;
    const struct rank_part *part = &rows->parts.items[index];
    cJSON *object = json_of_fields(part_fields, part);
    bool sound = object && (!part->name || json_put_text(object, "name", part->name)) &&
                 (!rows->is_cut || json_put(object, "cut", cJSON_CreateTrue()));
    cJSON *arrays[PROFILE_TABLES] = {0};
    for (; sound && *next < rows->cells.count && rows->cells.items[*next].part == index; ++*next) {
        const struct rank_cell *cell = &rows->cells.items[*next];
        if (cell->row >= profile->tables[cell->table].list.count)
            continue;
        if (!arrays[cell->table])
            arrays[cell->table] = cJSON_AddArrayToObject(object, table_schemas[cell->table].key);
        sound = json_append(arrays[cell->table], cell_json(cell));
    }
    return json_if(sound, object);
}

bool rank_rows_write(const struct profile *profile, FILE *out) {
    size_t count = profile->by_rank.parts.count;
    for (size_t index = 0, next = 0; index < count; index++) {
        fputs(index ? ",\n" : ",\n\"" RANK_ROWS_KEY "\":[\n", out);
        if (!json_print(part_json(profile, index, &next), out))
            return false;
    }
    return !count || fputs("]", out) >= 0;
}
