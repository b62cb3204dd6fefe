#include "outputs.h"

#include "analysis/profile/profile_merge.h"
#include "output/json/comparison_json.h"
#include "output/json/profile_write.h"
#include "output/text/profile_csv.h"
#include "output/text/profile_diff.h"
#include "output/text/profile_table.h"

FILE *stream_of(const uint8_t *data, size_t size) {
    FILE *stream = fmemopen((void *)data, size, "r");
    if (!stream)
        abort();
    return stream;
}

static void check_json(const struct profile *profile) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct profile again;
    if (!out || !profile_write_json(profile, out) || fclose(out) != 0 ||
        !profile_parse_json(&again, text, size, "the JSON just written"))
        abort();
    profile_free(&again);
    free(text);
}

static void compare(const struct profile *old, const struct profile *current, FILE *sink) {
    struct run_set sets[] = {{.runs = {(struct profile *)old, 1, 1}},
                             {.runs = {(struct profile *)current, 1, 1}}};
    struct diff diff = {
        .old = sets, .current = sets + 1, .rules = {1, 10, false, (char *[]){NULL}}};
    if (!diff_find(&diff))
        abort();
    struct gate gate = gate_judge(&diff);
    diff_print(&diff, true, sink);
    diff_write_json(&diff, &gate, sink);
    diff_free(&diff);
}

void make_outputs(const struct profile *profile) {
    FILE *sink = fopen("/dev/null", "w");
    struct profile rank = {0};
    struct profile run = {0};
    if (!sink || !profile_add_process(&rank, profile) || !profile_add_process(&rank, profile) ||
        !profile_add_rank(&run, profile) || !profile_add_rank(&run, &rank))
        abort();
    check_json(profile);
    profile_print_table(profile, sink);
    profile_print_table(&run, sink);
    profile_print(&rank, (struct view){true, true, true, true, 60}, sink);
    profile_print_csv(profile, profile, true, sink);
    compare(profile, &run, sink);
    profile_free(&run);
    profile_free(&rank);
    fclose(sink);
}
