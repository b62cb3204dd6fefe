/* A run of about 50 ms in which "tenth" has a tenth of the time. Usage: bench_phases PERCENT, where
 * that is how much work "tenth" does, of the usual. Without it, this is a neighbour that is busy in
 * bursts. */
#include <lapse/lapse.h>

#include <stdlib.h>
#include <unistd.h>

static void work(long sweeps) {
    static volatile double cells[512];
    for (long sweep = 0; sweep < sweeps; sweep++)
        for (int at = 1; at < 512; at++)
            cells[at] = 0.5 * cells[at - 1] + 1;
}

static void phase(const char *name, long sweeps) {
    LAPSE_REGION(name);
    work(sweeps);
}

int main(int argc, char **argv) {
    unsigned seed = (unsigned)getpid();
    for (pid_t parent = getppid(); argc < 2 && getppid() == parent;) {
        work(rand_r(&seed) % 200000);
        usleep((useconds_t)(rand_r(&seed) % 100000));
    }
    for (int step = 0; argc > 1 && step < 50; step++) {
        LAPSE_REGION("step");
        phase("most", 700);
        phase("fifth", 200);
        phase("tenth", strtol(argv[1], NULL, 10));
    }
    return 0;
}
