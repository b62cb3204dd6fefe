#include "output/text/stacks.h"

#include "output/text/listing.h"
#include "output/text/table.h"
#include "support/number_set.h"
#include "support/numbers.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    SHOWN_GROUPS = 4,
    SHOWN_SPANS = 8, /* half from each end */
};

typedef const struct profile_thread *thread_pointer;

struct group {
    const thread_pointer *threads;
    size_t count;
};

/* Names are compared as pointers: any order will do that brings equal stacks together. */
static int compare_stacks(thread_pointer a, thread_pointer b) {
    if (a->open.count != b->open.count)
        return a->open.count < b->open.count ? -1 : 1;
    for (size_t at = 0; at < a->open.count; at++) {
        const struct open_span *left = &a->open.items[at];
        const struct open_span *right = &b->open.items[at];
        if (left->name != right->name)
            return (uintptr_t)left->name < (uintptr_t)right->name ? -1 : 1;
        if (left->kind != right->kind)
            return left->kind < right->kind ? -1 : 1;
    }
    return 0;
}

static int by_stack(const void *left, const void *right) {
    thread_pointer a = *(const thread_pointer *)left;
    thread_pointer b = *(const thread_pointer *)right;
    int order = compare_stacks(a, b);
    return order ? order : COMPARE(a, b);
}

static int by_rarity(const void *left, const void *right) {
    const struct group *a = left;
    const struct group *b = right;
    if (a->count != b->count)
        return a->count < b->count ? -1 : 1;
    return COMPARE(*a->threads, *b->threads);
}

static void print_members(const struct profile *profile, const struct group *group, FILE *out) {
    thread_pointer first = *group->threads;
    struct number_set ranks = {0};
    struct number_set ids = {0};
    bool is_one_process = true;
    for (size_t at = 0; at < group->count; at++) {
        thread_pointer thread = group->threads[at];
        number_set_add(&ranks, thread->rank, thread->rank);
        number_set_add(&ids, thread->id, thread->id);
        is_one_process &= thread->pid == first->pid && thread->rank == first->rank;
    }
    bool has_ranks = profile->rank_count > 1 || first->rank > 0;
    if (!is_one_process) {
        display_sentence(out, "Open on %zu threads of %s:", group->count,
                         has_ranks ? number_set_named(&ranks, "rank").text : "several processes");
        return;
    }
    struct label name = display_label(group->count == 1 ? first->name : "", 30);
    display_sentence(out, "Open on %s%s%s%s of %spid %d:", number_set_named(&ids, "thread").text,
                     *name.text ? " (" : "", name.text, *name.text ? ")" : "",
                     has_ranks ? display_format("rank %d, ", first->rank).text : "", first->pid);
}

static void print_span(const struct group *group, size_t at, size_t depth, FILE *out) {
    const struct open_span *span = &(*group->threads)->open.items[at];
    struct open_span least = *span;
    struct open_span most = *span;
    for (size_t member = 1; member < group->count; member++) {
        const struct open_span *other = &group->threads[member]->open.items[at];
        least.age_s = fmin(least.age_s, other->age_s);
        most.age_s = fmax(most.age_s, other->age_s);
        least.iteration = other->iteration < least.iteration ? other->iteration : least.iteration;
        most.iteration = other->iteration > most.iteration ? other->iteration : most.iteration;
    }
    struct cell age = display_seconds(most.age_s);
    if (strcmp(age.text, display_seconds(least.age_s).text) != 0)
        age = display_format("%s to %s", display_seconds(least.age_s).text, age.text);
    const char *tag = listing_mixed_tag(span->kind);
    struct cell after = tag ? display_format(" [%s]", tag) : display_format("%s", "");
    if (span->has_iteration && least.iteration == most.iteration)
        after = display_format(" %" PRId64, least.iteration);
    else if (span->has_iteration)
        after = display_format(" %" PRId64 " to %" PRId64, least.iteration, most.iteration);
    int used = fprintf(out, "%18s  %*s", age.text, (int)(depth < 12 ? depth : 12) * 2, "");
    size_t taken = (size_t)(used > 0 ? used : 0) + strlen(after.text);
    display_print(out, span->name, taken < DISPLAY_COLUMNS ? DISPLAY_COLUMNS - taken : 0);
    fprintf(out, "%s\n", after.text);
}

static void print_group(const struct profile *profile, const struct group *group, bool all,
                        FILE *out) {
    thread_pointer thread = *group->threads;
    size_t count = thread->open.count;
    size_t skipped = all || count <= SHOWN_SPANS + 1 ? 0 : count - SHOWN_SPANS;
    fputc('\n', out);
    print_members(profile, group, out);
    for (size_t at = 0, depth = 0; at < count; at++) {
        if (skipped && at == SHOWN_SPANS / 2) {
            fprintf(out, "%18s  ... %zu more\n", "", skipped);
            at += skipped;
        }
        print_span(group, at, thread->open.items[at].kind == KIND_SECTION ? 0 : depth++, out);
    }
}

void stacks_print(const struct profile *profile, bool all, FILE *out) {
    thread_pointer *threads = calloc(profile->threads.count + 1, sizeof *threads);
    struct group *groups = calloc(profile->threads.count + 1, sizeof *groups);
    size_t count = 0;
    size_t group_count = 0;
    if (threads && groups) {
        VECTOR_EACH (thread, profile->threads)
            if (thread->open.count)
                threads[count++] = thread;
        qsort(threads, count, sizeof *threads, by_stack);
        for (size_t at = 0; at < count; at++) {
            if (!at || compare_stacks(threads[at - 1], threads[at]) != 0)
                groups[group_count++].threads = &threads[at];
            groups[group_count - 1].count++;
        }
        qsort(groups, group_count, sizeof *groups, by_rarity);
    } else {
        fputs("(what is open cannot be shown, for want of memory)\n", out);
    }
    size_t shown = all || group_count < SHOWN_GROUPS ? group_count : SHOWN_GROUPS;
    for (size_t at = 0; at < shown; at++)
        print_group(profile, &groups[at], all, out);
    table_print_rest(group_count - shown, NULL, "report", out);
    free(groups);
    free(threads);
}
