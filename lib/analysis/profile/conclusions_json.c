#include "analysis/profile/conclusions_json.h"

#include <string.h>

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
    bool sound = json_put_text(object, "kind", finding->kind);
    cJSON *ranks = sound ? cJSON_AddArrayToObject(object, "ranks") : NULL;
    VECTOR_EACH (rank, finding->ranks)
        sound = sound && json_append(ranks, json_number(*rank));
    return json_if(sound && ranks && json_put_text(object, "name", finding->name) &&
                       json_put_text(object, "text", finding->text) &&
                       json_put_fields(object, finding_fields, finding),
                   object);
}

static const char *text_in(struct profile *profile, const cJSON *object, const char *key) {
    const char *text = json_member_text(object, key);
    return text ? profile_text(profile, text) : NULL;
}

static bool read_finding(struct profile *profile, struct finding *finding, const cJSON *object) {
    const cJSON *ranks = json_member(object, "ranks");
    for (const cJSON *rank = ranks ? ranks->child : NULL; rank; rank = rank->next)
        if (!cJSON_IsNumber(rank) || !VECTOR_APPEND(finding->ranks, rank->valueint))
            return false;
    finding->name = text_in(profile, object, "name");
    return (finding->kind = text_in(profile, object, "kind")) &&
           (finding->text = text_in(profile, object, "text")) &&
           !json_get_fields(object, finding_fields, finding);
}

bool conclusions_read(struct profile *profile, const char *key, const cJSON *value) {
    if (strcmp(key, "mpi_ranks") == 0) {
        struct mpi_rank *rank = VECTOR_PUSH(profile->mpi.ranks);
        return rank && !json_get_fields(value, mpi_rank_fields, rank);
    }
    if (strcmp(key, "traffic") == 0) {
        struct traffic *traffic = VECTOR_PUSH(profile->mpi.traffic);
        return traffic && !json_get_fields(value, traffic_fields, traffic);
    }
    if (strcmp(key, "findings") == 0) {
        struct finding *finding = VECTOR_PUSH(profile->findings);
        return finding && read_finding(profile, finding, value);
    }
    if (strcmp(key, "missing_ranks") == 0)
        return cJSON_IsString(value) &&
               (profile->missing_ranks = profile_text(profile, value->valuestring));
    return strcmp(key, "verdict") != 0 || read_finding(profile, &profile->verdict, value);
}

bool conclusions_write(const struct profile *profile, cJSON *top) {
    struct efficiency efficiency = mpi_efficiency(&profile->mpi);
    /* One rank of several has no balance. */
    bool has_efficiency =
        efficiency.run_s > 0 && mpi_pauses_agree(&profile->mpi) &&
        (profile->mpi.ranks.count > 1 || profile->processes.items->identity.ranks == 1);
    cJSON *findings = NULL;
    bool sound =
        (!profile->missing_ranks || json_put_text(top, "missing_ranks", profile->missing_ranks)) &&
        (!has_efficiency ||
         json_put(top, "efficiency", json_of_fields(efficiency_fields, &efficiency))) &&
        (!profile->verdict.ranks.count ||
         json_put(top, "verdict", finding_to_json(&profile->verdict))) &&
        (findings = cJSON_AddArrayToObject(top, "findings"));
    VECTOR_EACH (finding, profile->findings)
        sound = sound && json_append(findings, finding_to_json(finding));
    return sound;
}
