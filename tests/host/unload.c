/* Loads liblapse as a binding does, closes it while a thread that used it lives, and loads it
 * again. */
#include <dlfcn.h>
#include <pthread.h>

static const char *path;

static void *use(void *name) {
    void *library = dlopen(path, RTLD_NOW);
    if (!library || !*(const unsigned *)dlsym(library, "lapse_listening"))
        return NULL;
    ((void (*)(const char *))dlsym(library, "lapse_region_push"))(name);
    ((void (*)(void))dlsym(library, "lapse_region_pop"))();
    dlclose(library);
    return NULL;
}

int main(int argc, char **argv) {
    path = argv[argc - 1];
    pthread_t thread;
    pthread_create(&thread, NULL, use, "first");
    pthread_join(thread, NULL);
    use("second");
    return 0;
}
