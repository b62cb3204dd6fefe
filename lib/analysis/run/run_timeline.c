#include "analysis/run/run_timeline.h"

#include "analysis/run/trace_read.h"
#include "analysis/spool/replay.h"
#include "format/file_names.h"
#include "support/message.h"
#include "support/number_set.h"

#include <errno.h>
#include <sys/stat.h>

/* A process has up to two timelines: its CPU's and its GPU's. */
static const struct source {
    enum run_file trace, spool;
    enum spool_content content;
} sources[] = {{FILE_TRACE, FILE_TRACE_SPOOL, SPOOL_TRACE},
               {FILE_GPU_TRACE, FILE_GPU_SPOOL, SPOOL_GPU}};

struct sending {
    const struct run *run;
    struct timeline_cut *cut;
    struct timeline_sink *sink;
    void (*progress)(double fraction);
    FILE *file; /* the one being read */
    double done_bytes, total_bytes;
};

static const char *path_of(const struct run_process *process, const struct source *source) {
    return process->paths[process->paths[source->trace] ? source->trace : source->spool];
}

bool run_has_timeline(const struct run *run, bool gpu_counts) {
    for (size_t i = 0; i < (gpu_counts ? COUNT_OF(sources) : 1); i++)
        if (run_has(run, sources[i].trace) || run_has(run, sources[i].spool))
            return true;
    return false;
}

/* A file that was named by itself may be an export, with more ranks after its first. */
static bool is_wanted(const struct sending *sending, const struct run_process *process) {
    return !sending->run->is_whole ||
           timeline_cut_has_rank(sending->cut, process->process.identity.rank);
}

static double size_of(const char *path) {
    struct stat status;
    return path && stat(path, &status) == 0 ? (double)status.st_size : 0;
}

static void show_progress(void *context) {
    const struct sending *sending = context;
    sending->progress((sending->done_bytes + (double)ftello(sending->file)) / sending->total_bytes);
}

static enum trace_outcome send_trace(struct sending *sending, const char *path) {
    if (!(sending->file = fopen(path, "re"))) {
        message("cannot read %s: %m", path);
        return TRACE_REFUSED;
    }
    enum trace_outcome outcome = trace_read(sending->file, path, sending->sink);
    int cause = errno;
    if (ferror(sending->file))
        message("cannot read %s: %m", path);
    fclose(sending->file);
    errno = cause;
    return outcome;
}

static enum trace_outcome send_spool(struct sending *sending, const char *path,
                                     enum spool_content content, const struct process *listed) {
    char *successor = run_file_successor(path, trace_ending(content));
    if (successor) {
        enum trace_outcome outcome = send_trace(sending, successor);
        free(successor);
        return outcome;
    }
    struct spool spool;
    if (!run_open_spool(&spool, path, content, listed))
        return TRACE_REFUSED;
    sending->file = spool.file;
    bool sent = replay(&spool, sending->sink);
    int cause = errno;
    if (ferror(spool.file))
        message("cannot read %s: %m", path);
    spool_close(&spool);
    errno = cause;
    return sent ? TRACE_READ : TRACE_FAILED;
}

static enum trace_outcome send_process(struct sending *sending, const struct run_process *process) {
    enum trace_outcome best = TRACE_REFUSED;
    for (const struct source *source = sources; source < sources + COUNT_OF(sources); source++) {
        const char *trace = process->paths[source->trace];
        const char *spool = process->paths[source->spool];
        enum trace_outcome outcome = trace ? send_trace(sending, trace) : TRACE_REFUSED;
        if (outcome == TRACE_REFUSED && spool)
            outcome = send_spool(sending, spool, source->content, &process->process);
        if (outcome == TRACE_FAILED)
            return outcome;
        best = outcome == TRACE_READ ? outcome : best;
        if (sending->progress)
            sending->done_bytes += size_of(path_of(process, source));
    }
    return best;
}

static void add_missing(struct number_set *missing, const struct timeline_cut *cut, int64_t first,
                        int64_t last) {
    if (!cut->ranks.count)
        number_set_add(missing, first, last);
    VECTOR_EACH (range, cut->ranks)
        number_set_add(missing, first > range->first ? first : range->first,
                       last < range->last ? last : range->last);
}

static bool send_processes(struct sending *sending) {
    struct number_set missing = {0};
    int64_t next = 0;
    VECTOR_EACH (process, sending->run->processes) {
        const struct identity *identity = &process->process.identity;
        enum trace_outcome outcome =
            is_wanted(sending, process) ? send_process(sending, process) : TRACE_REFUSED;
        if (outcome == TRACE_FAILED)
            return false;
        if (outcome == TRACE_READ) {
            add_missing(&missing, sending->cut, next, (int64_t)identity->rank - 1);
            next = (int64_t)identity->rank + 1;
        }
    }
    add_missing(&missing, sending->cut, next, run_last_rank(sending->run));
    if (missing.count && sending->run->is_whole && sending->cut->processes)
        message("%s has no trace of %s", sending->run->path,
                number_set_named(&missing, "rank").text);
    return true;
}

bool run_send_timeline(const struct run *run, struct timeline_cut *cut, struct timeline_sink *sink,
                       void (*progress)(double fraction)) {
    struct sending sending = {run, cut, timeline_filter_open(cut, sink), progress, NULL, 0, 1};
    if (!sending.sink) {
        sink->close(sink);
        errno = ENOMEM;
        return false;
    }
    /* Of all ranks, so that times read from one export can cut the next. */
    cut->origin_unix_ns = INT64_MAX;
    VECTOR_EACH (process, run->processes) {
        if (process->process.start_unix_ns < cut->origin_unix_ns)
            cut->origin_unix_ns = process->process.start_unix_ns;
        for (size_t i = 0; progress && i < COUNT_OF(sources) && is_wanted(&sending, process); i++)
            sending.total_bytes += size_of(path_of(process, &sources[i]));
    }
    cut->pulse = progress ? show_progress : NULL;
    cut->context = &sending;
    bool sent = send_processes(&sending);
    int cause = errno;
    bool closed = sending.sink->close(sending.sink);
    cut->context = NULL;
    errno = sent ? errno : cause;
    return sent && closed;
}
