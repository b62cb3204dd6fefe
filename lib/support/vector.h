/* A growable array of any type. All zero is empty. */
#ifndef LAPSE_SUPPORT_VECTOR_H
#define LAPSE_SUPPORT_VECTOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Lengthens the vector to at least `length` items; new ones are zero. False if memory ran out. */
#define VECTOR_EXTEND(vector, length)                                                              \
    vector_extend(&(vector).items, &(vector).count, &(vector).capacity, (length),                  \
                  sizeof(__typeof__(*(vector).items)))

/* A pointer to a new, zeroed last item, or NULL if memory ran out. Earlier pointers go stale. */
#define VECTOR_PUSH(vector)                                                                        \
    (VECTOR_EXTEND(vector, (vector).count + 1) ? &(vector).items[(vector).count - 1] : NULL)

/* Adds a last item. False if memory ran out. The value must not be read from the vector. */
#define VECTOR_APPEND(vector, ...)                                                                 \
    (VECTOR_EXTEND(vector, (vector).count + 1) &&                                                  \
     ((vector).items[(vector).count - 1] = (__VA_ARGS__), true))

#define VECTOR_EACH(item, vector)                                                                  \
    for (__typeof__(*(vector).items) *(item) = (vector).items;                                     \
         (item) && (item) < (vector).items + (vector).count; (item)++)

#define VECTOR_FREE(vector)                                                                        \
    (free((vector).items), (vector).items = NULL, (vector).count = (vector).capacity = 0)

bool vector_extend(void *items_address, size_t *count, size_t *capacity, size_t length,
                   size_t item_size);

/* Sorts, and leaves one of each run of equal items, with the others passed to `join` unless that is
 * NULL. Returns how many are left. */
size_t sort_and_join(void *items, size_t count, size_t item_size,
                     int (*compare)(const void *, const void *),
                     void (*join)(void *into, const void *from));

#endif
