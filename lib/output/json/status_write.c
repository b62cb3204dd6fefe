#include "output/json/status_write.h"

#include "analysis/findings/job_state.h"
#include "analysis/profile/conclusions_json.h"
#include "analysis/spool/name_text.h"
#include "output/json/profile_write.h"

static cJSON *number_or_any(int32_t value) {
    return value >= 0              ? json_number(value)
           : value == MPI_PEER_ANY ? cJSON_CreateString("any")
                                   : cJSON_CreateNull();
}

static cJSON *wait_json(const struct job_state *job, const struct snapshot *snapshot,
                        const struct spool_mpi_wait *wait) {
    static const char *const kinds[] = {"unknown", "send", "receive", "collective", "collective"};
    cJSON *object = cJSON_CreateObject();
    bool sound = json_put_text(object, "kind", kinds[wait->kind]);
    if (wait->kind != MPI_WAIT_UNKNOWN)
        sound =
            sound &&
            json_put_text(object, "function", snapshot_function(snapshot, wait->function)) &&
            json_put(object, "communicator",
                     cJSON_CreateString(snapshot_communicator(snapshot, wait->communicator).text));
    if (wait->kind >= MPI_WAIT_COLLECTIVE)
        sound = sound && json_put_number(object, "number", (double)wait->ordinal);
    else if (wait->kind != MPI_WAIT_UNKNOWN)
        sound = sound && json_put(object, "peer", number_or_any(wait->peer)) &&
                json_put(object, "tag", number_or_any(wait->tag)) &&
                json_put(object, "matched", cJSON_CreateBool(job_has_matched(job, snapshot, wait)));
    return json_if(sound, object);
}

static bool put_code(cJSON *object, const char *key, const struct snapshot_code *code) {
    return (!code->function || json_put_text(object, key, code->function)) &&
           (!code->source || json_put_text(object, "source", code->source));
}

static cJSON *busy_json(const struct snapshot *snapshot) {
    cJSON *object = cJSON_CreateObject();
    return json_if(json_put_number(object, "rank", snapshot->rank) &&
                       json_put_number(object, "pid", snapshot->pid) &&
                       put_code(object, "function", &snapshot->busy),
                   object);
}

static cJSON *call_json(const struct job_state *job, const struct snapshot *snapshot,
                        const struct snapshot_call *call) {
    cJSON *object = cJSON_CreateObject();
    bool sound = json_put_number(object, "rank", snapshot->rank) &&
                 json_put_number(object, "pid", snapshot->pid) &&
                 json_put_text(object, "function", snapshot_function(snapshot, call->function)) &&
                 json_put(object, "age_s", json_amount(call->age_s)) &&
                 json_put(object, "polling", cJSON_CreateBool(call->state == MPI_STATE_POLLS)) &&
                 put_code(object, "caller", &snapshot->caller);
    cJSON *waits = sound ? cJSON_AddArrayToObject(object, "waits") : NULL;
    for (uint32_t at = 0; at < call->wait_count; at++)
        sound =
            sound && json_append(waits, wait_json(job, snapshot,
                                                  &snapshot->waits.items[call->first_wait + at]));
    return json_if(sound && waits, object);
}

static cJSON *process_json(const struct process *process) {
    cJSON *object = process_to_json(process);
    return json_if(process->complete || json_put(object, "idle_s", json_amount(process->idle_s)),
                   object);
}

static cJSON *latest_json(const struct latest *latest) {
    static const struct json_field fields[] = {
        JSON_FIELD("count", INT32, NEEDED, struct spread, count),
        JSON_FIELD("min", NUMBER, NEEDED, struct spread, min),
        JSON_FIELD("min_rank", INT32, NEEDED, struct spread, min_at),
        JSON_FIELD("max", NUMBER, NEEDED, struct spread, max),
        JSON_FIELD("max_rank", INT32, NEEDED, struct spread, max_at),
        {0},
    };
    const char *kind = latest->is_pace ? "call_to_call" : text_of_kind(latest->kind);
    cJSON *object = cJSON_CreateObject();
    bool sound = json_put_text(object, "name", latest->name) &&
                 json_put_text(object, "kind", kind) &&
                 json_put_number(object, "mean", latest->sum / latest->value.count) &&
                 json_put_fields(object, fields, &latest->value) &&
                 (!latest->iteration.count ||
                  json_put(object, "iteration", json_of_fields(fields, &latest->iteration)));
    return json_if(sound, object);
}

bool status_write_json(const struct profile *profile, FILE *out) {
    struct job_state job;
    fputs("{\"format\":\"lapse-status\",\"version\":1,\n\"verdict\":", out);
    bool sound =
        job_state_read(&job, profile) && json_print(finding_to_json(&profile->verdict), out);
    fputs(",\n\"missing_ranks\":", out);
    sound = sound && json_print(profile->missing_ranks ? cJSON_CreateString(profile->missing_ranks)
                                                       : cJSON_CreateNull(),
                                out);
    fputs(",\n\"processes\":[", out);
    VECTOR_EACH (process, profile->processes)
        sound = sound &&
                json_write_element(process_json(process), process == profile->processes.items, out);
    fputs("],\n\"latest\":[", out);
    VECTOR_EACH (latest, profile->latest)
        sound =
            sound && json_write_element(latest_json(latest), latest == profile->latest.items, out);
    fputs("],\n\"calls\":[", out);
    size_t count = 0;
    VECTOR_EACH (snapshot, profile->snapshots)
        VECTOR_EACH (call, (*snapshot)->calls)
            sound = sound && json_write_element(call_json(&job, *snapshot, call), !count++, out);
    job_state_free(&job);
    fputs("],\n\"busy\":[", out);
    count = 0;
    VECTOR_EACH (snapshot, profile->snapshots)
        if ((*snapshot)->busy.function)
            sound = sound && json_write_element(busy_json(*snapshot), !count++, out);
    sound = sound && fputs("]", out) >= 0 && profile_write_threads(profile, out);
    return sound && fputs("]}\n", out) >= 0 && !ferror(out);
}
