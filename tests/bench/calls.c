/* The C program under test: bench_c WORKLOAD, shaped by BENCH_* variables. */
#include "sampler.h"
#include "support/compiler.h"

#include <lapse/lapse.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static lapse_section *section, **sections;
static uint32_t category;

/* Names differ only at their end, as the names of one C++ template do. */
static struct {
    char *texts, *buffer;
    size_t size;
    uint32_t *order;
    long order_length, position;
} names;

static void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static void make_names(long count) {
    static const char stem[] = "Solver::apply<double,Layout>/";
    size_t length = (size_t)bench_setting("BENCH_BYTES", 16);
    names.size = length + 1;
    names.texts = allocate((size_t)count, names.size);
    names.buffer = allocate(1, names.size);
    sections = allocate((size_t)count, sizeof *sections);
    for (long i = 0; i < count; i++) {
        char *name = names.texts + (size_t)i * names.size;
        for (size_t at = 0; at < length; at++)
            name[at] = stem[at % (sizeof stem - 1)];
        snprintf(name + length - 6, 7, "%06u", (unsigned)i % 1000000);
    }
    /* Too long for a branch predictor to learn. */
    bool is_random = bench_setting("BENCH_RANDOM", 0);
    names.order_length = is_random ? 1 << 18 : count;
    names.order = allocate((size_t)names.order_length, sizeof *names.order);
    for (long i = 0; i < names.order_length; i++)
        names.order[i] = (uint32_t)(is_random ? random() % count : i);
}

ALWAYS_INLINE uint32_t next_index(void) {
    names.position = names.position + 1 < names.order_length ? names.position + 1 : 0;
    return names.order[names.position];
}

ALWAYS_INLINE const char *next_name(void) {
    return names.texts + next_index() * names.size;
}

ALWAYS_INLINE lapse_section *next_section(void) {
    uint32_t index = next_index();
    if (UNLIKELY(!sections[index]))
        sections[index] = lapse_section_create(names.texts + index * names.size);
    return sections[index];
}

/* clang-format off */
#define WORKLOADS(X)                                                                               \
    X(section, lapse_section_start(section); lapse_section_stop(section))                          \
    X(region, lapse_region_push("time step"); lapse_region_pop())                                  \
    X(scope, LAPSE_REGION("time step"))                                                            \
    X(names, lapse_region_push(next_name()); lapse_region_pop())                                   \
    X(buffer, memcpy(names.buffer, next_name(), names.size);                                       \
              lapse_region_push(names.buffer); lapse_region_pop())                                 \
    X(sections, lapse_section *next = next_section();                                              \
                lapse_section_start(next); lapse_section_stop(next))                               \
    X(create, LAPSE_SECTION(own, "own"); lapse_section_start(own); lapse_section_stop(own))        \
    X(lap, LAPSE_LAP(i))                                                                           \
    X(attributes, LAPSE_REGION_WITH("time step", LAPSE_HERE(category)))                            \
    X(kernel, lapse_kernel_end(lapse_kernel_begin(LAPSE_PARALLEL_FOR, "axpy", 0)))                 \
    X(range, lapse_range_end(lapse_range_begin("request")))                                        \
    X(mark, lapse_mark("checkpoint"))                                                              \
    X(counter, lapse_counter("residual", (double)i))                                               \
    X(time_add, lapse_time_add("Step01.stage1", 1e-6))                                             \
    X(allocation, lapse_allocated("Host", "field", names.buffer, 4096);                            \
                  lapse_deallocated("Host", "field", names.buffer, 4096))                          \
    X(copy, lapse_copy_begin("Host", "to", names.buffer, "Host", "from", names.texts, 8);          \
            lapse_copy_end())

#define DEFINE_WORKLOAD(name, ...)                                                                 \
    static void run_##name(long pairs) { for (long i = 0; i < pairs; i++) { __VA_ARGS__; } }
#define LIST_WORKLOAD(name, ...) {#name, run_##name},
/* clang-format on */

WORKLOADS(DEFINE_WORKLOAD)

static void (*run)(long pairs);
static bool is_done;

static void *keep_running(void *unused) {
    long calls = 0;
    for (; !LOAD(is_done); calls += 1000)
        run(1000);
    printf("other_calls=%ld\n", calls);
    return unused;
}

static void beside_a_thread(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, keep_running, NULL) != 0)
        abort();
    bench_measure(run);
    STORE(is_done, true);
    pthread_join(other, NULL);
}

static void *run_and_wait(void *barrier) {
    run(100);
    pthread_barrier_wait(barrier);
    return NULL;
}

/* All are alive at once. */
static void on_many_threads(void) {
    unsigned count = (unsigned)bench_setting("BENCH_THREADS", 1);
    pthread_t *threads = allocate(count, sizeof *threads);
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, count);
    for (unsigned i = 0; i < count; i++)
        if (pthread_create(&threads[i], NULL, run_and_wait, &barrier) != 0)
            abort();
    for (unsigned i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    free(threads);
    printf("calls=%u\n", count * 100);
}

static void inside_itself(void) {
    lapse_section_start(section);
    bench_measure(run);
    lapse_section_stop(section);
    puts("other_calls=1");
}

static void first_pair(void) {
    run(1);
    printf("ready_ns=%.0f calls=1\n", bench_now_ns());
}

static double resident_mb(void) {
    char text[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    if (!file || !fgets(text, sizeof text, file))
        abort();
    fclose(file);
    return strtod(strchr(text, ' '), NULL) * (double)sysconf(_SC_PAGESIZE) / 1e6;
}

static void watching_memory(void) {
    double most[2] = {0};
    long pairs = bench_setting("BENCH_PAIRS", 1000) / 1000;
    for (int part = 0; part < 1000; part++) {
        run(pairs);
        double now = resident_mb();
        most[part >= 100] = now > most[part >= 100] ? now : most[part >= 100];
    }
    printf("early_mb=%g late_mb=%g calls=%ld\n", most[0], most[1], pairs * 1000);
}

static void against_the_clock(void) {
    double length = (double)bench_setting("BENCH_LENGTH_NS", 1000), total = 0;
    long calls = 0;
    for (; total < 2e8; calls++) {
        lapse_section_start(section);
        double began = bench_now_ns(), now = began;
        while (now - began < length)
            now = bench_now_ns();
        lapse_section_stop(section);
        total += now - began;
    }
    printf("clock_s=%.9f calls=%ld\n", total / 1e9, calls);
}

static void sampled(void) {
    bench_measure(run);
}

/* Leaves a spool, with the outer regions open. */
static void then_killed(void) {
    bench_measure(run);
    raise(SIGKILL);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(long);
    } workloads[] = {WORKLOADS(LIST_WORKLOAD)};
    static const struct {
        const char *name;
        void (*drive)(void);
    } ways[] = {{"sampled", sampled},         {"shared", beside_a_thread},
                {"threads", on_many_threads}, {"recursive", inside_itself},
                {"first", first_pair},        {"memory", watching_memory},
                {"clock", against_the_clock}, {"killed", then_killed}};
    void (*drive)(void) = NULL;
    for (size_t i = 0; argc > 1 && i < COUNT_OF(workloads); i++)
        run = strcmp(argv[1], workloads[i].name) == 0 ? workloads[i].run : run;
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        drive = strcmp(argc > 2 ? argv[2] : "sampled", ways[i].name) == 0 ? ways[i].drive : drive;
    if (!run || !drive) {
        fputs("usage: bench_c WORKLOAD [WAY]; calls.c lists both\n", stderr);
        return 2;
    }
    make_names(bench_setting("BENCH_NAMES", 1));
    section = lapse_section_create("solve");
    category = lapse_category("compute", 0xff00ff00);
    long outer = bench_setting("BENCH_DEPTH", 1) - 1;
    for (long i = 0; i < outer; i++)
        lapse_region_push("outer");
    drive();
    for (long i = 0; i < outer; i++)
        lapse_region_pop();
    return 0;
}
