#include "output/text/report_page.h"

#include "support/numbers.h"

static int by_amount(double a, double b, const struct row *left, const struct row *right) {
    /* Sections share a list with rows of another table, whose addresses would give no fixed order.
     */
    int order = (right->kind == KIND_SECTION) - (left->kind == KIND_SECTION);
    return a < b ? 1 : a > b ? -1 : order ? order : COMPARE(left, right);
}

int rows_by_total(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    return by_amount(row_elapsed(a), row_elapsed(b), a, b);
}

int rows_by_self(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    return by_amount(row_elapsed_self(a), row_elapsed_self(b), a, b);
}

int rows_by_calls(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    return by_amount((double)a->calls, (double)b->calls, a, b);
}

void row_list_sort(row_list *list, size_t from, row_order *order) {
    if (from < list->count)
        qsort(list->items + from, list->count - from, sizeof *list->items, order);
}

void row_list_gather(row_list *list, const struct rows *rows, enum name_kind kind,
                     struct listing *listing) {
    VECTOR_EACH (row, rows->list) {
        if (kind && row->kind != kind)
            continue;
        listing->failed |= !VECTOR_APPEND(*list, row);
    }
}

static void hide(struct listing *listing, const struct row *row, bool is_parent_hidden) {
    listing->hidden++;
    bool has_no_self = row->kind == KIND_SECTION || row->kind == KIND_ADDED_TIME ||
                       row->kind == KIND_GPU_KERNEL || row->kind == KIND_GPU_COPY;
    /* A hidden parent's total has its children's in it. */
    double seconds = !has_no_self ? row_elapsed_self(row) : is_parent_hidden ? 0 : row_elapsed(row);
    listing->hidden_s += seconds / listing->profile->rank_count;
}

void page_print_list(const struct page *page, struct listing *listing, row_list *list,
                     size_t shown) {
    for (size_t at = 0; at < list->count; at++) {
        if (at < shown)
            listing_add(listing, (struct listed){.row = list->items[at]});
        else
            hide(listing, list->items[at], false);
    }
    VECTOR_FREE(*list);
    listing_print(listing, page->view.width, page->out);
}

void page_print_top(const struct page *page, struct listing *listing, enum profile_table table,
                    enum name_kind kind, row_order *order, size_t limit) {
    row_list list = {0};
    row_list_gather(&list, &page->profile->tables[table], kind, listing);
    row_list_sort(&list, 0, order);
    page_print_list(page, listing, &list, table_shown_of(page->view.all, list.count, limit));
}

/* Every memory space comes before any label. */
static double weight_of(const struct row *row) {
    return row->kind == KIND_SPACE ? row->total * 0x1p70 : row_elapsed(row);
}

void page_print_tree(const struct page *page, struct listing *listing, const struct rows *rows,
                     size_t limit) {
    const struct row *items = rows->list.items;
    size_t count = rows->list.count;
    struct place *places = rows_in_tree_order(rows);
    bool *is_shown = calloc(count + 1, sizeof *is_shown);
    listing->failed |= !places || !is_shown;
    size_t shown = table_shown_of(page->view.all, count, limit);
    for (size_t picked = 0; is_shown && shown < count && picked < shown; picked++) {
        size_t best = count;
        for (size_t at = 0; at < count; at++)
            if (!is_shown[at] && (items[at].parent == NO_ROW || is_shown[items[at].parent]) &&
                (best == count || weight_of(&items[at]) > weight_of(&items[best])))
                best = at;
        is_shown[best] = true;
    }
    for (size_t at = 0; places && is_shown && at < count; at++) {
        const struct row *row = &items[places[at].row];
        const struct row *parent = row->parent == NO_ROW ? NULL : &items[row->parent];
        if (shown == count || is_shown[places[at].row])
            listing_add(listing, (struct listed){row, parent, NULL, places[at].depth});
        else
            hide(listing, row, parent && !is_shown[row->parent]);
    }
    free(is_shown);
    free(places);
    listing_print(listing, page->view.width, page->out);
}
