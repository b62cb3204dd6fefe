#include "analysis/compare/function_changes.h"

#include <math.h>
#include <string.h>

#define LEAST_SHARE 0.01 /* of all functions' time */
#define STANDARD_ERRORS 3

static bool add_side(struct function_changes *changes, const struct run_set *set, int side) {
    struct rows *index = &changes->names.tables[PROFILE_FUNCTIONS];
    VECTOR_EACH (run, set->runs) {
        VECTOR_EACH (function, run->tables[PROFILE_FUNCTIONS].list) {
            const struct row *row =
                rows_get(index, profile_text(&changes->names, function->name), 0, NO_ROW);
            if (!row || !VECTOR_EXTEND(changes->list, index->list.count))
                return false;
            struct function_change *change = &changes->list.items[row - index->list.items];
            change->name = row->name;
            change->seconds[side] += function->total / run->rank_count / (double)set->runs.count;
            change->samples[side] += function->calls;
        }
    }
    return true;
}

static double size_of(const struct function_change *change) {
    return fabs(change->seconds[1] - change->seconds[0]);
}

static int by_size(const void *left, const void *right) {
    const struct function_change *a = left;
    const struct function_change *b = right;
    if (a->is_clear != b->is_clear)
        return a->is_clear ? -1 : 1;
    return size_of(a) > size_of(b) ? -1 : size_of(a) < size_of(b) ? 1 : strcmp(a->name, b->name);
}

bool function_changes_find(struct function_changes *changes, const struct run_set *old,
                           const struct run_set *current) {
    if (!old->runs.items->tables[PROFILE_FUNCTIONS].list.count ||
        !current->runs.items->tables[PROFILE_FUNCTIONS].list.count)
        return true;
    if (!add_side(changes, old, 0) || !add_side(changes, current, 1))
        return false;
    double seconds[2] = {0};
    double samples[2] = {0};
    VECTOR_EACH (change, changes->list) {
        for (int side = 0; side < 2; side++) {
            seconds[side] += change->seconds[side];
            samples[side] += (double)change->samples[side];
        }
    }
    VECTOR_EACH (change, changes->list) {
        /* A count of samples varies as Poisson's. */
        double variance = 0;
        for (int side = 0; side < 2; side++)
            variance += pow(seconds[side] / samples[side], 2) * ((double)change->samples[side] + 1);
        change->is_clear = size_of(change) > STANDARD_ERRORS * sqrt(variance) &&
                           size_of(change) >= LEAST_SHARE * fmax(seconds[0], seconds[1]);
        changes->clear_count += change->is_clear;
    }
    qsort(changes->list.items, changes->list.count, sizeof *changes->list.items, by_size);
    return true;
}

void function_changes_free(struct function_changes *changes) {
    VECTOR_FREE(changes->list);
    profile_free(&changes->names);
}
