#include "support/number_set.h"

#include <inttypes.h>
#include <string.h>

struct cell number_set_text(const struct number_set *set) {
    const char *done = set->done.text;
    if (!set->count || strchr(done, '.'))
        return set->done;
    struct cell range = set->first == set->last
                            ? display_format("%" PRId64, set->first)
                            : display_format("%" PRId64 "-%" PRId64, set->first, set->last);
    bool fits = strlen(done) + strlen(range.text) + sizeof ",,..." <= sizeof set->done.text;
    return display_format("%s%s%s", done, *done ? "," : "", fits ? range.text : "...");
}

void number_set_add(struct number_set *set, int64_t first, int64_t last) {
    if (last < first || (set->count && first <= set->last))
        return;
    if (!set->count || first > set->last + 1) {
        set->done = number_set_text(set);
        set->first = first;
    }
    set->last = last;
    set->count += (uint64_t)(last - first) + 1;
}

struct label number_set_named(const struct number_set *set, const char *noun) {
    struct label label;
    struct cell text = number_set_text(set);
    snprintf(
        label.text, sizeof label.text, "%s%s %s%s", noun, display_plural(set->count), text.text,
        strchr(text.text, '.') ? display_format(" (%" PRIu64 " in all)", set->count).text : "");
    return label;
}
