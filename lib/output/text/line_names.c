#include "output/text/line_names.h"

#include "support/fold.h"
#include "support/numbers.h"

#include <stdlib.h>
#include <string.h>

enum {
    LEAST_COLUMNS = 12 /* of a name, before it loses its tag */
};

/* The start of the character that holds byte `at`. */
static size_t whole_character(const char *text, size_t at) {
    while (at && (text[at] & 0xc0) == 0x80)
        at--;
    return at;
}

/* What follows the name. The name matters more than its tag, and then than its indent. */
static struct cell make_room(struct line_name *name, size_t number, size_t *columns) {
    struct cell mark = number ? display_format(" #%zu", number) : (struct cell){""};
    struct cell ending = name->tag ? display_format("%s [%s]", mark.text, name->tag) : mark;
    size_t width = display_width(name->whole);
    if (name->indent + strlen(ending.text) + smaller(width, LEAST_COLUMNS) > *columns)
        ending = mark;
    *columns -= smaller(strlen(ending.text), *columns);
    name->indent =
        smaller(name->indent, *columns - smaller(smaller(width, LEAST_COLUMNS / 2), *columns));
    *columns -= name->indent;
    return ending;
}

/* The bytes at the start and at the end that several names have in common. */
struct common {
    size_t head, tail;
};

/* Writes the start of `whole` and, with some context, the part that is not common. */
static bool put_difference(char *to, const char *whole, size_t columns, struct common common) {
    size_t length = strlen(whole);
    size_t start = whole_character(whole, common.head - smaller(common.head, columns / 5));
    size_t kept = whole_character(whole, smaller(start, columns / 4));
    size_t room = columns - kept - 2 * strlen("...");
    size_t end = length - smaller(common.tail, length - start);
    end = whole_character(whole, smaller(end > start + room ? end : start + room, length));
    char *joined = malloc(DISPLAY_FIT_BYTES(length) + length);
    char *middle = joined ? strndup(whole + start, end - start) : NULL;
    if (middle) {
        char *at = stpcpy(mempcpy(joined, whole, kept), kept < start ? "..." : "");
        stpcpy(display_fit(at, middle, room), end < length ? "..." : "");
        display_fit(to, joined, columns);
    }
    free(middle);
    free(joined);
    return middle != NULL;
}

static bool put_folded(char *to, const char *whole, size_t columns) {
    char *folded = fold_brackets(whole, columns);
    if (!folded)
        return false;
    display_fit(to, folded, columns);
    free(folded);
    return true;
}

static bool show(struct line_name *name, size_t columns, const struct common *common,
                 size_t number) {
    struct cell ending = make_room(name, number, &columns);
    free(name->shown);
    if (!(name->shown =
              calloc(1, DISPLAY_FIT_BYTES(strlen(name->whole) + 2) + strlen(ending.text))))
        return false;
    if (columns < LEAST_COLUMNS || display_width(name->whole) <= columns)
        display_fit(name->shown, name->whole, columns);
    else if (common ? !put_difference(name->shown, name->whole, columns, *common)
                    : !put_folded(name->shown, name->whole, columns))
        return false;
    /* Blanks at the end cannot be seen. */
    char *end = name->shown + strlen(name->shown);
    while (end > name->shown && end[-1] == ' ')
        end--;
    stpcpy(end, ending.text);
    return true;
}

static int compare_wholes(const struct line_name *a, const struct line_name *b) {
    int order = strcmp(a->whole, b->whole);
    return order ? order : strcmp(a->tag ? a->tag : "", b->tag ? b->tag : "");
}

static int by_shown(const void *left, const void *right) {
    const struct line_name *a = *(struct line_name *const *)left;
    const struct line_name *b = *(struct line_name *const *)right;
    int order = strcmp(a->shown, b->shown);
    return order ? order : compare_wholes(a, b);
}

static struct common common_of(struct line_name *const *group, size_t count) {
    const char *first = group[0]->whole;
    size_t length = strlen(first);
    struct common common = {length, length};
    for (size_t at = 1; at < count; at++) {
        const char *other = group[at]->whole;
        size_t end = strlen(other);
        struct common own = {0, 0};
        while (own.head < common.head && first[own.head] == other[own.head])
            own.head++;
        while (own.tail < smaller(common.tail, end) &&
               first[length - 1 - own.tail] == other[end - 1 - own.tail])
            own.tail++;
        common = own;
    }
    return common;
}

/* Shows again each group of names that read alike and are not. `number` may be NULL. */
static bool separate(struct line_name **sorted, size_t count, size_t columns, size_t *number) {
    qsort(sorted, count, sizeof *sorted, by_shown);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && strcmp(sorted[first]->shown, sorted[end]->shown) == 0)
            end++;
        if (compare_wholes(sorted[first], sorted[end - 1]) == 0)
            continue;
        struct common common = common_of(sorted + first, end - first);
        for (size_t at = first; at < end; at++) {
            if (number)
                *number += at == first || compare_wholes(sorted[at - 1], sorted[at]) != 0;
            if (!show(sorted[at], columns, &common, number ? *number : 0))
                return false;
        }
    }
    return true;
}

bool line_names_fit(struct line_name *names, size_t count, size_t columns) {
    struct line_name **sorted = calloc(count, sizeof *sorted);
    bool sound = sorted;
    for (size_t at = 0; sound && at < count; at++) {
        sorted[at] = &names[at];
        sound = names[at].whole && show(&names[at], columns, NULL, 0);
    }
    sound = sound && separate(sorted, count, columns, NULL) &&
            separate(sorted, count, columns, &(size_t){0});
    free(sorted);
    return sound;
}
