/* The least that names the parts of a program: lapse run -- ./sections */
#include <lapse/lapse.h>

#include <unistd.h>

int main(void) {
    LAPSE_SECTION(io, "io"); /* a stopwatch */
    for (int step = 0; step < 20; step++) {
        LAPSE_REGION("step"); /* a node of the call tree, closed at scope exit */
        usleep(4000);
        lapse_section_start(io);
        usleep(1000);
        lapse_section_stop(io);
    }
    return 0;
}
