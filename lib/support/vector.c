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
