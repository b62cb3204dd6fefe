#include "output/json/profile_leaves.h"

#include "analysis/profile/json_walk.h"
#include "analysis/profile/profile_schema.h"
#include "output/json/profile_write.h"
#include "support/display.h"

#include <math.h>
#include <string.h>

struct walk {
    void (*see)(void *context, const struct json_leaf *leaf);
    void *context;
    struct cell key; /* the top-level one that is being read */
    size_t elements; /* of it, so far */
    struct json_leaf leaf;
};

/* NOLINTNEXTLINE(misc-no-recursion): the JSON is Lapse's own, and a few levels deep. */
static void descend(struct walk *walk, const char *path, const cJSON *item) {
    if (cJSON_IsArray(item) || cJSON_IsObject(item)) {
        size_t at = 0;
        for (const cJSON *child = item->child; child; child = child->next, at++) {
            struct cell step =
                child->string ? display_format("%s", child->string) : display_format("%zu", at);
            descend(walk, display_format("%s%s%s", path, *path ? "." : "", step.text).text, child);
        }
        return;
    }
    walk->leaf.path = path;
    walk->leaf.number = cJSON_IsNumber(item) ? item->valuedouble : NAN;
    walk->leaf.text =
        cJSON_IsBool(item) ? cJSON_IsTrue(item) ? "true" : "false" : cJSON_GetStringValue(item);
    walk->see(walk->context, &walk->leaf);
}

static void see_row(struct walk *walk, const cJSON *row) {
    struct cell table = display_format("%s_detail", walk->key.text);
    walk->leaf.table = table.text;
    for (const cJSON *item = row->child; item; item = item->next) {
        const char *key = item->string;
        if (strcmp(key, "laps") == 0)
            descend(walk, "laps.count", json_member(item, "count"));
        else if (item->child ? strcmp(key, "threads") != 0 && strcmp(key, "ranks") != 0
                             : strcmp(key, "nested") == 0 || strcmp(key, "bins") == 0)
            descend(walk, key, item);
    }
    walk->leaf.table = NULL;
}

static bool visit(void *context, const char *key, const cJSON *value, bool is_element) {
    struct walk *walk = context;
    walk->elements = strcmp(key, walk->key.text) == 0 ? walk->elements + 1 : 0;
    walk->key = display_format("%s", key);
    bool is_process = strcmp(key, "process") == 0;
    walk->leaf.index = is_element || is_process ? (double)walk->elements : NAN;
    walk->leaf.table = is_process ? "processes" : is_element ? key : "run";
    for (size_t table = 0; table < PROFILE_TABLES; table++) {
        if (strcmp(key, table_schemas[table].key) == 0) {
            see_row(walk, value);
            return true;
        }
    }
    descend(walk, is_element || is_process ? "" : key, value);
    return true;
}

bool profile_each_leaf(const struct profile *profile,
                       void (*see)(void *context, const struct json_leaf *leaf), void *context) {
    struct profile summed = *profile;
    summed.by_rank = (struct rank_rows){0};
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool sound = out && profile_write_json(&summed, out);
    sound = out && fclose(out) == 0 && sound &&
            json_walk(text, size, visit, &(struct walk){.see = see, .context = context});
    free(text);
    return sound;
}
