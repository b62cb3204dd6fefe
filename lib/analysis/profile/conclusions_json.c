#include "analysis/profile/conclusions_json.h"

#define RANK(member, type, presence) JSON_FIELD(#member, type, presence, struct mpi_rank, member)
#define TRAFFIC(member, type) JSON_FIELD(#member, type, NEEDED, struct traffic, member)
#define EFFICIENCY(member) JSON_FIELD(#member, AMOUNT, NEEDED, struct efficiency, member)

const struct json_field mpi_rank_fields[] = {
    RANK(rank, INT32, NEEDED),
    RANK(run_s, AMOUNT, NEEDED),
    RANK(mpi_s, AMOUNT, NEEDED),
    JSON_FIELD("finalized", FLAG, WRITTEN, struct mpi_rank, has_finalized),
    RANK(moved_bytes, COUNT, WRITTEN),
    RANK(paused_s, AMOUNT, UNLESS_ZERO),
    RANK(open_s, AMOUNT, UNLESS_ZERO),
    RANK(polling_s, AMOUNT, UNLESS_ZERO),
    RANK(other_threads_s, AMOUNT, UNLESS_ZERO),
    RANK(takes_any, FLAG, UNLESS_ZERO),
    {0},
};

const struct json_field traffic_fields[] = {
    TRAFFIC(from, INT32), TRAFFIC(to, INT32), TRAFFIC(bytes, COUNT), {0}};

static const struct json_field efficiency_fields[] = {EFFICIENCY(parallel),
                                                      EFFICIENCY(load_balance),
                                                      EFFICIENCY(communication),
                                                      EFFICIENCY(mpi_share),
                                                      {0}};

static const struct json_field finding_fields[] = {
    JSON_FIELD("gain_s", AMOUNT, UNLESS_ZERO, struct finding, gain_s), {0}};

cJSON *finding_to_json(const struct finding *finding) {
    cJSON *object = cJSON_CreateObject();
    bool sound = json_put(object, "kind", cJSON_CreateString(finding->kind));
    cJSON *ranks = sound ? cJSON_AddArrayToObject(object, "ranks") : NULL;
    VECTOR_EACH (rank, finding->ranks)
        sound = sound && json_append(ranks, json_number(*rank));
    return json_if(
        sound && ranks &&
            json_put(object, "name",
                     finding->name ? cJSON_CreateString(finding->name) : cJSON_CreateNull()) &&
            json_put(object, "text", cJSON_CreateString(finding->text)) &&
            json_put_fields(object, finding_fields, finding),
        object);
}

static const char *text_in(struct profile *profile, const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(object, key));
    return text ? profile_text(profile, text) : NULL;
}

static bool read_finding(struct profile *profile, struct finding *finding, const cJSON *object) {
    const cJSON *ranks = cJSON_GetObjectItemCaseSensitive(object, "ranks");
    for (const cJSON *rank = ranks ? ranks->child : NULL; rank; rank = rank->next)
        if (!cJSON_IsNumber(rank) || !VECTOR_APPEND(finding->ranks, rank->valueint))
            return false;
    finding->name = text_in(profile, object, "name");
    return (finding->kind = text_in(profile, object, "kind")) &&
           (finding->text = text_in(profile, object, "text")) &&
           !json_get_fields(object, finding_fields, finding);
}

bool findings_read(struct profile *profile, const cJSON *value) {
    struct finding *finding = VECTOR_PUSH(profile->findings);
    return finding && read_finding(profile, finding, value);
}

bool findings_write(const struct profile *profile, cJSON *top) {
    cJSON *array = cJSON_AddArrayToObject(top, "findings");
    bool sound = array;
    VECTOR_EACH (finding, profile->findings)
        sound = sound && json_append(array, finding_to_json(finding));
    return sound;
}

bool verdict_read(struct profile *profile, const cJSON *value) {
    return read_finding(profile, &profile->verdict, value);
}

bool verdict_write(const struct profile *profile, cJSON *top) {
    return !profile->verdict.ranks.count ||
           json_put(top, "verdict", finding_to_json(&profile->verdict));
}

/* One rank of several has no balance. */
bool efficiency_write(const struct profile *profile, cJSON *top) {
    struct efficiency efficiency = mpi_efficiency(&profile->mpi);
    return efficiency.run_s <= 0 || !mpi_pauses_agree(&profile->mpi) ||
           (profile->mpi.ranks.count == 1 && profile->processes.items->identity.ranks != 1) ||
           json_put(top, "efficiency", json_of_fields(efficiency_fields, &efficiency));
}

bool mpi_rank_read(struct profile *profile, const cJSON *value) {
    struct mpi_rank *rank = VECTOR_PUSH(profile->mpi.ranks);
    return rank && !json_get_fields(value, mpi_rank_fields, rank);
}

bool traffic_read(struct profile *profile, const cJSON *value) {
    struct traffic *traffic = VECTOR_PUSH(profile->mpi.traffic);
    return traffic && !json_get_fields(value, traffic_fields, traffic);
}
