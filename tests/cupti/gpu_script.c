/* Plays its arguments as a CUDA program, on the mock GPU. A word is a verb and its operands,
 * separated by '='; "repeat", "threads", "fork" and "hostfunction" take the words up to their
 * "end". */
#include "mock_gpu.h"

#include <cupti_driver_cbid.h>
#include <dlfcn.h>
#include <errno.h>
#include <lapse/lapse.h>
#include <lapse/tool.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define CALL_ID(function) CUPTI_DRIVER_TRACE_CBID_##function
#define HOOK(name) ((lapse_hook_##name *)dlsym(bare_tool, "kokkosp_" #name))

struct word {
    const char *verb, *operands[3];
};

/* Set by "host=PATH": the tool is then called as Kokkos would, in place of liblapse. */
static void *bare_tool;
static struct section {
    const char *name;
    lapse_section *handle;
    uint32_t id;
} sections[16];

static bool is(const struct word *word, const char *verb) {
    return strcmp(word->verb, verb) == 0;
}

static uint64_t number(const struct word *word, size_t at, uint64_t otherwise) {
    return word->operands[at] ? strtoull(word->operands[at], NULL, 10) : otherwise;
}

static struct section *section_named(const char *name) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    struct section *section = sections;
    while (section->name && strcmp(section->name, name) != 0)
        section++;
    if (!section->name && bare_tool)
        HOOK(create_profile_section)(name, &section->id);
    else if (!section->name)
        section->handle = lapse_section_create(name);
    section->name = name;
    pthread_mutex_unlock(&lock);
    return section;
}

static bool call_as_kokkos(const struct word *word) {
    static _Thread_local uint64_t kernel;
    const char *name = word->operands[0];
    if (is(word, "push"))
        HOOK(push_profile_region)(name);
    else if (is(word, "pop"))
        HOOK(pop_profile_region)();
    else if (is(word, "start"))
        HOOK(start_profile_section)(section_named(name)->id);
    else if (is(word, "stop"))
        HOOK(stop_profile_section)(section_named(name)->id);
    else if (is(word, "for"))
        HOOK(begin_parallel_for)(name, LAPSE_DEVICE(2, 0), &kernel);
    else if (is(word, "rof"))
        HOOK(end_parallel_for)(kernel);
    else if (is(word, "finalize"))
        HOOK(finalize_library)();
    else
        return false;
    return true;
}

static bool call_lapse(const struct word *word) {
    const char *name = word->operands[0];
    if (is(word, "push"))
        lapse_region_push(name);
    else if (is(word, "pop"))
        lapse_region_pop();
    else if (is(word, "start"))
        lapse_section_start(section_named(name)->handle);
    else if (is(word, "stop"))
        lapse_section_stop(section_named(name)->handle);
    else if (is(word, "init"))
        lapse_init(NULL, NULL);
    else if (is(word, "reset"))
        lapse_reset();
    else if (is(word, "report"))
        lapse_report();
    else if (is(word, "finalize"))
        lapse_finalize();
    else
        return false;
    return true;
}

/* VERB=name=microseconds=stream */
static bool launch_kernel(const struct word *word) {
    static const char *const verbs[] = {
        [MOCK_PLAIN] = "kernel",    [MOCK_UNTIMED] = "untimed",      [MOCK_LATE] = "late",
        [MOCK_ENDLESS] = "endless", [MOCK_EARLY] = "early",          [MOCK_BESIDE] = "beside",
        [MOCK_FOREIGN] = "foreign", [MOCK_INCOMPLETE] = "incomplete"};
    for (enum mock_fate fate = 0; fate < COUNT_OF(verbs); fate++) {
        if (!is(word, verbs[fate]) && !is(word, "stray"))
            continue;
        struct mock_work work = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                 (uint32_t)number(word, 2, 7),
                                 word->operands[0],
                                 number(word, 1, 10),
                                 0,
                                 fate};
        errno = EDOM;
        mock_call(is(word, "stray") ? 0 : CALL_ID(cuLaunchKernel), &work, 1);
        mock_require(errno == EDOM, "errno is kept");
        return true;
    }
    return false;
}

/* graph=kernels: of 10 microseconds each, the second beside the first. */
static void launch_graph(const struct word *word) {
    static const char *const names[] = {"first", "second", "third"};
    struct mock_work works[300];
    size_t count = number(word, 0, 3);
    for (size_t at = 0; at < count; at++)
        works[at] =
            (struct mock_work){CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 7, names[at % 3], 10, 0,
                               at == 1 ? MOCK_BESIDE : MOCK_PLAIN};
    mock_call(CALL_ID(cuGraphLaunch), works, count);
}

/* VERB=bytes: it takes 4 microseconds. */
static void move_bytes(const struct word *word, CUpti_CallbackId id, CUpti_ActivityKind kind) {
    mock_call(id, &(struct mock_work){kind, 7, NULL, 4, number(word, 0, 0), MOCK_PLAIN}, 1);
}

static bool call_cuda(const struct word *word) {
    if (is(word, "graph"))
        launch_graph(word);
    else if (is(word, "copy"))
        move_bytes(word, CALL_ID(cuMemcpyHtoDAsync_v2), CUPTI_ACTIVITY_KIND_MEMCPY);
    else if (is(word, "peer"))
        move_bytes(word, CALL_ID(cuMemcpyPeerAsync), CUPTI_ACTIVITY_KIND_MEMCPY2);
    else if (is(word, "fill"))
        move_bytes(word, CALL_ID(cuMemsetD8_v2), CUPTI_ACTIVITY_KIND_MEMSET);
    else if (is(word, "capture"))
        mock_call(CALL_ID(cuStreamBeginCapture_v2), NULL, 0);
    else if (is(word, "captured"))
        mock_call(CALL_ID(cuStreamEndCapture), NULL, 0);
    else if (is(word, "wait"))
        mock_finish_work();
    else if (is(word, "backwards"))
        mock_deliver_backwards();
    else if (is(word, "drop"))
        mock_drop(number(word, 0, 1));
    else if (is(word, "fatal"))
        mock_fail_fatally();
    else if (is(word, "device"))
        mock_set_device((uint32_t)number(word, 0, 0));
    else if (is(word, "devicereset") || is(word, "destroy"))
        mock_destroy_context(is(word, "devicereset"));
    else
        return launch_kernel(word);
    return true;
}

static void print_resident_memory(void) {
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    fclose(status);
}

static void act(const struct word *word) {
    if ((bare_tool ? call_as_kokkos : call_lapse)(word) || call_cuda(word))
        return;
    if (is(word, "host")) {
        bare_tool = dlopen(word->operands[0], RTLD_NOW | RTLD_GLOBAL);
        mock_require(bare_tool, "the tool loads");
        HOOK(init_library)(0, 20211015, 0, NULL);
    } else if (is(word, "waits")) {
        printf("%u waits\n", mock_waits());
    } else if (is(word, "masks")) {
        printf("%u\n", mock_masks());
    } else if (is(word, "resident")) {
        print_resident_memory();
    } else {
        mock_require(is(word, "hang"), "the verb is known");
        puts("hanging");
        fflush(stdout);
        for (;;)
            pause();
    }
}

static bool opens_block(const struct word *word) {
    return is(word, "repeat") || is(word, "threads") || is(word, "fork") ||
           is(word, "hostfunction");
}

static struct word *end_of_block(struct word *word) {
    for (int depth = 1; depth;) {
        word++;
        depth += opens_block(word) - is(word, "end");
    }
    return word;
}

static void *play(void *words);

static void play_block(struct word *opening) {
    uint64_t count = number(opening, 0, 1);
    if (is(opening, "repeat")) {
        while (count--)
            play(opening + 1);
    } else if (is(opening, "threads")) {
        pthread_t threads[16];
        for (size_t at = 0; at < count; at++)
            pthread_create(&threads[at], NULL, play, opening + 1);
        for (size_t at = 0; at < count; at++)
            pthread_join(threads[at], NULL);
    } else if (is(opening, "hostfunction")) {
        mock_launch_host_function(play, opening + 1);
    } else if (fflush(stdout), fork() == 0) {
        play(opening + 1);
        exit(0);
    } else {
        int status = 1;
        wait(&status);
        mock_require(status == 0, "the child ends well");
    }
}

static void *play(void *words) {
    for (struct word *word = words; !is(word, "end"); word++) {
        if (opens_block(word)) {
            play_block(word);
            word = end_of_block(word);
        } else {
            act(word);
        }
    }
    return NULL;
}

int main(int argc, char **argv) {
    static struct word words[256];
    for (int at = 1; at < argc; at++) {
        struct word *word = &words[at - 1];
        word->verb = strsep(&argv[at], "=");
        for (size_t i = 0; i < COUNT_OF(word->operands); i++)
            word->operands[i] = strsep(&argv[at], "=");
    }
    words[argc - 1].verb = "end";
    play(words);
    return 0;
}
