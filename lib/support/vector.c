#include "support/vector.h"

#include <string.h>

bool vector_extend(void *items_address, size_t *count, size_t *capacity, size_t length,
                   size_t item_size) {
    if (length <= *count)
        return true;
    char *items = NULL;
    memcpy(&items, items_address, sizeof items);
    if (length > *capacity) {
        size_t grown = length > 2 * *capacity ? length : 2 * *capacity;
        items = reallocarray(items, grown, item_size);
        if (!items)
            return false;
        memcpy(items_address, &items, sizeof items);
        *capacity = grown;
    }
    memset(items + *count * item_size, 0, (length - *count) * item_size);
    *count = length;
    return true;
}

size_t sort_and_join(void *items, size_t count, size_t item_size,
                     int (*compare)(const void *, const void *),
                     void (*join)(void *into, const void *from)) {
    if (count < 2)
        return count;
    qsort(items, count, item_size, compare);
    char *kept = items;
    const char *end = kept + count * item_size;
    for (const char *next = kept + item_size; next < end; next += item_size) {
        if (compare(kept, next) != 0)
            memmove(kept += item_size, next, item_size);
        else if (join)
            join(kept, next);
    }
    return (size_t)(kept - (char *)items) / item_size + 1;
}
