#include "analysis/profile/rows.h"

#include "support/hash.h"
#include "support/numbers.h"

#include <math.h>

/* The row's slot, or the free one where it belongs. */
static uint32_t *slot_of(const struct rows *rows, const char *name, enum name_kind kind,
                         uint32_t parent) {
    for (size_t at = hash_word((uintptr_t)name + hash_word(map_pair(parent, kind)));; at++) {
        uint32_t *slot = &rows->slots[at & (rows->slot_count - 1)];
        const struct row *row = *slot ? &rows->list.items[*slot - 1] : NULL;
        if (!row || (row->name == name && row->kind == kind && row->parent == parent))
            return slot;
    }
}

static bool grow_slots(struct rows *rows) {
    size_t count = rows->slot_count ? 2 * rows->slot_count : 128;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(rows->slots);
    rows->slots = slots;
    rows->slot_count = count;
    VECTOR_EACH (row, rows->list)
        *slot_of(rows, row->name, row->kind, row->parent) = (uint32_t)(row - rows->list.items) + 1;
    return true;
}

const struct row *rows_find(const struct rows *rows, const char *name, enum name_kind kind,
                            uint32_t parent) {
    uint32_t number = rows->slots ? *slot_of(rows, name, kind, parent) : 0;
    return number ? &rows->list.items[number - 1] : NULL;
}

static void note_moved(struct row *row) {
    if (row->threads.count && !row->threads.capacity)
        row->threads.items = &row->first_part;
}

struct row *rows_get(struct rows *rows, const char *name, enum name_kind kind, uint32_t parent) {
    if (!name || (2 * rows->list.count >= rows->slot_count && !grow_slots(rows)))
        return NULL;
    uint32_t *slot = slot_of(rows, name, kind, parent);
    if (*slot)
        return &rows->list.items[*slot - 1];
    bool will_move = rows->list.count == rows->list.capacity;
    struct row *row = VECTOR_PUSH(rows->list);
    if (will_move)
        VECTOR_EACH (moved, rows->list)
            note_moved(moved);
    if (row) {
        *slot = (uint32_t)rows->list.count;
        *row = (struct row){.name = name, .kind = kind, .parent = parent};
    }
    return row;
}

struct row *rows_take(struct rows *rows, struct row *added) {
    size_t count = rows->list.count;
    struct row *row = rows_get(rows, added->name, added->kind, added->parent);
    if (row && rows->list.count > count) {
        *row = *added;
        note_moved(row);
        return row;
    }
    bool sound = row && row_add(row, added);
    VECTOR_EACH (part, added->threads)
        sound = sound && row_add_thread(row, *part);
    row_free(added);
    return sound ? row : NULL;
}

static int by_total(const void *left, const void *right, void *items) {
    uint32_t a = ((const struct place *)left)->row;
    uint32_t b = ((const struct place *)right)->row;
    const struct row *rows = items;
    /* An added time can be NaN, which would leave no order. */
    double first = fmax(row_elapsed(&rows[a]), -INFINITY);
    double second = fmax(row_elapsed(&rows[b]), -INFINITY);
    return first > second ? -1 : first < second ? 1 : COMPARE(a, b);
}

/* Positions follow from subtree sizes, so a tree of any depth needs no stack. */
static struct place *tree_order(const struct rows *rows, bool is_sorted) {
    uint32_t count = (uint32_t)rows->list.count;
    struct row *items = rows->list.items;
    struct place *places = calloc(count + 1, sizeof *places);
    struct {
        uint32_t below, depth, position, filled;
    } *work = calloc(count + 1, sizeof *work);
    if (!places || !work) {
        free(places);
        free(work);
        return NULL;
    }
    for (uint32_t row = count; row-- > 0;) {
        places[row].row = row;
        if (items[row].parent != NO_ROW)
            work[items[row].parent].below += work[row].below + 1;
    }
    if (is_sorted)
        qsort_r(places, count, sizeof *places, by_total, items);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = places[i].row;
        uint32_t *filled = &work[items[row].parent == NO_ROW ? count : items[row].parent].filled;
        work[row].position = *filled;
        *filled += work[row].below + 1;
    }
    for (uint32_t row = 0; row < count; row++) {
        if (items[row].parent != NO_ROW) {
            work[row].position += work[items[row].parent].position + 1;
            work[row].depth = work[items[row].parent].depth + 1;
        }
        places[work[row].position] = (struct place){row, work[row].depth, work[row].below + 1};
    }
    free(work);
    return places;
}

struct place *rows_in_tree_order(const struct rows *rows) {
    return tree_order(rows, true);
}

struct place *rows_in_any_tree_order(const struct rows *rows) {
    return tree_order(rows, false);
}

void rows_free(struct rows *rows) {
    VECTOR_EACH (row, rows->list)
        row_free(row);
    VECTOR_FREE(rows->list);
    free(rows->slots);
    *rows = (struct rows){0};
}

void row_free(struct row *row) {
    if (row->threads.capacity)
        free(row->threads.items);
    free(row->bins.items);
    free(row->laps);
    for (struct metric *metric = row->metrics, *next = NULL; metric; metric = next) {
        next = metric->next;
        free(metric);
    }
}

struct metric *row_find_metric(const struct row *row, const char *name) {
    struct metric *metric = row->metrics;
    while (metric && strcmp(metric->name, name) != 0)
        metric = metric->next;
    return metric;
}

double row_metric(const struct row *row, const char *name) {
    const struct metric *metric = row_find_metric(row, name);
    return metric ? metric->value : 0;
}

uint64_t row_count(const struct row *row, const char *name) {
    double value = row_metric(row, name);
    return value >= 0x1p64 ? UINT64_MAX : value > 0 ? (uint64_t)value : 0;
}

bool row_add_metric(struct row *row, const char *name, double value) {
    struct metric **link = &row->metrics;
    for (; *link; link = &(*link)->next) {
        if (strcmp((*link)->name, name) == 0) {
            (*link)->value += strcmp(name, "last") == 0 ? 0 : value;
            return true;
        }
    }
    size_t size = strlen(name) + 1;
    if (!(*link = malloc(sizeof **link + size)))
        return false;
    (*link)->next = NULL;
    (*link)->value = value;
    memcpy((*link)->name, name, size);
    return true;
}

bool row_add_count(struct row *row, const char *name, uint64_t count) {
    return !count || row_add_metric(row, name, (double)count);
}

double row_elapsed(const struct row *row) {
    double overlap = row_metric(row, "overlap_s");
    return overlap > 0 ? fmax(row->total - overlap, 0) : row->total;
}

double row_elapsed_self(const struct row *row) {
    return row->total > 0 ? row->self * (row_elapsed(row) / row->total) : row->self;
}

uint64_t row_intervals(const struct row *row) {
    uint64_t untimed = row->nested + (row->metrics ? row_count(row, "untimed") : 0);
    return row->calls > untimed ? row->calls - untimed : 0;
}

double row_mean(const struct row *row) {
    return row_intervals(row) ? row->total / (double)row_intervals(row) : 0;
}

void row_add_figures(struct row *into, const struct row *from) {
    if (!row_intervals(into)) {
        into->min = from->min;
        into->max = from->max;
    } else if (row_intervals(from)) {
        into->min = fmin(into->min, from->min);
        into->max = fmax(into->max, from->max);
    }
    into->calls += from->calls;
    into->nested += from->nested;
    into->unfinished += from->unfinished;
    into->total += from->total;
    into->self += from->self;
}

bool row_add(struct row *into, const struct row *from) {
    row_add_figures(into, from);
    for (const struct metric *metric = from->metrics; metric; metric = metric->next)
        if (!row_add_metric(into, metric->name, metric->value))
            return false;
    VECTOR_EACH (bin, from->bins)
        if (!row_add_bin(into, (double)bin->nanoseconds, bin->count))
            return false;
    return !from->laps || row_add_laps(into, from->laps);
}

/* Adds a zeroed item to a ROW_LIST. False without memory. */
#define LENGTHEN(list)                                                                             \
    lengthen(&(list).items, &(list).count, &(list).capacity, sizeof *(list).items)

static bool lengthen(void *items_address, uint32_t *count, uint32_t *capacity, size_t item_size) {
    size_t wide_count = *count;
    size_t wide_capacity = *capacity;
    bool grown =
        vector_extend(items_address, &wide_count, &wide_capacity, wide_count + 1, item_size);
    *count = (uint32_t)wide_count;
    *capacity = (uint32_t)wide_capacity;
    return grown;
}

/* Six significant bits. Ranks with different clocks then share bins, at an error of 1.6% on top of
 * the 5.9% of the spool's buckets. Rounding a second time changes nothing. */
static uint64_t bin_length(double nanoseconds) {
    uint64_t whole = nanoseconds < 0x1p62 ? (uint64_t)(nanoseconds + 0.5) : UINT64_C(1) << 62;
    int shift = 58 - __builtin_clzll(whole | 32);
    return shift ? (whole + (UINT64_C(1) << (shift - 1))) >> shift << shift : whole;
}

/* Where a bin of this length is, or belongs. Bins mostly come in rising order. */
static size_t place_of_bin(const struct row *row, uint64_t length) {
    size_t end = row->bins.count;
    if (!end || row->bins.items[end - 1].nanoseconds < length)
        return end;
    size_t at = 0;
    /* Written so that it compiles to no branch on the comparison. */
    for (size_t span = end; span > 1; span -= span / 2)
        at += row->bins.items[at + span / 2 - 1].nanoseconds < length ? span / 2 : 0;
    return at;
}

bool row_add_bin(struct row *row, double nanoseconds, uint64_t count) {
    uint64_t length = bin_length(nanoseconds);
    size_t at = place_of_bin(row, length);
    if (at == row->bins.count || row->bins.items[at].nanoseconds != length) {
        if (!LENGTHEN(row->bins))
            return false;
        struct bin *bin = &row->bins.items[at];
        memmove(bin + 1, bin, (row->bins.count - 1 - at) * sizeof *bin);
        *bin = (struct bin){length, 0};
    }
    row->bins.items[at].count += count;
    return true;
}

double row_quantile(const struct row *row, double fraction) {
    double all = 0;
    VECTOR_EACH (bin, row->bins)
        all += (double)bin->count;
    double seen = 0;
    VECTOR_EACH (bin, row->bins) {
        seen += (double)bin->count;
        if (seen >= fraction * all)
            return fmax(row->min, fmin(row->max, (double)bin->nanoseconds * 1e-9));
    }
    return NAN;
}

static void add_if_slow(struct lap_list *slowest, struct lap lap) {
    size_t at = slowest->count;
    for (; at && slowest->items[at - 1].seconds < lap.seconds; at--)
        slowest->items[at] = slowest->items[at - 1];
    slowest->items[at] = lap;
    slowest->count += slowest->count < LAPS_SLOWEST;
}

bool row_add_laps(struct row *row, const struct laps *laps) {
    if (!row->laps && !(row->laps = calloc(1, sizeof *row->laps)))
        return false;
    if (laps->count > row->laps->count)
        *row->laps = (struct laps){laps->count, laps->first, laps->last, row->laps->slowest};
    for (size_t i = 0; i < laps->slowest.count; i++)
        add_if_slow(&row->laps->slowest, laps->slowest.items[i]);
    return true;
}

bool row_add_thread(struct row *row, struct thread_part part) {
    if (!row->threads.capacity && !row->threads.count) {
        row->threads.items = &row->first_part;
        row->threads.count = 1;
    } else if (!row->threads.capacity) {
        struct thread_part *parts = calloc(2, sizeof *parts);
        if (!parts)
            return false;
        *parts = row->first_part;
        row->threads = (__typeof__(row->threads)){parts, 2, 2};
    } else if (!LENGTHEN(row->threads)) {
        return false;
    }
    row->threads.items[row->threads.count - 1] = part;
    return true;
}

static int by_thread(const void *left, const void *right) {
    const struct thread_part *a = left;
    const struct thread_part *b = right;
    return COMPARE(a->thread, b->thread);
}

static void add_part(void *into, const void *from) {
    ((struct thread_part *)into)->calls += ((const struct thread_part *)from)->calls;
    ((struct thread_part *)into)->total += ((const struct thread_part *)from)->total;
}

void row_join_threads(struct row *row) {
    row->threads.count = (uint32_t)sort_and_join(row->threads.items, row->threads.count,
                                                 sizeof(struct thread_part), by_thread, add_part);
}

void spread_add(struct spread *spread, int32_t at, double amount) {
    if (!spread->count || amount < spread->min) {
        spread->min = amount;
        spread->min_at = at;
    }
    if (!spread->count || amount > spread->max) {
        spread->max = amount;
        spread->max_at = at;
    }
    spread->count++;
}

struct spread row_thread_spread(const struct row *row) {
    struct spread spread = {0};
    VECTOR_EACH (part, row->threads)
        spread_add(&spread, (int32_t)part->thread, part->total);
    return spread;
}
