#include "output/text/mpi_calls.h"

#include "output/text/table.h"
#include "support/fold.h"
#include "support/number_set.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    SHOWN_LINES = 8,
    SHOWN_WAITS = 3,
};

struct call_line {
    const char *text;
    struct number_set ranks;
    double least_s, most_s; /* NAN for processes that use no MPI */
    bool is_in_verdict;
};

struct call_lines {
    struct texts texts;
    struct map numbers; /* by text */
    VECTOR(struct call_line) lines;
};

static void print_wait(const struct snapshot *snapshot, const struct snapshot_call *call,
                       const struct spool_mpi_wait *wait, FILE *out) {
    struct cell tag =
        wait->tag >= 0 ? display_format("tag %d", wait->tag) : (struct cell){"any tag"};
    struct cell peer = wait->peer >= 0              ? display_format("rank %d", wait->peer)
                       : wait->peer == MPI_PEER_ANY ? (struct cell){"any rank"}
                                                    : (struct cell){"an unknown rank"};
    if (wait->kind == MPI_WAIT_UNKNOWN)
        fputs("a request with no known peer", out);
    else if (wait->kind < MPI_WAIT_COLLECTIVE)
        fprintf(out, "%s %s %s", tag.text, wait->kind == MPI_WAIT_SEND ? "to" : "from", peer.text);
    else if (wait->function == call->function)
        fprintf(out, "collective %" PRIu64, wait->ordinal);
    else
        fprintf(out, "%s, collective %" PRIu64, snapshot_function(snapshot, wait->function),
                wait->ordinal);
}

/* What has been matched is left out, unless all has. */
static void print_call(const struct job_state *job, const struct snapshot *snapshot,
                       const struct snapshot_call *call, FILE *out) {
    fprintf(out, "%s%s", snapshot_function(snapshot, call->function),
            call->state == MPI_STATE_POLLS ? ", polling" : "");
    const struct spool_mpi_wait *shown[SHOWN_WAITS + 1] = {0};
    uint32_t count = 0;
    for (int takes_all = 0; takes_all < 2 && !count; takes_all++) {
        for (uint32_t at = 0; at < call->wait_count; at++) {
            const struct spool_mpi_wait *wait = &snapshot->waits.items[call->first_wait + at];
            if ((takes_all || !job_has_matched(job, snapshot, wait)) && count++ < SHOWN_WAITS)
                shown[count - 1] = wait;
        }
    }
    for (size_t at = 0; shown[at]; at++) {
        const struct spool_mpi_wait *wait = shown[at];
        fputs(at ? ", " : ": ", out);
        print_wait(snapshot, call, wait, out);
        if (wait->kind && (!shown[at + 1] || shown[at + 1]->communicator != wait->communicator))
            fprintf(out, " on %s", snapshot_communicator(snapshot, wait->communicator).text);
    }
    if (count > SHOWN_WAITS)
        fprintf(out, ", and %u more", count - SHOWN_WAITS);
}

static void print_code(const char *before, const struct snapshot_code *code, FILE *out) {
    const char *slash = code->source ? strrchr(code->source, '/') : NULL;
    if (code->function)
        fprintf(out, "%s%s", before, fold_label(code->function).text);
    if (code->source)
        fprintf(out, " (%s)", display_label(slash ? slash + 1 : code->source, 40).text);
}

static bool add_line(struct call_lines *lines, const char *words, int32_t rank, double age_s,
                     bool is_in_verdict) {
    const char *text = texts_get(&lines->texts, words);
    size_t number = text ? map_number(&lines->numbers, (uintptr_t)text) : 0;
    if (!number || !VECTOR_EXTEND(lines->lines, number))
        return false;
    struct call_line *line = &lines->lines.items[number - 1];
    if (!line->text)
        *line = (struct call_line){text, .least_s = age_s};
    number_set_add(&line->ranks, rank, rank);
    line->least_s = fmin(line->least_s, age_s);
    line->most_s = fmax(line->most_s, age_s);
    line->is_in_verdict |= is_in_verdict;
    return true;
}

static bool add_lines(struct call_lines *lines, const struct job_state *job) {
    char text[1024];
    FILE *out = fmemopen(text, sizeof text, "w");
    bool sound = out;
    const rank_list *named = &job->profile->verdict.ranks;
    size_t at = 0;
    VECTOR_EACH (entry, job->profile->snapshots) {
        const struct snapshot *snapshot = *entry;
        while (at < named->count && named->items[at] < snapshot->rank)
            at++;
        bool is_named = at < named->count && named->items[at] == snapshot->rank;
        if (sound && !snapshot->calls.count && (snapshot->has_mpi || snapshot->busy.function)) {
            rewind(out);
            fputs(snapshot->has_mpi ? "outside MPI" : "", out);
            print_code(snapshot->has_mpi ? ", computing in " : "computing in ", &snapshot->busy,
                       out);
            fputc('\0', out);
            fflush(out);
            sound = add_line(lines, text, snapshot->rank,
                             snapshot->has_mpi ? snapshot->outside_s : NAN, is_named);
        }
        VECTOR_EACH (call, snapshot->calls) {
            if (!sound)
                break;
            rewind(out);
            print_call(job, snapshot, call, out);
            print_code(", called from ", &snapshot->caller, out);
            fputc('\0', out);
            fflush(out);
            sound = add_line(lines, text, snapshot->rank, call->age_s, is_named);
        }
    }
    if (out)
        fclose(out);
    return sound;
}

static int by_interest(const void *left, const void *right) {
    const struct call_line *a = left;
    const struct call_line *b = right;
    if (a->is_in_verdict != b->is_in_verdict)
        return b->is_in_verdict - a->is_in_verdict;
    if (a->ranks.count != b->ranks.count)
        return a->ranks.count < b->ranks.count ? 1 : -1;
    if (a->ranks.last != b->ranks.last)
        return a->ranks.last < b->ranks.last ? -1 : 1;
    return strcmp(a->text, b->text);
}

static void print_line(const struct call_line *line, FILE *out) {
    struct cell age = display_seconds(line->most_s);
    if (line->most_s > 1.1 * line->least_s)
        age = display_format("%s to %s", display_seconds(line->least_s).text, age.text);
    struct label ranks = number_set_named(&line->ranks, "rank");
    *ranks.text = 'R';
    if (isnan(line->least_s))
        display_sentence(out, "%s: %s", ranks.text, line->text);
    else
        display_sentence(out, "%s, for %s: %s", ranks.text, age.text, line->text);
}

void mpi_calls_print(const struct job_state *job, bool all, FILE *out) {
    struct call_lines lines = {0};
    if (!add_lines(&lines, job)) {
        fputs("(the MPI calls cannot be shown, for want of memory)\n", out);
    } else if (lines.lines.count) {
        qsort(lines.lines.items, lines.lines.count, sizeof *lines.lines.items, by_interest);
        size_t shown = table_shown_of(all, lines.lines.count, SHOWN_LINES);
        fputc('\n', out);
        for (size_t at = 0; at < shown; at++)
            print_line(&lines.lines.items[at], out);
        table_print_rest(lines.lines.count - shown, NULL, "status", out);
    }
    VECTOR_FREE(lines.lines);
    map_free(&lines.numbers);
    texts_free(&lines.texts);
}
