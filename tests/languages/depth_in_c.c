#include <lapse/lapse.h>

int depth_in_c(void) {
    LAPSE_REGION("c");
    return lapse_region_depth();
}
