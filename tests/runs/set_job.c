/* A job to run again and again. Usage: set_job MILLISECONDS */
#include <lapse/lapse.h>

#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv) {
    LAPSE_REGION("solve");
    return argc > 1 ? usleep(1000 * (useconds_t)strtol(argv[1], NULL, 10)) : 0;
}
