/* A program may test a weak symbol, or ask dlsym, to learn whether MPI is there. It would find this
 * library's wrapper, and go on to call functions that nothing has. So a wrapper that no MPI stands
 * behind is hidden. This is all that the tool does in a process that makes no MPI call. */
#include "mpi/binding.h"
#include "support/loaded_object.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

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

/* ---- Later lookups of the functions that programs test ask a resolver, since an MPI may yet be
 * ---- opened. It runs inside the loader, and so must not call dlsym. ---- */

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

#define TESTED_FUNCTIONS(X) X(MPI_Init) X(MPI_Init_thread) X(MPI_Finalize) X(mpi_init_)

#define RESOLVER(name)                                                                             \
    extern __attribute__((visibility("default"))) const char wrapper_##name[] __asm__(#name);      \
    static const void *resolve_##name(void) {                                                      \
        return dl_iterate_phdr(defines, #name) ? wrapper_##name : NULL;                            \
    }
TESTED_FUNCTIONS(RESOLVER)

/* The symbol cannot be built as an indirect function: libraries that are relocated before this one
 * would call its resolver too early. */
static void resolve_by(const struct dl_phdr_info *own, const void *wrapper,
                       const void *(*resolver)(void)) {
    Dl_info found;
    ElfW(Sym) *symbol = NULL;
    if (!is_own_code((uintptr_t)wrapper) ||
        !dladdr1(wrapper, &found, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return;
    char *page = (char *)symbol - (uintptr_t)symbol % (uintptr_t)getpagesize();
    size_t size = (size_t)((char *)(symbol + 1) - page);
    bool is_code = object_segment_at(own, (uintptr_t)symbol)->p_flags & PF_X;
    int access = is_code ? PROT_READ | PROT_EXEC : PROT_READ;
    if (mprotect(page, size, access | PROT_WRITE) != 0)
        return;
    symbol->st_value = (uintptr_t)resolver - own->dlpi_addr;
    symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, STT_GNU_IFUNC);
    mprotect(page, size, access);
}

static int find_own_object(struct dl_phdr_info *object, size_t size, void *own) {
    (void)size;
    *(struct dl_phdr_info *)own = *object;
    return object_segment_at(object, (uintptr_t)defines) != NULL;
}

__attribute__((constructor)) static void hide_wrappers(void) {
    int saved_errno = errno;
    dl_iterate_phdr(clear_in_object, NULL);
    struct dl_phdr_info own;
    if (!dlsym(RTLD_NEXT, "MPI_Init") && dl_iterate_phdr(find_own_object, &own)) {
#define HIDE(name) resolve_by(&own, wrapper_##name, resolve_##name);
        TESTED_FUNCTIONS(HIDE)
    }
    dlerror();
    errno = saved_errno;
}
