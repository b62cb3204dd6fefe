#include "analysis/compare/run_set.h"

#include "analysis/profile/json_walk.h"
#include "analysis/run/run_profile.h"
#include "analysis/run/set_id.h"
#include "support/message.h"

#include <string.h>

struct saved_set {
    struct run_set *set;
    const char *path;
};

static const char *id_of(const struct profile *run) {
    return run->processes.items->identity.run;
}

/* Takes the profile over. */
static bool add_run(struct run_set *set, struct profile *profile) {
    struct profile *added = VECTOR_PUSH(set->runs);
    if (added) {
        *added = *profile;
        *profile = (struct profile){0};
    } else {
        message("not enough memory to read a set of runs. Read it where there is more");
        profile_free(profile);
    }
    return added;
}

static bool see_saved_key(void *context, const char *key, const cJSON *value, bool is_element) {
    const struct saved_set *saved = context;
    if (strcmp(key, SET_SIZE_KEY) == 0)
        saved->set->size = (size_t)set_place_of(id_of(saved->set->runs.items)).size;
    if (strcmp(key, SET_RUNS_KEY) != 0 || !is_element)
        return true;
    char *text = cJSON_PrintUnformatted(value);
    struct profile profile;
    bool read = text && profile_parse_json(&profile, text, strlen(text), saved->path) &&
                add_run(saved->set, &profile);
    cJSON_free(text);
    return read;
}

static bool read_saved(struct run_set *set, const char *path) {
    size_t size = 0;
    char *text = json_load(path, SIZE_MAX - 1, &size);
    bool read = text && json_walk(text, size, see_saved_key, &(struct saved_set){set, path});
    free(text);
    return read;
}

static bool has_number(const struct run_set *set, int32_t number) {
    VECTOR_EACH (run, set->runs)
        if (set_place_of(id_of(run)).number == number)
            return true;
    return false;
}

/* Where the command made several launches, the last one stands for each repeat. */
static bool read_if_member(void *context, struct run *run) {
    struct run_set *set = context;
    const char *id = run->processes.items->process.identity.run;
    if (!ids_share_a_set(id, id_of(set->runs.items)) || has_number(set, set_place_of(id).number))
        return true;
    struct profile profile;
    bool read = run_read_profile(&profile, run, (struct run_reading){0});
    set->has_unreadable |= !read;
    return !read || add_run(set, &profile);
}

bool run_set_read(struct run_set *set, struct profile *last, const struct run *run, bool is_alone) {
    /* The file that cannot be read may be all there is of the newest run. */
    *set = (struct run_set){.size = 1, .has_unreadable = run->unreadable};
    if (!add_run(set, last))
        return false;
    struct set_place place = set_place_of(id_of(set->runs.items));
    if (is_alone || !place.size)
        return true;
    const struct process *listed = &run->processes.items->process;
    if (run->is_folder && *listed->identity.run) {
        set->size = (size_t)place.size;
        return run_visit_all(run->path, read_if_member, set);
    }
    const char *path = run->processes.items->paths[FILE_PROFILE];
    return !path || read_saved(set, path);
}

const struct profile *run_set_fastest(const struct run_set *set) {
    const struct profile *fastest = set->runs.items;
    VECTOR_EACH (run, set->runs)
        if (run->complete != fastest->complete ? run->complete : run->wall_s < fastest->wall_s)
            fastest = run;
    return fastest;
}

void run_set_free(struct run_set *set) {
    VECTOR_EACH (run, set->runs)
        profile_free(run);
    VECTOR_FREE(set->runs);
}
