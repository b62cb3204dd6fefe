#include "recorder/openmp/redirect.h"

#include "recorder/openmp/teams.h"
#include "recorder/store/lock.h"
#include "support/loaded_object.h"
#include "support/numbers.h"
#include "support/vector.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

struct use {
    struct import import; /* its name is not kept */
    struct team_call *call;
    char *path;
    uintptr_t base;
};

struct search {
    const struct dl_phdr_info *object;
    size_t objects_to_skip;
    unsigned long long loads, unloads; /* so far in the process */
    VECTOR(struct use) uses;
};

static void note_import(void *context, const struct import *import) {
    struct search *search = context;
    if (*import->name != 'G' && strncmp(import->name, "__k", 3) != 0)
        return;
    struct team_call *call = team_calls;
    while (call->name && strcmp(call->name, import->name) != 0)
        call++;
    if (call->name && (uintptr_t)LOAD(*import->slot) != (uintptr_t)call->wrapper)
        (void)VECTOR_APPEND(search->uses,
                            (struct use){*import, call, strdup(search->object->dlpi_name),
                                         search->object->dlpi_addr});
}

static int count_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    search->objects_to_skip++;
    search->loads = object->dlpi_adds;
    search->unloads = object->dlpi_subs;
    return 0;
}

static int note_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    search->object = object;
    /* If one has been closed since they were counted, a new one may lie further in front. */
    if (search->objects_to_skip && object->dlpi_subs == search->unloads)
        search->objects_to_skip--;
    else if (object_needs_library(object, "omp"))
        object_each_import(object, note_import, context);
    return 0;
}

/* The function that the slot leads to, or will once it is bound. NULL if that is not certain. */
static void *target_of(const struct use *use, void *object) {
    void *global = dlsym(RTLD_DEFAULT, use->call->name);
    void *local = dlsym(object, use->call->name);
    void *present = LOAD(*use->import.slot);
    if (present == global || present == local)
        return present;
    Dl_info of_slot;
    Dl_info of_present;
    bool is_unbound = dladdr((void *)use->import.slot, &of_slot) && dladdr(present, &of_present) &&
                      of_slot.dli_fbase == of_present.dli_fbase;
    return is_unbound && (!global || global == local) ? local : NULL;
}

/* The wrapper serves the first runtime that is found, which must then stay loaded. */
static bool adopt(struct team_call *call, void *target) {
    Dl_info found;
    void *runtime = !call->real && dladdr(target, &found)
                        ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD)
                        : NULL;
    bool is_llvms = *call->name == '_';
    if (runtime && is_llvms)
        team_invoke_microtask = (any_function *)(uintptr_t)dlsym(runtime, "__kmp_invoke_microtask");
    if (runtime && (!is_llvms || team_invoke_microtask))
        call->real = (any_function *)(uintptr_t)target;
    return (uintptr_t)call->real == (uintptr_t)target;
}

static void redirect(const struct use *use) {
    /* This waits until the object is loaded whole, and keeps it meanwhile. */
    void *object = dlopen(*use->path ? use->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!object)
        return;
    struct link_map *map = NULL;
    void *target = dlinfo(object, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == use->base
                       ? target_of(use, object)
                       : NULL;
    if (target && adopt(use->call, target))
        import_redirect(&use->import, (void *)(uintptr_t)use->call->wrapper);
    dlclose(object);
}

void redirect_team_calls(void) {
    static bool is_busy;
    static unsigned long long settled_loads; /* these need no more redirection */
    if (__atomic_exchange_n(&is_busy, true, __ATOMIC_ACQUIRE))
        return;
    int saved_errno = errno;
    struct search search = {0};
    /* A fork waits for this lock, and so cannot leave its child with the loader's list locked. */
    record_lock();
    dl_iterate_phdr(count_object, &search);
    /* New objects join the end of the list. */
    search.objects_to_skip -= smaller(search.objects_to_skip, search.loads - settled_loads);
    dl_iterate_phdr(note_object, &search);
    record_unlock();
    settled_loads = search.uses.count ? settled_loads : search.loads;
    VECTOR_EACH (use, search.uses) {
        if (use->path)
            redirect(use);
        free(use->path);
        dlerror();
    }
    VECTOR_FREE(search.uses);
    errno = saved_errno;
    STORE_RELEASE(is_busy, false);
}
