/* A program may test a weak MPI symbol to learn whether MPI is there, and would find this library's
 * wrapper. So, as the library loads, such references that no MPI stands behind are made null again.
 * This is all that the tool does in a process that makes no MPI call. */
#include "mpi/binding.h"
#include "support/loaded_object.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

static void clear_if_unmet(void *context, const struct import *import) {
    (void)context;
    if (import->is_weak &&
        (strncmp(import->name, "MPI_", 4) == 0 || strncmp(import->name, "mpi_", 4) == 0) &&
        is_own_code((uintptr_t)*import->slot) && !dlsym(RTLD_NEXT, import->name)) {
        dlerror();
        import_redirect(import, NULL);
    }
}

static int clear_in_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    object_each_import(object, clear_if_unmet, context);
    return 0;
}

__attribute__((constructor)) static void clear_weak_references(void) {
    int saved_errno = errno;
    dl_iterate_phdr(clear_in_object, NULL);
    errno = saved_errno;
}
