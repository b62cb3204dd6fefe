/* A program may test a weak symbol, or ask dlsym, to learn whether MPI is there. It would find this
 * library's wrapper, and go on to call functions that nothing has. So a wrapper that no MPI stands
 * behind is hidden. This is all that the tool does in a process that makes no MPI call. */
#include "mpi/absent_mpi.h"

#include "support/loaded_object.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* ---- The weak references that the loader has bound already are made null again. ---- */

static void clear_if_unmet(void *context, const struct import *import) {
    (void)context;
    if (import->is_weak &&
        (strncmp(import->name, "MPI_", 4) == 0 || strncmp(import->name, "mpi_", 4) == 0) &&
        is_own_code((uintptr_t)*import->slot) && !dlsym(RTLD_NEXT, import->name))
        import_redirect(import, NULL);
}

static int clear_in_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    object_each_import(object, clear_if_unmet, context);
    return 0;
}

/* ---- The functions that start MPI are hidden from dlsym. A library that is opened later may bring
 * ---- an MPI, so its references ask a resolver. That runs inside the loader, and cannot call it.
 */

static void forget_if_imported(void *name, const struct import *import) {
    const char **wanted = name;
    if (*wanted && strcmp(import->name, *wanted) == 0)
        *wanted = NULL;
}

static int defines(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    const char *name = context;
    if (object_segment_at(object, (uintptr_t)defines) || !object_names_symbol(object, name))
        return false;
    object_each_import(object, forget_if_imported, (void *)&name);
    return name != NULL;
}

#define TESTED_FUNCTIONS(X) X(MPI_Init) X(MPI_Init_thread) X(mpi_init_)

#define RESOLVER(name)                                                                             \
    extern __attribute__((visibility("default"))) const char wrapper_##name[] __asm__(#name);      \
    static const void *resolve_##name(void) {                                                      \
        return dl_iterate_phdr(defines, #name) ? wrapper_##name : NULL;                            \
    }
TESTED_FUNCTIONS(RESOLVER)

static int find_own_object(struct dl_phdr_info *object, size_t size, void *own) {
    (void)size;
    *(struct dl_phdr_info *)own = *object;
    return object_segment_at(object, (uintptr_t)defines) != NULL;
}

/* The symbols cannot be built so: libraries that are relocated before this one would call a
 * resolver too early. */
static void hide(const void *wrapper, const void *(*resolver)(void)) {
    struct dl_phdr_info own;
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    if (is_own_code((uintptr_t)wrapper) && dl_iterate_phdr(find_own_object, &own) &&
        dladdr1(wrapper, &found, (void **)&symbol, RTLD_DL_SYMENT) && symbol)
        object_hide_function(&own, symbol, (uintptr_t)resolver);
}

bool mpi_init_is_hidden;

__attribute__((constructor)) static void hide_wrappers(void) {
    int saved_errno = errno;
    dl_iterate_phdr(clear_in_object, NULL);
    if ((mpi_init_is_hidden = !dlsym(RTLD_NEXT, "MPI_Init"))) {
#define HIDE(name) hide(wrapper_##name, resolve_##name);
        TESTED_FUNCTIONS(HIDE)
    }
    dlerror();
    errno = saved_errno;
}
