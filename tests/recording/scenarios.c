#include "scenarios.h"

#include <string.h>

void pairs(const char *name, long count) {
    for (long i = 0; i < count; i++) {
        lapse_region_push(name);
        lapse_region_pop();
    }
}

void in_threads(int count, void *(*work)(void *), void *argument) {
    pthread_t threads[8];
    for (int i = 0; i < count; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work, argument) == 0);
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv) {
    for (const struct scenario *scenario = scenarios; argc == 3 && scenario->name; scenario++) {
        if (strcmp(scenario->name, argv[1]) == 0) {
            scenario->run(strtol(argv[2], NULL, 10));
            return 0;
        }
    }
    return 2;
}
