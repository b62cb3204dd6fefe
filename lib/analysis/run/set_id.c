#include "analysis/run/set_id.h"

#include <stdlib.h>
#include <string.h>

struct set_place set_place_of(const char *run_id) {
    const char *mark = strrchr(run_id, '@');
    char *end = NULL;
    long number = mark ? strtol(mark + 1, &end, 10) : 0;
    long size = number > 0 && strncmp(end, "of", 2) == 0 ? strtol(end + 2, &end, 10) : 0;
    /* A launcher's part may follow. */
    if (!size || number > size || size > MOST_RUNS_IN_SET || (*end && *end != '+'))
        return (struct set_place){0};
    return (struct set_place){(size_t)(mark - run_id), (int32_t)number, (int32_t)size};
}

bool ids_share_a_set(const char *a, const char *b) {
    struct set_place place = set_place_of(a);
    return place.size && place.size == set_place_of(b).size &&
           strncmp(a, b, place.base_length + 1) == 0;
}
