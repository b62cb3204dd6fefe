#include "analysis/spool/process_json.h"

#include "analysis/spool/json_fields.h"
#include "support/display.h"

#include <math.h>
#include <string.h>

#define FIELD(key, type, presence, member) JSON_FIELD(key, type, presence, struct process, member)

static const struct json_field fields[] = {
    FIELD("run", CHARS, NEEDED, identity.run),
    FIELD("host", CHARS, WRITTEN, identity.host),
    FIELD("program", CHARS, WRITTEN, identity.program),
    FIELD("pid", INT32, WRITTEN, identity.pid),
    FIELD("rank", INT32, WRITTEN, identity.rank),
    FIELD("ranks", INT32, WRITTEN, identity.ranks),
    FIELD("forked", INT32, UNLESS_ZERO, identity.forked),
    FIELD("pid_space", CHARS, WRITTEN, identity.pid_space),
    FIELD("birth", DECIMAL, WRITTEN, identity.birth),
    FIELD("start_unix_ns", DECIMAL, WRITTEN, start_unix_ns),
    FIELD("end_unix_ns", DECIMAL, UNLESS_ZERO, end_unix_ns),
    FIELD("wall_s", AMOUNT, WRITTEN, wall_s),
    FIELD("complete", FLAG, WRITTEN, complete),
    FIELD("replaced", FLAG, UNLESS_ZERO, replaced),
    FIELD("buffered", FLAG, UNLESS_ZERO, buffered),
    FIELD("flush_s", INT32, UNLESS_ZERO, flush_s),
    FIELD("watched", FLAG, UNLESS_ZERO, watched),
    FIELD("damaged", FLAG, UNLESS_ZERO, damaged),
    FIELD("stalled", FLAG, UNLESS_ZERO, stalled),
    FIELD("fenced", FLAG, WRITTEN, fenced),
    FIELD("dropped_events", COUNT, WRITTEN, dropped_events),
    FIELD("unmatched_ends", COUNT, WRITTEN, unmatched_ends),
    FIELD("folded", COUNT, WRITTEN, folded),
    FIELD("peak_resident_bytes", COUNT, WRITTEN, peak_resident_bytes),
    FIELD("threads", INT32, UNLESS_ZERO, threads),
    FIELD("main_cpu_wait_s", AMOUNT, UNLESS_ZERO, main_cpu_wait_s),
    FIELD("cpu_speed", COUNT, UNLESS_ZERO, cpu_speed),
    FIELD("user_s", AMOUNT, UNLESS_ZERO, cpu.user_s),
    FIELD("system_s", AMOUNT, UNLESS_ZERO, cpu.system_s),
    FIELD("cpu_wait_s", AMOUNT, UNLESS_ZERO, cpu.wait_s),
    FIELD("mpi_cpu_s", AMOUNT, UNLESS_ZERO, cpu.mpi_s),
    FIELD("openmp_cpu_s", AMOUNT, UNLESS_ZERO, cpu.openmp_s),
    FIELD("involuntary_switches", COUNT, UNLESS_ZERO, cpu.involuntary_switches),
    FIELD("lost_samples", COUNT, UNLESS_ZERO, cpu.lost_samples),
    FIELD("busy_threads", INT32, UNLESS_ZERO, cpu.threads),
    FIELD("cpu_count", INT32, UNLESS_ZERO, cpu.cpu_count),
    FIELD("cpus", CHARS, UNLESS_ZERO, cpu.cpus),
    FIELD("unsampled_threads", INT32, UNLESS_ZERO, cpu.unsampled_threads),
    FIELD("sampling_errno", INT32, UNLESS_ZERO, cpu.refusal),
    {0},
};

static const char *const unfinished_states[] = {
    [LIVENESS_DEAD] = "killed", [LIVENESS_ALIVE] = "running", [LIVENESS_UNKNOWN] = "unknown"};

static int32_t not_negative(int32_t number) {
    return number < 0 ? 0 : number;
}

void process_from_header(struct process *process, const struct spool_header *header) {
    const struct identity *from = &header->process;
    *process = (struct process){
        .identity = {.birth = from->birth & INT64_MAX,
                     .pid = not_negative(from->pid),
                     .rank = not_negative(from->rank),
                     .ranks = not_negative(from->ranks),
                     .forked = from->forked != 0},
        .start_unix_ns = header->start_unix_ns,
        .complete = header->end_tick != 0,
        .buffered = !header->end_tick && !header->mapped,
        .contents = (uint8_t)header->contents,
        .flush_s =
            header->end_tick || header->mapped ? 0 : (int32_t)((header->flush_ms + 999ULL) / 1000),
        .stalled = header->stalled != 0,
        .fenced = header->fenced != 0,
        .dropped_events = spool_dropped_events(header),
        .unmatched_ends = header->unmatched_ends,
        .folded = header->folded,
        .peak_resident_bytes = header->peak_resident_bytes,
        .cpu_speed = header->cpu_speed,
    };
    struct identity *to = &process->identity;
    display_copy(to->run, sizeof to->run, from->run);
    display_copy(to->host, sizeof to->host, from->host);
    display_copy(to->program, sizeof to->program, from->program);
    display_copy(to->pid_space, sizeof to->pid_space, from->pid_space);
}

void process_from_spool(struct process *process, const struct spool *spool, uint64_t last_tick) {
    const struct spool_header *header = &spool->header;
    process_from_header(process, header);
    uint64_t from = header->epoch_tick;
    process->wall_s = last_tick > from ? spool_seconds(spool, last_tick - from) : 0;
    double recorded_s =
        last_tick > header->start_tick ? spool_seconds(spool, last_tick - header->start_tick) : 0;
    /* After a reset, the wall time is only a part of the life in which it waited. */
    process->main_cpu_wait_s =
        (double)header->cpu_wait_ns * 1e-9 * fmin(process->wall_s / recorded_s, 1);
    if (__builtin_add_overflow(header->start_unix_ns, (int64_t)fmin(recorded_s * 1e9, 1e18),
                               &process->end_unix_ns))
        process->end_unix_ns = 0;
    process->watched =
        !process->complete && (process->buffered || spool->last_tick > header->alive_tick);
    process->liveness = spool->liveness;
    process->damaged = spool->damaged;
}

const char *process_state(const struct process *process) {
    return process->complete   ? "finished"
           : process->replaced ? "replaced"
                               : unfinished_states[process->liveness];
}

cJSON *process_to_json(const struct process *process) {
    /* In the JSON, "complete" means that nothing is missing, and "state" whether it finished. */
    struct process written = *process;
    written.complete = process_is_whole(process);
    cJSON *object = json_of_fields(fields, &written);
    return json_if(json_put_text(object, "state", process_state(process)), object);
}

bool process_from_json(struct process *process, const cJSON *object) {
    *process = (struct process){.complete = true};
    if (json_get_fields(object, fields, process))
        return false;
    if (process->buffered && !process->flush_s)
        process->flush_s = SPOOL_FLUSH_SECONDS;
    const char *state = json_member_text(object, "state");
    process->complete |= state && strcmp(state, "finished") == 0;
    for (enum liveness liveness = 0; state && liveness <= LIVENESS_UNKNOWN; liveness++)
        if (strcmp(state, unfinished_states[liveness]) == 0)
            process->liveness = liveness;
    return true;
}
