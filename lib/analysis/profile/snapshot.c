#include "analysis/profile/snapshot.h"

#include "analysis/spool/cpu_spool.h"
#include "analysis/spool/mpi_spool.h"
#include "analysis/spool/spool_life.h"
#include "support/clock.h"
#include "support/hash.h"
#include "support/numbers.h"

#include <math.h>

/* A thread that polled longer ago than this has gone on to other things. */
static const double POLL_GAP_S = 1;
/* A function with no sample for this long is no longer what the process is busy with. */
static const double BUSY_GAP_S = 1;

struct taking {
    struct snapshot *snapshot;
    const struct spool *spool;
    uint64_t last_tick;
    struct map functions, mpi_nodes; /* by the spool's ids */
    bool failed;
};

static double age_of(const struct taking *taking, uint64_t tick) {
    uint64_t start = taking->spool->header.start_tick;
    return spool_seconds(taking->spool,
                         ticks_between(tick > start ? tick : start, taking->last_tick));
}

static uint32_t function_number(struct taking *taking, uint32_t name) {
    uint64_t number = map_get(&taking->functions, name);
    if (number || !name)
        return (uint32_t)number;
    struct function_name *added = VECTOR_PUSH(taking->snapshot->functions);
    number = taking->snapshot->functions.count;
    if (!added || !map_put(&taking->functions, name, number)) {
        taking->failed = true;
        return 0;
    }
    display_copy(
        added->text, sizeof added->text,
        display_label(spool_name_of(taking->spool, name)->text, sizeof added->text - 1).text);
    return (uint32_t)number;
}

const char *snapshot_function(const struct snapshot *snapshot, uint32_t function) {
    return function ? snapshot->functions.items[function - 1].text : "";
}

struct label snapshot_communicator(const struct snapshot *snapshot, uint64_t id) {
    struct label label = {"another communicator"};
    VECTOR_EACH (known, snapshot->communicators)
        if (known->id == id)
            snprintf(label.text, sizeof label.text, "#%04x (%d rank%s, from %s)",
                     (unsigned)(id >> 48), known->size, known->size == 1 ? "" : "s",
                     snapshot_function(snapshot, known->creator));
    return id == MPI_ID_WORLD ? (struct label){"MPI_COMM_WORLD"} : label;
}

static void add_thread(struct taking *taking, const struct spool_mpi_thread *thread) {
    struct snapshot *snapshot = taking->snapshot;
    bool polls = thread->state == MPI_STATE_POLLS;
    bool has_stopped_polling = polls && thread->last_poll > thread->since &&
                               age_of(taking, thread->last_poll) > POLL_GAP_S;
    double age_s = age_of(taking, has_stopped_polling ? thread->last_poll : thread->since);
    snapshot->outside_s = fmin(snapshot->outside_s, age_s);
    snapshot->has_free_thread |= thread->state == MPI_STATE_OUTSIDE || polls;
    if (!mpi_thread_waits(thread) && (!polls || has_stopped_polling))
        return;
    size_t first = snapshot->waits.count;
    struct snapshot_call *call = VECTOR_PUSH(snapshot->calls);
    if (!call || !VECTOR_EXTEND(snapshot->waits, first + thread->wait_count)) {
        taking->failed = true;
        return;
    }
    *call = (struct snapshot_call){thread->state, function_number(taking, thread->function), age_s,
                                   (uint32_t)first, thread->wait_count};
    for (uint32_t at = 0; at < thread->wait_count; at++) {
        struct spool_mpi_wait *wait = &snapshot->waits.items[first + at];
        *wait = thread->waits[at];
        wait->function = function_number(taking, wait->function);
        wait->kind = wait->kind <= MPI_WAIT_FOR_ALL ? wait->kind : MPI_WAIT_UNKNOWN;
    }
}

static uint64_t channel_key(int32_t peer, uint64_t communicator, int32_t tag) {
    uint64_t parts[] = {map_pair((uint32_t)peer, (uint32_t)tag), communicator};
    return hash_bytes(parts, sizeof parts, 0);
}

static void add_channel(struct taking *taking, const struct spool_mpi_channel *channel) {
    taking->failed |= !VECTOR_APPEND(
        taking->snapshot->channels,
        (struct snapshot_channel){channel_key(channel->peer, channel->communicator, channel->tag),
                                  (uint32_t)channel->sends, (uint32_t)channel->receives});
}

static void add_communicator(struct taking *taking, struct spool_mpi_communicator added) {
    added.function = function_number(taking, added.function);
    added.creator = function_number(taking, added.creator);
    taking->failed |= !VECTOR_APPEND(taking->snapshot->communicators, added);
}

static void note_event(struct taking *taking, const struct spool_record *record) {
    const struct spool_node *node = (const struct spool_node *)record;
    const struct spool_tally *tally = (const struct spool_tally *)record;
    uint64_t stamp = 0;
    if (record->type == RECORD_NODE && spool_name_of(taking->spool, node->name)->kind == KIND_MPI)
        taking->failed |= !map_put(&taking->mpi_nodes, node->id, 1);
    else if (record->type == RECORD_SECTION_TALLY ||
             (record->type == RECORD_NODE_TALLY && !map_get(&taking->mpi_nodes, tally->subject)))
        stamp = tally->stamp;
    else if (record->type == RECORD_VALUES)
        stamp = ((const struct spool_values *)record)->stamp;
    taking->snapshot->idle_s = fmin(taking->snapshot->idle_s, age_of(taking, stamp));
}

static int by_key(const void *left, const void *right) {
    return COMPARE(((const struct snapshot_channel *)left)->key,
                   ((const struct snapshot_channel *)right)->key);
}

static void add_counts(void *into, const void *from) {
    ((struct snapshot_channel *)into)->sends += ((const struct snapshot_channel *)from)->sends;
    ((struct snapshot_channel *)into)->receives +=
        ((const struct snapshot_channel *)from)->receives;
}

struct snapshot_channel snapshot_channel(const struct snapshot *snapshot, int32_t peer,
                                         uint64_t communicator, int32_t tag) {
    struct snapshot_channel none = {channel_key(peer, communicator, tag), 0, 0};
    const struct snapshot_channel *found =
        snapshot->channels.count ? bsearch(&none, snapshot->channels.items,
                                           snapshot->channels.count, sizeof none, by_key)
                                 : NULL;
    return found ? *found : none;
}

static struct snapshot_code code_of(const struct cpu_records *records, uint64_t id,
                                    uint64_t address) {
    const struct spool_cpu_function *function = cpu_records_function(records, id);
    if (!function)
        return (struct snapshot_code){0};
    return (struct snapshot_code){
        .function = cpu_function_text(function->name),
        .place = cpu_records_place(records, function, address ? address : function->address)};
}

static void add_code(struct taking *taking) {
    struct snapshot *snapshot = taking->snapshot;
    struct cpu_records records;
    taking->failed |= !cpu_records_find(&records, taking->spool);
    const struct spool_cpu_usage *usage = records.usage;
    if (usage && usage->busy_tick && !snapshot->calls.count &&
        age_of(taking, usage->busy_tick) < BUSY_GAP_S)
        snapshot->busy = code_of(&records, usage->busy_function, 0);
    if (usage && usage->caller_tick && snapshot->calls.count == 1 &&
        age_of(taking, usage->caller_tick) < snapshot->calls.items->age_s)
        snapshot->caller = code_of(&records, usage->caller_function, usage->caller_address);
    cpu_records_free(&records);
}

/* A stopped process writes no more, and one in another container shows no life but its events. */
static double overdue_of(const struct process *process) {
    double age_s =
        ((double)clock_nanoseconds(CLOCK_REALTIME) - (double)process->end_unix_ns) * 1e-9;
    bool is_overdue = process->buffered ? age_s > 2 * process->flush_s + SPOOL_LATENESS_SECONDS
                                        : process->liveness == LIVENESS_UNKNOWN;
    return is_overdue && process->liveness != LIVENESS_DEAD ? fmax(age_s, 0) : 0;
}

struct snapshot *snapshot_take(const struct spool *spool, const struct process *process,
                               uint64_t last_tick) {
    struct taking taking = {calloc(1, sizeof *taking.snapshot), spool, last_tick, {0}, {0}, false};
    struct snapshot *snapshot = taking.snapshot;
    if (!snapshot)
        return NULL;
    const struct spool_mpi_process *mpi = mpi_process_of(spool);
    *snapshot = (struct snapshot){
        .references = 1,
        .rank = mpi_rank_of(spool, mpi),
        .pid = process->identity.pid,
        .size = mpi && mpi->size > 0 ? mpi->size : 0,
        .has_mpi = mpi,
        .is_finalizing = mpi && mpi->finalize_tick,
        .is_dead = process->liveness == LIVENESS_DEAD,
        .is_watched = process->watched,
        .has_free_thread = mpi && mpi->other_threads,
        .flags =
            (mpi ? mpi->flags : 0) | (process->damaged || process->stalled ? MPI_MISCOUNTS : 0),
        .end_unix_s = (double)process->end_unix_ns * 1e-9,
        .lag_s = process->flush_s,
        .overdue_s = overdue_of(process),
        .unheard_s = mpi ? age_of(&taking, spool->header.alive_tick) : 0,
        .idle_s = INFINITY,
        .outside_s = age_of(&taking, 0),
    };
    VECTOR_EACH (record, spool->records) {
        if (mpi_thread_in(*record))
            add_thread(&taking, mpi_thread_in(*record));
        else if (mpi_channel_in(*record))
            add_channel(&taking, mpi_channel_in(*record));
        else if (mpi_communicator_in(*record))
            add_communicator(&taking, *mpi_communicator_in(*record));
        else
            note_event(&taking, *record);
    }
    snapshot->idle_s = fmin(snapshot->idle_s, snapshot->outside_s);
    snapshot->unheard_s = fmin(snapshot->unheard_s, snapshot->idle_s);
    /* What it waits for is out of date. */
    if (process->damaged || process->stalled)
        snapshot->calls.count = 0;
    else
        add_code(&taking);
    snapshot->channels.count = sort_and_join(snapshot->channels.items, snapshot->channels.count,
                                             sizeof(struct snapshot_channel), by_key, add_counts);
    map_free(&taking.functions);
    map_free(&taking.mpi_nodes);
    if (!taking.failed)
        return snapshot;
    snapshot_release(snapshot);
    return NULL;
}

void snapshot_release(struct snapshot *snapshot) {
    if (--snapshot->references)
        return;
    free(snapshot->busy.function);
    free(snapshot->busy.place);
    free(snapshot->caller.function);
    free(snapshot->caller.place);
    VECTOR_FREE(snapshot->calls);
    VECTOR_FREE(snapshot->waits);
    VECTOR_FREE(snapshot->communicators);
    VECTOR_FREE(snapshot->channels);
    VECTOR_FREE(snapshot->functions);
    free(snapshot);
}
