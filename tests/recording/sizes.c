/* Programs that are large in one way. The first argument names one, and the second is its size. */
#include "scenarios.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

static void many_names(long count) {
    char name[32];
    for (long i = 0; i < count; i++) {
        snprintf(name, sizeof name, "name %ld", i);
        pairs(name, 1);
    }
}

static long pending_mebibytes;

static void use_pending_block(void) {
    size_t size = (size_t)__atomic_exchange_n(&pending_mebibytes, 0, __ATOMIC_RELAXED) << 20;
    if (size)
        munmap(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE,
                    -1, 0),
               size);
}

/* The worst moment to grow is while Lapse's thread is looking at the memory. */
int getrusage(__rusage_who_t who, struct rusage *usage) {
    if (who == RUSAGE_THREAD)
        use_pending_block();
    return (int)syscall(SYS_getrusage, who, usage);
}

/* The program is at its largest first, and the recorder last. */
static void block_then_names(long mebibytes) {
    pairs("first", 1);
    __atomic_store_n(&pending_mebibytes, mebibytes, __ATOMIC_RELAXED);
    usleep(200000);
    use_pending_block();
    many_names(200000);
}

static void many_nodes(long width) {
    char name[32];
    for (long i = 0; i < width; i++) {
        snprintf(name, sizeof name, "name %ld", i);
        lapse_region_push(name);
        many_names(width);
        lapse_region_pop();
    }
}

static void deep_regions(long depth) {
    for (long i = 0; i < depth; i++)
        lapse_region_push("deep");
    for (long i = 0; i < depth; i++)
        lapse_region_pop();
    pairs("after", 1);
}

static void deep_section(long depth) {
    LAPSE_SECTION(section, "deep");
    for (long i = 0; i < depth; i++)
        lapse_section_start(section);
    for (long i = 0; i < depth; i++)
        lapse_section_stop(section);
}

static void *short_task(void *section) {
    lapse_section_stop(section);
    pairs("task", 1);
    return NULL;
}

static void many_threads(long count) {
    LAPSE_SECTION(waiting, "waiting");
    for (long i = 0; i < count; i++) {
        lapse_section_start(waiting);
        in_threads(1, short_task, waiting);
    }
}

static long resident_kib(void) {
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

static void use_sections(long count) {
    for (long i = 0; i < count; i++) {
        LAPSE_SECTION(section, "section");
        lapse_section_start(section);
        pairs("work", 1);
        lapse_section_stop(section);
    }
}

/* Prints by how many KiB the peak memory grew after the first tenth. */
static void many_pairs(long count) {
    use_sections(count / 20);
    long early = resident_kib();
    use_sections(count / 2 - count / 20);
    printf("%ld\n", resident_kib() - early);
}

const struct scenario scenarios[] = {
    SCENARIO(many_names),       SCENARIO(many_nodes),   SCENARIO(deep_regions),
    SCENARIO(deep_section),     SCENARIO(many_threads), SCENARIO(many_pairs),
    SCENARIO(block_then_names), {NULL, NULL},
};
