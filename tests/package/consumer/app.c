#include <lapse/lapse.h>

int main(void) {
    LAPSE_SECTION(solve, "solve");
    for (int step = 0; step < 3; step++) {
        LAPSE_REGION("step");
        lapse_section_start(solve);
        lapse_section_stop(solve);
    }
    return 0;
}
