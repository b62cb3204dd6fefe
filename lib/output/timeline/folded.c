/* Spans come children first, and which of them a parent holds is known only when it comes. So a
 * process's spans are set aside, and then read backwards, which gives parents first. */
#include "output/timeline/folded.h"

#include "support/display.h"
#include "support/files.h"
#include "support/message.h"

#include <string.h>
#include <unistd.h>

enum {
    BLOCK_SPANS = 16 * 1024
};

struct span {
    int64_t begin_ns, end_ns;
    uint32_t name;
    int32_t tid;
};

struct frame {
    int64_t begin_ns;
    uint32_t row;
};

struct stack {
    VECTOR(struct frame) frames;
};

struct frame_name {
    const char *text;
    uint32_t last_row; /* a guess at its next row; from 1 */
};

struct folder {
    struct timeline_sink sink;
    FILE *out;
    struct profile profile; /* its nodes hold self time, in nanoseconds until the end */
    int spill;              /* or -1 */
    /* Of the process in hand. */
    uint64_t spilled_blocks;
    size_t used;
    VECTOR(struct frame_name) names;
    VECTOR(struct stack) stacks;
    struct map stack_numbers; /* by tid: an index from 1 */
    struct span block[BLOCK_SPANS];
};

static bool write_frame(const char *name, FILE *out) {
    char *text = strdup(*name ? name : "(unnamed)");
    if (!text)
        return false;
    for (char *at = text; (at = strchr(at, ';'));)
        *at = ':';
    display_print(out, text, SIZE_MAX);
    free(text);
    return true;
}

bool folded_write(const struct profile *profile, FILE *out) {
    const struct rows *nodes = &profile->tables[PROFILE_NODES];
    uint32_t *path = calloc(nodes->list.count + 1, sizeof *path);
    bool written = path;
    for (uint32_t leaf = 0; written && leaf < nodes->list.count; leaf++) {
        double nanoseconds = nodes->list.items[leaf].self * 1e9;
        size_t depth = 0;
        for (uint32_t row = leaf; nanoseconds >= 0.5 && row != NO_ROW;
             row = nodes->list.items[row].parent)
            path[depth++] = row;
        while (written && depth--) {
            written = write_frame(nodes->list.items[path[depth]].name, out);
            written &= (depth ? fputc(';', out) : fprintf(out, " %.0f\n", nanoseconds)) > 0;
        }
    }
    free(path);
    return written;
}

static struct stack *stack_of(struct folder *folder, int32_t tid) {
    size_t number = map_number(&folder->stack_numbers, (uint32_t)tid);
    return number && VECTOR_EXTEND(folder->stacks, number) ? &folder->stacks.items[number - 1]
                                                           : NULL;
}

static bool count_span(struct folder *folder, struct stack *stack, const struct span *span) {
    struct rows *nodes = &folder->profile.tables[PROFILE_NODES];
    size_t depth = stack->frames.count;
    while (depth && stack->frames.items[depth - 1].begin_ns > span->begin_ns)
        depth--;
    uint32_t parent = depth ? stack->frames.items[depth - 1].row : NO_ROW;
    struct frame_name *name = &folder->names.items[span->name];
    struct row *row = name->last_row && nodes->list.items[name->last_row - 1].parent == parent
                          ? &nodes->list.items[name->last_row - 1]
                          : rows_get(nodes, name->text, KIND_REGION, parent);
    if (!row || (depth == stack->frames.capacity && !VECTOR_EXTEND(stack->frames, depth + 1)))
        return false;
    name->last_row = (uint32_t)(row - nodes->list.items) + 1;
    stack->frames.items[depth] = (struct frame){span->begin_ns, name->last_row - 1};
    stack->frames.count = depth + 1;
    double nanoseconds = (double)(span->end_ns - span->begin_ns);
    row->self += nanoseconds;
    if (depth)
        nodes->list.items[parent].self -= nanoseconds;
    return true;
}

static bool count_block(struct folder *folder, size_t count) {
    struct stack *stack = NULL;
    for (const struct span *span = folder->block + count; span > folder->block; span--) {
        if (!stack || span[-1].tid != span->tid)
            stack = stack_of(folder, span[-1].tid);
        if (!stack || !count_span(folder, stack, span - 1))
            return false;
    }
    return true;
}

static bool end_process(struct folder *folder) {
    bool counted = count_block(folder, folder->used);
    for (; counted && folder->spilled_blocks; folder->spilled_blocks--)
        counted = pread(folder->spill, folder->block, sizeof folder->block,
                        (off_t)((folder->spilled_blocks - 1) * sizeof folder->block)) ==
                      sizeof folder->block &&
                  count_block(folder, BLOCK_SPANS);
    folder->used = folder->spilled_blocks = 0;
    VECTOR_EACH (stack, folder->stacks)
        VECTOR_FREE(stack->frames);
    VECTOR_FREE(folder->stacks);
    VECTOR_FREE(folder->names);
    map_free(&folder->stack_numbers);
    return counted;
}

static bool spill_block(struct folder *folder) {
    const char *directory = getenv("TMPDIR");
    directory = directory && *directory ? directory : "/tmp";
    if (folder->spill < 0) {
        char *path = path_from(directory, "lapse-XXXXXX");
        if (path && (folder->spill = mkstemp(path)) >= 0)
            unlink(path);
        free(path);
    }
    if (folder->spill < 0 || !file_write_at(folder->spill, folder->block, sizeof folder->block,
                                            folder->spilled_blocks * sizeof folder->block)) {
        message("cannot set spans aside in %s: %m. Set TMPDIR to a folder with room", directory);
        return false;
    }
    folder->used = 0;
    folder->spilled_blocks++;
    return true;
}

static bool take_event(struct timeline_sink *sink, const struct timeline_event *event) {
    struct folder *folder = (struct folder *)sink;
    uint32_t index = event->name->index;
    if (!timeline_is_span(event->name) || event->flags & TIMELINE_ASYNC ||
        event->tid >= TIMELINE_FIRST_GPU_TID)
        return true;
    if (index >= folder->names.count && !VECTOR_EXTEND(folder->names, (size_t)index + 1))
        return false;
    struct frame_name *name = &folder->names.items[index];
    if ((!name->text && !(name->text = profile_text(&folder->profile, event->name->text))) ||
        (folder->used == BLOCK_SPANS && !spill_block(folder)))
        return false;
    folder->block[folder->used++] =
        (struct span){event->begin_ns, event->end_ns, index, event->tid};
    return true;
}

static bool take_process(struct timeline_sink *sink, const struct process *process, int32_t pid) {
    (void)process, (void)pid;
    return end_process((struct folder *)sink);
}

static bool ignore_metadata(struct timeline_sink *sink, const char *key, const char *value) {
    (void)sink, (void)key, (void)value;
    return true;
}

static bool ignore_thread(struct timeline_sink *sink, int32_t tid, const char *name) {
    (void)sink, (void)tid, (void)name;
    return true;
}

static bool close_folder(struct timeline_sink *sink) {
    struct folder *folder = (struct folder *)sink;
    bool counted = end_process(folder);
    VECTOR_EACH (row, folder->profile.tables[PROFILE_NODES].list)
        row->self *= 1e-9;
    bool written = counted && folded_write(&folder->profile, folder->out);
    if (folder->spill >= 0)
        close(folder->spill);
    profile_free(&folder->profile);
    free(folder);
    return written;
}

struct timeline_sink *folded_open(FILE *out) {
    struct folder *folder = calloc(1, sizeof *folder);
    if (!folder)
        return NULL;
    folder->sink = (struct timeline_sink){take_process, ignore_metadata, ignore_thread, take_event,
                                          close_folder};
    folder->out = out;
    folder->spill = -1;
    return &folder->sink;
}
