#include "dispatch/category.h"

#include "support/hash.h"
#include "support/map.h"
#include "support/message.h"
#include "support/vector.h"

struct category {
    char *name;
    uint32_t argb;
};

static VECTOR(struct category) categories;
/* From the hash of a name, or the next free key after it, to the category's number. */
static struct map numbers;

static void tell(const struct tool *tool, size_t number) {
    const struct category *category = &categories.items[number - 1];
    if (tool->hooks.define_category)
        tool->hooks.define_category((uint32_t)number, category->name, category->argb);
}

void category_tell_all(const struct tool *tool) {
    for (size_t number = 1; number <= categories.count; number++)
        tell(tool, number);
}

static size_t add(uint64_t key, const char *name, uint32_t argb) {
    size_t number = categories.count + 1;
    char *copy = strdup(name);
    if (!copy || !VECTOR_APPEND(categories, (struct category){copy, argb}) ||
        !map_put(&numbers, key, number)) {
        message_once("out of memory: a category is ignored. Raise the memory limit");
        categories.count = number - 1;
        free(copy);
        return 0;
    }
    const struct tool_set *present = tools_present();
    EACH_TOOL (tool, present)
        tell(tool, number);
    return number;
}

uint32_t category_number(const char *name, uint32_t argb) {
    uint64_t key = hash_text(name, 0);
    size_t number;
    while ((number = map_get(&numbers, key)) &&
           strcmp(categories.items[number - 1].name, name) != 0)
        key++;
    return (uint32_t)(number ? number : add(key, name, argb));
}
