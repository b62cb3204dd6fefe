/* Makes a spool's outputs as the timer does, on a thread with a small stack.
 * Usage: report_in_program SPOOL [SECTION]: prints the JSON, or the section's figures.
 *        report_in_program SPOOL --starve: fails each allocation in turn. */
#include "analysis/profile/profile.h"
#include "output/json/profile_write.h"
#include "output/text/profile_table.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>

static long allocations, failing = -1;
static bool keeps_failing;

static bool is_granted(void) {
    allocations++;
    return failing < 0 || (keeps_failing ? allocations <= failing : allocations != failing + 1);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker's names. */
#define WRAP(type, name, parameters, arguments)                                                    \
    type __real_##name parameters;                                                                 \
    type __wrap_##name parameters {                                                                \
        return is_granted() ? __real_##name arguments : NULL;                                      \
    }
WRAP(void *, malloc, (size_t size), (size))
WRAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP(void *, reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP(char *, strdup, (const char *text), (text))
WRAP(char *, strndup, (const char *text, size_t size), (text, size))
/* NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses) */

/* The JSON, which the caller frees, or NULL if making it failed. */
static char *make_outputs(const struct spool *spool) {
    char *json = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&json, &size);
    FILE *sink = fopen("/dev/null", "w");
    struct profile profile;
    bool made = profile_from_spool(&profile, spool);
    if (made)
        profile_print_table(&profile, sink);
    made = made && profile_write_json(&profile, out);
    profile_free(&profile);
    fclose(sink);
    fclose(out);
    if (made)
        return json;
    free(json);
    return NULL;
}

static void starve(const struct spool *spool) {
    allocations = 0;
    char *whole = make_outputs(spool);
    long needed = allocations;
    long refused = 0;
    long wrong = 0;
    for (long attempt = 0; attempt < 2 * needed; attempt++) {
        allocations = 0;
        failing = attempt / 2;
        keeps_failing = attempt % 2;
        char *json = make_outputs(spool);
        refused += !json;
        wrong += json && (!whole || strcmp(json, whole) != 0);
        free(json);
    }
    free(whole);
    printf("{\"refused\": %ld, \"wrong\": %ld}\n", refused, wrong);
}

static void query(const struct spool *spool, const char *name) {
    struct profile profile;
    /* As a program that was built before the last member was added. */
    lapse_figures figures = {.size = offsetof(lapse_figures, p99_s), .p99_s = -1};
    if (profile_from_spool(&profile, spool) && profile_query(&profile, name, &figures))
        printf("%" PRIu64 " %g %g %g %g %g\n", figures.calls, figures.total_s, figures.mean_s,
               figures.min_s, figures.max_s, figures.p99_s);
    profile_free(&profile);
}

static void *work(void *arguments) {
    char **argv = arguments;
    struct spool spool;
    if (!spool_open(&spool, argv[1]))
        return NULL;
    if (!argv[2]) {
        char *json = make_outputs(&spool);
        fputs(json ? json : "", stdout);
        free(json);
    } else if (strcmp(argv[2], "--starve") == 0) {
        starve(&spool);
    } else {
        query(&spool, argv[2]);
    }
    spool_close(&spool);
    return NULL;
}

int main(int argc, char **argv) {
    cJSON_InitHooks(&(cJSON_Hooks){__wrap_malloc, free});
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN + 48 * 1024);
    pthread_t thread;
    return argc < 2 || pthread_create(&thread, &attributes, work, argv) ||
           pthread_join(thread, NULL);
}
