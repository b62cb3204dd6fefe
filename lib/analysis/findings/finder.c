#include "analysis/findings/finder.h"

#include "support/number_set.h"
#include "support/numbers.h"

#include <stdarg.h>

enum {
    NAME_COLUMNS = 40
};

static bool PRINTF_LIKE(3, 0) set_texts(struct profile *profile, struct finding *finding,
                                        const char *format, va_list arguments) {
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        return false;
    finding->text = profile_text(profile, text);
    free(text);
    return finding->text && (finding->kind = profile_text(profile, finding->kind)) &&
           (!finding->name || (finding->name = profile_text(profile, finding->name)));
}

bool finding_word(struct profile *profile, struct finding *finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool is_set = set_texts(profile, finding, format, arguments);
    va_end(arguments);
    return is_set;
}

bool finding_add(struct profile *profile, struct finding finding, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    bool is_set = set_texts(profile, &finding, format, arguments);
    va_end(arguments);
    struct finding *added = is_set ? VECTOR_PUSH(profile->findings) : NULL;
    if (added)
        *added = finding;
    else
        VECTOR_FREE(finding.ranks);
    return added;
}

struct label finding_name(const char *name) {
    return display_label(name, NAME_COLUMNS);
}

bool rank_list_add(rank_list *ranks, int32_t rank) {
    int32_t *added = VECTOR_PUSH(*ranks);
    if (added)
        *added = rank;
    return added;
}

static int by_number(const void *left, const void *right) {
    return COMPARE(*(const int32_t *)left, *(const int32_t *)right);
}

void rank_list_sort(rank_list *ranks) {
    if (!ranks->count)
        return;
    qsort(ranks->items, ranks->count, sizeof *ranks->items, by_number);
    size_t kept = 1;
    for (size_t at = 1; at < ranks->count; at++)
        if (ranks->items[at] != ranks->items[kept - 1])
            ranks->items[kept++] = ranks->items[at];
    ranks->count = kept;
}

struct label rank_list_named(const rank_list *ranks) {
    struct number_set set = {0};
    VECTOR_EACH (rank, *ranks)
        number_set_add(&set, *rank, *rank);
    return number_set_named(&set, "rank");
}

struct label rank_list_capitalized(const rank_list *ranks) {
    struct label label = rank_list_named(ranks);
    *label.text = 'R';
    return label;
}
