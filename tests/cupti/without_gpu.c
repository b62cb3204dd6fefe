/* An annotated program that has neither CUDA nor the mock in it. */
#include <lapse/lapse.h>
#include <stdio.h>

int main(void) {
    LAPSE_REGION("work");
    puts("done");
    return 0;
}
