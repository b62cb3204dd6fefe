/* A tool uses the loader in the hook that LOADER_HOOK names, while a constructor on another thread,
 * which holds the loader's lock, calls Lapse. This file is the program, the tool and the library.
 */
#include <dlfcn.h>
#include <lapse/lapse.h>
#include <lapse/tool.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#if defined(TOOL)
extern sem_t in_hook, in_constructor;

static void use_loader_in(const char *hook) {
    static bool done;
    const char *wanted = getenv("LOADER_HOOK");
    if (done || !wanted || strcmp(hook, wanted) != 0)
        return;
    done = true;
    sem_post(&in_hook);
    sem_wait(&in_constructor);
    dlopen("libm.so.6", RTLD_NOW);
}

LAPSE_HOOK(init_library)(int position, uint64_t version, uint32_t device_count, void *devices) {
    (void)position, (void)version, (void)device_count, (void)devices;
    use_loader_in("init");
}

LAPSE_HOOK(push_profile_region)(const char *name) {
    (void)name;
    use_loader_in("push");
}

LAPSE_HOOK(finalize_library)(void) {
    use_loader_in("finalize");
}
#elif defined(LIBRARY)
extern sem_t in_constructor;

__attribute__((constructor)) static void begin(void) {
    sem_post(&in_constructor);
    lapse_category("library", 0);
    LAPSE_SECTION(section, "section");
    LAPSE_REGION("constructor");
}
#else
sem_t in_hook, in_constructor;

static void *load(void *path) {
    sem_wait(&in_hook);
    return dlopen(path, RTLD_NOW);
}

int main(int argc, char **argv) {
    alarm(120);
    sem_init(&in_hook, 0, 0);
    sem_init(&in_constructor, 0, 0);
    pthread_t loader;
    pthread_create(&loader, NULL, load, argv[argc - 1]);
    { LAPSE_REGION("main"); }
    lapse_finalize();
    void *library = NULL;
    pthread_join(loader, &library);
    return !library;
}
#endif
