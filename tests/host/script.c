/* Makes the calls that its arguments name, in order. A word is VERB or VERB:TEXT. Sections, ranges
 * and kernels are known by their names. "on:N" moves to thread N, where 0 is main, and "end:N" ends
 * that thread. "with:CATEGORY" gives the next call attributes. The text NULL is a null pointer. */
#include <errno.h>
#include <lapse/lapse.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SAY(format, ...) dprintf(1, "program: " format "\n", ##__VA_ARGS__)
#define IS(word) (strcmp(verb, word) == 0)

static struct variable {
    const char *name;
    lapse_section *section;
    uint64_t token;
    lapse_scope scope;
} variables[256];

static struct variable *variable(const char *name) {
    name = name ? name : "NULL";
    struct variable *found = variables;
    while (found->name && strcmp(found->name, name) != 0)
        found++;
    found->name = name;
    return found;
}

static void fence(uint32_t device) {
    SAY("fence %x", device);
    lapse_fence_end(lapse_fence_begin("the program's own", device));
}

static bool call_span(const char *verb, const char *text, const lapse_attributes *with) {
    struct variable *named = variable(text);
    if (IS("create"))
        named->section = with ? lapse_section_create_with(text, with) : lapse_section_create(text);
    else if (IS("start"))
        lapse_section_start(named->section);
    else if (IS("stop"))
        lapse_section_stop(named->section);
    else if (IS("destroy"))
        lapse_section_destroy(named->section);
    else if (IS("push"))
        with ? lapse_region_push_with(text, with) : lapse_region_push(text);
    else if (IS("lap"))
        lapse_lap_push(strtol(named->name, NULL, 10));
    else if (IS("pop"))
        lapse_region_pop();
    else if (IS("scope"))
        with ? lapse_scope_push_with(&named->scope, text, with)
             : lapse_scope_push(&named->scope, text);
    else if (IS("leave"))
        lapse_scope_pop(&named->scope);
    else if (IS("range"))
        named->token = with ? lapse_range_begin_with(text, with) : lapse_range_begin(text);
    else if (IS("end_range"))
        lapse_range_end(named->token);
    else if (IS("for") || IS("reduce") || IS("scan"))
        named->token = lapse_kernel_begin(IS("for")      ? LAPSE_PARALLEL_FOR
                                          : IS("reduce") ? LAPSE_PARALLEL_REDUCE
                                                         : LAPSE_PARALLEL_SCAN,
                                          text, LAPSE_DEVICE(1, 1));
    else if (IS("end_kernel"))
        lapse_kernel_end(named->token);
    else if (IS("fence"))
        named->token = lapse_fence_begin(text, 0);
    else if (IS("end_fence"))
        lapse_fence_end(named->token);
    else if (IS("copy"))
        lapse_copy_begin("Cuda", text, named, NULL, "source", NULL, 64);
    else if (IS("fill"))
        lapse_copy_begin("Cuda", text, named, "Host", "Scalar", NULL, 64);
    else if (IS("end_copy"))
        lapse_copy_end();
    else
        return false;
    return true;
}

static bool call_event(const char *verb, const char *text, const lapse_attributes *with) {
    lapse_figures figures = {.size = sizeof figures, .calls = 1};
    if (IS("mark"))
        with ? lapse_mark_with(text, with) : lapse_mark(text);
    else if (IS("counter"))
        lapse_counter(text, 0.5);
    else if (IS("time"))
        lapse_time_add(text, 2.5);
    else if (IS("metadata"))
        lapse_metadata(text, text);
    else if (IS("thread"))
        lapse_thread_name(text);
    else if (IS("allocate"))
        lapse_allocated(text, text, text, text ? 8 : 0);
    else if (IS("deallocate"))
        lapse_deallocated(text, text, text, text ? 8 : 0);
    else if (IS("category"))
        SAY("category %u", lapse_category(text, 0xff112233));
    else if (IS("depth"))
        SAY("depth %d", lapse_region_depth());
    else if (IS("listening"))
        SAY("listening %u", lapse_listening);
    else if (IS("query") && lapse_query(text, &figures) >= 0)
        SAY("calls %d", (int)figures.calls);
    else
        return false;
    return true;
}

static bool call_control(const char *verb, const char *text) {
    if (IS("pause"))
        lapse_pause();
    else if (IS("resume"))
        lapse_resume();
    else if (IS("report"))
        lapse_report();
    else if (IS("reset"))
        lapse_reset();
    else if (IS("finalize"))
        lapse_finalize();
    else if (IS("set_fence"))
        lapse_set_fence(text ? fence : NULL);
    else if (IS("chdir"))
        return text && chdir(text) == 0;
    else if (IS("say"))
        SAY("%s", text ? text : "");
    else
        return false;
    return true;
}

static void call(char *word) {
    static lapse_attributes attributes = {sizeof attributes, 0, 12, "src/solver/file.c"};
    static const lapse_attributes *with;
    const char *verb = strsep(&word, ":");
    const char *text = !word ? "" : strcmp(word, "NULL") == 0 ? NULL : word;
    errno = EXDEV;
    if (IS("with")) {
        attributes.category = (uint32_t)strtoul(text ? text : "0", NULL, 10);
        with = &attributes;
        return;
    }
    if (!call_span(verb, text, with) && !call_event(verb, text, with) && !call_control(verb, text))
        SAY("unknown verb %s", verb);
    if (errno != EXDEV)
        fprintf(stderr, "%s changed errno\n", verb);
    with = NULL;
}

static struct worker {
    pthread_t thread;
    sem_t wake;
    bool running;
    char *word; /* NULL to end */
} workers[4];
static sem_t done;

static void *work(void *argument) {
    struct worker *worker = argument;
    while (sem_wait(&worker->wake) == 0 && worker->word) {
        call(worker->word);
        sem_post(&done);
    }
    return NULL;
}

static void hand_to(struct worker *worker, char *word) {
    if (!worker->running) {
        sem_init(&worker->wake, 0, 0);
        pthread_create(&worker->thread, NULL, work, worker);
    }
    worker->word = word;
    worker->running = word != NULL;
    sem_post(&worker->wake);
    if (word)
        sem_wait(&done);
    else
        pthread_join(worker->thread, NULL);
}

/* "init" hands the words from there on to lapse_init, which takes out the flags. */
int main(int argc, char **argv) {
    sem_init(&done, 0, 0);
    int on = 0;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "init") == 0) {
            int left = argc - i;
            int help = lapse_init(&left, argv + i);
            argc = i + left;
            SAY("init %d, %d left%s", help, left - 1, argv[argc] ? ", unterminated" : "");
        } else if (strncmp(argv[i], "on:", 3) == 0) {
            on = argv[i][3] - '0';
        } else if (strncmp(argv[i], "end:", 4) == 0) {
            hand_to(&workers[argv[i][4] - '0'], NULL);
            on = 0;
        } else if (on) {
            hand_to(&workers[on], argv[i]);
        } else {
            call(argv[i]);
        }
    }
    return 0;
}
