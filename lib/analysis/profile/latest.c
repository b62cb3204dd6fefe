#include "analysis/profile/latest.h"

#include <math.h>

enum {
    MOST_LATEST = 256
};

/* A value that is not a number takes the place of the greatest, so that its rank is named. */
static void join_spreads(struct spread *into, const struct spread *from) {
    int32_t count = into->count + from->count;
    if (!from->count)
        return;
    spread_add(into, from->min_at, from->min);
    spread_add(into, from->max_at, from->max);
    if (isnan(from->max) && !isnan(into->max)) {
        into->max = from->max;
        into->max_at = from->max_at;
    }
    into->count = count;
}

bool latest_join(latest_list *list, const struct latest *from, const char *name) {
    VECTOR_EACH (known, *list) {
        if (known->name == name && known->kind == from->kind && known->is_pace == from->is_pace) {
            join_spreads(&known->value, &from->value);
            join_spreads(&known->iteration, &from->iteration);
            known->sum += from->sum;
            return true;
        }
    }
    struct latest added = *from;
    added.name = name;
    return list->count == MOST_LATEST || (name && VECTOR_APPEND(*list, added));
}
