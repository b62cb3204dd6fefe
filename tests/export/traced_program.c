/* `traced_program` records one of each kind of event; `traced_program hang` then waits for a kill;
 * `traced_program STEPS` records that many steps of three spans. */
#include <lapse/lapse.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void *work(void *section) {
    lapse_thread_name("worker \"1\"");
    LAPSE_REGION("step");
    lapse_section_stop(section);
    return NULL;
}

static void record_spans(void) {
    lapse_attributes attributes = {sizeof attributes, lapse_category("section", 0xff00ff00), 7,
                                   "solver.c"};
    char long_name[5001] = "";
    memset(long_name, 'x', sizeof long_name - 1);
    LAPSE_REGION("step");
    for (int i = 0; i < 3; i++) {
        LAPSE_LAP(i ? i : INT64_MIN);
        lapse_kernel_end(lapse_kernel_begin(LAPSE_PARALLEL_FOR, "axpy", 0));
    }
    lapse_region_push_with("step", &attributes);
    lapse_region_push("a;b\n\033[2J\xff\",\"pid\":1,\\");
    lapse_region_push(long_name);
    lapse_copy_begin("Host", "to", long_name, "Device", "from", long_name, 4096);
    lapse_copy_end();
    for (int i = 0; i < 3; i++)
        lapse_region_pop();
}

static void record_overlaps(void) {
    LAPSE_SECTION(first, "first");
    LAPSE_SECTION(second, "second");
    lapse_section_start(first);
    lapse_section_start(second);
    lapse_section_stop(first);
    lapse_section_stop(second);
    lapse_section_start(first);
    pthread_t thread;
    pthread_create(&thread, NULL, work, first);
    pthread_join(thread, NULL);
    lapse_range early = lapse_range_begin("range");
    lapse_range late = lapse_range_begin("other range");
    lapse_range_end(early);
    lapse_range_end(late);
}

static void record_instants(void) {
    lapse_metadata("mesh", "512^3");
    lapse_mark("checkpoint");
    lapse_counter("residual", 0.1);
    lapse_counter("residual", -1e-300);
    lapse_counter("residual", NAN);
    lapse_counter("residual", -INFINITY);
    lapse_time_add("io.read", 1.5);
    lapse_allocated("Host", "mesh", "", 1000);
}

int main(int argc, char **argv) {
    long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (long step = 0; step < steps; step++) {
        LAPSE_REGION("time step");
        lapse_region_push("compute forces");
        lapse_region_pop();
        lapse_region_push("halo exchange");
        lapse_region_pop();
    }
    if (steps)
        return 0;
    record_spans();
    record_overlaps();
    record_instants();
    lapse_region_push("left open");
    if (argc > 1 && puts("ready") >= 0 && fflush(stdout) == 0)
        pause();
    return 0;
}
