#include "cpu/mappings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

void mapping_list_add(mapping_list *list, struct mapping mapping, const char *path) {
    mapping.path = strdup(path);
    if (!mapping.path || !VECTOR_APPEND(*list, mapping))
        free(mapping.path);
}

void mapping_list_take(mapping_list *list, mapping_list *from) {
    VECTOR_EACH (mapping, *from)
        if (!VECTOR_APPEND(*list, *mapping))
            free(mapping->path);
    VECTOR_FREE(*from);
}

struct mapping *mapping_list_find(const mapping_list *list, uint64_t address, uint64_t time) {
    struct mapping *found = NULL;
    VECTOR_EACH (mapping, *list)
        if (address >= mapping->start && address < mapping->end && mapping->time <= time &&
            (!found || mapping->time >= found->time))
            found = mapping;
    return found;
}

static bool is_same_code(const struct mapping *a, const struct mapping *b) {
    return a && b && a->start - a->offset == b->start - b->offset && a->inode == b->inode;
}

void mapping_list_scan(mapping_list *list, uint64_t time) {
    /* Not /proc/self, which is empty once the main thread has ended. */
    FILE *maps = fopen("/proc/thread-self/maps", "re");
    char *line = NULL;
    size_t capacity = 0;
    while (maps && getline(&line, &capacity, maps) > 0) {
        struct mapping mapping = {.time = time};
        char executable = 0;
        int path_at = 0;
        line[strcspn(line, "\n")] = '\0';
        /* NOLINTNEXTLINE(cert-err34-c): the kernel's numbers fit */
        sscanf(line, "%" SCNx64 "-%" SCNx64 " %*c%*c%c%*c %" SCNx64 " %*s %" SCNu64 " %n",
               &mapping.start, &mapping.end, &executable, &mapping.offset, &mapping.inode,
               &path_at);
        if (path_at && executable == 'x' &&
            !is_same_code(&mapping, mapping_list_find(list, mapping.end - 1, UINT64_MAX)))
            mapping_list_add(list, mapping, line + path_at);
    }
    free(line);
    if (maps)
        fclose(maps);
}

static bool is_replaced(const mapping_list *list, const struct mapping *old, uint64_t time) {
    VECTOR_EACH (later, *list)
        if (later->time > old->time && later->time <= time && later->start < old->end &&
            old->start < later->end &&
            (!is_same_code(later, old) || (later->start <= old->start && later->end >= old->end)))
            return true;
    return false;
}

void mapping_list_prune(mapping_list *list, uint64_t time) {
    for (size_t at = list->count; at--;) {
        if (is_replaced(list, &list->items[at], time)) {
            free(list->items[at].path);
            list->items[at] = list->items[--list->count];
        }
    }
}

bool mapping_is_current(const struct mapping *mapping) {
    mapping_list now = {0};
    mapping_list_scan(&now, 0);
    const struct mapping *found = mapping_list_find(&now, mapping->start, 0);
    /* The kernel adds " (deleted)" to the path of a file that has been replaced. */
    bool is_current = is_same_code(found, mapping) && strcmp(found->path, mapping->path) == 0;
    VECTOR_EACH (each, now)
        free(each->path);
    VECTOR_FREE(now);
    return is_current;
}
