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
    bool added = is_set && VECTOR_APPEND(profile->findings, finding);
    if (!added)
        VECTOR_FREE(finding.ranks);
    return added;
}

struct label finding_name(const char *name) {
    return display_label(name, NAME_COLUMNS);
}

static int by_number(const void *left, const void *right) {
    return COMPARE(*(const int32_t *)left, *(const int32_t *)right);
}

void rank_list_sort(rank_list *ranks) {
    ranks->count = sort_and_join(ranks->items, ranks->count, sizeof *ranks->items, by_number, NULL);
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
