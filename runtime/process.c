#include "process.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char tools_directory[PATH_MAX + sizeof "lapse"];

/* Now, because the loader's path for this library may be relative, and programs change directory.
 * A constructor that runs before this one may already have needed it. */
__attribute__((constructor)) static void find_tools_directory(void) {
    if (*tools_directory)
        return;
    int saved_errno = errno;

    Dl_info library;
    if (!dladdr(tools_directory, &library) || !realpath(library.dli_fname, tools_directory))
        *tools_directory = '\0';
    char *slash = strrchr(tools_directory, '/');
    memcpy(slash ? slash + 1 : tools_directory, "lapse", sizeof "lapse");
    errno = saved_errno;
}

const char *process_tools_directory(void) {
    find_tools_directory();
    return tools_directory;
}

/* Not memmem: in a program built with AddressSanitizer, that stops at the gaps between variables.
 */
__attribute__((no_sanitize_address)) static bool holds_text(const volatile char *bytes, size_t size,
                                                            const char *text) {
    const size_t length = strlen(text);
    for (size_t at = 0; at + length <= size; at++)
        for (size_t same = 0; bytes[at + same] == text[same];)
            if (++same == length)
                return true;
    return false;
}

/* Kokkos linked statically exports no symbol, but every version has these words in its messages.
 * Only the first object, the program, is searched. */
static int find_kokkos_text(struct dl_phdr_info *object, size_t size, void *found) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
            holds_text((const char *)(object->dlpi_addr + part->p_vaddr), part->p_filesz,
                       "Raised by Kokkos::"))
            *(bool *)found = true;
    return 1;
}

/* For one that a module has loaded for itself, whose symbols are not global. */
static int is_kokkos_library(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    return strstr(object->dlpi_name, "kokkoscore.so") != NULL;
}

bool process_has_kokkos(void) {
    if (dlsym(RTLD_DEFAULT, "_ZN6Kokkos8finalizeEv"))
        return true;
    dlerror();
    bool found = dl_iterate_phdr(is_kokkos_library, NULL);
    if (!found)
        dl_iterate_phdr(find_kokkos_text, &found);
    return found;
}

static bool needs_liblapse(ElfW(Addr) base, const ElfW(Dyn) * entries) {
    ElfW(Addr) strings = 0;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
    /* Some loaders relocate this entry and some do not. */
    if (strings < base)
        strings += base;
    for (const ElfW(Dyn) *entry = entries; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_NEEDED &&
            strstr((const char *)(strings + entry->d_un.d_val), "liblapse.so"))
            return true;
    return false;
}

static int count_client(struct dl_phdr_info *object, size_t size, void *count) {
    (void)size;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            *(unsigned *)count += needs_liblapse(
                object->dlpi_addr, (const ElfW(Dyn) *)(object->dlpi_addr + part->p_vaddr));
    return 0;
}

unsigned process_count_clients(void) {
    unsigned count = 0;
    dl_iterate_phdr(count_client, &count);
    return count;
}
