/* A library whose constructor, run with the loader's lock held, meets the program's first call. */
#include <lapse/lapse.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_t worker;

static void *work(void *unused) {
    LAPSE_REGION("worker");
    return unused;
}

__attribute__((constructor)) static void begin(void) {
    pthread_create(&worker, NULL, work, NULL);
    if (getenv("CONSTRUCTOR_JOINS"))
        pthread_join(worker, NULL);
    else
        usleep(200000);
    LAPSE_REGION("constructor");
}

__attribute__((visibility("default"))) void constructor_finish(void) {
    if (!getenv("CONSTRUCTOR_JOINS"))
        pthread_join(worker, NULL);
}

/* The loader runs this after the destructors of the tools, which were opened earlier. */
__attribute__((destructor)) static void end(void) {
    LAPSE_REGION("destructor");
}
