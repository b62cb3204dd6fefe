#include "output/html/html_balance.h"

#include "analysis/spool/json_fields.h"
#include "analysis/spool/name_text.h"
#include "support/compiler.h"

#include <math.h>

/* Less of a rank's wall time is not kept, which bounds the samples of a rank with many rows. */
#define LEAST_SHARE 0.001

enum {
    MOST_ROWS = 24
};

static const enum profile_table timed_tables[] = {PROFILE_SECTIONS, PROFILE_FLAT,
                                                  PROFILE_ADDED_TIMES};

static bool add_sample(struct balance *balance, const struct row *row) {
    struct rows *rows = &balance->names.tables[PROFILE_FLAT];
    const struct row *known =
        rows_get(rows, profile_text(&balance->names, row->name), row->kind, NO_ROW);
    struct balance_sample *sample = known ? VECTOR_PUSH(balance->samples) : NULL;
    if (sample)
        *sample =
            (struct balance_sample){(uint32_t)(known - rows->list.items),
                                    (uint32_t)balance->ranks.count - 1, (float)row_elapsed(row)};
    return sample;
}

void balance_see_rank(void *context, const struct profile *rank) {
    struct balance *balance = context;
    int32_t *number = VECTOR_PUSH(balance->ranks);
    balance->lacked_memory |= !number;
    if (!number)
        return;
    *number = rank->processes.items->identity.rank;
    for (size_t i = 0; i < COUNT_OF(timed_tables); i++)
        VECTOR_EACH (row, rank->tables[timed_tables[i]].list)
            if (row_elapsed(row) >= LEAST_SHARE * rank->wall_s && !add_sample(balance, row))
                balance->lacked_memory = true;
}

struct choice {
    const struct row *row;
    uint32_t known; /* its index in the balance's names */
    double gap;     /* between the mean and the rank farthest from it */
};

/* Keeps `chosen` in falling order of gap. Returns how many it holds. */
static size_t choose(const struct balance *balance, const struct profile *whole,
                     struct choice chosen[MOST_ROWS + 1]) {
    const struct rows *names = &balance->names.tables[PROFILE_FLAT];
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(timed_tables); i++) {
        VECTOR_EACH (row, whole->tables[timed_tables[i]].list) {
            const char *name = profile_find_text(&balance->names, row->name);
            const struct row *known = name ? rows_find(names, name, row->kind, NO_ROW) : NULL;
            if (!known)
                continue;
            double mean = row_elapsed(row) / whole->rank_count;
            double least = row->ranks.count < whole->rank_count ? 0 : row->ranks.min;
            double gap = fmax(row->ranks.max - mean, mean - least);
            size_t at = count;
            for (; at && chosen[at - 1].gap < gap; at--)
                chosen[at] = chosen[at - 1];
            chosen[at] = (struct choice){row, (uint32_t)(known - names->list.items), gap};
            count += count < MOST_ROWS;
        }
    }
    return count;
}

/* One text with four digits a rank, as an array of doubles would be most of a large run's page. */
static cJSON *times_of(const struct balance *balance, uint32_t row) {
    char *text = malloc(balance->ranks.count * sizeof "1.234e+100");
    if (!text)
        return NULL;
    char *end = text;
    const struct balance_sample *samples = balance->samples.items;
    for (size_t rank = 0, at = 0; rank < balance->ranks.count; rank++) {
        double seconds = 0;
        for (; at < balance->samples.count && samples[at].rank == rank; at++)
            seconds += samples[at].row == row ? samples[at].seconds : 0;
        end += sprintf(end, "%s%.4g", rank ? " " : "", seconds);
    }
    cJSON *times = cJSON_CreateString(text);
    free(text);
    return times;
}

static cJSON *row_to_json(const struct balance *balance, const struct choice *choice) {
    cJSON *object = cJSON_CreateObject();
    return json_if(
        json_put(object, "name", cJSON_CreateString(choice->row->name)) &&
            json_put(object, "kind", cJSON_CreateString(text_of_kind(choice->row->kind))) &&
            json_put(object, "seconds", times_of(balance, choice->known)),
        object);
}

cJSON *balance_to_json(const struct balance *balance, const struct profile *whole) {
    struct choice chosen[MOST_ROWS + 1];
    size_t count = whole->rank_count > 1 ? choose(balance, whole, chosen) : 0;
    cJSON *object = cJSON_CreateObject();
    cJSON *rows = cJSON_CreateArray();
    bool sound = json_put(object, "rows", rows) && !balance->lacked_memory &&
                 json_put(object, "ranks",
                          cJSON_CreateIntArray(balance->ranks.items, (int)balance->ranks.count));
    for (size_t i = 0; sound && i < count; i++)
        sound = json_append(rows, row_to_json(balance, &chosen[i]));
    return json_if(sound, object);
}

void balance_free(struct balance *balance) {
    profile_free(&balance->names);
    VECTOR_FREE(balance->ranks);
    VECTOR_FREE(balance->samples);
}
