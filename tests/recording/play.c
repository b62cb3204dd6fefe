/* Plays the file "script": one call a line, as "THREAD CALL [ARGUMENT...]", with %XX for odd bytes.
 * Thread 0 is the main one. Calls are made one at a time, each on its thread, and for each a line
 * on stdout gives CLOCK_MONOTONIC just before and just after it. */
#include "faulty_disk.h"

#include <lapse/lapse.h>

#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_THREADS = 16,
    MOST_WORDS = 6,
    MOST_HANDLES = 4096
};

static struct {
    pthread_t thread;
    sem_t turn;
    int is_running;
} workers[MOST_THREADS];
static sem_t done;
static char *words[MOST_WORDS];
static uint64_t handles[MOST_HANDLES];
static int argument_count;
static char **arguments;

static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000 + time.tv_nsec;
}

static int is(const char *call) {
    return strcmp(words[1], call) == 0;
}

static uint64_t number(int word) {
    return strtoull(words[word], NULL, 0);
}

static void fence(uint32_t device) {
    lapse_fence span =
        lapse_fence_begin("Kokkos::Tools::Experimental::Impl: Tool Requested Fence", device);
    fputs("fenced\n", stderr);
    lapse_fence_end(span);
}

static sigjmp_buf landing;

static void jump(int signal_number) {
    siglongjmp(landing, signal_number); /* NOLINT(bugprone-signal-handler): that is the test */
}

/* A name that cannot be read raises a signal inside the call, whose handler does not return. A pop
 * follows. */
static void jump_out_of(const char *call) {
    const char *name = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, jump);
    /* Until its next call, nothing shows that the thread has left the last. */
    if (sigsetjmp(landing, 1))
        lapse_region_pop();
    else if (strcmp(call, "push") == 0)
        lapse_region_push(name);
    else if (strcmp(call, "create") == 0)
        lapse_section_create(name);
    else
        lapse_mark(name);
}

/* What only liblapse has. */
static void make_lapse_call(uint64_t *handle) {
#ifndef BARE_HOST
    static lapse_scope scopes[MOST_HANDLES];
    if (is("lap"))
        lapse_lap_push((int64_t)number(2));
    else if (is("range"))
        *handle = lapse_range_begin(words[3]);
    else if (is("end_range"))
        lapse_range_end(*handle);
    else if (is("push_with"))
        lapse_region_push_with(words[2], &(lapse_attributes){sizeof(lapse_attributes),
                                                             lapse_category(words[3], 0xff123456),
                                                             (uint32_t)number(5), words[4]});
    else if (is("scope"))
        lapse_scope_push(&scopes[number(2)], words[3]);
    else if (is("end_scope"))
        lapse_scope_pop(&scopes[number(2)]);
    else if (is("counter"))
        lapse_counter(words[2], strtod(words[3], NULL));
    else if (is("time_add"))
        lapse_time_add(words[2], strtod(words[3], NULL));
    else if (is("thread_name"))
        lapse_thread_name(words[2]);
    else if (is("pause"))
        lapse_pause();
    else if (is("resume"))
        lapse_resume();
    else if (is("report"))
        lapse_report();
    else if (is("reset"))
        lapse_reset();
    else if (is("query")) {
        lapse_figures figures = {.size = sizeof figures};
        int found = lapse_query(words[2], &figures);
        fprintf(stderr, "query %d %" PRIu64 " %.9f\n", found, figures.calls, figures.total_s);
    } else
#endif
        abort();
    (void)handle;
}

static void make_call(void) {
    uint64_t *handle = &handles[number(2) % MOST_HANDLES];
    if (is("create"))
        *handle = (uintptr_t)lapse_section_create(words[3]);
    else if (is("invent"))
        *handle = number(3);
    else if (is("start"))
        lapse_section_start((lapse_section *)*handle);
    else if (is("stop"))
        lapse_section_stop((lapse_section *)*handle);
    else if (is("destroy"))
        lapse_section_destroy((lapse_section *)*handle);
    else if (is("push"))
        lapse_region_push(words[2]);
    else if (is("pop"))
        lapse_region_pop();
    else if (is("mark"))
        lapse_mark(words[2]);
    else if (is("metadata"))
        lapse_metadata(words[2], words[3]);
    else if (is("kernel"))
        *handle = lapse_kernel_begin((lapse_kernel_kind)number(4), words[3], (uint32_t)number(5));
    else if (is("end_kernel"))
        lapse_kernel_end(*handle);
    else if (is("fence"))
        *handle = lapse_fence_begin(words[3], 0);
    else if (is("end_fence"))
        lapse_fence_end(*handle);
    else if (is("set_fence"))
        lapse_set_fence(fence);
    else if (is("allocate"))
        lapse_allocated(words[2], words[3], (void *)number(4), number(5));
    else if (is("free"))
        lapse_deallocated(words[2], words[3], (void *)number(4), number(5));
    else if (is("copy"))
        lapse_copy_begin(words[3], "to", NULL, words[2], "from", NULL, number(4));
    else if (is("end_copy"))
        lapse_copy_end();
    else if (is("init"))
        lapse_init(&argument_count, arguments);
    else if (is("finalize"))
        lapse_finalize();
    else if (is("jump_out_of"))
        jump_out_of(words[2]);
    else if (is("disk"))
        disk_set(strcmp(words[2], "full") == 0 ? DISK_IS_FULL : DISK_WORKS);
    else if (is("sleep"))
        usleep((useconds_t)number(2));
    else if (is("raise"))
        raise((int)number(2));
    else if (is("_exit"))
        _exit(0);
    else if (is("hang"))
        for (puts("hanging");;)
            pause();
    else
        make_lapse_call(handle);
}

static void make_timed_call(void) {
    int64_t before = now();
    make_call();
    printf("%" PRId64 " %" PRId64 "\n", before, now());
}

static void *work(void *turn) {
    while (sem_wait(turn) == 0 && !is("exit")) {
        make_timed_call();
        sem_post(&done);
    }
    return NULL;
}

static void hand_over(uint64_t thread) {
    if (!workers[thread].is_running) {
        sem_init(&workers[thread].turn, 0, 0);
        pthread_create(&workers[thread].thread, NULL, work, &workers[thread].turn);
    }
    workers[thread].is_running = !is("exit");
    int64_t before = now();
    sem_post(&workers[thread].turn);
    if (workers[thread].is_running) {
        sem_wait(&done);
    } else {
        pthread_join(workers[thread].thread, NULL);
        printf("%" PRId64 " %" PRId64 "\n", before, now());
    }
}

static char *unescape(char *word) {
    char *end = word;
    for (const char *at = word; *at;) {
        int is_escape = *at == '%';
        *end++ = (char)(is_escape ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at);
        at += is_escape ? 3 : 1;
    }
    *end = '\0';
    return word;
}

int main(int argc, char **argv) {
    argument_count = argc;
    arguments = argv;
    setvbuf(stdout, NULL, _IOLBF, 0);
    sem_init(&done, 0, 0);
    FILE *script = fopen("script", "r");
    /* One buffer for all lines, as names from Kokkos are temporaries. */
    static char line[100000];
    while (script && fgets(line, sizeof line, script)) {
        for (int i = 0; i < MOST_WORDS; i++) {
            char *word = strtok(i ? NULL : line, " \n");
            words[i] = word ? unescape(word) : "";
        }
        if (number(0))
            hand_over(number(0));
        else
            make_timed_call();
    }
    return !script || fclose(script);
}
